// Graph: the vault's notes and their links.

import { call } from "../api.js";
import { h } from "../dom.js";
import { explore } from "../graph/explorer.js";
import { addressOf, keepAddress } from "../routes.js";

/** @type {import("../types.js").View} */
export async function graph(root, parameters, signal) {
  const [data] = await Promise.all([call("graph/export", { private: true }), loadLibrary()]);
  if (signal.aborted) return;
  explore(root, data, {
    start: parameters.get("node"),
    addressOf: ({ id, kind }) => (kind === "note" || /^session:|\.pdf$/i.test(id) ? addressOf(id) : null),
    onSelect: (node) => keepAddress("graph", { node }),
    signal,
  });
}

/** No other view needs it. */
function loadLibrary() {
  return new Promise((resolve, reject) => {
    if ("ForceGraph" in globalThis) return resolve(null);
    const onerror = () => reject(new Error("the graph library did not load"));
    document.head.append(h("script", { src: "/vendor/force-graph.min.js", onload: resolve, onerror }));
  });
}
