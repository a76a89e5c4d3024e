// <trap-deck>: rows of buttons that take turns in one place, so that nothing around them moves.

import { settle } from "./buttons.js";

export class Deck extends HTMLElement {
  /** @type {HTMLElement | null} */
  #shown = null;

  /** @param {HTMLElement[]} rows None shows at first. */
  constructor(...rows) {
    super();
    this.append(...rows);
  }

  /**
   * Brings a row to the top. The keyboard's place, if it was in the deck, goes to the row itself,
   * so that a second Enter presses nothing.
   * @param {HTMLElement} row
   */
  show(row) {
    if (row === this.#shown) return;
    const hadFocus = this.contains(document.activeElement);
    if (this.#shown) for (const control of row.querySelectorAll("button, a")) settle(control);
    this.#shown?.classList.remove("shown");
    this.#shown = row;
    row.classList.add("shown");
    row.tabIndex = -1;
    if (hadFocus) row.focus({ preventScroll: true });
  }
}

customElements.define("trap-deck", Deck);
