// One session: what was said, what rutter added to it, and a way to forget it.

import { call } from "../api.js";
import { badge, button, empty, facts, fill, h } from "../dom.js";
import { clock, count, day } from "../format.js";
import { ask, report, toast } from "../parts/feedback.js";
import { prose } from "../parts/prose.js";
import { addressOf, setTitle } from "../routes.js";
import { circumstances, titleOf } from "./sessions.js";

/** A rule of thumb for English. */
const CHARACTERS_PER_TOKEN = 4;

/** @type {import("../types.js").View} */
export async function session(root, parameters, signal) {
  const [shown] = (await call("sessions", { id: parameters.get("id") ?? "" })).sessions;
  const digest = shown.ref
    ? prose((await call("page/digest", { id: shown.id })).html, "prose digest")
    : empty("No digest on this device", "What was said stays on the device where the session ran.");
  if (signal.aborted) return;
  setTitle(titleOf(shown));
  digest.querySelector(":scope > h1")?.remove();
  for (const speech of digest.querySelectorAll(":scope > blockquote")) {
    speech.classList.toggle("user", speech.querySelector("strong")?.textContent === "User:");
  }
  const commits = shown.commits.map(({ hash, subject }) =>
    h("li", {}, h("span", {}, h("code", {}, hash.slice(0, 7)), ` ${subject}`)),
  );
  fill(
    root,
    h(
      "article",
      {},
      h("p", { class: "faint" }, `${day(shown.ended)}, ${clock(shown.ended)}`),
      h("h1", {}, titleOf(shown)),
      circumstances(shown),
      digest,
    ),
    h(
      "aside",
      {},
      h("section", {}, h("h2", { class: "label" }, "Injected"), injected(shown.detail?.injected ?? [])),
      commits.length > 0 &&
        h("section", {}, h("h2", { class: "label" }, "Commits"), h("ul", { class: "rows" }, commits)),
      button("Forget this session…", () => forget(shown.id).catch(report), { kind: "danger" }),
    ),
  );
  const turn = [...digest.querySelectorAll(":scope > h2")].find(
    (heading) => heading.textContent?.split(",")[0] === `Turn ${parameters.get("turn")}`,
  );
  turn?.classList.add("cited");
  turn?.scrollIntoView();
}

/** @param {import("../types.js").Injection[]} injections */
function injected(injections) {
  if (!injections.length)
    return h("p", { class: "faint" }, "This device has no record of anything being added.");
  // A part of a brief is counted there.
  const isInBrief = (/** @type {import("../types.js").Injection} */ { kind, moment }) =>
    kind === "directive" || moment === "start" || moment === "after_compaction";
  const total = injections.reduce((sum, one) => sum + (isInBrief(one) ? 0 : one.chars), 0);
  const rows = injections.map((one) => {
    const { kind, chars, ref, opened } = one;
    const size = isInBrief(one) ? "in the brief" : count(chars, "character");
    return h(
      "li",
      {},
      h(
        "div",
        {},
        facts(badge(kind, "kind"), size, opened && badge("then read", "fresh")),
        ref && h("a", { class: "path", href: addressOf(ref) }, ref),
      ),
    );
  });
  const cost = h(
    "p",
    {},
    h("strong", {}, `About ${count(Math.round(total / CHARACTERS_PER_TOKEN), "token")}`),
    h("small", {}, ` · ${count(total, "character")}`),
  );
  return [cost, h("ul", { class: "rows" }, rows)];
}

/** @param {string} id */
async function forget(id) {
  const target = `session:${id}`;
  const { removed, archive, history, transcripts } = await call("forget", { target, dry_run: true });
  const kept = [
    ...transcripts.map((file) => `The host's transcript, ${file}`),
    ...history.map((commit) => `Git's history, in ${commit}`),
  ];
  const what = `This removes ${count(removed.length, "file")} from the vault and ${count(archive.length, "file")} from the archive. It cannot be undone.`;
  const rest = kept.length > 0 && [
    h("h3", { class: "label" }, "Not touched"),
    h(
      "ul",
      { class: "rows" },
      kept.map((line) => h("li", {}, line)),
    ),
  ];
  if (!(await ask("Forget this session?", "Forget", h("p", {}, what), rest))) return;
  await call("forget", { target });
  toast("The session is forgotten.");
  location.replace("#/sessions");
}
