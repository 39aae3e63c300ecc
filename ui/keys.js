// Keyboard shortcuts.

import { h } from "./dom.js";
import { ask } from "./parts/feedback.js";

const MOVES = ["j", "k"];
const SHORTCUTS = [
  ["1 to 5", "Go to Today, Inbox, Search, Sessions or Graph"],
  ["/", "Search"],
  ["j k", "Next or previous item"],
  ["a", "Accept the proposal, or all that are ticked"],
  ["r", "Reject it, or them"],
  ["R", "Reject with a reason"],
  ["e", "Edit the proposal; Ctrl-Enter saves"],
  ["x", "Tick or untick it"],
  ["X", "Tick all, or none"],
  ["u", "Undo the last change"],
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

/** Moves the focus among the links of a list. @param {HTMLElement} list @param {number} by */
export function step(list, by) {
  const links = [...list.querySelectorAll("a")];
  links[links.indexOf(/** @type {HTMLAnchorElement} */ (document.activeElement)) + by]?.focus();
}

export function showKeys() {
  const rows = SHORTCUTS.flatMap(([key, does]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, does)]);
  return ask("Keys", null, h("dl", { class: "fields" }, rows));
}
