// <trap-diagram>: a small picture of a position, for lists. It cannot be played on.

/** @import { Color } from "../types.js" */
import { lastMoveMarks } from "./board/marks.js";
import { BoardSvg } from "./board/board-svg.js";
import { placementOf } from "../squares.js";

export class Diagram extends HTMLElement {
  /**
   * @param {string} fen
   * @param {Color} bottom
   * @param {string | null} [lastMove] In UCI.
   */
  constructor(fen, bottom, lastMove = null) {
    super();
    const boardSvg = new BoardSvg();
    boardSvg.orient(bottom, false);
    boardSvg.place(placementOf(fen), false);
    boardSvg.annotate(lastMoveMarks(lastMove), []);
    this.append(boardSvg.element);
  }
}

customElements.define("trap-diagram", Diagram);
