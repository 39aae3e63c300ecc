// The page's addresses.

/** @typedef {Record<string, string | null | undefined>} Parameters */

/** @param {string} view @param {Parameters} parameters */
export function address(view, parameters = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) if (value) query.set(name, value);
  return `#/${view}${query.size ? `?${query}`.replaceAll("%2F", "/") : ""}`;
}

/** Records a view's state in the address, without drawing it again. @param {string} view @param {Parameters} parameters */
export function keepAddress(view, parameters) {
  history.replaceState(history.state, "", address(view, parameters));
}

/**
 * Where a reference is shown; nowhere, if it names a repository's code.
 * @param {string} ref @param {string} [from] The session in whose repository a commit lies.
 */
export function addressOf(ref, from) {
  const session = ref.match(/^session:([^#]+)(?:#turn=(\d+))?/);
  if (session) return address("session", { id: session[1], turn: session[2] });
  if (/^commit:[0-9a-f]+$|^repo:.*\.(md|markdown)(#lines?=[\d-]+)?$/i.test(ref))
    return address("text", { ref, from });
  return ref.startsWith("repo:") ? null : address("note", { ref });
}

export function current() {
  const [, view, query] = location.hash.match(/^#\/?([^?]*)\??(.*)$/) ?? [];
  return { view: view || "today", parameters: new URLSearchParams(query) };
}

/** @param {string} title */
export function setTitle(title) {
  document.title = `${title} · rutter`;
}

export function redraw() {
  dispatchEvent(new Event("hashchange"));
}

/** How many rows the address asks for, so that Back brings them all again. @param {URLSearchParams} parameters @param {number} least */
export function rowsIn(parameters, least) {
  return Math.max(least, Math.floor(Number(parameters.get("rows"))) || 0);
}
