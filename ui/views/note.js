// A note, with its evidence and what links to it.

import { call } from "../api.js";
import { badge, button, h } from "../dom.js";
import { follow, part } from "../live.js";
import { citation, isStale } from "../parts/citations.js";
import { fieldList, mark, prose } from "../parts/prose.js";
import { staleEvidence } from "../parts/stale.js";
import { taskControls } from "../parts/tasks.js";
import { address, addressOf, setTitle } from "../routes.js";

/** @typedef {import("../types.js").Replies["page/note"] & {task?: import("../types.js").Task}} Page */

/** A description is left out if the body has this much of its start. */
const OPENING_CHARACTERS = 32;

/** @param {string} title @param {import("../dom.js").Child[]} content */
const section = (title, ...content) =>
  h("section", { "aria-label": title }, h("h2", { class: "label" }, title), ...content);

/** @type {import("../types.js").View} */
export async function note(root, parameters, signal) {
  /** @param {boolean} isFirst @returns {Promise<Page>} */
  const load = async (isFirst) => {
    const request = { ref: parameters.get("ref") ?? "", peek: !isFirst };
    const page = await call("page/note", request);
    const listed = page.is_task && page.writable ? await call("task/list", { all: true }) : null;
    return { ...page, task: listed?.tasks.find(({ path }) => path === page.ref) };
  };
  /** @type {HTMLElement | undefined} */
  let links;
  /** @param {Page} page */
  const render = (page) => {
    const isOurs = page.ref === page.path;
    if (isOurs)
      links ??= part(signal, () => call("graph/backlinks", { note: page.path }), backlinks, { slow: true });
    const fields = fieldList(page.fields.filter(({ name }) => name !== "description" && name !== "title"));
    const sound = page.citations.filter((one) => !isStale(one));
    setTitle(page.title);
    return [
      article(page, isOurs),
      h(
        "aside",
        {},
        sound.length > 0 &&
          section(
            "Evidence",
            sound.map((one) => citation(one)),
          ),
        fields && section("Fields", fields),
        links && section("Linked from", links),
      ),
    ];
  };
  // What the user is asked to confirm never changes under their eyes.
  const holds = (/** @type {Page[]} */ ...pages) => pages.every(({ citations }) => citations.some(isStale));
  await follow(root, signal, load, render, { holds });
}

/** @param {Page} page @param {boolean} isOurs */
function article(page, isOurs) {
  const body = prose(page.html);
  if (page.lines) mark(body, page.lines);
  const heading = body.querySelector(":scope > h1") ?? h("h1", {}, page.title);
  const description = page.fields.find(({ name }) => name === "description");
  const lead = description && prose(description.values.join(" "), "lead");
  const opening = lead?.textContent?.slice(0, OPENING_CHARACTERS) ?? "";
  const stale = page.citations.filter(isStale);
  const evidence = stale.length > 0 && staleEvidence(page, stale);
  const inGraph = isOurs && h("a", { href: address("graph", { node: page.path }) }, "Show in the graph");
  heading.remove();
  return h(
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
    warning(page, evidence),
    evidence,
    page.task && taskControls(page.task, page),
    body,
  );
}

/** It stays in sight, wherever in the note a hit has led. @param {Page} page @param {HTMLElement | false} evidence */
function warning({ superseded, successor }, evidence) {
  if (superseded) {
    const link = successor && h("a", { href: addressOf(successor) }, "Read the note that replaces it.");
    return h("p", { class: "notice caution pinned" }, "This note has been superseded. ", link);
  }
  const words = "Its evidence has changed, so this note may no longer be true.";
  return (
    evidence &&
    h(
      "p",
      { class: "notice bad pinned" },
      words,
      button("See how", () => evidence.focus(), { kind: "quiet" }),
    )
  );
}

/** @param {import("../types.js").Replies["graph/backlinks"]} reply */
function backlinks({ links }) {
  const firsts = links.filter(({ path }, at) => links[at - 1]?.path !== path);
  const rows = firsts.map(({ path, line, title, text }) =>
    h("li", {}, h("a", { href: addressOf(`${path}#line=${line}`), title: text }, title)),
  );
  return rows.length
    ? h("ul", { class: "rows" }, rows)
    : h("p", { class: "faint" }, "No note links here yet.");
}
