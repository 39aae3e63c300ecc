// The frame: draws the view that the address names.

import { call, takeToken } from "./api.js";
import { empty, fill, h, one } from "./dom.js";
import { bindKeys, showKeys } from "./keys.js";
import { problem, showWaiting, undo } from "./parts/feedback.js";
import { current, setTitle } from "./routes.js";
import { graph } from "./views/graph.js";
import { inbox } from "./views/inbox.js";
import { note } from "./views/note.js";
import { search } from "./views/search.js";
import { session } from "./views/session.js";
import { sessions } from "./views/sessions.js";
import { text } from "./views/text.js";
import { today } from "./views/today.js";

const VIEWS = new Map(Object.entries({ today, inbox, search, note, text, sessions, session, graph }));
const THEME = "rutter-theme";
const tabs = [...one("nav").querySelectorAll("a")];
let visit = new AbortController();

async function draw() {
  takeToken();
  visit.abort();
  visit = new AbortController();
  const { view, parameters } = current();
  for (const tab of tabs) tab.ariaCurrent = tab.dataset.views?.split(" ").includes(view) ? "page" : null;
  const root = h("div", { class: `view ${view}` }, h("p", { class: "loading" }, "Loading…"));
  fill(one("main"), root);
  one("main").focus({ preventScroll: true });
  scrollTo(0, 0);
  setTitle(view[0].toUpperCase() + view.slice(1));
  const show = VIEWS.get(view);
  if (!show) return fill(root, empty("There is no such page", h("a", { href: "#/" }, "Go to Today")));
  await show(root, parameters, visit.signal).catch((error) => fill(root, problem(error)));
}

/** Each view reports a failure itself. */
function describeVault() {
  const name = (/** @type {{vault: string}} */ { vault }) => {
    one("#vault").textContent = vault.split(/[\\/]/).at(-1) ?? "";
    one("#vault").title = vault;
  };
  call("status").then(name, () => {});
  call("inbox").then(
    ({ items }) => showWaiting(items.length),
    () => {},
  );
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
  u: undo,
});
addEventListener("hashchange", draw);
addEventListener("focus", describeVault);
// A tab opened from a bookmark wakes when another is given the token.
addEventListener("storage", () => one(".locked") && location.reload());
draw();
describeVault();
