// One action at a time, and none just after the page has moved: the second half of a double click
// would land on something that nobody has read.

import { button } from "./dom.js";
import { refresh } from "./live.js";
import { report } from "./parts/feedback.js";
import { idle, isBusy, whileBusy } from "./settling.js";

let actions = 0;

/** The number of the action that runs, or that ran last. */
export function lastAction() {
  return actions;
}

/**
 * Runs `work` unless another action is under way, reports its failure, and brings the page up to date.
 * @param {() => unknown} work
 */
export async function act(work) {
  if (isBusy()) return;
  actions++;
  await whileBusy(async () => {
    try {
      await work();
    } catch (error) {
      report(error);
    }
    await refresh();
  });
}

/** The same, once the action under way has ended. @param {() => unknown} work */
export async function actNext(work) {
  while (isBusy()) await idle();
  await act(work);
}

/** A button that changes something. @param {string} label @param {() => unknown} work @param {Parameters<typeof button>[2]} options */
export function action(label, work, options = {}) {
  return button(label, () => act(work), { ...options, kind: `acts ${options.kind ?? ""}` });
}

/** What a form does when it is sent. @param {() => unknown} work */
export function onSubmit(work) {
  return (/** @type {Event} */ event) => {
    event.preventDefault();
    act(work);
  };
}
