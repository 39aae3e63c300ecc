// Search, as you type.

import { call } from "../api.js";
import { empty, fill, h, menu, withCode } from "../dom.js";
import { keepingFocus } from "../focus.js";
import { count } from "../format.js";
import { bindSteps, step } from "../keys.js";
import { onChange, oneAtATime } from "../live.js";
import { problem } from "../parts/feedback.js";
import { FILTERS, Filters } from "../parts/filters.js";
import { hit } from "../parts/hit.js";
import { Paging } from "../parts/paging.js";
import { reworded } from "../wording.js";

const PAUSE_MILLISECONDS = 120;
const PAGE = 20;
const SCOPES = {
  "": "This project",
  curated: "Notes",
  sessions: "Sessions",
  commits: "Commits",
  sources: "Sources",
  tasks: "Tasks",
  all: "Everything",
};
const MODES = {
  "": "Default",
  keyword: "By words",
  hybrid: "By words and meaning",
  deep: "Deep, and slower",
};

/** @type {import("../types.js").View} */
export async function search(root, parameters, signal) {
  const [paging, filters] = [new Paging("search", parameters, PAGE), new Filters(parameters)];
  const form = searchForm(parameters, filters);
  const box = /** @type {HTMLInputElement} */ (form.querySelector("input"));
  const results = h("div", { class: "results" }, h("p", { class: "loading" }, "Searching…"));
  const typed = () => /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
  let [timer, shown] = [0, ""];
  let running = Promise.resolve();

  // What is typed during a search is asked next.
  const answerAll = oneAtATime(async () => {
    if (signal.aborted) return;
    const drawn = h("div", {}, await answer(typed(), filters, paging).catch(problem));
    if (drawn.innerHTML !== shown) keepingFocus(results, () => fill(results, drawn));
    shown = drawn.innerHTML;
  });
  const run = async () => {
    running = answerAll();
    await running;
    if (!timer) results.ariaBusy = null;
  };
  const ask = () => {
    clearTimeout(timer);
    timer = 0;
    return signal.aborted || paging.choose(typed());
  };
  paging.reload = run;
  form.oninput = () => {
    clearTimeout(timer);
    results.ariaBusy = "true";
    timer = setTimeout(ask, PAUSE_MILLISECONDS);
  };
  form.onsubmit = (event) => event.preventDefault();
  /** @param {KeyboardEvent} event */
  const move = async (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1, Enter: event.target === box ? 1 : 0 }[event.key];
    if (!by || event.isComposing) return;
    event.preventDefault();
    // The hits on the screen may still be those of the words before.
    if (event.target === box) await (timer ? ask() : running);
    if (document.activeElement !== event.target || timer) return;
    if (by < 0 && event.target === results.querySelector("a")) box.focus();
    else step(results, by);
  };
  box.onkeydown = move;
  results.onkeydown = move;
  bindSteps(results, signal);
  onChange(signal, run, { slow: true });
  fill(root, h("h1", { class: "unseen" }, "Search"), form, results);
  box.focus();
  await run();
}

/** @param {URLSearchParams} given @param {Filters} filters */
function searchForm(given, filters) {
  const scopes = Object.entries(SCOPES).map(([value, name]) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "scope", value, checked: value === (given.get("scope") ?? "") }),
      name,
    ),
  );
  const ranking = h(
    "label",
    {},
    "Ranking",
    menu("Ranking", "mode", Object.entries(MODES), given.get("mode")),
  );
  const open = given.has("mode") || FILTERS.some(({ name }) => given.has(name));
  return h(
    "form",
    { role: "search", autocomplete: "off" },
    h("input", {
      type: "search",
      name: "q",
      value: given.get("q"),
      "aria-label": "Search",
      placeholder: "Ask in plain words",
    }),
    h("div", { class: "choices", role: "radiogroup", "aria-label": "Scope" }, scopes),
    h(
      "details",
      { open },
      h("summary", {}, "Filters"),
      h("div", { class: "filters" }, filters.labels, ranking),
    ),
  );
}

/** @param {Record<string, string>} typed @param {Filters} filters @param {Paging} paging */
async function answer(typed, filters, paging) {
  const [query, { scope, mode }, { rows }] = [typed.q.trim(), typed, paging];
  if (!query && !FILTERS.some(({ name }) => typed[name].trim())) {
    const advice =
      'Write it as you would say it. `"Quoted words"` must occur together, and `-word` leaves notes out.';
    return empty("Ask your memory a question", withCode(advice));
  }
  const { hits, degraded, notices } = await call("search", {
    query: query ? [query] : [],
    // One more tells whether there are more.
    limit: rows + 1,
    scope: scope || null,
    mode: mode || null,
    ...(await filters.request(typed)),
  });
  const remarks = [degraded ?? [], notices.filter((text) => !text.startsWith("these are "))]
    .flat()
    .map((text) => h("p", { class: "notice" }, withCode(reworded(text))));
  if (!hits.length) {
    const nothing = empty("Nothing found", "Try other words, fewer filters, or the scope Everything.");
    nothing.append(h("div", { class: "line wraps" }, await filters.suggestions()));
    return [...remarks, nothing];
  }
  const hasMore = hits.length > rows;
  return [
    ...remarks,
    h(
      "p",
      { class: "label", role: "status" },
      hasMore ? `The first ${rows} hits` : count(hits.length, "hit"),
    ),
    h(
      "ol",
      {},
      hits.slice(0, rows).map((one) => hit(one, query)),
    ),
    hasMore && paging.more("Show more hits"),
  ];
}
