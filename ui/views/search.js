// Search, as you type.

import { call } from "../api.js";
import { badge, empty, facts, fill, h, withCode } from "../dom.js";
import { count, sentence } from "../format.js";
import { bindKeys, step } from "../keys.js";
import { problem } from "../parts/feedback.js";
import { addressOf, keepAddress } from "../routes.js";

const PAUSE_MILLISECONDS = 120;
const HITS = 20;
const SCOPES = {
  "": "This project",
  curated: "Notes",
  sessions: "Sessions",
  commits: "Commits",
  sources: "Sources",
  tasks: "Tasks",
  all: "Everything",
};
const KINDS = {
  accepted: "accepted",
  documented: "documented",
  stored: "stored",
  said: "said by the user",
  concluded: "concluded by the agent",
  done: "done in a session",
  committed: "committed",
};
const MODES = {
  "": "Default",
  keyword: "By words",
  hybrid: "By words and meaning",
  deep: "Deep, and slower",
};
const FILTERS = [
  ["path", "Folder", "notes/"],
  ["tag", "Tag", "decision"],
  ["where", "Field", "status=accepted"],
  ["since", "Since", "3w, 2026-03"],
];
const UNMARKED = /^(.{1,2}|the|and|are|for|was|how|why|who|did|does|what|when|with|that|this)$/i;

/** @type {import("../types.js").View} */
export async function search(root, parameters, signal) {
  const form = searchForm(parameters);
  const box = /** @type {HTMLInputElement} */ (form.querySelector("input"));
  const results = h("div", { class: "results" });
  let [timer, isRunning] = [0, false];
  const asked = () => /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));

  // One search runs at a time; what was typed meanwhile is asked next.
  const run = async () => {
    if (isRunning || signal.aborted) return;
    const fields = asked();
    keepAddress("search", fields);
    isRunning = true;
    results.ariaBusy = "true";
    fill(results, await answer(fields).catch(problem));
    isRunning = false;
    results.ariaBusy = null;
    if (JSON.stringify(fields) !== JSON.stringify(asked())) await run();
  };
  form.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(run, PAUSE_MILLISECONDS);
  };
  form.onsubmit = (event) => event.preventDefault();
  /** @param {KeyboardEvent} event */
  const move = (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1, Enter: event.target === box ? 1 : 0 }[event.key];
    if (!by) return;
    event.preventDefault();
    if (by < 0 && event.target === results.querySelector("a")) box.focus();
    else step(results, by);
  };
  box.onkeydown = move;
  results.onkeydown = move;
  bindKeys({ j: () => step(results, 1), k: () => step(results, -1) }, signal);
  fill(root, h("h1", { class: "unseen" }, "Search"), form, results);
  box.focus();
  await run();
}

/** @param {URLSearchParams} given */
function searchForm(given) {
  const scopes = Object.entries(SCOPES).map(([value, name]) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "scope", value, checked: value === (given.get("scope") ?? "") }),
      name,
    ),
  );
  const modes = Object.entries(MODES).map(([value, name]) =>
    h("option", { value, selected: value === given.get("mode") }, name),
  );
  const filters = FILTERS.map(([name, label, placeholder]) =>
    h("label", {}, label, h("input", { name, placeholder, value: given.get(name) })),
  );
  const open = given.has("mode") || FILTERS.some(([name]) => given.has(name));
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
      h(
        "div",
        { class: "filters" },
        filters,
        h("label", {}, "Ranking", h("select", { name: "mode" }, modes)),
      ),
    ),
  );
}

/** @param {Record<string, string>} fields */
async function answer({ q, scope, mode, path, tag, where, since }) {
  if (!(q.trim() || path || tag || where || since)) {
    return empty(
      "Ask your memory a question",
      withCode(
        'Write it as you would say it. `"Quoted words"` must occur together, and `-word` leaves notes out.',
      ),
    );
  }
  const list = (/** @type {string} */ value) => (value ? [value] : []);
  const filters = { path: list(path), tag: list(tag), where: list(where), since: since || null };
  const { hits, degraded, notices } = await call("search", {
    query: list(q.trim()),
    limit: HITS,
    scope: scope || null,
    mode: mode || null,
    ...filters,
  });
  const remarks = [degraded ?? [], notices]
    .flat()
    .map((text) => h("p", { class: "notice" }, withCode(sentence(text))));
  if (!hits.length)
    return [...remarks, empty("Nothing found", "Try other words, fewer filters, or the scope Everything.")];
  const total = hits.length === HITS ? `The best ${HITS} hits` : count(hits.length, "hit");
  return [
    ...remarks,
    h("p", { class: "label", role: "status" }, total),
    h(
      "ol",
      {},
      hits.map((one) => hit(one, q)),
    ),
  ];
}

/** @param {import("../types.js").Hit} hit @param {string} query */
function hit({ ref, kind, author, title, heading, text, evidence, superseded_by, date }, query) {
  const head = h(
    "header",
    {},
    h("h2", {}, title),
    superseded_by && badge("superseded", "warning"),
    evidence !== "none" && badge(`evidence ${evidence}`, evidence),
  );
  const origin = author ? `${KINDS[kind]} by ${author}` : KINDS[kind];
  const place = facts(h("span", { class: "path" }, ref), heading !== title && heading, origin, date);
  return h(
    "li",
    {},
    h("a", { class: "hit", href: addressOf(ref) }, head, h("p", {}, marked(plain(text), query)), place),
  );
}

/** Without the marks that would crowd a few lines of Markdown. @param {string} text */
function plain(text) {
  return text.replace(/\[([^\][]+)\]\([^)\s]*\)/g, "$1").replace(/^(#+|>) |\*\*|`|\[\[|\]\]/gm, "");
}

/** @param {string} text @param {string} query */
function marked(text, query) {
  const words = (query.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !UNMARKED.test(word));
  if (!words.length) return text;
  const stems = words.map((word) => word.replace(/(?<=.{4})(ing|ed|es|s)$/, ""));
  const pieces = text.split(new RegExp(`(?<![a-z])((?:${stems.join("|")})[a-z]*)`, "iu"));
  return pieces.map((piece, at) => (at % 2 ? h("mark", {}, piece) : piece));
}
