// Forgets a session, after saying exactly what goes with it.

import { call } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { ask } from "./feedback.js";
import { changedForGood } from "./undo.js";

/** @param {string} title @param {string[]} lines */
function list(title, lines) {
  const rows = lines.map((line) => h("li", {}, line));
  return (
    rows.length > 0 && h("section", {}, h("h3", { class: "label" }, title), h("ul", { class: "files" }, rows))
  );
}

/** @param {string} id */
export async function forget(id) {
  const target = `session:${id}`;
  const plan = await call("forget", { target, dry_run: true });
  const content = [
    h("p", {}, "This cannot be undone."),
    list(`Removes ${count(plan.removed.length, "file")} from the vault`, plan.removed),
    list(`Removes ${count(plan.archive.length, "file")} from the archive`, plan.archive),
    list(`Takes its words out of ${count(plan.edited.length, "file")}`, plan.edited),
    plan.unnamed > 0 &&
      h("p", {}, `Also removes or changes ${count(plan.unnamed, "private file")} of other projects.`),
    list("Not touched", [
      ...plan.kept.map((file) => `${file}, which rests on it`),
      ...plan.transcripts.map((file) => `The host's transcript, ${file}`),
      ...plan.history.map((commit) => `Git's history, in ${commit}`),
    ]),
  ];
  if (!(await ask("Forget this session?", "Forget", h("div", { class: "plan", tabindex: 0 }, content))))
    return;
  await call("forget", { target, seen: plan.hash });
  changedForGood("Forgot the session");
  location.replace("#/sessions");
}
