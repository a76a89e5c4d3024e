// The 64 transparent buttons over the board's SVG, which make it work by keyboard and screen
// reader. Only one button is in the tab order; the arrow keys move the focus to the others.

/** @import { Color, PiecePlacement, Square } from "../../types.js" */
/** @import { SquareMark, MarkKind } from "./board-svg.js" */
import { html } from "../../dom.js";
import { CELLS, squareAt } from "../../squares.js";

/** @type {Partial<Record<MarkKind, string>>} */
const MARK_WORDS = {
  trapped: "trapped",
  threatened: "trapped, can be taken",
  check: "in check",
  "last-move": "last move",
  premove: "move in advance",
  destination: "legal move",
  capture: "legal capture",
  forbidden: "free, cannot be taken",
  good: "right",
  bad: "wrong",
};

/** @type {Record<string, [number, number]>} */
const KEY_STEPS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  Home: [-7, 0],
  End: [7, 0],
  PageUp: [0, -7],
  PageDown: [0, 7],
};

/** The index of the square that Tab focuses at first: a centre pawn of the bottom player. */
const INITIAL_TAB_STOP = 52;

export class SquareGrid {
  #buttons = CELLS.map(() => html("button", { type: "button", role: "gridcell", tabindex: -1 }));
  #tabStop = INITIAL_TAB_STOP;

  element = html("div", {
    class: "squares",
    role: "grid",
    "aria-label": "Chessboard",
    "aria-description":
      "Arrow keys move over the squares. Enter picks a piece up and puts it down; Escape puts it back.",
    "data-repeats": true,
  });

  constructor() {
    for (let first = 0; first < 64; first += 8) {
      this.element.append(html("div", { role: "row" }, ...this.#buttons.slice(first, first + 8)));
    }
    this.#buttons.forEach((button, index) =>
      button.addEventListener("focus", () => this.#setTabStop(index)),
    );
    this.#setTabStop(INITIAL_TAB_STOP);
    this.element.addEventListener("keydown", (event) => {
      const step = KEY_STEPS[event.key];
      if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      const { column, row } = CELLS[this.#tabStop];
      this.#buttons[8 * clampToBoard(row + step[1]) + clampToBoard(column + step[0])].focus();
    });
  }

  /**
   * @param {Color} bottom
   * @param {PiecePlacement} placement
   * @param {SquareMark[]} marks
   * @param {(square: Square) => boolean} isMovable
   */
  label(bottom, placement, marks, isMovable) {
    this.#buttons.forEach((button, index) => {
      const square = squareAt(CELLS[index], bottom);
      const piece = placement.get(square);
      const kinds = marks.filter((mark) => mark.square === square).map((mark) => mark.kind);
      const words = [
        square,
        piece && `${piece.color} ${piece.role}`,
        ...kinds.map((kind) => MARK_WORDS[kind]),
      ];
      button.dataset.square = square;
      button.setAttribute("aria-label", words.filter(Boolean).join(", "));
      button.setAttribute("aria-selected", `${kinds.includes("selected")}`);
      button.classList.toggle("movable", isMovable(square));
      button.classList.toggle("target", kinds.includes("destination") || kinds.includes("capture"));
    });
  }

  /** @param {number} index */
  #setTabStop(index) {
    this.#buttons[this.#tabStop].tabIndex = -1;
    this.#buttons[index].tabIndex = 0;
    this.#tabStop = index;
  }
}

/** @param {number} line */
const clampToBoard = (line) => Math.max(0, Math.min(7, line));

/** @type {(element: EventTarget | null) => Square | undefined} */
export const squareOf = (element) =>
  element instanceof HTMLButtonElement ? element.dataset.square : undefined;
