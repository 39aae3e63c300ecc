// Builds elements. A string child is always text, never markup.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */

/**
 * An attribute whose value is a function is a listener; one that is false or absent is left out.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if ((value ?? false) !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().flatMap((child) => child || []));
}

/** @param {string} selector */
export function one(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} label @param {() => unknown} onclick @param {{key?: string, kind?: string, disabled?: boolean, name?: string}} options */
export function button(label, onclick, { key, kind, disabled, name } = {}) {
  const cap = key && h("kbd", { "aria-hidden": "true" }, key);
  return h("button", { type: "button", class: kind, disabled, name, onclick }, label, cap);
}

/** @param {string} text @param {string} [tone] */
export function badge(text, tone = text) {
  return h("span", { class: `badge ${tone}` }, text);
}

/** @param {string} title @param {Child[]} advice */
export function empty(title, ...advice) {
  return h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, ...advice));
}

/** Text in which `backticks` mark commands, as rutter's messages have it. @param {string} text */
export function withCode(text) {
  return text.split("`").map((piece, at) => (at % 2 ? h("code", {}, piece) : piece));
}

/** @param {string} title @param {Child} aside @param {Child[]} children */
export function panel(title, aside, ...children) {
  const head = h("header", {}, h("h2", {}, title), aside);
  return h("section", { class: "panel", "aria-label": title }, head, ...children);
}

/** @param {Child[]} items */
export function facts(...items) {
  const given = items.filter((item) => !!item);
  return h(
    "div",
    { class: "facts" },
    given.map((item) => h("span", {}, item)),
  );
}

/** @param {string} text */
export function hint(text) {
  return h("p", { class: "faint" }, withCode(text));
}

/** A list to choose from, with its label. @param {string} label @param {string} name @param {[string, string][]} choices Each value and its words. @param {string | null} chosen */
export function menu(label, name, choices, chosen) {
  const options = choices.map(([value, words]) => h("option", { value, selected: value === chosen }, words));
  return h("select", { name, "aria-label": label }, options);
}
