// A line of play on one row. Pressing it goes to its first move, and clicking a move to that one.

/** @import { Step } from "./requests.js" */
import { html } from "../dom.js";
import { numberBefore } from "./tree.js";

export class LineRow {
  element = html("button", { type: "button", class: "line vacant" });
  /** @type {((index: number) => void) | null} */
  #choose = null;
  #written = "";

  constructor() {
    this.element.addEventListener("click", ({ target }) => {
      const moves = [...this.element.querySelectorAll("span")];
      this.#choose?.(Math.max(0, moves.indexOf(/** @type {HTMLElement} */ (target))));
    });
    this.clear();
  }

  /**
   * @param {string} label
   * @param {string} fen Where the line starts.
   * @param {Step[]} steps
   * @param {(index: number) => void} choose
   */
  show(label, fen, steps, choose) {
    if (steps.length === 0) return this.clear();
    const words = steps.map(
      ({ san }, index) => `${numberBefore(steps[index - 1]?.fen ?? fen, index === 0)}${san}`,
    );
    this.#choose = choose;
    this.#write(label, words);
  }

  /** The row keeps its place, and the focus if it has it. */
  clear() {
    this.#choose = null;
    this.#write("", []);
  }

  /**
   * @param {string} label
   * @param {string[]} words
   */
  #write(label, words) {
    const { element } = this;
    element.classList.toggle("vacant", !label);
    element.tabIndex = label ? 0 : -1;
    element.ariaLabel = label ? null : "No line";
    element.ariaDisabled = `${!label}`;
    if (this.#written === (this.#written = `${label} ${words}`)) return;
    const moves = words.flatMap((word) => [" ", html("span", {}, word)]);
    element.replaceChildren(html("b", {}, label), ...moves);
  }
}
