// Keeps what is shown level with the vault and the sessions, whoever changes them.

import { call, Failure } from "./api.js";
import { button, fill, h, one } from "./dom.js";
import { keepingFocus } from "./focus.js";
import { problem } from "./parts/feedback.js";
import { redraw } from "./routes.js";
import { isBusy, settle } from "./settling.js";

/** @typedef {"vault" | "sessions"} Topic */
/** `slow` holds up no action. @typedef {{topics?: Topic[], slow?: boolean}} Options */

const POLL_MILLISECONDS = 1500;
/** In a large vault, the page waits this many times as long as the answer took, up to a limit. */
const PATIENCE = 10;
const LONGEST_MILLISECONDS = 6000;

/** @type {Set<Options & {update: () => Promise<unknown>}>} */
const followers = new Set();
/** @type {Set<Promise<unknown>>} */
const loading = new Set();
/** @type {Record<Topic, string> | undefined} */
let stamps;

/** @param {AbortSignal | null} signal @param {() => Promise<unknown>} update @param {Options} options */
export function onChange(signal, update, options = {}) {
  if (signal?.aborted) return;
  const follower = { topics: /** @type {Topic[]} */ (["vault"]), ...options, update };
  followers.add(follower);
  signal?.addEventListener("abort", () => followers.delete(follower));
}

/** Brings everything up to date. The stamps come first, so that the next poll does not do it again. */
export async function refresh() {
  stamps = await call("page/stamps").catch(() => stamps);
  await tell(["vault", "sessions"]);
}

/** @param {Topic[]} changed */
async function tell(changed) {
  const due = [...followers].filter(({ topics }) => topics?.some((topic) => changed.includes(topic)));
  const updates = due.map(({ update }) => update().catch(() => {}));
  await Promise.all(updates.filter((_, at) => !due[at].slow));
}

/** However often it is called while `work` runs, that runs just once more. @param {() => Promise<void>} work */
export function oneAtATime(work) {
  let isDue = false;
  /** @type {Promise<void> | null} */
  let running = null;
  const runAll = async () => {
    try {
      while (isDue) {
        isDue = false;
        await work();
      }
    } finally {
      running = null;
    }
  };
  return () => {
    isDue = true;
    running ??= runAll();
    return running;
  };
}

/**
 * Fills `place` now, and again whenever the data differs. If `holds` says that the user may be deciding
 * on the old data, the new is only announced. Gives a function that loads it again.
 * @template T
 * @param {HTMLElement} place
 * @param {AbortSignal} signal
 * @param {(isFirst: boolean) => Promise<T>} load
 * @param {(data: T) => import("./dom.js").Child} render
 * @param {Options & {holds?: (shown: T, data: T) => boolean}} options
 */
export async function follow(place, signal, load, render, options = {}) {
  /** @type {T | undefined} */
  let shown;
  const update = oneAtATime(async () => {
    try {
      if (signal.aborted) return;
      const data = await load(shown === undefined);
      if (signal.aborted || JSON.stringify(data) === JSON.stringify(shown)) return;
      if (shown !== undefined && options.holds?.(shown, data)) return announce(place, redraw);
      keepingFocus(place, () => fill(place, render(data)));
      if (shown !== undefined && place.querySelector(".acts")) settle();
      shown = data;
    } catch (error) {
      if (shown !== undefined && error instanceof Failure && error.code === "offline") return;
      shown = undefined;
      fill(place, problem(error));
    }
  });
  onChange(signal, update, options);
  const first = update();
  loading.add(first);
  await first.finally(() => loading.delete(first));
  return update;
}

/**
 * A part of a view that loads by itself, so that it holds up no other.
 * @template T
 * @param {AbortSignal} signal
 * @param {() => Promise<T>} load
 * @param {(data: T) => import("./dom.js").Child} render
 * @param {Options} options
 */
export function part(signal, load, render, options = {}) {
  const place = h("div", {}, h("p", { class: "loading" }, "Loading…"));
  follow(place, signal, load, render, options);
  return place;
}

/** Says that `place` is out of date, and leaves it as it is. @param {HTMLElement} place @param {() => unknown} show */
export function announce(place, show) {
  if (place.querySelector(".outdated")) return;
  const notice = h(
    "div",
    { class: "notice caution outdated", role: "status" },
    "This has changed since you opened it.",
    button("Show it as it is now", show),
  );
  place.prepend(notice);
}

/** Once every part of the view is there. */
export async function loaded() {
  while (loading.size) await Promise.all(loading);
}

/** Asks for the stamps for as long as the page is open. The first answer is taken before any view loads. */
export async function watch() {
  const start = performance.now();
  if (!stamps || !(document.hidden || isBusy())) await poll();
  const pause = Math.min(LONGEST_MILLISECONDS, (performance.now() - start) * PATIENCE);
  setTimeout(watch, Math.max(POLL_MILLISECONDS, pause));
}

async function poll() {
  try {
    const now = await call("page/stamps");
    const before = stamps;
    stamps = now;
    one("#lost").hidden = true;
    const topics = /** @type {Topic[]} */ (Object.keys(now));
    if (before) tell(topics.filter((topic) => before[topic] !== now[topic]));
  } catch (error) {
    one("#lost").hidden = !(stamps && error instanceof Failure && ["offline", "token"].includes(error.code));
  }
}
