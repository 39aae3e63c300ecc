// The frame: draws the view that the address names.

import { call, takeToken } from "./api.js";
import { empty, fill, h, one } from "./dom.js";
import { bindKeys, showKeys } from "./keys.js";
import { onChange, refresh, watch } from "./live.js";
import { problem, showWaiting } from "./parts/feedback.js";
import { undoLast } from "./parts/undo.js";
import { current, setTitle } from "./routes.js";
import { graph } from "./views/graph.js";
import { health } from "./views/health.js";
import { changes } from "./views/history.js";
import { inbox } from "./views/inbox.js";
import { note } from "./views/note.js";
import { projects } from "./views/projects.js";
import { recall } from "./views/recall.js";
import { search } from "./views/search.js";
import { session } from "./views/session.js";
import { sessions } from "./views/sessions.js";
import { text } from "./views/text.js";
import { today } from "./views/today.js";
import { arrive, leave } from "./visits.js";

const VIEWS = new Map(
  Object.entries({
    today,
    inbox,
    search,
    note,
    text,
    sessions,
    session,
    graph,
    health,
    projects,
    recall,
    history: changes,
  }),
);
const THEME = "rutter-theme";
const tabs = [...one("nav").querySelectorAll("a")];
let visit = new AbortController();

async function draw() {
  if (takeToken()) fillBar();
  leave();
  visit.abort();
  visit = new AbortController();
  const { view, parameters } = current();
  for (const tab of tabs) tab.ariaCurrent = tab.dataset.views?.split(" ").includes(view) ? "page" : null;
  const nav = one("nav");
  nav.scrollLeft = (tabs.find((tab) => tab.ariaCurrent)?.offsetLeft ?? 0) - nav.clientWidth / 2;
  const root = h("div", { class: `view ${view}` }, h("p", { class: "loading" }, "Loading…"));
  fill(one("main"), root);
  one("main").focus({ preventScroll: true });
  scrollTo(0, 0);
  setTitle(view[0].toUpperCase() + view.slice(1));
  const show = VIEWS.get(view);
  if (!show) return fill(root, empty("There is no such page", h("a", { href: "#/" }, "Go to Today")));
  const { signal } = visit;
  await show(root, parameters, signal).catch((error) => fill(root, problem(error)));
  await arrive(root, signal);
}

async function countWaiting() {
  showWaiting((await call("inbox")).items.length);
}

async function nameVault() {
  const { vault } = await call("status");
  Object.assign(one("#vault"), { textContent: vault.split(/[\\/]/).at(-1), title: vault });
}

/** Each view reports a failure itself. */
function fillBar() {
  Promise.allSettled([nameVault(), countWaiting()]);
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  one("#theme").textContent = `Theme: ${theme}`;
  localStorage.setItem(THEME, theme);
}

setTheme(localStorage.getItem(THEME) ?? "auto");
one("#theme").onclick = () => {
  const themes = ["auto", "light", "dark"];
  setTheme(themes[(themes.indexOf(document.documentElement.dataset.theme ?? "") + 1) % themes.length]);
};
one("#keys").onclick = showKeys;
bindKeys({
  ...Object.fromEntries(tabs.map((tab, at) => [at + 1, () => tab.click()])),
  "/": () => (one("input[type=search]") ? one("input[type=search]").focus() : tabs[2].click()),
  "?": showKeys,
  u: undoLast,
});
addEventListener("hashchange", draw);
// No stamp covers the code that notes cite, which was most likely changed in another window.
addEventListener("focus", () => refresh());
// A tab opened from a bookmark wakes when another is given the token.
addEventListener("storage", () => one(".locked") && location.reload());
onChange(null, countWaiting);
takeToken();
await watch();
draw();
fillBar();
