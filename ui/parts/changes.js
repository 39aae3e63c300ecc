// A change to the vault, as its receipt tells it.

import { call } from "../api.js";
import { badge, facts, h } from "../dom.js";
import { moment, plain } from "../format.js";
import { addressOf } from "../routes.js";

/** @typedef {import("../types.js").PastChange} PastChange */

const NOTES_LINKED = 4;
const VERBS = { accepted: "Accepted", rejected: "Rejected", changed: "Changed", undid: "Undid" };
const TONES = { accepted: "good", rejected: "bad", changed: "kind", undid: "caution" };

/** @param {PastChange} change */
export function nameOf({ action, title }) {
  return `${VERBS[action]} “${plain(title)}”`;
}

/** @param {PastChange} change */
export function describe({ action, time, actor, reason, notes, undone, team }) {
  const links = notes
    .slice(0, NOTES_LINKED)
    .map((ref) => h("a", { class: "path", href: addressOf(ref) }, ref));
  const more = notes.length - links.length;
  return [
    facts(
      badge(action, TONES[action]),
      undone && badge("undone"),
      team && badge("team", "caution"),
      `by ${actor}`,
      moment(time),
    ),
    reason && h("p", {}, `Reason: ${reason}`),
    links.length > 0 && facts(...links, more > 0 && `and ${more} more`),
  ];
}

/** The decision that took a proposal out of the inbox, if one did. @param {string} proposal */
export async function decisionOn(proposal) {
  const [change] = (await call("page/history", { proposal, limit: 1 })).changes;
  return change && !change.undone ? change : null;
}

/** Says what became of a proposal, with a link to it. @param {PastChange} change */
export function alreadyDecided({ title, action, notes }) {
  const link =
    action === "accepted" && notes.length
      ? h("a", { href: addressOf(notes[0]) }, "Open the note")
      : h("a", { href: "#/history" }, "See it in History");
  return h("span", {}, `“${plain(title)}” was already ${action}. `, link);
}
