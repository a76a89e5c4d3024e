// Converts between square names and screen cells, and reads the pieces, turn and move number from a
// FEN.

/** @import { Color, PiecePlacement, Square } from "./types.js" */
import { ROLES } from "./words.js";

/** @typedef {{ column: number, row: number }} ScreenCell A square's column and row, from 0 at the top left of the board as displayed. */

const FILES = "abcdefgh";

/** @type {ScreenCell[]} */
export const CELLS = Array.from({ length: 64 }, (_, index) => ({
  column: index % 8,
  row: index >> 3,
}));

/** @type {(cell: ScreenCell, bottom: Color) => Square} */
export const squareAt = ({ column, row }, bottom) =>
  bottom === "white" ? `${FILES[column]}${8 - row}` : `${FILES[7 - column]}${row + 1}`;

/** @type {(square: Square, bottom: Color) => ScreenCell} */
export function cellOf(square, bottom) {
  const file = FILES.indexOf(square[0]);
  const rank = Number(square[1]) - 1;
  return bottom === "white" ? { column: file, row: 7 - rank } : { column: 7 - file, row: rank };
}

/** @type {(move: { uci: string }) => Square} */
export const origin = ({ uci }) => uci.slice(0, 2);

/** @type {(move: { uci: string }) => Square} */
export const destination = ({ uci }) => uci.slice(2, 4);

/** @type {(fen: string) => Color} */
export const turnOf = (fen) => (fen.split(" ")[1] === "b" ? "black" : "white");

/** @type {(fen: string) => number} */
export const moveNumberOf = (fen) => Number(fen.split(" ")[5]);

/** @type {(fen: string) => PiecePlacement} */
export function placementOf(fen) {
  const letters = fen.split(" ")[0].replace(/\d/g, (count) => ".".repeat(Number(count)));
  /** @type {PiecePlacement} */
  const placement = new Map();
  [...letters.replaceAll("/", "")].forEach((letter, index) => {
    const role = ROLES[letter.toLowerCase()];
    const color = letter === letter.toLowerCase() ? "black" : "white";
    if (role) placement.set(squareAt(CELLS[index], "white"), { color, role });
  });
  return placement;
}
