// Graph: the vault's notes and their links.

import { call } from "../api.js";
import { h } from "../dom.js";
import { keepingFocus } from "../focus.js";
import { explore } from "../graph/explorer.js";
import { announce, onChange } from "../live.js";
import { addressOf, current, keepAddress, redraw } from "../routes.js";

/** @type {import("../types.js").View} */
export async function graph(root, _, signal) {
  const load = () => call("graph/export", { private: true });
  let [shown] = await Promise.all([load(), loadLibrary()]);
  if (signal.aborted) return;
  const draw = () =>
    explore(root, shown, {
      start: current().parameters.get("node"),
      addressOf: ({ id, kind }) => (kind === "note" || /^session:|\.pdf$/i.test(id) ? addressOf(id) : null),
      onSelect: (node) => keepAddress("graph", { node }),
    });
  let explorer = draw();
  const update = async () => {
    const data = await load();
    if (signal.aborted || JSON.stringify(data) === JSON.stringify(shown)) return;
    // A new layout would throw away the user's zoom or search.
    if (explorer?.isInUse()) return announce(root, redraw);
    explorer?.destroy();
    shown = data;
    keepingFocus(root, () => (explorer = draw()));
  };
  onChange(signal, update, { slow: true });
  signal.addEventListener("abort", () => explorer?.destroy());
}

/** No other view needs it. */
function loadLibrary() {
  return new Promise((resolve, reject) => {
    if ("ForceGraph" in globalThis) return resolve(null);
    const onerror = () => reject(new Error("the graph library did not load"));
    document.head.append(h("script", { src: "/vendor/force-graph.min.js", onload: resolve, onerror }));
  });
}
