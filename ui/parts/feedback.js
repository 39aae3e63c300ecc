// What the page says back: failures, dialogs, and changes that can be undone.

import { call, Failure } from "../api.js";
import { button, empty, fill, h, one, withCode } from "../dom.js";
import { sentence } from "../format.js";
import { current, keepAddress, redraw } from "../routes.js";

const TOAST_MILLISECONDS = 8000;
/** Each change made in this tab, as its receipts. @type {{receipts: string[], proposal: string | null}[]} */
const changes = [];
let timer = 0;

/** @param {unknown} error */
export function explain(error) {
  const hint = error instanceof Failure && error.hint ? `; ${error.hint}` : "";
  return sentence(`${error instanceof Error ? error.message : error}${hint}`);
}

/** In place of what could not be loaded. @param {unknown} error */
export function problem(error) {
  if (error instanceof Failure && error.code === "token") {
    const advice = "Open the address that `rutter ui` printed. It holds a token, which is new on each run.";
    return h("div", { class: "locked" }, empty("This page is locked", withCode(advice)));
  }
  return h("p", { class: "notice bad", role: "alert" }, withCode(explain(error)));
}

/** @param {string} text @param {{failed?: boolean, undoable?: boolean}} options */
export function toast(text, { failed, undoable } = {}) {
  const close = () => fill(one("#toast"));
  const action = undoable ? button("Undo", undo, { key: "u" }) : button("Close", close);
  fill(one("#toast"), h("div", { class: failed && "failed" }, h("span", {}, withCode(text)), action));
  clearTimeout(timer);
  if (!failed) timer = setTimeout(close, TOAST_MILLISECONDS);
}

/** @param {unknown} error */
export function report(error) {
  toast(explain(error), { failed: true });
}

/** Tells of a change, and offers to undo it. @param {string} text @param {import("../types.js").Change[]} replies */
export function changed(text, replies, failed = false) {
  const receipts = replies.flatMap(({ receipt }) => receipt ?? []);
  if (receipts.length) changes.push({ receipts, proposal: replies[0].id });
  const waits = replies.length && !receipts.length ? ["It waits in the inbox."] : [];
  const notices = replies.flatMap(({ notices }) => notices).slice(0, 3);
  toast([text, ...waits, ...notices].join("\n"), { failed, undoable: receipts.length > 0 });
}

export async function undo() {
  const { receipts, proposal } = changes.pop() ?? {};
  if (!receipts) return toast("There is nothing to undo in this tab.");
  try {
    for (const id of receipts.reverse()) await call("undo", { id });
    toast("Undone.", { undoable: changes.length > 0 });
  } catch (error) {
    report(error);
  }
  if (current().view === "inbox") keepAddress("inbox", { id: proposal });
  redraw();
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
  const dialog = h("dialog", { "aria-label": title });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    dialog.close("yes");
  };
  const cancel = button(verb ? "Cancel" : "Close", () => dialog.close());
  const actions = h("div", { class: "actions" }, cancel, verb && h("button", { class: "danger" }, verb));
  dialog.append(h("form", { onsubmit }, h("h2", {}, title), ...content, actions));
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

/** Stands in for what is loading, so that a slow part holds up no other. @param {Promise<import("../dom.js").Child>} content */
export function later(content) {
  const place = h("div", {}, h("p", { class: "loading" }, "Loading…"));
  content.catch(problem).then((child) => fill(place, child));
  return place;
}
