// Inbox: the proposals that wait, decided one at a time or several at once.

import { call } from "../api.js";
import { button, empty, fill, h, withCode } from "../dom.js";
import { count } from "../format.js";
import { bindKeys } from "../keys.js";
import { ask, changed, explain, problem, report, showWaiting, toast } from "../parts/feedback.js";
import { about, loadProposal, proposalBody } from "../parts/proposal.js";
import { address, keepAddress } from "../routes.js";

/** @typedef {import("../types.js").Proposal} Proposal */

/** @type {import("../types.js").View} */
export async function inbox(root, parameters, signal) {
  const view = new Inbox(root, signal);
  await view.load(parameters.get("id"));
  bindKeys(
    {
      j: () => view.open(view.at + 1),
      k: () => view.open(view.at - 1),
      a: () => view.decide("accept"),
      r: () => view.decide("reject"),
      R: () => view.rejectWithReason(),
      e: () => view.detail.querySelector("button.editing")?.dispatchEvent(new Event("click")),
      x: () => view.tick(view.items[view.at]),
      X: () => view.tickAll(),
    },
    signal,
  );
}

class Inbox {
  /** @type {Proposal[]} */
  items = [];
  at = 0;
  /** Each as it was when it was ticked. @type {Map<string, Proposal>} */
  ticked = new Map();
  /** The version on the screen, once it has loaded. @type {Proposal | null} */
  shown = null;
  isBusy = false;
  list = h("aside", { class: "queue", "aria-label": "Proposals" });
  detail = h("section", { class: "proposal" });

  /** @param {HTMLElement} root @param {AbortSignal} signal */
  constructor(root, signal) {
    this.root = root;
    this.signal = signal;
  }

  /** @param {string | null} [id] The one to open; else the one that has taken the last one's place. */
  async load(id) {
    this.items = (await call("inbox")).items;
    showWaiting(this.items.length);
    if (!this.items.length) {
      this.shown = null;
      const advice = 'What an agent wants to keep waits here until you decide. Try `rutter remember "…"`.';
      return fill(this.root, empty("Nothing waits for you", withCode(advice)));
    }
    fill(this.root, this.list, this.detail);
    const at = this.items.findIndex((item) => item.id === id);
    await this.open(at < 0 ? Math.min(this.at, this.items.length - 1) : at);
  }

  isEditing() {
    const area = this.detail.querySelector("textarea");
    const isUnsaved = !!area?.isConnected && area.value !== area.defaultValue;
    if (isUnsaved) toast("Save or cancel your edit first.");
    return isUnsaved;
  }

  /** @param {number} at */
  async open(at) {
    const listed = this.items[at];
    if (!listed || this.signal.aborted || this.isEditing()) return;
    [this.at, this.shown] = [at, null];
    keepAddress("inbox", { id: listed.id });
    this.drawList();
    this.list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    this.detail.ariaBusy = "true";
    const loaded = await loadProposal(listed.id).catch(problem);
    if (this.items[this.at] !== listed) return;
    this.detail.ariaBusy = null;
    if (loaded instanceof Element) return fill(this.detail, loaded);
    const { item, texts } = loaded;
    this.shown = item;
    const reload = () => {
      fill(this.detail);
      this.ticked.delete(item.id);
      this.load(item.id).catch(report);
    };
    fill(this.detail, this.heading(item), proposalBody(item, texts, reload));
  }

  /** @param {Proposal} item */
  heading(item) {
    const despite_review = item.review === "rework";
    const accept = () => this.decide("accept", { despite_review }, [item]);
    const actions = h(
      "div",
      { class: "actions" },
      button("Reject", () => this.decide("reject", {}, [item]), { key: "r" }),
      despite_review
        ? button("Accept despite the review", accept, { kind: "danger" })
        : button("Accept", accept, { key: "a", kind: "primary", disabled: !!item.problem }),
    );
    return h("header", {}, h("div", {}, h("h1", {}, item.title), about(item)), actions);
  }

  drawList() {
    /** @param {Proposal} item @param {number} at */
    const row = (item, at) => {
      const box = h("input", {
        type: "checkbox",
        "aria-label": `Tick: ${item.title}`,
        checked: this.ticked.has(item.id),
        onchange: () => this.tick(item),
      });
      /** @param {Event} event */
      const onclick = (event) => {
        event.preventDefault();
        this.open(at);
      };
      const link = h(
        "a",
        { href: address("inbox", { id: item.id }), onclick },
        h("strong", {}, item.title),
        about(item),
      );
      return h("li", { "aria-current": at === this.at && "true" }, box, link);
    };
    const { size } = this.ticked;
    const head = size
      ? [
          h("h2", {}, `${size} ticked`),
          button(`Reject ${size}`, () => this.decide("reject")),
          button(`Accept ${size}`, () => this.decide("accept"), { kind: "primary" }),
        ]
      : [
          h("h2", {}, count(this.items.length, "proposal")),
          button("Tick all", () => this.tickAll(), { kind: "quiet", key: "X" }),
        ];
    // The list is drawn anew, and the keyboard keeps its place in it.
    const controls = () => [...this.list.querySelectorAll("li > *")];
    const focused = controls().indexOf(document.activeElement ?? this.list);
    const { scrollTop } = this.list;
    fill(this.list, h("header", {}, head), h("ul", {}, this.items.map(row)));
    this.list.scrollTop = scrollTop;
    /** @type {HTMLElement | undefined} */ (controls()[focused])?.focus({ preventScroll: true });
  }

  /** @param {Proposal | undefined} item */
  tick(item) {
    if (item && !this.ticked.delete(item.id))
      this.ticked.set(item.id, item.id === this.shown?.id ? this.shown : item);
    this.drawList();
  }

  tickAll() {
    this.ticked = new Map(this.ticked.size ? [] : this.items.map((item) => [item.id, item]));
    this.drawList();
  }

  chosen() {
    if (this.ticked.size) return this.items.flatMap(({ id }) => this.ticked.get(id) ?? []);
    return this.shown ? [this.shown] : [];
  }

  async rejectWithReason() {
    const items = this.chosen();
    const reason = h("input", { "aria-label": "Reason", placeholder: "Told to whoever proposes it again" });
    if (items.length && (await ask(`Reject ${count(items.length, "proposal")}`, "Reject", reason))) {
      await this.decide("reject", { reason: reason.value || null }, items);
    }
  }

  /** Each stands or falls alone. @param {"accept" | "reject"} verb */
  async decide(verb, more = {}, items = this.chosen()) {
    if (this.isBusy || !items.length || this.isEditing()) return;
    this.isBusy = true;
    const [replies, refusals] = [
      /** @type {import("../types.js").Change[]} */ ([]),
      /** @type {string[]} */ ([]),
    ];
    for (const { id, hash, title } of items) {
      try {
        replies.push(await call(verb, verb === "accept" ? { id, seen: hash, ...more } : { id, ...more }));
      } catch (error) {
        refusals.push(`Not ${verb}ed “${title}”: ${explain(error)}`);
      }
      this.ticked.delete(id);
    }
    const what = items.length === 1 ? `“${items[0].title}”` : count(replies.length, "proposal");
    const done = replies.length ? [`${verb === "accept" ? "Accepted" : "Rejected"} ${what}`] : [];
    changed([...done, ...refusals].join("\n"), replies, refusals.length > 0);
    await this.load(this.items[this.at]?.id).catch(report);
    this.isBusy = false;
  }
}
