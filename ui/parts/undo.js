// Tells of a change, and takes it back. `u` undoes unasked only what the user has just done.

import { actNext, lastAction } from "../acting.js";
import { call, Failure } from "../api.js";
import { button, h } from "../dom.js";
import { kept } from "../storage.js";
import { reworded } from "../wording.js";
import { ask, explain, toast } from "./feedback.js";

/** One action of the user's, which may have left several receipts. @typedef {{name: string, receipts: string[]}} Deed */

const DEEDS_KEPT = 50;
/** Those of this tab, oldest first. @type {import("../storage.js").List<Deed>} */
const deeds = kept("deeds");
/** The action that made the last of them. */
let madeBy = Number.NaN;
let isWaiting = false;

const toHistory = () => h("a", { href: "#/history" }, "History lists every change.");

/**
 * @param {string} name @param {import("../types.js").Change[]} replies
 * @param {{refusals?: import("./feedback.js").Line[], link?: Node | false}} more
 */
export function changed(name, replies, { refusals = [], link } = {}) {
  const receipts = replies.flatMap(({ receipt }) => receipt ?? []);
  if (receipts.length) {
    deeds.write([...deeds.read(), { name, receipts }].slice(-DEEDS_KEPT));
    madeBy = lastAction();
  }
  const idle = replies.some(({ id }) => id) ? "It waits in the inbox." : "There was nothing to change.";
  const said = replies.length ? [receipts.length ? name : idle] : [];
  const notices = replies.flatMap(({ notices }) => notices.map(reworded)).slice(0, 3);
  const action = receipts.length > 0 && button("Undo", undoLast, { key: "u" });
  toast([...said, ...(link ? [link] : []), ...notices, ...refusals], { failed: refusals.length > 0, action });
}

/** After a change that cannot be undone, `u` must not reach past it. @param {string} name */
export function changedForGood(name) {
  deeds.write([{ name, receipts: [] }]);
  toast(name);
}

/** It waits for a batch that is under way, and then means that batch. */
export async function undoLast() {
  if (isWaiting) return;
  isWaiting = true;
  await actNext(async () => {
    isWaiting = false;
    const deed = deeds.read().at(-1);
    if (!deed) return toast(["There is nothing to undo in this tab.", toHistory()]);
    if (!deed.receipts.length) return toast([`This cannot be undone: ${deed.name}`, toHistory()]);
    const isFresh = madeBy === lastAction() - 1;
    if (isFresh || (await ask("Undo this earlier change?", "Undo", h("p", {}, deed.name)))) await undo(deed);
  });
}

/** All of it, or none. @param {Deed} deed */
export async function undo({ name, receipts }) {
  const drop = () => {
    const rest = deeds
      .read()
      .map((deed) => ({ deed, left: deed.receipts.filter((id) => !receipts.includes(id)) }));
    const open = rest.filter(({ deed, left }) => left.length || !deed.receipts.length);
    deeds.write(open.map(({ deed, left }) => ({ ...deed, receipts: left })));
  };
  try {
    await call("undo", { id: receipts });
  } catch (error) {
    if (error instanceof Failure && error.message.includes("undone already")) drop();
    toast([`Not undone: ${name}`, explain(error), toHistory()], { failed: true });
    return false;
  }
  drop();
  toast(`Undone: ${name}`);
  return true;
}
