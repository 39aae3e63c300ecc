// One proposal: what it would write, beside its evidence.

import { call } from "../api.js";
import { badge, button, facts, fill, h, withCode } from "../dom.js";
import { ago } from "../format.js";
import { citation } from "./citations.js";
import { lineDiff } from "./diff.js";
import { changed, problem } from "./feedback.js";
import { fieldList, prose } from "./prose.js";

/** @typedef {import("../types.js").Proposal} Proposal */
/** @typedef {import("../types.js").ProposedFile} ProposedFile */

/** @param {string} id @returns {Promise<{item: Proposal, texts: ProposedFile[]}>} */
export async function loadProposal(id) {
  const preview = call("page/proposal", { id }).catch(() => null);
  const [{ items }, page] = await Promise.all([call("inbox", { id }), preview]);
  // Both replies must describe the version whose hash is sent back on accepting.
  if (page && page.hash !== items[0].hash) return loadProposal(id);
  return { item: items[0], texts: page?.files ?? [] };
}

/** @param {Proposal} item */
export function about(item) {
  return facts(badge(item.kind, "kind"), item.actor && `by ${item.actor}`, ago(item.created));
}

/** @param {Proposal} item @param {ProposedFile[]} texts @param {() => void} reload */
export function proposalBody(item, texts, reload) {
  const changes = [...(item.files ?? [])];
  for (const { path } of item.problem ? texts : []) {
    if (changes.every((change) => change.path !== path))
      changes.push({ path, change: "blocked", from: null, diff: "" });
  }
  const files = changes.map((change) =>
    file(
      item,
      change,
      texts.find(({ path }) => path === change.path || path === change.from),
      reload,
    ),
  );
  const cited = new Map(texts.flatMap((text) => text.citations).map((one) => [one.ref, one]));
  const none = h("p", { class: "faint" }, "It cites nothing, so it rests on its author's word.");
  return [
    item.problem && h("p", { class: "notice bad" }, withCode(`Cannot be accepted: ${item.problem}`)),
    ...item.warnings.map((warning) => h("p", { class: "notice caution" }, withCode(warning))),
    h(
      "div",
      { class: "review" },
      h("section", {}, h("h3", { class: "label" }, "Changes"), files),
      h(
        "section",
        {},
        h("h3", { class: "label" }, "Evidence"),
        cited.size ? [...cited.values()].map(citation) : none,
      ),
    ),
  ];
}

/** @param {Proposal} item @param {import("../types.js").FileChange} change @param {ProposedFile | undefined} text @param {() => void} reload */
function file(item, change, text, reload) {
  const body = h("div");
  const rendered = text?.rendered;
  // A new note is best read as a page, and a change to one as its lines.
  let isRendered = !!rendered && change.change !== "edit";
  const show = () => {
    toggle.textContent = isRendered ? "Source" : "Rendered";
    const source = () =>
      change.diff || !text ? lineDiff(change.diff) : h("pre", { class: "page" }, text.text);
    fill(
      body,
      isRendered && rendered
        ? h("div", { class: "page" }, prose(rendered.html), fieldList(rendered.fields))
        : source(),
    );
  };
  const flip = () => {
    isRendered = !isRendered;
    show();
  };
  const toggle = button("", flip, { kind: "quiet" });
  const edit = () => {
    if (text && !body.querySelector("textarea")) fill(body, editor(item, text, show, reload));
    body.querySelector("textarea")?.focus();
  };
  show();
  const path = h("span", { class: "path" }, change.from ? `${change.from} → ${change.path}` : change.path);
  const head = h(
    "header",
    {},
    badge(change.change),
    path,
    rendered && toggle,
    text && button("Edit", edit, { kind: "quiet editing" }),
  );
  return h("article", { class: "file" }, head, body);
}

/** @param {Proposal} item @param {ProposedFile} file @param {() => void} cancel @param {() => void} reload */
function editor(item, { path, text }, cancel, reload) {
  const fault = h("div");
  const save = async () => {
    try {
      changed("Saved. It still waits for your decision.", [
        await call("page/edit", { id: item.id, seen: item.hash, path, text: area.value }),
      ]);
      reload();
    } catch (error) {
      fill(fault, problem(error));
    }
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) save();
    else if (event.key === "Escape" && area.value === text) cancel();
  };
  const area = h(
    "textarea",
    { "aria-label": `Text of ${path}`, rows: Math.min(28, text.split("\n").length + 4), onkeydown },
    text,
  );
  const actions = h(
    "div",
    { class: "actions" },
    button("Cancel", cancel),
    button("Save", save, { kind: "primary", key: "Ctrl ↵" }),
  );
  return h("div", { class: "editor" }, area, fault, actions);
}
