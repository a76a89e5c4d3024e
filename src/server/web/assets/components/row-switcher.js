// <trap-row-switcher>: shows one of several rows of buttons at a time. All rows share one place, so
// switching does not shift the layout.

import { ignoreClicksBriefly } from "./buttons.js";

export class RowSwitcher extends HTMLElement {
  /** @type {HTMLElement | null} */
  #shown = null;

  /** @param {HTMLElement[]} rows All are hidden until `show` is called. */
  constructor(...rows) {
    super();
    this.append(...rows);
  }

  /**
   * Shows `row` and hides the others. If a button here had the focus, the focus moves to the row
   * itself, so that a second Enter presses nothing.
   * @param {HTMLElement} row
   */
  show(row) {
    if (row === this.#shown) return;
    const hadFocus = this.contains(document.activeElement);
    if (this.#shown)
      for (const control of row.querySelectorAll("button, a")) ignoreClicksBriefly(control);
    this.#shown?.classList.remove("shown");
    this.#shown = row;
    row.classList.add("shown");
    row.tabIndex = -1;
    if (hadFocus) row.focus({ preventScroll: true });
  }
}

customElements.define("trap-row-switcher", RowSwitcher);
