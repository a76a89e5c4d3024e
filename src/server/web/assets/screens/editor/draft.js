// The position being set up in the editor, which need not be legal yet.

/** @import { Piece, PiecePlacement } from "../../types.js" */
import { CELLS, placementOf, squareAt } from "../../squares.js";

/**
 * @typedef {object} DraftPosition
 * @property {PiecePlacement} placement
 * @property {string} turn "w" or "b".
 * @property {string} castling
 * @property {string} rest The last FEN fields: the en passant square and the move counters.
 */

/**
 * The last FEN fields of a position set up by hand: no en passant square, and the counters at their
 * start.
 */
export const NO_HISTORY = "- 0 1";

/** @type {(piece: Piece) => string} */
export function letterOf({ color, role }) {
  const letter = role === "knight" ? "n" : role[0];
  return color === "white" ? letter.toUpperCase() : letter;
}

/**
 * @param {string} fen
 * @returns {DraftPosition | null} Null unless the FEN starts with eight ranks of eight squares.
 */
export function draftOf(fen) {
  const [board, turn, castling = "", ...rest] = fen.trim().split(/\s+/);
  const squares = board.replace(/[1-8]/g, (count) => ".".repeat(Number(count)));
  if (!/^([.pnbrqk]{8}\/){8}$/i.test(`${squares}/`)) return null;
  return {
    placement: placementOf(board),
    turn: turn === "b" ? "b" : "w",
    castling: castling.replace(/[^KQkq]/g, ""),
    rest: rest.join(" ") || NO_HISTORY,
  };
}

/** @param {DraftPosition} draft */
export function fenOf({ placement, turn, castling, rest }) {
  const squares = CELLS.map((cell) => {
    const piece = placement.get(squareAt(cell, "white"));
    return `${piece ? letterOf(piece) : "."}${cell.column === 7 && cell.row < 7 ? "/" : ""}`;
  });
  const board = squares.join("").replace(/\.+/g, (gap) => `${gap.length}`);
  return `${board} ${turn} ${castling || "-"} ${rest}`;
}
