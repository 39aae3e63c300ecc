// A citation, with its state and the text that it rests on.

import { badge, h } from "../dom.js";
import { addressOf } from "../routes.js";
import { markWords } from "./diff.js";
import { dialogue } from "./prose.js";

/** @type {Record<string, string>} */
const MEANINGS = {
  moved: "The same text, in another place.",
  missing: "The cited file is gone.",
  unavailable: "It cannot be looked at on this device, which is no fault.",
  invalid: "This is not a well-formed citation.",
};

/** @param {import("../types.js").Cited} cited */
export function isStale({ state }) {
  return state === "changed" || state === "missing";
}

/** @param {import("../types.js").Cited} cited @param {import("../dom.js").Child} [remedy] */
export function citation(cited, remedy) {
  const href = ["missing", "unavailable", "invalid"].includes(cited.state) ? null : addressOf(cited.ref);
  const place = h(href ? "a" : "span", { href, class: "path" }, cited.ref);
  return h(
    "div",
    { class: cited.ref.startsWith("repo:") ? "citation code" : "citation" },
    h(
      "header",
      {},
      badge(cited.state),
      place,
      cited.row && h("span", { class: "faint" }, `row ${cited.row}`),
    ),
    MEANINGS[cited.state] && h("p", { class: "faint" }, MEANINGS[cited.state]),
    cited.state === "changed" ? beside(cited) : quotation(cited),
    remedy,
  );
}

/** @param {import("../types.js").Cited} cited */
function beside(cited) {
  const [before, after] = cited.old && cited.new ? markWords(cited.old, cited.new) : [cited.old, cited.new];
  /** @param {string} kind @param {string} title @param {import("../dom.js").Child} text @param {string} absent */
  const side = (kind, title, text, absent) =>
    h("figure", { class: kind }, h("figcaption", {}, title), h("div", {}, text ?? h("em", {}, absent)));
  return h(
    "div",
    { class: "beside" },
    side("removed", "When it was cited", before, "The old text is not known here."),
    side("added", "Now", after, "Nothing like it is left."),
  );
}

/** @param {import("../types.js").Cited} cited */
function quotation({ old, html }) {
  return old && h("blockquote", { tabindex: 0 }, html ? dialogue(html) : old);
}
