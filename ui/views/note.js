// A note, with its evidence and what links to it.

import { call } from "../api.js";
import { badge, button, fill, h } from "../dom.js";
import { citation, isStale } from "../parts/citations.js";
import { changed, later, report } from "../parts/feedback.js";
import { fieldList, prose, reveal } from "../parts/prose.js";
import { address, addressOf, redraw, setTitle } from "../routes.js";

/** A description is left out if the body has this much of its start. */
const OPENING_CHARACTERS = 32;

/** @param {string} title @param {import("../dom.js").Child[]} content */
const section = (title, ...content) =>
  h("section", { "aria-label": title }, h("h2", { class: "label" }, title), ...content);

/** @type {import("../types.js").View} */
export async function note(root, parameters, signal) {
  const page = await call("page/note", { ref: parameters.get("ref") ?? "" });
  if (signal.aborted) return;
  setTitle(page.title);
  const isOurs = page.ref === page.path;
  const body = prose(page.html);
  const heading = body.querySelector(":scope > h1") ?? h("h1", {}, page.title);
  const description = page.fields.find(({ name }) => name === "description");
  const lead = description && prose(description.values.join(" "), "lead");
  const opening = lead?.textContent?.slice(0, OPENING_CHARACTERS) ?? "";
  const fields = fieldList(page.fields.filter(({ name }) => name !== "description" && name !== "title"));
  const [stale, sound] = [page.citations.filter(isStale), page.citations.filter((one) => !isStale(one))];
  const successor =
    page.successor && h("a", { href: addressOf(page.successor) }, "Read the note that replaces it.");
  const inGraph = isOurs && h("a", { href: address("graph", { node: page.path }) }, "Show in the graph");
  fill(
    root,
    h(
      "article",
      {},
      h(
        "div",
        { class: "line" },
        h("span", { class: "path" }, page.ref),
        page.private && badge("private"),
        inGraph,
      ),
      heading,
      !body.textContent?.includes(opening) && lead,
      page.superseded && h("p", { class: "notice caution" }, "This note has been superseded. ", successor),
      stale.length > 0 && staleEvidence(stale, isOurs ? page.path : null),
      body,
    ),
    h(
      "aside",
      {},
      sound.length > 0 && section("Evidence", sound.map(citation)),
      fields && section("Fields", fields),
      isOurs && section("Linked from", later(backlinks(page.path))),
    ),
  );
  if (page.lines) reveal(body, page.lines);
}

/** @param {import("../types.js").Cited[]} stale @param {string | null} note */
function staleEvidence(stale, note) {
  const confirm = async () => {
    const seen = stale.map((cited) => cited.pin);
    // A refusal means that the evidence has changed again, so the page shows it anew either way.
    const reply = await call("note/confirm", { note, seen }).finally(redraw);
    changed("The note now cites the new text.", [reply]);
  };
  const canConfirm = note && stale.every((cited) => cited.pin);
  const head = h(
    "header",
    {},
    h("strong", {}, "Its evidence has changed, so this note may no longer be true."),
    canConfirm && button("It still holds", () => confirm().catch(report)),
  );
  return h("section", { class: "stale", "aria-label": "Changed evidence" }, head, stale.map(citation));
}

/** @param {string} note */
async function backlinks(note) {
  const { links } = await call("graph/backlinks", { note });
  const firsts = links.filter(({ path }, at) => links[at - 1]?.path !== path);
  const rows = firsts.map(({ path, line, title, text }) =>
    h("li", {}, h("a", { href: addressOf(`${path}#line=${line}`), title: text }, title)),
  );
  return rows.length
    ? h("ul", { class: "rows" }, rows)
    : h("p", { class: "faint" }, "No note links here yet.");
}
