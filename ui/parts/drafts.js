// Edits that are not saved yet. They outlast a link, another view and a reload.

import { one } from "../dom.js";
import { address } from "../routes.js";
import { kept } from "../storage.js";

/** `base` is the text from which it was begun. @typedef {{id: string, path: string, base: string, text: string}} Draft */

/** @type {import("../storage.js").List<Draft>} */
const drafts = kept("drafts");

/** @param {string} id A proposal's. */
export function draftsOf(id) {
  return drafts.read().filter((draft) => draft.id === id);
}

/** @param {Draft} draft */
export function keepDraft(draft) {
  dropDraft(draft);
  if (draft.text !== draft.base) drafts.write([...drafts.read(), draft]);
  point();
}

/** @param {{id: string, path: string}} draft */
export function dropDraft({ id, path }) {
  drafts.write(drafts.read().filter((draft) => draft.id !== id || draft.path !== path));
  point();
}

/** The bar leads back to a draft from every view. */
function point() {
  const [first] = drafts.read();
  one("#drafts").hidden = !first;
  one("#drafts").setAttribute("href", address("inbox", { id: first?.id }));
}

point();
// They end with the tab, and a browser does not tell closing from reloading.
addEventListener("beforeunload", (event) => drafts.read().length && event.preventDefault());
