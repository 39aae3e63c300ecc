// The inbox's list, and the ticks in it.

import { action } from "../acting.js";
import { button, fill, h } from "../dom.js";
import { keepingFocus } from "../focus.js";
import { count } from "../format.js";
import { address } from "../routes.js";
import { about } from "./proposal.js";

/** @typedef {import("../types.js").Proposal} Proposal */

export class Queue {
  /** @type {Proposal[]} */
  items = [];
  /** Each as it was when it was ticked. @type {Map<string, Proposal>} */
  ticked = new Map();
  /** The one that is open. @type {string | null} */
  id = null;
  element = h("aside", { class: "queue", "aria-label": "Proposals" });

  /** @param {{open: (id: string) => unknown, tick: (id: string) => void, accept: () => unknown, reject: () => unknown, explain: () => unknown}} on */
  constructor(on) {
    this.on = on;
  }

  /** Gives the ticked ones that have left or changed, whose ticks are gone. @param {Proposal[]} items */
  replace(items) {
    this.items = items;
    const lost = [...this.ticked.values()].filter(({ id, hash }) => this.find(id)?.hash !== hash);
    for (const { id } of lost) this.ticked.delete(id);
    return lost;
  }

  /** @param {string | null} id */
  find(id) {
    return this.items.find((item) => item.id === id);
  }

  /** @param {Proposal} item */
  tick(item) {
    if (!this.ticked.delete(item.id)) this.ticked.set(item.id, item);
    this.draw();
  }

  tickAll() {
    this.ticked = new Map(this.ticked.size ? [] : this.items.map((item) => [item.id, item]));
    this.draw();
  }

  /** In the list's order. */
  chosen() {
    return this.items.flatMap(({ id }) => this.ticked.get(id) ?? []);
  }

  draw() {
    const { size } = this.ticked;
    const head = size
      ? [
          h("h2", {}, `${size} ticked`),
          action("Reject", this.on.reject),
          action("Reason…", this.on.explain, { kind: "quiet" }),
          action("Accept", this.on.accept, { kind: "primary" }),
        ]
      : [
          h("h2", {}, count(this.items.length, "proposal")),
          button("Tick all", () => this.tickAll(), { kind: "quiet", key: "X" }),
        ];
    const rows = this.items.map((item) => this.row(item));
    const { scrollTop } = this.element;
    keepingFocus(this.element, () =>
      fill(
        this.element,
        h("header", size ? { role: "group", "aria-label": "The ticked proposals" } : {}, head),
        h("ul", {}, rows),
      ),
    );
    this.element.scrollTop = scrollTop;
  }

  /** @param {Proposal} item */
  row(item) {
    const { id, title } = item;
    const box = h("input", {
      type: "checkbox",
      "aria-label": `Tick: ${title}`,
      checked: this.ticked.has(id),
      onchange: () => this.on.tick(id),
    });
    /** @param {MouseEvent} event */
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.on.open(id);
    };
    const link = h("a", { href: address("inbox", { id }), onclick }, h("strong", {}, title), about(item));
    return h("li", { "data-key": id, "aria-current": id === this.id && "true" }, box, link);
  }
}
