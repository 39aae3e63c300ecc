// The vault's faults and its activity, each with a trend.

import { badge, h, withCode } from "../dom.js";
import { count } from "../format.js";
import { addressOf } from "../routes.js";
import { reworded } from "../wording.js";

const BARS = 8;
const TRENDS = {
  new_notes: "New notes",
  sessions: "Sessions",
  accepted: "Accepted",
  tasks_done: "Tasks done",
  recalled: "Recalled",
  recalled_and_opened: "Recalled and read",
};

/** @param {string} name @param {number} value @param {number[]} trend @param {string} [tone] */
function figure(name, value, trend, tone = "") {
  const bars = trend.map((number) => {
    const bar = h("span", { title: String(number), class: !number && "none" });
    bar.style.height = `${(100 * number) / Math.max(1, ...trend)}%`;
    return bar;
  });
  const chart =
    bars.length > 1 &&
    h(
      "div",
      { class: "bars", role: "img", "aria-label": `${name}, oldest first: ${trend.join(", ")}` },
      bars,
    );
  return h(
    "div",
    { class: `number ${tone}` },
    h("strong", {}, value.toLocaleString("en")),
    chart,
    h("small", {}, name),
  );
}

/** @param {import("../types.js").Finding} finding */
export function findingRow({ code, severity, path, line, message, remedy }) {
  const link = h("a", { class: "path", href: addressOf(`${path}#line=${line || 1}`) }, path);
  return h(
    "li",
    {},
    h(
      "div",
      {},
      h("div", { class: "line" }, badge(code.replaceAll("-", " "), severity), link),
      h("small", {}, withCode(reworded(remedy ? `${message}; ${remedy}` : message))),
    ),
  );
}

/** @param {Record<string, number>} codes */
export function total(codes) {
  return Object.values(codes).reduce((sum, number) => sum + number, 0);
}

/** @param {import("../types.js").Replies["page/health"]} health */
export function faults({ findings, codes, days }) {
  /** @param {string} name @param {"stale" | "errors" | "warnings"} field @param {string} tone */
  const trend = (name, field, tone) => {
    const numbers = days.slice(-BARS).map((day) => day[field]);
    const now = numbers[numbers.length - 1];
    return figure(name, now, numbers, now ? tone : "");
  };
  const [before, now] = [days.at(-2), days[days.length - 1]];
  const change = before ? now.errors + now.warnings - before.errors - before.warnings : 0;
  const since = change
    ? `${count(Math.abs(change), "fault")} ${change > 0 ? "more" : "fewer"} than`
    : "As many faults as";
  return [
    h(
      "div",
      { class: "numbers" },
      trend("Stale citations", "stale", "bad"),
      trend("Errors", "errors", "bad"),
      trend("Warnings", "warnings", "caution"),
    ),
    h(
      "p",
      { class: "faint" },
      before
        ? `${since} on ${before.date}.`
        : "The trend starts today, and gains a bar on each day that you look.",
    ),
    h("ul", { class: "rows" }, findings.map(findingRow)),
    total(codes) > findings.length && h("a", { href: "#/health" }, `All ${count(total(codes), "fault")}`),
  ];
}

/** @param {import("../types.js").Replies["stats"]} stats */
export function activity({ counts, trends }) {
  const figures = Object.entries(TRENDS).map(([field, name]) =>
    figure(
      name,
      trends[field].reduce((sum, number) => sum + number),
      trends[field],
    ),
  );
  const totals = [
    count(counts.notes, "note"),
    count(counts.links, "link"),
    count(counts.facts, "fact"),
    count(counts.directives, "directive"),
  ];
  return [
    h("div", { class: "numbers" }, figures),
    h("p", { class: "faint" }, `In all: ${totals.join(", ")}.`),
  ];
}
