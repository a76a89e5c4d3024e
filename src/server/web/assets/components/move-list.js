// <trap-moves>: the moves of one line, two to a row.

/** @import { Ply } from "../types.js" */
import { fill, html } from "../dom.js";
import { spoken } from "../words.js";
import { moveNumberOf, turnOf } from "../squares.js";

export class MoveList extends HTMLElement {
  #list = html("ol", { "aria-label": "Moves", "data-repeats": true });
  /** @type {HTMLButtonElement[]} */
  #buttons = [];
  #written = "";
  #go;

  /** @param {(ply: number) => void} go */
  constructor(go) {
    super();
    this.#go = go;
    fill(this, {}, this.#list);
  }

  /**
   * @param {Ply[]} plies The start, then the position after each move.
   * @param {number} current
   */
  show(plies, current) {
    const list = this.#list;
    const hadFocus = list.contains(document.activeElement);
    const wanted = JSON.stringify([plies[0]?.fen, plies.map((ply) => ply.uci)]);
    if (wanted !== this.#written) this.#write(plies);
    this.#written = wanted;
    this.#buttons.forEach((button, index) => {
      if (index + 1 === current) button.setAttribute("aria-current", "true");
      else button.removeAttribute("aria-current");
      // One stop in the tab order, however long the game; the arrow keys do the rest.
      button.tabIndex = index + 1 === Math.max(current, 1) ? 0 : -1;
    });
    const button = this.#buttons.at(Math.max(current - 1, 0));
    if (!button) return;
    // Scrolls no further than it must, so that a move that was clicked stays under the pointer.
    const lowest = button.offsetTop + button.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(button.offsetTop, Math.max(list.scrollTop, lowest));
    if (hadFocus) button.focus({ preventScroll: true });
  }

  /** @param {Ply[]} plies */
  #write(plies) {
    /** @type {HTMLElement[]} */
    const rows = [];
    this.#buttons = plies.slice(1).map(({ san }, index) => {
      const before = plies[index].fen;
      const color = turnOf(before);
      if (color === "white" || index === 0) {
        rows.push(html("li", {}, html("span", {}, `${moveNumberOf(before)}`)));
      }
      const label = `${san}: ${color} ${spoken(san ?? "")}`;
      const button = html(
        "button",
        { type: "button", class: `by-${color}`, "aria-label": label },
        san,
      );
      button.addEventListener("click", () => this.#go(index + 1));
      rows.at(-1)?.append(button);
      return button;
    });
    this.#list.replaceChildren(...rows);
  }
}

customElements.define("trap-moves", MoveList);
