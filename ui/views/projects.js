// A project: its decisions in time, each with its source and what superseded it.

import { call } from "../api.js";
import { badge, empty, facts, h, withCode } from "../dom.js";
import { count, plain } from "../format.js";
import { bindSteps } from "../keys.js";
import { follow } from "../live.js";
import { projectCard } from "../parts/project.js";
import { address, addressOf, setTitle } from "../routes.js";

/** @typedef {import("../types.js").Decision} Decision */

const SOURCES_SHOWN = 4;

/** @type {import("../types.js").View} */
export async function projects(root, parameters, signal) {
  let id = parameters.get("id");
  const load = async () => {
    const { projects } = await call("page/today");
    // The one last worked in stays open, even if another is worked in next.
    id ??= parameters.has("global") ? null : (projects[0]?.id ?? null);
    return { projects, ...(await call("page/decisions", { project: id })) };
  };
  /** @param {Awaited<ReturnType<typeof load>>} data */
  const render = ({ projects, decisions }) => {
    const project = projects.find((one) => one.id === id);
    /** @param {string} title @param {string} href @param {boolean} isOpen */
    const choice = (title, href, isOpen) => h("a", { href, "aria-current": isOpen && "page" }, title);
    const choices = [
      ...projects.map((one) => choice(one.title, address("projects", { id: one.id }), one === project)),
      choice("No project", address("projects", { global: "yes" }), !project),
    ];
    const advice =
      'A note counts if its type, modality or a tag is `decision`, or if it has a section "Decision". So does each standing rule.';
    setTitle(project?.title ?? "Decisions");
    return [
      h("header", {}, h("h1", {}, project?.title ?? "Decisions of no project")),
      h("nav", { class: "choices", "aria-label": "Projects" }, choices),
      project &&
        h(
          "section",
          { class: "panel" },
          h("h2", { class: "unseen" }, "Where it stands"),
          projectCard(project),
        ),
      decisions.length
        ? h(
            "section",
            {},
            h("h2", { class: "label" }, `${count(decisions.length, "decision")}, newest first`),
            h("ol", { class: "timeline decisions" }, decisions.map(row)),
          )
        : empty("No decisions yet", withCode(advice)),
    ];
  };
  await follow(root, signal, load, render);
  bindSteps(root, signal);
}

/** @param {Decision["sources"][number]} source */
function source({ ref, state }) {
  const isOutside = /^https?:\/\//.test(ref);
  const isOpen = !isOutside && !["missing", "unavailable"].includes(state ?? "") && !ref.includes("://");
  const href = isOutside ? ref : isOpen && addressOf(ref);
  const outward = isOutside ? { target: "_blank", rel: "noopener noreferrer" } : {};
  return h(
    "span",
    { class: "line" },
    h(href ? "a" : "span", { class: "path", href, ...outward }, ref),
    state && badge(state),
  );
}

/** @param {Decision} decision */
function row({ ref, title, date, summary, rule, team, sources, superseded, successor }) {
  const more = sources.length - SOURCES_SHOWN;
  const head = h(
    "div",
    { class: "line wraps" },
    h("a", { href: addressOf(ref) }, h("strong", {}, title)),
    rule && badge("rule", "kind"),
    team && badge("team", "caution"),
    superseded && badge("superseded", "warning"),
  );
  const fate =
    successor &&
    h(
      "p",
      {},
      "Superseded by ",
      h("a", { href: addressOf(successor.ref) }, successor.title),
      successor.date && `, of ${successor.date}`,
    );
  const body = h(
    "div",
    {},
    head,
    plain(summary).replace(/\.$/, "") !== title && h("p", {}, plain(summary)),
    fate,
    sources.length
      ? facts("From", ...sources.slice(0, SOURCES_SHOWN).map(source), more > 0 && `and ${more} more`)
      : facts("It names no source"),
  );
  return h("li", { "data-key": ref, class: superseded && "undone" }, h("time", {}, date ?? "undated"), body);
}
