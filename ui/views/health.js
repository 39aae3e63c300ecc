// Health: every fault of the vault, by kind.

import { call } from "../api.js";
import { empty, h, menu } from "../dom.js";
import { count } from "../format.js";
import { bindSteps } from "../keys.js";
import { follow } from "../live.js";
import { findingRow, total } from "../parts/health.js";
import { Paging } from "../parts/paging.js";

const PAGE = 200;

/** @type {import("../types.js").View} */
export async function health(root, parameters, signal) {
  const paging = new Paging("health", parameters, PAGE);
  const load = async () => {
    const code = paging.choices.code || null;
    return { code, ...(await call("page/health", { code, limit: paging.rows })) };
  };
  /** @param {Awaited<ReturnType<typeof load>>} health */
  const render = ({ code, findings, codes }) => {
    const kinds = Object.entries({ ...(code && { [code]: 0 }), ...codes }).sort((a, b) => b[1] - a[1]);
    /** @type {[string, string][]} */
    const choices = kinds.map(([name, number]) => [
      name,
      `${name.replaceAll("-", " ")} (${number.toLocaleString("en")})`,
    ]);
    const chooser = menu(
      "Kind of fault",
      "code",
      [["", `All ${count(total(codes), "fault")}`], ...choices],
      code,
    );
    const all = code ? (codes[code] ?? 0) : total(codes);
    return [
      h("header", {}, h("h1", {}, "Health"), paging.bind(chooser)),
      all
        ? h("ol", { class: "rows" }, findings.map(findingRow))
        : empty("No faults", "The check finds nothing."),
      all > findings.length &&
        paging.more("Show more", `${findings.length.toLocaleString("en")} of ${count(all, "fault")}`),
    ];
  };
  paging.reload = await follow(root, signal, load, render);
  bindSteps(root, signal);
}
