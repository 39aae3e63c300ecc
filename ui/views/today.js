// Today: where the projects stand, and what calls for attention.

import { call } from "../api.js";
import { badge, facts, fill, h, panel, withCode } from "../dom.js";
import { ago, day, sentence } from "../format.js";
import { changed, later, report, showWaiting } from "../parts/feedback.js";
import { activity, faults } from "../parts/health.js";
import { about } from "../parts/proposal.js";
import { prose } from "../parts/prose.js";
import { address, addressOf } from "../routes.js";

const PROPOSALS_SHOWN = 4;
const ACTIONS_SHOWN = 3;

/** @param {string} text */
const hint = (text) => h("p", { class: "faint" }, withCode(text));

/** @type {import("../types.js").View} */
export async function today(root) {
  const { projects, goals } = await call("page/today");
  const none =
    "No projects yet. After `rutter connect claude`, each repository that an agent works in gets a page.";
  const priorities = goals?.html
    ? prose(goals.html)
    : hint("No goals yet. What you write in `goals.md` is told to every session.");
  fill(
    root,
    h("header", {}, h("h1", {}, "Today"), h("p", { class: "faint" }, day(Date.now()))),
    h(
      "div",
      { class: "column" },
      panel("Projects", null, projects.length ? projects.map(project) : hint(none)),
      panel("Open tasks", null, tasks(projects)),
      panel("Health", null, later(faults())),
    ),
    h(
      "div",
      { class: "column" },
      panel("Awaiting review", h("a", { href: "#/inbox" }, "Open the inbox"), later(waiting())),
      panel(
        "Priorities",
        goals && h("a", { href: addressOf(goals.path) }, "Goals"),
        priorities,
        later(advice()),
      ),
      panel("Activity", h("small", {}, "Last eight weeks"), later(activity())),
    ),
  );
}

/** @param {import("../types.js").Project} project */
function project({ title, path, status, steps, last_session, private: isPrivate }) {
  /** @param {string} name @param {string} html */
  const part = (name, html) =>
    h("div", {}, h("h4", { class: "label" }, name), html ? prose(html) : hint("Not written yet."));
  const last =
    last_session &&
    h(
      "a",
      { class: "faint", href: address("sessions", { project: title }) },
      `Last session ${ago(last_session)}`,
    );
  const head = h(
    "header",
    {},
    h("h3", {}, h("a", { href: addressOf(path) }, title)),
    isPrivate && badge("private"),
    last,
  );
  return h("article", { class: "project" }, head, part("Status", status), part("Next steps", steps));
}

async function waiting() {
  const { items } = await call("inbox");
  showWaiting(items.length);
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

async function advice() {
  const { actions } = await call("next", { all: true });
  const rows = actions.slice(0, ACTIONS_SHOWN).map(({ action, reason, command }) => {
    const needsTerminal = command && !/^rutter (inbox|task) /.test(command);
    const why = h("small", {}, withCode(sentence(`${reason}. `)), needsTerminal && h("code", {}, command));
    return h("li", {}, h("div", {}, h("div", {}, withCode(action)), why));
  });
  return (
    rows.length > 0 && [h("h3", { class: "label" }, "Most useful now"), h("ul", { class: "rows" }, rows)]
  );
}

/** @param {import("../types.js").Project[]} projects */
function tasks(projects) {
  const list = h("div");
  /** @type {() => void} */
  const refresh = () => fill(list, later(load()));
  /** @param {string} said @param {Promise<import("../types.js").Change>} change */
  const apply = (said, change) => change.then((reply) => changed(said, [reply]), report).then(refresh);
  /** @param {import("../types.js").Task} task */
  const row = ({ id, path, title, priority, due, is_due, project }) => {
    // A line of an inherited list may move, but keeps its id.
    const task = path.includes("#") ? id : path;
    const onchange = () => apply(`Done: ${title}`, call("task/done", { task }));
    const details = facts(
      due && (is_due ? badge(`due ${due}`, "warning") : `due ${due}`),
      priority && `priority ${priority}`,
      projects.find((known) => known.id === project)?.title ?? project,
    );
    return h(
      "li",
      {},
      h("input", { type: "checkbox", "aria-label": `Done: ${title}`, onchange }),
      h("a", { href: addressOf(path) }, title),
      details,
    );
  };
  const load = async () => {
    const open = (await call("task/list", { all: true })).tasks;
    return open.length ? h("ul", { class: "rows" }, open.map(row)) : hint("No open tasks.");
  };
  const title = h("input", { "aria-label": "New task", placeholder: "Add a task", required: true });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const added = call("task/add", { title: title.value });
    apply("Task added.", added);
    added.then(
      () => title.form?.reset(),
      () => {},
    );
  };
  refresh();
  return [list, h("form", { class: "line", onsubmit }, title, h("button", {}, "Add"))];
}
