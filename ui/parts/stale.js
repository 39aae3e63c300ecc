// A note's evidence that has changed or gone, and what can be done about it.

import { action } from "../acting.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { redraw } from "../routes.js";
import { citation } from "./citations.js";
import { command } from "./feedback.js";
import { changed } from "./undo.js";

/** For a shell. @param {string} word */
const quoted = (word) => (/^[\w./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {import("../types.js").Replies["page/note"]} page @param {import("../types.js").Cited[]} stale */
export function staleEvidence({ ref, path, title, hash, writable }, stale) {
  /** A refusal means that something has changed again, so the note is shown anew either way.
   * @param {string} name @param {Promise<import("../types.js").Change>} change */
  const apply = async (name, change) => changed(name, [await change.finally(redraw)]);
  /** @param {string} name @param {object} change */
  const amend = (name, change) => apply(name, call("page/amend", { note: ref, seen: hash, ...change }));
  const confirm = () => {
    const request = { note: ref, hash, seen: stale.map(({ pin }) => pin) };
    return apply(`Confirmed “${title}” against the new text`, call("note/confirm", request));
  };
  const isMarkdown = path.endsWith(".md");
  /** @param {import("../types.js").Cited} cited */
  const remedy = ({ pin, row, written }) =>
    writable &&
    !pin &&
    !row &&
    h(
      "div",
      { class: "remedy" },
      action("It holds without this", () => amend(`Dropped a citation from “${title}”`, { uncite: written })),
      h(
        "small",
        {},
        "Or cite something else: ",
        command(`rutter note set ${quoted(ref)} ${quoted(`sources-=${written}`)} sources+=REF`),
      ),
    );
  const actions =
    writable &&
    h(
      "div",
      { class: "actions" },
      isMarkdown && action("It no longer holds", () => amend(`Retired “${title}”`, { retire: true })),
      stale.every(({ pin }) => pin) && action("It still holds", confirm),
    );
  return h(
    "section",
    { class: "stale", "aria-label": "Changed evidence", tabindex: -1 },
    stale.map((cited) => citation(cited, remedy(cited))),
    actions,
  );
}
