// Today: where the projects stand, and what calls for attention.

import { call } from "../api.js";
import { fill, h, hint, panel } from "../dom.js";
import { day } from "../format.js";
import { part } from "../live.js";
import { advice } from "../parts/advice.js";
import { activity, faults } from "../parts/health.js";
import { projectCard } from "../parts/project.js";
import { about } from "../parts/proposal.js";
import { prose } from "../parts/prose.js";
import { taskList } from "../parts/tasks.js";
import { address, addressOf } from "../routes.js";

const PROPOSALS_SHOWN = 4;
const FINDINGS_SHOWN = 4;

/** @type {import("../types.js").View} */
export async function today(root, _, signal) {
  const standing = () => call("page/today");
  // A page that is locked says so once, and not in each panel.
  await standing();
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  /** Each checks the whole vault. Together they would starve the quick parts.
   * @template T @param {() => Promise<T>} load @param {(data: T) => import("../dom.js").Child} render */
  const slowly = (load, render) => {
    const inTurn = () => {
      const next = last.then(() => (signal.aborted ? Promise.reject(signal.reason) : load()));
      last = next.catch(() => {});
      return next;
    };
    return part(signal, inTurn, render, { slow: true });
  };
  const useful = slowly(() => call("next", { all: true }), advice);
  const health = slowly(() => call("page/health", { limit: FINDINGS_SHOWN }), faults);
  const numbers = slowly(() => call("stats"), activity);
  fill(
    root,
    h("header", {}, h("h1", {}, "Today"), h("p", { class: "faint" }, day(Date.now()))),
    h(
      "div",
      { class: "column" },
      panel("Projects", null, part(signal, standing, projects)),
      panel("Open tasks", null, taskList(signal)),
      panel("Health", null, health),
    ),
    h(
      "div",
      { class: "column" },
      panel(
        "Awaiting review",
        h("a", { href: "#/inbox" }, "Open the inbox"),
        part(signal, () => call("inbox"), waiting),
      ),
      panel("Priorities", null, part(signal, standing, goals), useful),
      panel("Activity", h("small", {}, "Last eight weeks"), numbers),
    ),
  );
}

/** @param {import("../types.js").Replies["page/today"]} standing */
function projects({ projects }) {
  const none =
    "No projects yet. After `rutter connect claude`, each repository that an agent works in gets a page.";
  return projects.length ? projects.map(projectCard) : hint(none);
}

/** @param {import("../types.js").Replies["page/today"]} standing */
function goals({ goals }) {
  return [
    goals?.html
      ? prose(goals.html)
      : hint("No goals yet. What you write in `goals.md` is told to every session."),
    goals && h("a", { class: "path", href: addressOf(goals.path) }, goals.path),
  ];
}

/** @param {import("../types.js").Replies["inbox"]} inbox */
function waiting({ items }) {
  const rows = items
    .slice(0, PROPOSALS_SHOWN)
    .map((item) =>
      h("li", {}, h("div", {}, h("a", { href: address("inbox", { id: item.id }) }, item.title), about(item))),
    );
  const more = items.length - rows.length;
  return items.length
    ? [h("ul", { class: "rows" }, rows), more > 0 && hint(`And ${more} more.`)]
    : hint("Nothing waits for you.");
}
