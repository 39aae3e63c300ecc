// Shows what the server rendered. This is the only place where text becomes markup.

import { h } from "../dom.js";
import { inLocalTime } from "../format.js";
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

/** Turns of a session. @param {string} html */
export function dialogue(html) {
  const body = prose(html, "prose digest");
  for (const speech of body.querySelectorAll(":scope > blockquote")) {
    speech.classList.toggle("user", !!speech.querySelector("strong")?.textContent?.startsWith("User"));
  }
  for (const turn of body.querySelectorAll(":scope > h2"))
    turn.textContent = inLocalTime(turn.textContent ?? "");
  return body;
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

/** Marks the innermost blocks on some lines. @param {HTMLElement} body @param {number[]} lines The first and the last. */
export function mark(body, [first, last]) {
  const blocks = [...body.querySelectorAll("[data-lines]")].filter((block) => {
    const [start, end] = (block.getAttribute("data-lines") ?? "").split(" ").map(Number);
    return start <= last && end >= first;
  });
  const innermost = blocks.filter((block, at) => !block.contains(blocks[at + 1] ?? null));
  for (const block of innermost) block.classList.add("cited");
}
