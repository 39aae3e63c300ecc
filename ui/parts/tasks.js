// Tasks: the list on Today, and the controls on a task's own page.

import { act, action, onSubmit } from "../acting.js";
import { call } from "../api.js";
import { badge, facts, h, hint, menu } from "../dom.js";
import { part } from "../live.js";
import { addressOf } from "../routes.js";
import { changed } from "./undo.js";

/** @typedef {import("../types.js").Task} Task */

/** @type {[string, string][]} */
const PRIORITIES = [
  ["", "No priority"],
  ["0", "0, urgent"],
  ["1", "1, high"],
  ["2", "2, ordinary"],
  ["3", "3, low"],
];

/** @param {"done" | "drop"} verb @param {Task} task */
async function close(verb, { id, path, title, hash }) {
  // A line of an inherited list may move, but keeps its id.
  const reply = await call(`task/${verb}`, { task: path.includes("#") ? id : path, seen: hash });
  changed(`${verb === "done" ? "Finished" : "Dropped"} “${title}”`, [reply]);
}

/** @param {Task} [task] */
function schedule(task) {
  const own = task?.priority ?? "";
  const isListed = PRIORITIES.some(([value]) => value === own);
  return {
    due: h("input", { type: "date", name: "due", "aria-label": "Due", value: task?.due }),
    priority: menu("Priority", "priority", isListed ? PRIORITIES : [...PRIORITIES, [own, own]], own),
  };
}

/** @param {AbortSignal} signal */
export function taskList(signal) {
  const load = async () => {
    const [{ tasks }, { projects }] = await Promise.all([
      call("task/list", { all: true }),
      call("page/today"),
    ]);
    const titleOf = (/** @type {string | null} */ id) =>
      projects.find((known) => known.id === id)?.title ?? id;
    return tasks.map((task) => ({ ...task, project: titleOf(task.project) }));
  };
  /** @param {Task[]} tasks */
  const render = (tasks) => {
    const isNamesake = (/** @type {Task} */ task) =>
      tasks.some((other) => other !== task && other.title === task.title);
    return tasks.length
      ? h(
          "ul",
          { class: "rows" },
          tasks.map((task) => row(task, isNamesake(task))),
        )
      : hint("No open tasks.");
  };
  return [part(signal, load, render), newTask()];
}

/** @param {Task} task @param {boolean} isNamesake */
function row(task, isNamesake) {
  const { path, title, priority, due, is_due, project } = task;
  // The box stays empty: the row goes once the task is done.
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    act(() => close("done", task));
  };
  const details = facts(
    isNamesake && h("span", { class: "path" }, path),
    due && (is_due ? badge(`due ${due}`, "warning") : `due ${due}`),
    priority && `priority ${priority}`,
    project,
  );
  return h(
    "li",
    { "data-key": path },
    h("input", { type: "checkbox", class: "acts", "aria-label": `Done: ${title}`, onclick }),
    h("a", { href: addressOf(path) }, title),
    details,
  );
}

function newTask() {
  const title = h("input", {
    name: "title",
    "aria-label": "New task",
    placeholder: "Add a task",
    required: true,
  });
  const { due, priority } = schedule();
  const onsubmit = onSubmit(async () => {
    const typed = title.value;
    const request = {
      title: typed,
      due: due.value || null,
      priority: priority.value ? Number(priority.value) : null,
    };
    changed(`Added “${typed.trim()}”`, [await call("task/add", request)]);
    if (title.value === typed) title.form?.reset();
  });
  return h(
    "form",
    { class: "line wraps", autocomplete: "off", onsubmit },
    title,
    due,
    priority,
    h("button", { class: "acts" }, "Add"),
  );
}

/** @param {Task} task @param {{ref: string, hash: string}} note Its file, as it is shown. */
export function taskControls(task, { ref, hash }) {
  const { due, priority } = schedule(task);
  const onsubmit = onSubmit(async () => {
    const request = {
      due: due.value === (task.due ?? "") ? null : due.value,
      priority: priority.value === (task.priority ?? "") ? null : priority.value,
    };
    changed(`Scheduled “${task.title}”`, [await call("page/amend", { note: ref, seen: hash, ...request })]);
  });
  return h(
    "form",
    { class: "line wraps controls", "aria-label": "This task", onsubmit },
    action("Done", () => close("done", { ...task, hash }), { kind: "primary" }),
    action("Drop", () => close("drop", { ...task, hash })),
    h("label", { class: "line" }, "Due", due),
    priority,
    h("button", { class: "acts" }, "Save"),
  );
}
