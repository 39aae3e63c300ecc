// Inbox: the proposals that wait, decided one at a time or several at once. Only the user moves on to
// another proposal, or to another version of the open one.

import { act, action } from "../acting.js";
import { call } from "../api.js";
import { empty, fill, h, withCode } from "../dom.js";
import { keepingFocus } from "../focus.js";
import { bindKeys } from "../keys.js";
import { announce, onChange } from "../live.js";
import { alreadyDecided, decisionOn, describe } from "../parts/changes.js";
import { decide, rejectWithReason } from "../parts/deciding.js";
import { strandedDrafts } from "../parts/editor.js";
import { problem, showWaiting, toast } from "../parts/feedback.js";
import { about, loadProposal, proposalBody } from "../parts/proposal.js";
import { Queue } from "../parts/queue.js";
import { keepAddress } from "../routes.js";
import { isBusy, settle } from "../settling.js";

/** @typedef {import("../types.js").Proposal} Proposal */

/** @type {import("../types.js").View} */
export async function inbox(root, parameters, signal) {
  const view = new Inbox(root, signal);
  view.queue.id = parameters.get("id");
  await view.load();
  onChange(signal, () => view.load());
  bindKeys(
    {
      j: () => view.step(1),
      k: () => view.step(-1),
      a: () => act(() => view.decide((items) => decide("accept", items))),
      r: () => act(() => view.decide((items) => decide("reject", items))),
      R: () => act(() => view.decide(rejectWithReason)),
      e: () => view.shown && view.detail.querySelector("button.editing")?.dispatchEvent(new Event("click")),
      x: () => view.tick(view.queue.id),
      X: () => view.queue.tickAll(),
    },
    signal,
  );
}

class Inbox {
  queue = new Queue({
    open: (id) => this.open(id),
    tick: (id) => this.tick(id),
    accept: () => this.decide((items) => decide("accept", items)),
    reject: () => this.decide((items) => decide("reject", items)),
    explain: () => this.decide(rejectWithReason),
  });
  detail = h("section", { class: "proposal" });
  /** The version on the screen, once it has loaded. @type {Proposal | null} */
  shown = null;
  /** What became of the open one, if it has left the inbox. @type {import("../types.js").PastChange | null} */
  decision = null;
  /** Where the open one stands in the list, or stood. */
  at = 0;
  /** The one that the user decided last, to which an undo leads back. @type {string | null} */
  decided = null;
  loads = 0;
  openings = 0;

  /** @param {HTMLElement} root @param {AbortSignal} signal */
  constructor(root, signal) {
    this.root = root;
    this.signal = signal;
  }

  async load() {
    const [turn, isOwn, { queue }] = [++this.loads, isBusy(), this];
    const { items } = await call("inbox");
    if (turn !== this.loads || this.signal.aborted) return;
    showWaiting(items.length);
    if (turn > 1 && JSON.stringify(items) === JSON.stringify(queue.items)) return;
    const lost = queue
      .replace(items)
      .map(({ title }) => `“${title}” was decided or edited elsewhere, and is no longer ticked.`);
    if (lost.length && !isOwn) {
      toast(lost);
      settle();
    }
    if (turn > 1 && !queue.id) settle();
    const listed = queue.find(queue.id);
    const returned = queue.find(this.decided);
    if (returned) this.decided = null;
    if (returned && isOwn) return this.open(returned.id);
    if (!queue.id) return this.open(items[Math.min(this.at, items.length - 1)]?.id ?? null);
    if (!listed || !this.shown) return this.open(queue.id);
    this.at = items.indexOf(listed);
    queue.draw();
    if (listed.hash !== this.shown.hash) announce(this.detail, () => this.open(listed.id));
  }

  /** @param {number} by */
  step(by) {
    const { items, id } = this.queue;
    // The next has moved up into the place of one that has left.
    const next = items[this.at + (this.queue.find(id) || by < 0 ? by : 0)];
    if (next) this.open(next.id);
  }

  /** @param {string | null} id */
  tick(id) {
    const item = id === this.shown?.id ? this.shown : this.queue.find(id);
    if (item) this.queue.tick(item);
  }

  /** @param {string | null} id */
  async open(id) {
    const [turn, { queue, detail }] = [++this.openings, this];
    const listed = queue.find(id);
    [queue.id, this.shown, this.decision] = [id, null, null];
    if (this.signal.aborted) return;
    keepAddress("inbox", { id });
    if (!id) {
      const advice = 'What an agent wants to keep waits here until you decide. Try `rutter remember "…"`.';
      return keepingFocus(this.root, () => fill(this.root, empty("Nothing waits for you", withCode(advice))));
    }
    if (!detail.isConnected) fill(this.root, queue.element, detail);
    if (listed) this.at = queue.items.indexOf(listed);
    queue.draw();
    queue.element.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    detail.ariaBusy = "true";
    const draw = await (listed ? this.waiting(id) : this.gone(id)).catch((error) => () => problem(error));
    if (turn !== this.openings) return;
    detail.ariaBusy = null;
    const hadFocus = detail.contains(document.activeElement);
    fill(detail, draw());
    if (hadFocus) Object.assign(detail, { tabIndex: -1 }).focus({ preventScroll: true });
  }

  /** Loads a proposal, and gives what draws it. @param {string} id */
  async waiting(id) {
    const { item, texts } = await loadProposal(id);
    const reload = () => {
      this.queue.ticked.delete(id);
      return this.open(id);
    };
    return () => {
      this.shown = item;
      return [this.heading(item), ...proposalBody(item, texts, reload)];
    };
  }

  /** The same for one that has left the inbox. @param {string} id */
  async gone(id) {
    const decision = await decisionOn(id);
    return () => {
      this.decision = decision;
      const said = decision
        ? [
            h("h1", {}, `Already ${decision.action}`),
            h("p", {}, alreadyDecided(decision)),
            ...describe(decision),
          ]
        : [h("h1", {}, "No such proposal waits"), h("p", {}, "It was withdrawn, replaced or forgotten.")];
      return [h("div", { class: "decided" }, said), ...strandedDrafts(id, [])];
    };
  }

  /** @param {Proposal} item */
  heading(item) {
    const despite_review = item.review === "rework";
    /** @param {(items: Proposal[]) => Promise<Proposal[]>} how */
    const onlyThis = (how) => () => this.shown === item && this.decide(how, [item]);
    const accept = onlyThis((items) => decide("accept", items, { despite_review }));
    const actions = h(
      "div",
      { class: "actions" },
      action("Reject with a reason…", onlyThis(rejectWithReason), { key: "R", kind: "quiet" }),
      action(
        "Reject",
        onlyThis((items) => decide("reject", items)),
        { key: "r" },
      ),
      despite_review
        ? action("Accept despite the review", accept, { kind: "danger" })
        : action("Accept", accept, { key: "a", kind: "primary", disabled: !!item.problem }),
    );
    return h("header", {}, h("div", {}, h("h1", {}, item.title), about(item)), actions);
  }

  /** @param {(items: Proposal[]) => Promise<Proposal[]>} how @param {Proposal[]} items The ticked ones, or else the open one. */
  async decide(how, items = this.queue.chosen()) {
    const { queue } = this;
    if (!items.length && this.decision) return toast(alreadyDecided(this.decision));
    const decided = await how(items.length || !this.shown ? items : [this.shown]);
    for (const { id } of decided) queue.ticked.delete(id);
    this.decided = decided[0]?.id ?? this.decided;
    if (decided.some(({ id }) => id === queue.id)) [queue.id, this.shown] = [null, null];
  }
}
