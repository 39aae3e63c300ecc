// One proposal: what it would write, beside its evidence.

import { call } from "../api.js";
import { badge, button, facts, fill, h, withCode } from "../dom.js";
import { ago } from "../format.js";
import { reworded } from "../wording.js";
import { citation } from "./citations.js";
import { lineDiff } from "./diff.js";
import { draftsOf } from "./drafts.js";
import { editor, strandedDrafts } from "./editor.js";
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
  return facts(
    badge(item.kind, "kind"),
    item.team && badge("team", "caution"),
    item.project,
    item.actor && `by ${item.actor}`,
    ago(item.created),
  );
}

/** @param {Proposal} item @param {ProposedFile[]} texts @param {() => unknown} reload */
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
    item.problem &&
      h("p", { class: "notice bad" }, withCode(`Cannot be accepted: ${reworded(item.problem)}`)),
    ...item.warnings.map((warning) => h("p", { class: "notice caution" }, withCode(reworded(warning)))),
    item.reason && h("p", { class: "notice" }, item.reason),
    ...strandedDrafts(
      item.id,
      texts.map(({ path }) => path),
    ),
    ...texts.map(succession),
    h(
      "div",
      { class: "review" },
      h("section", {}, h("h3", { class: "label" }, "Changes"), files),
      h(
        "section",
        {},
        h("h3", { class: "label" }, "Evidence"),
        cited.size ? [...cited.values()].map((one) => citation(one)) : none,
      ),
    ),
  ];
}

/** @param {Proposal} item @param {import("../types.js").FileChange} change @param {ProposedFile | undefined} text @param {() => unknown} reload */
function file(item, change, text, reload) {
  const body = h("div");
  const rendered = text?.rendered;
  // A new note is best read as a page, and a change to one as its lines.
  let isRendered = !!rendered && change.change !== "edit";
  const show = () => {
    toggle.hidden = false;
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
  const close = () => {
    show();
    opener.focus();
  };
  const flip = () => {
    isRendered = !isRendered;
    show();
  };
  const toggle = button("", flip, { kind: "quiet" });
  const open = () => {
    if (text && !body.querySelector("textarea")) fill(body, editor(item, text, close, reload));
    toggle.hidden = true;
  };
  const edit = () => {
    open();
    body.querySelector("textarea")?.focus();
  };
  const opener = button("Edit", edit, { kind: "quiet editing" });
  show();
  if (draftsOf(item.id).some(({ path }) => path === text?.path)) open();
  const path = h("span", { class: "path" }, change.from ? `${change.from} → ${change.path}` : change.path);
  const head = h("header", {}, badge(change.change), path, rendered && toggle, text && opener);
  return h("article", { class: "file" }, head, body);
}

/** A note that is superseded, beside the one that takes its place. @param {ProposedFile} file */
function succession({ path, rendered, successor }) {
  if (!rendered || !successor) return null;
  /** @param {string} role @param {string} place @param {import("../types.js").Rendered} note */
  const side = (role, place, note) =>
    h(
      "article",
      { class: "file" },
      h("header", {}, badge(role, "kind"), h("span", { class: "path" }, place)),
      h("div", { class: "page" }, prose(note.html)),
    );
  return h(
    "section",
    { class: "pair", "aria-label": `${path} and the note that replaces it` },
    side("is superseded", path, rendered),
    side("stays", successor.ref, successor.rendered),
  );
}
