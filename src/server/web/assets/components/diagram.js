// <trap-diagram>: a small picture of a position, for lists. It cannot be played on.

/** @import { Color } from "../types.js" */
import { lastMoveMarks } from "./board/marks.js";
import { Picture } from "./board/picture.js";
import { placementOf } from "../squares.js";

export class Diagram extends HTMLElement {
  /**
   * @param {string} fen
   * @param {Color} bottom
   * @param {string | null} [lastMove] In UCI.
   */
  constructor(fen, bottom, lastMove = null) {
    super();
    const picture = new Picture();
    picture.orient(bottom, false);
    picture.place(placementOf(fen), false);
    picture.annotate(lastMoveMarks(lastMove), []);
    this.append(picture.element);
  }
}

customElements.define("trap-diagram", Diagram);
