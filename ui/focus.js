// Finds the keyboard's place again in a view that was drawn anew.

const CONTROLS = "a[href], button, input, select, textarea, summary";

/** @param {Element} control */
function nameOf(control) {
  const own = ["name", "href", "aria-label"].map((name) => control.getAttribute(name)).find(Boolean);
  return `${control.closest("[data-key]")?.getAttribute("data-key")} ${own ?? control.textContent}`;
}

/** @param {Element} root @param {string} name */
function namesakes(root, name) {
  const all = /** @type {HTMLElement[]} */ ([...root.querySelectorAll(CONTROLS)]);
  return all.filter((control) => nameOf(control) === name);
}

/** @typedef {{name: string, at: number}} Focus */

/** The control below `root` that has the focus. @param {Element} root @returns {Focus | null} */
export function focusIn(root) {
  const active = /** @type {HTMLElement | null} */ (document.activeElement);
  if (!active || active === root || !root.contains(active)) return null;
  return { name: nameOf(active), at: namesakes(root, nameOf(active)).indexOf(active) };
}

/** Whether the control is still there. @param {Element} root @param {Focus} focus */
export function refocus(root, { name, at }) {
  const control = namesakes(root, name)[at];
  control?.focus({ preventScroll: true });
  return !!control;
}

/** If the control is gone, no other takes its place: the next key would act on that. @param {HTMLElement} root @param {() => void} draw */
export function keepingFocus(root, draw) {
  const focus = focusIn(root);
  const open = [...root.querySelectorAll("details")].map((details) => details.open);
  draw();
  for (const [at, details] of root.querySelectorAll("details").entries())
    details.open = open[at] ?? details.open;
  if (!focus || refocus(root, focus)) return;
  root.tabIndex = -1;
  root.focus({ preventScroll: true });
}
