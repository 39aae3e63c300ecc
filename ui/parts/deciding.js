// Accepts or rejects proposals, each as it was shown.

import { call, Failure } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { alreadyDecided, decisionOn } from "./changes.js";
import { draftsOf } from "./drafts.js";
import { ask, explain, toast } from "./feedback.js";
import { changed } from "./undo.js";

/** @typedef {import("../types.js").Proposal} Proposal */

const TITLES_NAMED = 3;
/** One that was typed for a rejection which then failed. */
let unusedReason = "";

/** @param {Proposal[]} items */
function titles(items) {
  const named = items.slice(0, TITLES_NAMED).map(({ title }) => `“${title}”`);
  return `${named.join(", ")}${items.length > named.length ? ` and ${items.length - named.length} more` : ""}`;
}

/** @param {Proposal[]} items */
function isUnsaved(items) {
  const edited = items.filter(({ id }) => draftsOf(id).length);
  if (edited.length) toast(`Save or cancel your edit of ${titles(edited)} first.`, { failed: true });
  return edited.length > 0;
}

/** Each stands or falls alone. Gives those that were decided. @param {"accept" | "reject"} verb @param {Proposal[]} items */
export async function decide(verb, items, more = {}) {
  if (!items.length || isUnsaved(items)) return [];
  /** @type {{item: Proposal, reply: import("../types.js").Change}[]} */
  const done = [];
  /** @type {import("./feedback.js").Line[]} */
  const refusals = [];
  const Verb = verb === "accept" ? "Accept" : "Reject";
  for (const [at, item] of items.entries()) {
    if (items.length > 1) toast(`${Verb}ing ${at + 1} of ${items.length}…`);
    try {
      done.push({ item, reply: await call(verb, { id: item.id, seen: item.hash, ...more }) });
    } catch (error) {
      const isGone = error instanceof Failure && error.code === "not-found";
      const decision = isGone && (await decisionOn(item.id).catch(() => null));
      refusals.push(decision ? alreadyDecided(decision) : `Not ${verb}ed “${item.title}”: ${explain(error)}`);
    }
  }
  const decided = done.map(({ item }) => item);
  changed(
    `${Verb}ed ${titles(decided)}`,
    done.map(({ reply }) => reply),
    { refusals },
  );
  return decided;
}

/** @param {Proposal[]} items */
export async function rejectWithReason(items) {
  if (!items.length || isUnsaved(items)) return [];
  const placeholder = "Told to whoever proposes it again";
  const reason = h("input", { "aria-label": "Reason", placeholder, value: unusedReason });
  if (!(await ask(`Reject ${count(items.length, "proposal")}`, "Reject", h("p", {}, titles(items)), reason)))
    return [];
  const decided = await decide("reject", items, { reason: reason.value.trim() || null });
  unusedReason = decided.length < items.length ? reason.value : "";
  return decided;
}
