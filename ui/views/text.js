// A commit or a document of the repository, as it is written.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { setTitle } from "../routes.js";

/** @type {import("../types.js").View} */
export async function text(root, parameters, signal) {
  const ref = parameters.get("ref") ?? "";
  const found = await call("page/text", { ref, session: parameters.get("from") });
  if (signal.aborted) return;
  const [first, last = first] = (ref.match(/#lines?=(\d+)(?:-(\d+))?$/)?.slice(1) ?? []).filter(Boolean);
  const lines = found.text.split("\n").map((line, at) => {
    const isCited = at + 1 >= Number(first) && at + 1 <= Number(last);
    return isCited ? h("mark", { class: "cited" }, `${line}\n`) : `${line}\n`;
  });
  const title = ref.startsWith("commit:") ? found.text.split("\n")[0] : found.path;
  setTitle(title);
  fill(root, h("h1", {}, title), h("p", { class: "path" }, found.ref), h("pre", { class: "page" }, lines));
}
