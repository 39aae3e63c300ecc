// What `next` advises, each row leading to where it is done.

import { h, withCode } from "../dom.js";
import { address, addressOf } from "../routes.js";
import { reworded } from "../wording.js";
import { command } from "./feedback.js";

/** @typedef {import("../types.js").Advice} Advice */

const ACTIONS_SHOWN = 3;
/** The views for advice that names no note. @type {Record<string, string>} */
const VIEWS = { inbox: "inbox", faults: "health", damaged: "health", leak: "health" };

/** @param {Advice} advice */
function row({ code, action, reason, command: line, ref }) {
  const href = ref ? addressOf(ref) : VIEWS[code] && address(VIEWS[code]);
  const needsTerminal = !href || code === "drift";
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("div", {}, href ? h("a", { href }, withCode(action)) : withCode(action)),
      h("small", {}, withCode(`${reworded(reason)}. `), needsTerminal && command(line)),
    ),
  );
}

/** @param {{actions: Advice[]}} reply */
export function advice({ actions }) {
  const rows = actions.slice(0, ACTIONS_SHOWN).map(row);
  return (
    rows.length > 0 && [
      h("h3", { class: "label" }, "Most useful now"),
      h("ul", { class: "rows advice" }, rows),
    ]
  );
}
