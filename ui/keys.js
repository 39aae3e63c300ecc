// Keyboard shortcuts.

import { h } from "./dom.js";
import { ask } from "./parts/feedback.js";

const MOVES = ["j", "k"];
const SHORTCUTS = [
  ["1 to 8", "Go to Today, Inbox, Search, Sessions, Graph, Projects, Recall or History"],
  ["/", "Search"],
  ["j k", "Next or previous item"],
  ["a", "Accept the proposal, or all that are ticked"],
  ["r", "Reject it, or them"],
  ["R", "Reject with a reason"],
  ["e", "Edit the proposal; Ctrl-Enter saves"],
  ["x", "Tick or untick it"],
  ["X", "Tick all, or none"],
  ["u", "Undo the last change made in this tab"],
  ["Esc", "Leave a field or a dialog"],
];

/** @param {Record<string, () => unknown>} actions @param {AbortSignal} [signal] */
export function bindKeys(actions, signal) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
    if (target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) {
      if (event.key === "Escape") target.blur();
      return;
    }
    // A key that is held down must not decide one proposal after another.
    if (!actions[event.key] || (event.repeat && !MOVES.includes(event.key))) return;
    event.preventDefault();
    actions[event.key]();
  };
  addEventListener("keydown", listener, { signal });
}

/** Moves the focus among the rows of a list. @param {HTMLElement} list @param {number} by */
export function step(list, by) {
  const rows = [...list.querySelectorAll("ol > li")];
  const next = rows[rows.findIndex((row) => row.contains(document.activeElement)) + by];
  /** @type {HTMLElement | null | undefined} */ (next?.querySelector("a[href], input, button"))?.focus();
}

export function showKeys() {
  const rows = SHORTCUTS.flatMap(([key, does]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, does)]);
  return ask("Keys", null, h("dl", { class: "fields" }, rows));
}

/** Has `j` and `k` move through a view's list. @param {HTMLElement} list @param {AbortSignal} signal */
export function bindSteps(list, signal) {
  bindKeys({ j: () => step(list, 1), k: () => step(list, -1) }, signal);
}
