// What the page says back: failures, remarks and dialogs.

import { Failure } from "../api.js";
import { button, empty, fill, h, one, withCode } from "../dom.js";
import { reworded } from "../wording.js";

const TOAST_MILLISECONDS = 8000;
let timer = 0;

/** @param {unknown} error */
export function explain(error) {
  const hint = error instanceof Failure && error.hint ? `; ${error.hint}` : "";
  return reworded(`${error instanceof Error ? error.message : error}${hint}`);
}

/** In place of what could not be loaded. @param {unknown} error */
export function problem(error) {
  if (error instanceof Failure && error.code === "token") {
    const advice = "Open the address that `rutter ui` printed. It holds a token, which is new on each run.";
    return h("div", { class: "locked" }, empty("This page is locked", withCode(advice)));
  }
  return h("p", { class: "notice bad", role: "alert" }, withCode(explain(error)));
}

/** @typedef {string | Node} Line */

/** A failure stays until it is closed. @param {Line | Line[]} lines @param {{failed?: boolean, action?: HTMLElement | false}} options */
export function toast(lines, { failed, action } = {}) {
  const place = one("#toast");
  const close = () => {
    if (place.contains(document.activeElement)) one("main").focus({ preventScroll: true });
    fill(place);
  };
  const said = [lines].flat().map((line) => h("p", {}, typeof line === "string" ? withCode(line) : line));
  const closer = (failed || !action) && button("Close", close);
  fill(place, h("div", { class: failed && "failed" }, h("div", {}, said), action, closer));
  clearTimeout(timer);
  if (!failed)
    timer = setTimeout(() => place.matches(":hover, :focus-within") || close(), TOAST_MILLISECONDS);
}

/** @param {unknown} error */
export function report(error) {
  toast(explain(error), { failed: true });
}

/** @param {number} proposals */
export function showWaiting(proposals) {
  one("#waiting").textContent = proposals ? String(proposals) : "";
}

/**
 * Whether the user chose `verb`. With none, the dialog only informs.
 * @param {string} title @param {string | null} verb @param {import("../dom.js").Child[]} content
 * @returns {Promise<boolean>}
 */
export function ask(title, verb, ...content) {
  if (document.querySelector("dialog")) return Promise.resolve(false);
  const dialog = h("dialog", { "aria-label": title });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    dialog.close("yes");
  };
  const cancel = button(verb ? "Cancel" : "Close", () => dialog.close());
  const actions = h("div", { class: "actions" }, cancel, verb && h("button", { class: "danger" }, verb));
  // The second half of the double click that opened it must not answer it.
  const onclick = (/** @type {MouseEvent} */ event) => event.detail > 1 && event.preventDefault();
  dialog.append(h("form", { onsubmit, onclick }, h("h2", {}, title), ...content, actions));
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** A command that only the terminal can run. @param {string} line */
export function command(line) {
  const copy = () => navigator.clipboard.writeText(line).then(() => toast(`Copied \`${line}\``), report);
  const copier = button("Copy", copy, { kind: "quiet" });
  copier.ariaLabel = `Copy ${line}`;
  return h("span", { class: "command" }, h("code", {}, line), copier);
}
