// History: the changes that left a receipt, from the page, the terminal or an agent.

import { action } from "../acting.js";
import { call } from "../api.js";
import { empty, fill, h } from "../dom.js";
import { count, plain } from "../format.js";
import { bindSteps } from "../keys.js";
import { follow } from "../live.js";
import { describe, nameOf } from "../parts/changes.js";
import { Paging } from "../parts/paging.js";
import { undo } from "../parts/undo.js";

/** @typedef {import("../types.js").PastChange} PastChange */

const PAGE = 50;

/** @type {import("../types.js").View} */
export async function changes(root, parameters, signal) {
  const paging = new Paging("history", parameters, PAGE);
  /** @type {Map<string, PastChange>} */
  const ticked = new Map();
  const together = h("div", { class: "line" });

  /** @param {PastChange[]} some */
  const undoAll = (some) =>
    undo({ name: some.map(nameOf).join(", "), receipts: some.map(({ receipt }) => receipt) });
  const offer = () => {
    const label = `Undo ${count(ticked.size, "change")}${ticked.size > 1 ? " together" : ""}`;
    fill(
      together,
      ticked.size > 0 && action(label, () => undoAll([...ticked.values()]), { kind: "primary" }),
    );
  };
  /** @param {PastChange} change */
  const row = (change) => {
    const { receipt, title, undone } = change;
    const onchange = () => {
      if (!ticked.delete(receipt)) ticked.set(receipt, change);
      offer();
    };
    const label = `Tick: ${nameOf(change)}`;
    const box = h("input", {
      type: "checkbox",
      "aria-label": label,
      checked: ticked.has(receipt),
      disabled: undone,
      onchange,
    });
    const undoer = action("Undo", () => undoAll([change]));
    undoer.ariaLabel = `Undo: ${nameOf(change)}`;
    const words = h("div", {}, h("strong", {}, plain(title)), describe(change));
    return h("li", { "data-key": receipt, class: undone && "undone" }, box, words, !undone && undoer);
  };
  /** @param {import("../types.js").Replies["page/history"]} history */
  const render = ({ changes, more }) => {
    for (const { receipt, undone } of changes) if (undone) ticked.delete(receipt);
    offer();
    if (!changes.length)
      return empty("No changes yet", "What is accepted, rejected or edited is listed here.");
    return [
      h("header", {}, h("h1", {}, "History"), together),
      h("ol", { class: "rows entries" }, changes.map(row)),
      more && paging.more("Show earlier changes"),
    ];
  };
  paging.reload = await follow(root, signal, () => call("page/history", { limit: paging.rows }), render);
  bindSteps(root, signal);
}
