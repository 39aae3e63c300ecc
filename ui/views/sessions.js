// Sessions: a timeline, by project, machine and host.

import { call } from "../api.js";
import { badge, button, empty, facts, fill, h, withCode } from "../dom.js";
import { clock, count, day } from "../format.js";
import { bindKeys, step } from "../keys.js";
import { address, keepAddress } from "../routes.js";

/** @typedef {import("../types.js").Session} Session */

const FACETS = /** @type {const} */ (["project", "machine", "host"]);
const PAGE = 100;
const ALL = 1_000_000;

/** @type {import("../types.js").View} */
export async function sessions(root, parameters, signal) {
  const all = (await call("sessions", { limit: ALL })).sessions;
  if (!all.length) {
    const advice =
      "Run `rutter connect claude` to capture each session from now on, and `rutter import` for earlier ones.";
    return fill(root, empty("No sessions yet", withCode(advice)));
  }
  const list = h("div");
  let limit = PAGE;
  const more = () => {
    limit += PAGE;
    draw();
  };
  const draw = () => {
    if (signal.aborted) return;
    keepAddress("sessions", Object.fromEntries(menus.map((menu) => [menu.name, menu.value])));
    const chosen = all.filter((session) =>
      FACETS.every((facet, at) => ["", session[facet]].includes(menus[at].value)),
    );
    const days = Map.groupBy(chosen.slice(0, limit), (session) => day(session.ended));
    fill(
      list,
      [...days].map(([name, some]) =>
        h("section", {}, h("h2", { class: "label" }, name), h("ol", { class: "timeline" }, some.map(row))),
      ),
      chosen.length > limit && button("Show earlier sessions", more),
      !chosen.length && empty("No session fits", "Widen one of the filters."),
    );
  };
  const menus = FACETS.map((name) => {
    const values = [...new Set(all.flatMap((session) => session[name] ?? []))].sort();
    const options = values.map((value) =>
      h("option", { value, selected: value === parameters.get(name) }, value),
    );
    return h("select", { name, "aria-label": name, onchange: draw }, new Option(`All ${name}s`, ""), options);
  });
  bindKeys({ j: () => step(list, 1), k: () => step(list, -1) }, signal);
  fill(root, h("header", {}, h("h1", {}, "Sessions"), h("div", { class: "line" }, menus)), list);
  draw();
}

/** @param {Session} session */
export function titleOf({ title, commits }) {
  return title ?? commits.at(-1)?.subject ?? "A session with no commits";
}

/** @param {Session} session */
export function circumstances(session) {
  const { project, host, machine, branch, turns, commits } = session;
  return facts(
    project && badge(project, "kind"),
    session.private && badge("private"),
    `${host} on ${machine}`,
    branch,
    turns > 0 && count(turns, "turn"),
    commits.length > 0 && count(commits.length, "commit"),
  );
}

/** @param {Session} session */
function row(session) {
  const link = h(
    "a",
    { href: address("session", { id: session.id }) },
    h("strong", {}, titleOf(session)),
    circumstances(session),
  );
  return h("li", {}, h("time", { datetime: session.ended }, clock(session.ended)), link);
}
