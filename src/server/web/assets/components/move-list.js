// <trap-moves>: a game's moves without variations, two to a row.

/** @import { Ply } from "../types.js" */
import { fill, html } from "../dom.js";
import { spokenMove } from "../words.js";
import { moveNumberOf, turnOf } from "../squares.js";

export class MoveList extends HTMLElement {
  #list = html("ol", { "aria-label": "Moves", "data-repeats": true });
  /** @type {HTMLButtonElement[]} */
  #buttons = [];
  #renderedKey = "";
  #onSelect;

  /** @param {(ply: number) => void} onSelect */
  constructor(onSelect) {
    super();
    this.#onSelect = onSelect;
    fill(this, {}, this.#list);
  }

  /**
   * @param {Ply[]} plies The starting position, then the position after each move.
   * @param {number} current
   */
  show(plies, current) {
    const list = this.#list;
    const hadFocus = list.contains(document.activeElement);
    const wanted = JSON.stringify([plies[0]?.fen, plies.map((ply) => ply.uci)]);
    if (wanted !== this.#renderedKey) this.#render(plies);
    this.#renderedKey = wanted;
    this.#buttons.forEach((button, index) => {
      if (index + 1 === current) button.setAttribute("aria-current", "true");
      else button.removeAttribute("aria-current");
      // Only the current move is in the tab order. The arrow keys reach the other moves.
      button.tabIndex = index + 1 === Math.max(current, 1) ? 0 : -1;
    });
    const button = this.#buttons.at(Math.max(current - 1, 0));
    if (!button) return;
    // Scroll as little as possible, so that a clicked move stays under the pointer.
    const lowest = button.offsetTop + button.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(button.offsetTop, Math.max(list.scrollTop, lowest));
    if (hadFocus) button.focus({ preventScroll: true });
  }

  /** @param {Ply[]} plies */
  #render(plies) {
    /** @type {HTMLElement[]} */
    const rows = [];
    this.#buttons = plies.slice(1).map(({ san }, index) => {
      const before = plies[index].fen;
      const color = turnOf(before);
      if (color === "white" || index === 0) {
        rows.push(html("li", {}, html("span", {}, `${moveNumberOf(before)}`)));
      }
      const label = `${san}: ${color} ${spokenMove(san ?? "")}`;
      const button = html(
        "button",
        { type: "button", class: `by-${color}`, "aria-label": label },
        san,
      );
      button.addEventListener("click", () => this.#onSelect(index + 1));
      rows.at(-1)?.append(button);
      return button;
    });
    this.#list.replaceChildren(...rows);
  }
}

customElements.define("trap-moves", MoveList);
