// Sessions: a timeline, by project, machine and host.

import { call } from "../api.js";
import { badge, empty, facts, h, menu, withCode } from "../dom.js";
import { clock, count, day, plain } from "../format.js";
import { bindSteps } from "../keys.js";
import { follow } from "../live.js";
import { Paging } from "../parts/paging.js";
import { address } from "../routes.js";

/** @typedef {import("../types.js").Session} Session */

const FACETS = /** @type {const} */ (["project", "machine", "host"]);
const PAGE = 100;
const ALL = 1_000_000;

/** @type {import("../types.js").View} */
export async function sessions(root, parameters, signal) {
  const paging = new Paging("sessions", parameters, PAGE);
  const load = async () => {
    const { choices, rows } = paging;
    return { all: (await call("sessions", { limit: ALL })).sessions, choices, rows };
  };
  /** @param {Awaited<ReturnType<typeof load>>} data */
  const render = ({ all, choices, rows }) => {
    if (!all.length) {
      const advice =
        "Run `rutter connect claude` to capture each session from now on, and `rutter import` for earlier ones.";
      return empty("No sessions yet", withCode(advice));
    }
    const menus = FACETS.map((name) => {
      const values = new Set(
        [...all.map((session) => session[name]), choices[name]].flatMap((value) => value || []),
      );
      /** @type {[string, string][]} */
      const options = [...values].sort().map((value) => [value, value]);
      return paging.bind(menu(name, name, [["", `All ${name}s`], ...options], choices[name]));
    });
    const chosen = all.filter((session) =>
      FACETS.every((name) => !choices[name] || choices[name] === session[name]),
    );
    const days = [...Map.groupBy(chosen.slice(0, rows), (session) => day(session.ended))];
    return [
      h("header", {}, h("h1", {}, "Sessions"), h("div", { class: "line" }, menus)),
      ...days.map(([name, some]) =>
        h("section", {}, h("h2", { class: "label" }, name), h("ol", { class: "timeline" }, some.map(row))),
      ),
      chosen.length > rows &&
        paging.more("Show earlier sessions", `${rows} of ${count(chosen.length, "session")}`),
      !chosen.length && empty("No session fits", "Widen one of the filters."),
    ];
  };
  paging.reload = await follow(root, signal, load, render, { topics: ["vault", "sessions"] });
  bindSteps(root, signal);
}

/** @param {Session} session */
export function titleOf({ title, commits }) {
  return plain(title ?? commits.at(-1)?.subject ?? "A session with no commits");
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
