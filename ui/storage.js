// Lists that outlast a reload, and end with the tab.

/** @template T @typedef {{read: () => T[], write: (items: T[]) => void}} List */

/** @template T @param {string} name @returns {List<T>} */
export function kept(name) {
  const key = `rutter-${name}`;
  /** @type {T[]} */
  let items = JSON.parse(sessionStorage.getItem(key) ?? "[]");
  return {
    read: () => items,
    write(next) {
      items = next;
      try {
        sessionStorage.setItem(key, JSON.stringify(next));
      } catch {
        // The storage is full, so the list lasts only until a reload.
      }
    },
  };
}
