// The graph beside a list that does all that the mouse can. `rutter ui --export` joins this module
// and those it imports into one script, so each import must stay on one line.

import { button, empty, facts, fill, h, withCode } from "../dom.js";
import { count } from "../format.js";
import { colourOf, Drawing } from "./drawing.js";
import { arrange } from "./layout.js";

/** @typedef {import("../types.js").Point} Point */

const ROWS = 200;

/**
 * @param {HTMLElement} root
 * @param {import("../types.js").Graph} data
 * @param {{start?: string | null, addressOf?: (point: Point) => string | null, onSelect?: (id?: string) => void}} options
 */
export function explore(root, data, { start, addressOf, onSelect }) {
  if (!data.nodes.length) {
    fill(
      root,
      empty("Nothing to draw yet", withCode("Notes appear here, joined by their `[[links]]` and citations.")),
    );
    return null;
  }
  const layout = arrange(data);
  const { points, lines, byId } = layout;
  const list = h("div", { class: "listing" });
  const byLabel = Map.groupBy(points, ({ label }) => label);

  /** @param {string} label @param {number | null} community @param {number} number @param {() => void} onclick @param {string | false} [place] Tells it from its namesakes. */
  const row = (label, community, number, onclick, place) => {
    const dot = h("span", { class: "dot" });
    dot.style.background = colourOf(community);
    return h(
      "li",
      {},
      h(
        "button",
        { type: "button", onclick },
        dot,
        h("span", {}, label, place && h("span", { class: "path" }, place)),
        h("small", {}, String(number)),
      ),
    );
  };
  /** @param {string} title @param {Point[]} some */
  const rows = (title, some) => [
    h("h2", { class: "label" }, some.length > ROWS ? `${title}; the first ${ROWS}` : title),
    h(
      "ul",
      {},
      some
        .slice(0, ROWS)
        .map((point) =>
          row(
            point.label,
            point.community,
            point.neighbours.size,
            () => select(point),
            byLabel.get(point.label)?.length !== 1 && point.id,
          ),
        ),
    ),
  ];
  /** @param {Point[] | null} lit @param {Point | null} selected @param {import("../dom.js").Child[]} content */
  const show = (lit, selected, ...content) => {
    const hadFocus = list.contains(document.activeElement);
    drawing.light(lit, selected);
    onSelect?.(selected?.id);
    fill(list, lit && button("← Whole graph", () => select(null), { kind: "quiet" }), ...content);
    list.scrollTop = 0;
    if (hadFocus) list.querySelector("button")?.focus();
  };

  const overview = () => {
    const communities = data.communities.map((label, community) => {
      const members = points.filter((point) => point.community === community);
      return row(label, community, members.length, () =>
        show(members, null, h("h1", {}, label), rows(count(members.length, "member"), members)),
      );
    });
    const total = facts(count(points.length, "node"), count(lines.length, "link"));
    show(
      null,
      null,
      total,
      communities.length
        ? [h("h2", { class: "label" }, "Communities"), h("ul", {}, communities)]
        : rows("Notes", points),
    );
  };
  /** @param {Point | null} point */
  const select = (point) => {
    box.value = "";
    if (!point) return overview();
    const neighbours = [...point.neighbours].sort((a, b) => b.degree - a.degree);
    const href = addressOf?.(point);
    const place = h("p", { class: "path" }, point.id);
    show(
      [point, ...neighbours],
      point,
      h("h1", {}, point.label),
      place,
      href && h("a", { href }, `Open the ${point.kind}`),
      rows(count(neighbours.length, "neighbour"), neighbours),
    );
  };
  const matches = () => {
    const words = box.value.toLowerCase().trim().split(/\s+/);
    const hasAll = (/** @type {string} */ text) => words.every((word) => text.includes(word));
    /** The lower, the closer. Among equals, the most linked stays first. @param {Point} point */
    const rank = ({ label }) => {
      const [title, asked] = [label.toLowerCase(), words.join(" ")];
      return [title === asked, title.startsWith(asked), title.includes(asked), hasAll(title), true].indexOf(
        true,
      );
    };
    const found = points.filter(({ id, label }) => hasAll(`${label} ${id}`.toLowerCase()));
    return found.sort((a, b) => rank(a) - rank(b));
  };
  const oninput = () => {
    const found = matches();
    if (box.value.trim()) show(found, null, rows(count(found.length, "match", "matches"), found));
    else overview();
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => event.key === "Enter" && box.value.trim() && select(matches()[0] ?? null);

  /** @type {HTMLInputElement} */
  const box = h("input", {
    type: "search",
    "aria-label": "Find in the graph",
    placeholder: "Find in the graph",
    oninput,
    onkeydown,
  });
  const canvas = h("div", {
    class: "canvas",
    role: "img",
    "aria-label": "The graph; the list beside it holds the same notes",
  });
  fill(root, h("div", { class: "explorer" }, h("aside", {}, box, list), canvas));
  const drawing = new Drawing(canvas, layout, select);
  select(byId.get(start ?? "") ?? null);
  return { isInUse: () => !drawing.isFollowing || !!box.value, destroy: () => drawing.destroy() };
}
