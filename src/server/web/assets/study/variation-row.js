// A button that shows a variation on one row. Clicking a move goes to that move; pressing the row
// in any other way goes to the first move.

/** @import { LineMove } from "./requests.js" */
import { html } from "../dom.js";
import { moveNumberPrefix } from "./tree.js";

export class VariationRow {
  element = html("button", { type: "button", class: "line blank-line" });
  /** @type {((index: number) => void) | null} */
  #choose = null;
  #renderedKey = "";

  constructor() {
    this.element.addEventListener("click", ({ target }) => {
      const moves = [...this.element.querySelectorAll("span")];
      this.#choose?.(Math.max(0, moves.indexOf(/** @type {HTMLElement} */ (target))));
    });
    this.clear();
  }

  /**
   * @param {string} label
   * @param {string} fen The position before the first move.
   * @param {LineMove[]} steps
   * @param {(index: number) => void} choose
   */
  show(label, fen, steps, choose) {
    if (steps.length === 0) return this.clear();
    const words = steps.map(
      ({ san }, index) => `${moveNumberPrefix(steps[index - 1]?.fen ?? fen, index === 0)}${san}`,
    );
    this.#choose = choose;
    this.#render(label, words);
  }

  /** Empties the row. It keeps its space in the layout, and the focus. */
  clear() {
    this.#choose = null;
    this.#render("", []);
  }

  /**
   * @param {string} label
   * @param {string[]} words
   */
  #render(label, words) {
    const { element } = this;
    element.classList.toggle("blank-line", !label);
    element.tabIndex = label ? 0 : -1;
    element.ariaLabel = label ? null : "No line";
    element.ariaDisabled = `${!label}`;
    const key = `${label} ${words}`;
    if (key === this.#renderedKey) return;
    this.#renderedKey = key;
    const moves = words.flatMap((word) => [" ", html("span", {}, word)]);
    element.replaceChildren(html("b", {}, label), ...moves);
  }
}
