// Shows what the server rendered. This is the only place where text becomes markup.

import { h } from "../dom.js";
import { addressOf } from "../routes.js";

/** @param {string} html From `crates/page/src/html.rs`, which escapes all that a note holds. */
export function prose(html, kind = "prose") {
  const element = h("div", { class: kind });
  element.innerHTML = html;
  for (const link of element.querySelectorAll("a[data-ref]")) {
    link.setAttribute("href", addressOf(link.getAttribute("data-ref") ?? "") ?? "");
  }
  return element;
}

/** @param {import("../types.js").Rendered["fields"]} fields */
export function fieldList(fields) {
  const rows = fields.flatMap(({ name, values }) => [
    h("dt", {}, name.replaceAll("_", " ")),
    h(
      "dd",
      {},
      values.map((value) => prose(value, "value")),
    ),
  ]);
  return rows.length > 0 && h("dl", { class: "fields" }, rows);
}

/** Marks the innermost blocks on some lines, and scrolls to them. @param {HTMLElement} body @param {[number, number]} lines */
export function reveal(body, [first, last]) {
  const blocks = [...body.querySelectorAll("[data-lines]")].filter((block) => {
    const [start, end] = (block.getAttribute("data-lines") ?? "").split(" ").map(Number);
    return start <= last && end >= first;
  });
  const innermost = blocks.filter((block, at) => !block.contains(blocks[at + 1] ?? null));
  for (const block of innermost) block.classList.add("cited");
  if (innermost[0]?.getBoundingClientRect().top > innerHeight / 2) innermost[0].scrollIntoView();
}
