// A list that is loaded a page at a time, and says how much of it is shown.

import { button, h } from "../dom.js";
import { keepAddress, rowsIn } from "../routes.js";

/** The choices and the number of rows of one view, which its address keeps. */
export class Paging {
  /** Loads and draws the list again. @type {() => unknown} */
  reload = () => null;

  /** @param {string} view @param {URLSearchParams} parameters @param {number} page */
  constructor(view, parameters, page) {
    this.view = view;
    this.page = page;
    this.rows = rowsIn(parameters, page);
    /** @type {Record<string, string>} */
    this.choices = Object.fromEntries(parameters);
  }

  /** @param {Record<string, string>} choices */
  choose(choices, rows = this.page) {
    this.rows = rows;
    this.choices = { ...this.choices, ...choices, rows: rows > this.page ? String(rows) : "" };
    keepAddress(this.view, this.choices);
    return this.reload();
  }

  /** Has a menu choose by its name. @param {HTMLSelectElement} menu */
  bind(menu) {
    menu.onchange = () => this.choose({ [menu.name]: menu.value });
    return menu;
  }

  /** @param {string} label @param {string} [extent] Such as "200 of 1,922". */
  more(label, extent) {
    const next = button(label, () => this.choose({}, this.rows + this.page), { name: "more" });
    return h("div", { class: "line more" }, next, extent && h("small", {}, extent));
  }
}
