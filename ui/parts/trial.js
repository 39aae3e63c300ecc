// A box that shows what any prompt would bring.

import { call } from "../api.js";
import { badge, facts, fill, h, hint, menu, panel } from "../dom.js";
import { keepingFocus } from "../focus.js";
import { plain } from "../format.js";
import { onChange } from "../live.js";
import { addressOf } from "../routes.js";
import { reworded } from "../wording.js";
import { problem } from "./feedback.js";

/** @param {number} share */
const percent = (share) => `${Math.round(share * 100)}%`;

/**
 * @param {[string, string][]} places Each project, with a session in whose folder it is asked.
 * @param {import("./paging.js").Paging} paging @param {AbortSignal} signal
 */
export function trial(places, paging, signal) {
  const placeholder = "A prompt, as you would type it";
  const box = h("input", {
    name: "prompt",
    "aria-label": "Prompt",
    placeholder,
    required: true,
    value: paging.choices.prompt,
  });
  /** @type {[string, string][]} */
  const projects = places.map(([name]) => [name, `In ${name}`]);
  const where = menu("Project", "in", [...projects, ["", "Where the page was started"]], paging.choices.in);
  const result = h("div", { class: "trial", "aria-live": "polite" });
  /** @type {{prompt: string, session?: string} | null} */
  let asked = null;
  let shown = "";
  const run = async () => {
    const request = asked;
    if (!request) return;
    const reply = await call("page/try", request).catch(problem);
    if (request !== asked) return;
    result.ariaBusy = null;
    if (!(reply instanceof Element) && shown === JSON.stringify(reply)) return;
    shown = JSON.stringify(reply);
    keepingFocus(result, () =>
      fill(result, reply instanceof Element ? reply : answer(reply, request.session)),
    );
  };
  const ask = () => {
    asked = { prompt: box.value, session: new Map(places).get(where.value) };
    result.ariaBusy = "true";
    run();
  };
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    paging.choose({ prompt: box.value, in: where.value }, paging.rows);
    ask();
  };
  if (box.value) ask();
  onChange(signal, run, { topics: ["vault", "sessions"], slow: true });
  const form = h(
    "form",
    { class: "line wraps", autocomplete: "off", onsubmit },
    box,
    projects.length > 0 && where,
    h("button", {}, "Try"),
  );
  return panel("What would a prompt bring?", h("small", {}, "Nothing is logged"), form, result);
}

/** @param {import("../types.js").Replies["page/try"]} reply @param {string | undefined} session */
function answer({ text, silence, bar, candidates }, session) {
  const rows = candidates.map(({ ref, text, chance, recalled, why }) =>
    h(
      "li",
      {},
      h(
        "div",
        {},
        facts(
          badge(recalled ? "recalled" : "left out", recalled ? "good" : ""),
          h("a", { class: "path", href: addressOf(ref, session) }, ref),
          `${percent(chance)} likely`,
          why,
        ),
        h("p", { class: "clipped" }, plain(text)),
      ),
    ),
  );
  return [
    silence
      ? hint(`Nothing would be recalled. ${reworded(silence)}.`)
      : h("pre", { class: "page told" }, text),
    rows.length > 0 &&
      h(
        "details",
        { open: !!silence },
        h(
          "summary",
          {},
          `The turns and commits that were weighed; one of the best three needs ${percent(bar)}`,
        ),
        h("ul", { class: "rows" }, rows),
      ),
  ];
}
