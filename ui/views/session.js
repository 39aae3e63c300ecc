// One session: what was said, what rutter added to it, and a way to forget it.

import { action } from "../acting.js";
import { call } from "../api.js";
import { badge, empty, facts, h } from "../dom.js";
import { clock, count, day } from "../format.js";
import { follow } from "../live.js";
import { forget } from "../parts/forget.js";
import { dialogue, mark } from "../parts/prose.js";
import { address, addressOf, setTitle } from "../routes.js";
import { circumstances, titleOf } from "./sessions.js";

/** A rule of thumb for English. */
const CHARACTERS_PER_TOKEN = 4;

/** @type {import("../types.js").View} */
export async function session(root, parameters, signal) {
  const load = async () => {
    const [shown] = (await call("sessions", { id: parameters.get("id") ?? "" })).sessions;
    return { shown, parts: shown.ref ? (await call("page/digest", { id: shown.id })).parts : [] };
  };
  /** @param {Awaited<ReturnType<typeof load>>} data */
  const render = ({ shown, parts }) => {
    setTitle(titleOf(shown));
    const absent = empty(
      "No digest on this device",
      "What was said stays on the device where the session ran.",
    );
    const article = h(
      "article",
      {},
      h("p", { class: "faint" }, `${day(shown.ended)}, ${clock(shown.ended)}`),
      h("h1", {}, titleOf(shown)),
      circumstances(shown),
      parts.length ? parts.map((part) => digest(part, parameters)) : absent,
    );
    const turn = [...article.querySelectorAll(".digest > h2")].find(
      (heading) => heading.textContent?.split(",")[0] === `Turn ${parameters.get("turn")}`,
    );
    if (!article.querySelector(".cited")) turn?.classList.add("cited");
    return [article, aside(shown)];
  };
  await follow(root, signal, load, render, { topics: ["vault", "sessions"], slow: true });
}

/** @param {{path: string, html: string}} part @param {URLSearchParams} parameters */
function digest({ path, html }, parameters) {
  const body = dialogue(html);
  body.querySelector(":scope > h1")?.remove();
  if (path === parameters.get("part")) mark(body, (parameters.get("lines") ?? "").split("-").map(Number));
  return body;
}

/** @param {import("../types.js").Session} session */
function aside({ id, commits, detail }) {
  const rows = commits.map(({ hash, subject }) =>
    h("li", {}, h("span", {}, h("code", {}, hash.slice(0, 7)), ` ${subject}`)),
  );
  const injections = detail?.injected ?? [];
  const reasons =
    injections.some(({ kind }) => kind === "recall") &&
    h("a", { href: address("recall", { session: id }) }, "What was recalled, and why");
  return h(
    "aside",
    {},
    h("section", {}, h("h2", { class: "label" }, "Injected"), injected(injections, id), reasons),
    rows.length > 0 &&
      h("section", {}, h("h2", { class: "label" }, "Commits"), h("ul", { class: "rows" }, rows)),
    action("Forget this session…", () => forget(id), { kind: "danger" }),
  );
}

/** @param {import("../types.js").Injection[]} injections @param {string} session */
function injected(injections, session) {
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
        ref && h("a", { class: "path", href: addressOf(ref, session) }, ref),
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
