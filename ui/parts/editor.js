// Edits one file of a proposal.

import { act, action } from "../acting.js";
import { call } from "../api.js";
import { button, fill, h } from "../dom.js";
import { draftsOf, dropDraft, keepDraft } from "./drafts.js";
import { ask, problem } from "./feedback.js";
import { changed } from "./undo.js";

const mayDiscard = () => ask("Discard your edit?", "Discard", h("p", {}, "What you typed is not kept."));

/**
 * @param {import("../types.js").Proposal} item @param {import("../types.js").ProposedFile} file
 * @param {() => void} close @param {() => unknown} reload
 */
export function editor({ id, hash, title }, { path, text }, close, reload) {
  const draft = draftsOf(id).find((one) => one.path === path);
  const fault = h("div");
  const save = async () => {
    try {
      const reply = await call("page/edit", { id, seen: hash, path, text: area.value });
      changed(`Edited “${title}”, which still waits for your decision`, [{ ...reply, id: null }]);
    } catch (error) {
      return fill(fault, problem(error));
    }
    dropDraft({ id, path });
    await reload();
  };
  const cancel = async () => {
    if (area.value !== text && !(await mayDiscard())) return;
    dropDraft({ id, path });
    close();
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) act(save);
    else if (event.key === "Escape" && area.value === text) cancel();
  };
  const oninput = () => keepDraft({ id, path, base: draft?.base ?? text, text: area.value });
  const rows = Math.min(28, text.split("\n").length + 4);
  /** @type {HTMLTextAreaElement} */
  const area = h(
    "textarea",
    { "aria-label": `Text of ${path}`, rows, onkeydown, oninput },
    draft?.text ?? text,
  );
  const overtaken =
    draft &&
    draft.base !== text &&
    h(
      "div",
      {},
      h("p", { class: "notice caution" }, "The proposal has changed since you began. Saving replaces this:"),
      h("pre", { class: "page" }, text),
    );
  const actions = h(
    "div",
    { class: "actions" },
    button("Cancel", cancel),
    action("Save", save, { kind: "primary", key: "Ctrl ↵" }),
  );
  return h("div", { class: "editor" }, overtaken, area, fault, actions);
}

/** The drafts of a proposal that has none of their files any more. @param {string} id @param {string[]} paths */
export function strandedDrafts(id, paths) {
  const stranded = draftsOf(id).filter(({ path }) => !paths.includes(path));
  return stranded.map((draft) => {
    const discard = async () => {
      if (!(await mayDiscard())) return;
      dropDraft(draft);
      place.remove();
    };
    const place = h(
      "div",
      { class: "editor" },
      h(
        "p",
        { class: "notice caution" },
        `Your edit of ${draft.path} was not saved. Copy what you need of it.`,
      ),
      h("textarea", { "aria-label": `Unsaved text of ${draft.path}`, rows: 12, readonly: true }, draft.text),
      h("div", { class: "actions" }, button("Discard", discard)),
    );
    return place;
  });
}
