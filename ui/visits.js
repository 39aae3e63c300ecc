// Where the user stood in each entry of the tab's history, for Back, Forward and a reload.

import { one } from "./dom.js";
import { focusIn, refocus } from "./focus.js";
import { loaded } from "./live.js";
import { kept } from "./storage.js";

const VISITS_KEPT = 100;
/** @type {import("./storage.js").List<{id: number, scroll: number, focus: import("./focus.js").Focus | null}>} */
const visits = kept("visits");
let current = 0;

history.scrollRestoration = "manual";
addEventListener("pagehide", leave);

/** Call it while the old view is still there. */
export function leave() {
  const others = visits.read().filter(({ id }) => id !== current);
  if (current)
    visits.write(
      [...others, { id: current, scroll: scrollY, focus: focusIn(one("main")) }].slice(-VISITS_KEPT),
    );
  current = 0;
}

/** Goes back to where the user stood, or else to the cited lines. @param {HTMLElement} root @param {AbortSignal} signal */
export async function arrive(root, signal) {
  if (signal.aborted) return;
  current = history.state ?? Math.random();
  history.replaceState(current, "");
  const visit = visits.read().find(({ id }) => id === current);
  if (!visit) {
    const top = root.querySelector(".cited")?.getBoundingClientRect().top ?? 0;
    if (top > innerHeight / 2) scrollBy(0, top - innerHeight / 3);
    return;
  }
  const restore = () => {
    scrollTo(0, visit.scroll);
    if (visit.focus) refocus(root, visit.focus);
    return { scroll: scrollY, active: document.activeElement };
  };
  const left = restore();
  await loaded();
  if (!signal.aborted && left.scroll === scrollY && left.active === document.activeElement) restore();
}
