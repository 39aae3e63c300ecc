// The server's messages are written for a terminal. This says them in the page's terms.

import { sentence } from "./format.js";

/** @type {[RegExp, string][]} */
const TERMS = [
  [/--scope all/g, "the scope Everything"],
  [/; `rutter (inbox|task list|sessions)[^`]*` (lists|shows)[^;]*/g, ""],
  [/`check` finds/g, "a check finds"],
];
/** A flag that is no part of a whole command. */
const FLAG = /(^|\s)(-n|--[a-z][a-z-]*)\b|`check --/;

/** @param {string} message */
export function reworded(message) {
  const [first, ...clauses] = TERMS.reduce((text, [old, term]) => text.replace(old, term), message).split(
    "; ",
  );
  const useful = clauses.filter((clause) => !FLAG.test(clause.replace(/`rutter [^`]*`/g, "")));
  return sentence([first, ...useful].join("; "));
}
