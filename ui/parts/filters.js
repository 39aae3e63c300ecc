// The filters of a search: their fields, what they suggest, and how what was typed is meant.

import { call } from "../api.js";
import { button, fill, h } from "../dom.js";

/** @typedef {import("../types.js").Replies["page/facets"]} Facets */

/** @type {{name: string, label: string, placeholder: string, facet?: keyof Facets}[]} */
export const FILTERS = [
  { name: "path", label: "Folder", placeholder: "notes", facet: "folders" },
  { name: "tag", label: "Tags", placeholder: "decision, cache", facet: "tags" },
  { name: "where", label: "Field", placeholder: "status=accepted", facet: "fields" },
  { name: "since", label: "Since", placeholder: "3w, 2026-03" },
  { name: "until", label: "Until", placeholder: "yesterday" },
];
const OPTIONS = 30;
const SUGGESTIONS = 4;

/** @param {string} text */
const tagsIn = (text) =>
  text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((tag) => tag.replace(/^#/, ""));

/** What stands before the word that is being typed, and that word. @param {string} name @param {string} text */
function split(name, text) {
  const word = name === "tag" ? (text.match(/[^\s,#]*$/)?.[0] ?? "") : text.trim();
  return [name === "tag" ? text.slice(0, text.length - word.length) : "", word];
}

/** The names that hold `word`, or else those that start as it does. @param {string[]} names @param {string} word */
function near(names, word) {
  const holding = (/** @type {string} */ piece) => names.filter((name) => name.toLowerCase().includes(piece));
  for (let length = word.length; length >= Math.min(3, word.length); length--) {
    const found = holding(word.toLowerCase().slice(0, length));
    if (found.length || !length) return found;
  }
  return [];
}

export class Filters {
  /** @type {Promise<Facets> | undefined} */
  #facets;

  /** @param {URLSearchParams} given */
  constructor(given) {
    this.inputs = FILTERS.map(({ name, placeholder, facet }) =>
      h("input", { name, placeholder, value: given.get(name), list: facet && `known-${name}` }),
    );
    this.labels = FILTERS.map(({ name, label, facet }, at) => {
      const [input, list] = [this.inputs[at], h("datalist", { id: `known-${name}` })];
      const offer = async () => {
        const known = facet ? (await this.facets())[facet] : [];
        const [before, word] = split(name, input.value);
        fill(
          list,
          near(known, word)
            .slice(0, OPTIONS)
            .map((value) => h("option", { value: before + value })),
        );
      };
      if (facet) for (const event of ["focus", "input"]) input.addEventListener(event, offer);
      return h("label", {}, label, input, facet && list);
    });
  }

  /** They are read only once a filter is used. */
  facets() {
    this.#facets ??= call("page/facets").catch(() => ({ folders: [], tags: [], fields: [] }));
    return this.#facets;
  }

  /** The fields of a search request. A folder's bare name means each folder of that name. @param {Record<string, string>} typed */
  async request({ path, tag, where, since, until }) {
    const folder = path.trim().replace(/\/+$/, "");
    const known = folder ? (await this.facets()).folders : [];
    const below = known.filter((one) => one.toLowerCase().endsWith(`/${folder.toLowerCase()}`));
    return {
      path: folder ? [folder, ...(known.includes(folder) ? [] : below)] : [],
      tag: tagsIn(tag),
      where: where.trim() ? [where.trim().replace(/\s*(!=|[<>]=?|=)\s*/, "$1")] : [],
      since: since.trim() || null,
      until: until.trim() || null,
    };
  }

  /** For a search that found nothing: for each filter, the names near it, and doing without it. */
  async suggestions() {
    const used = FILTERS.map((filter, at) => ({ ...filter, input: this.inputs[at] })).filter(({ input }) =>
      input.value.trim(),
    );
    const facets = used.length ? await this.facets() : null;
    return used.flatMap(({ name, label, facet, input }) => {
      /** @param {string} words @param {string} value */
      const offer = (words, value) =>
        button(words, () => {
          input.value = value;
          input.focus();
          input.dispatchEvent(new Event("input", { bubbles: true }));
        });
      const known = facet && facets ? facets[facet] : [];
      const words = name === "tag" ? tagsIn(input.value) : [input.value.trim()];
      const others = words
        .filter((word) => !known.includes(word))
        .flatMap((word) =>
          near(known, word)
            .slice(0, SUGGESTIONS)
            .map((other) =>
              offer(
                `${label}: ${other}`,
                input.value.replace(word, () => other),
              ),
            ),
        );
      return [...others, offer(`Without ${label}`, "")];
    });
  }
}
