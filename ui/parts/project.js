// Where a project stands.

import { badge, facts, h, hint } from "../dom.js";
import { ago } from "../format.js";
import { address, addressOf } from "../routes.js";
import { prose } from "./prose.js";

/** @param {import("../types.js").Project} project */
export function projectCard({ id, title, path, status, steps, last_session, private: isPrivate }) {
  /** @param {string} name @param {string} html */
  const part = (name, html) =>
    h("div", {}, h("h4", { class: "label" }, name), html ? prose(html) : hint("Not written yet."));
  const links = facts(
    h("a", { href: addressOf(path) }, "Its page"),
    last_session &&
      h("a", { href: address("sessions", { project: title }) }, `Last session ${ago(last_session)}`),
  );
  const name = h("h3", {}, h("a", { href: address("projects", { id }) }, title));
  const head = h("header", {}, name, isPrivate && badge("private"), links);
  return h("article", { class: "project" }, head, part("Status", status), part("Next steps", steps));
}
