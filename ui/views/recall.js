// Recall: what agents were told unasked, when and why, and whether they used it.

import { action } from "../acting.js";
import { call } from "../api.js";
import { badge, empty, facts, fill, h, hint, menu } from "../dom.js";
import { count, moment, plain } from "../format.js";
import { bindSteps } from "../keys.js";
import { follow } from "../live.js";
import { muteButton } from "../parts/muting.js";
import { Paging } from "../parts/paging.js";
import { trial } from "../parts/trial.js";
import { changed } from "../parts/undo.js";
import { address, addressOf } from "../routes.js";

/** @typedef {import("../types.js").Recalled} Recalled */

const PAGE = 30;
/** @type {Record<string, string>} */
const MOMENTS = {
  start: "At the start",
  prompt: "At a prompt",
  before_tool: "Before a command or an edit",
  after_failure: "After a failure",
  after_compaction: "After compaction",
};
/** The log gives no reason for a part of the brief. @type {Record<string, string>} */
const REASONS = {
  start: "it tells where the work stood",
  after_compaction: "the user decided it earlier in this session",
};
/** @type {[string, string][]} */
const USES = [
  ["", "Used or not"],
  ["yes", "Used"],
  ["no", "Not seen to be used"],
];

/** @type {import("../types.js").View} */
export async function recall(root, parameters, signal) {
  const [paging, session] = [new Paging("recall", parameters, PAGE), parameters.get("session")];
  const { places } = await call("page/recalled", { limit: 0 });
  const load = async () => {
    const { used } = paging.choices;
    const request = { limit: paging.rows + 1, session, used: used ? used === "yes" : null };
    const [{ items, total, used: uses }, { muted }] = await Promise.all([
      call("page/recalled", request),
      call("mute"),
    ]);
    return { items: items.slice(0, paging.rows), more: items.length > paging.rows, total, uses, muted };
  };
  /** @param {Awaited<ReturnType<typeof load>>} log */
  const render = ({ items, more, total, uses, muted }) => [
    muted.length > 0 && mutedList(muted),
    h(
      "header",
      { class: "line wraps" },
      h("h2", {}, session ? "What this session was told" : "What agents were told"),
      session && h("a", { href: "#/recall" }, "All sessions"),
      paging.bind(menu("Use", "used", USES, paging.choices.used)),
    ),
    total > 0 &&
      hint(
        `The agent then read, named or ran ${uses} of ${count(total, "item")}. Any other use leaves no sign.`,
      ),
    items.length
      ? h("ol", { class: "rows entries" }, items.map(row))
      : empty("Nothing here", "What the hooks give to an agent on this device is listed here."),
    more && paging.more("Show earlier ones"),
  ];
  const log = h("section", { class: "log", "aria-label": "What was recalled" });
  fill(root, h("header", {}, h("h1", {}, "Recall")), trial(places, paging, signal), log);
  paging.reload = await follow(log, signal, load, render, { topics: ["vault", "sessions"] });
  bindSteps(log, signal);
}

/** @param {string[]} muted */
function mutedList(muted) {
  const rows = muted.map((ref) =>
    h(
      "li",
      { "data-key": ref },
      h("div", {}, h("a", { class: "path", href: addressOf(ref) }, ref)),
      muteButton(ref, true),
    ),
  );
  return h(
    "details",
    {},
    h("summary", {}, `${muted.length} never shown again`),
    h("ul", { class: "rows entries" }, rows),
  );
}

/** @param {Recalled} item */
async function keep({ session, at, text }) {
  const reply = await call("page/keep", { session, at, seen: text });
  const note = reply.files.find(({ path, change }) => change === "create" && path.endsWith(".md"))?.path;
  changed(`Kept as ${note}`, [reply], { link: !!note && h("a", { href: addressOf(note) }, "Open the note") });
}

/** @param {Recalled} item */
function row(item) {
  const { session, at, project, time, cue, ref, text, exact, used, muted } = item;
  const [occasion, why] = [
    MOMENTS[item.moment ?? ""] ?? "On reading a file",
    item.why ?? REASONS[item.moment ?? ""],
  ];
  const told = h(
    "a",
    { href: address("session", { id: session, turn: cue && String(cue.turn) }) },
    `${occasion}, ${moment(time)}`,
  );
  const isQuotation = /^(session|commit):/.test(ref);
  return h(
    "li",
    { "data-key": `${session} ${at}` },
    h(
      "div",
      {},
      facts(
        told,
        project && badge(project, "kind"),
        used && badge("used", "good"),
        muted && badge("muted", "caution"),
      ),
      cue?.prompt && h("p", { class: "faint" }, `The prompt: “${plain(cue.prompt)}”`),
      text ? h("blockquote", { tabindex: 0 }, plain(text)) : hint("Its source is not on this device now."),
      facts(
        h("a", { class: "path", href: addressOf(ref, session) }, ref),
        text && !exact && "as it is now",
        why && `Why: ${plain(why)}`,
      ),
      h(
        "div",
        { class: "line wraps" },
        muteButton(ref, muted),
        isQuotation && text && action("Keep this as a note", () => keep(item)),
      ),
    ),
  );
}
