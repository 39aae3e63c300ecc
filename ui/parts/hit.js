// One hit of a search.

import { badge, facts, h } from "../dom.js";
import { inLocalTime, plain } from "../format.js";
import { addressOf } from "../routes.js";

const KINDS = {
  accepted: "accepted",
  documented: "documented",
  stored: "stored",
  said: "said by the user",
  concluded: "concluded by the agent",
  done: "done in a session",
  committed: "committed",
};
const UNMARKED = /^(.{1,2}|the|and|are|for|was|how|why|who|did|does|what|when|with|that|this)$/i;

/** A session's reference names only the turn, which may be many screens long. @param {import("../types.js").Hit} hit */
function addressOfHit({ ref, path, start_line, end_line }) {
  const lines = new URLSearchParams({ part: path, lines: `${start_line}-${end_line}` });
  return ref.startsWith("session:") ? `${addressOf(ref)}&${lines}` : addressOf(ref);
}

/** @param {import("../types.js").Hit} found @param {string} query */
export function hit(found, query) {
  const { ref, kind, author, title, heading, text, evidence, superseded_by, date } = found;
  const head = h(
    "header",
    {},
    h("h2", {}, plain(title)),
    superseded_by && badge("superseded", "warning"),
    evidence !== "none" && badge(`evidence ${evidence}`, evidence),
  );
  const origin = author ? `${KINDS[kind]} by ${author}` : KINDS[kind];
  const under = heading && heading !== title && inLocalTime(heading);
  const isTimed = !!under && under !== heading;
  const place = facts(h("span", { class: "path" }, ref), under, origin, !isTimed && date);
  const words = h("p", {}, marked(plain(text), query));
  return h("li", {}, h("a", { class: "hit", href: addressOfHit(found) }, head, words, place));
}

/** @param {string} text @param {string} query */
function marked(text, query) {
  const words = (query.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !UNMARKED.test(word));
  if (!words.length) return text;
  const stems = words.map((word) => word.replace(/(?<=.{4})(ing|ed|es|s)$/, ""));
  const pieces = text.split(new RegExp(`(?<![a-z])((?:${stems.join("|")})[a-z]*)`, "iu"));
  return pieces.map((piece, at) => (at % 2 ? h("mark", {}, piece) : piece));
}
