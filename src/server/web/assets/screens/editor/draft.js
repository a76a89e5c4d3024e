// A position being set up, which need not be a legal one yet.

/** @import { Piece, Placement } from "../../types.js" */
import { CELLS, placementOf, squareAt } from "../../squares.js";

/**
 * @typedef {object} Draft
 * @property {Placement} placement
 * @property {string} turn "w" or "b".
 * @property {string} castling
 * @property {string} rest The en passant square and the counters.
 */

/** Nothing has happened before a position that was set up by hand. */
export const NO_PAST = "- 0 1";

/** @type {(piece: Piece) => string} */
export function letterOf({ color, role }) {
  const letter = role === "knight" ? "n" : role[0];
  return color === "white" ? letter.toUpperCase() : letter;
}

/**
 * @param {string} fen
 * @returns {Draft | null} Null unless it starts with eight ranks of eight squares.
 */
export function draftOf(fen) {
  const [board, turn, castling = "", ...rest] = fen.trim().split(/\s+/);
  const squares = board.replace(/[1-8]/g, (count) => ".".repeat(Number(count)));
  if (!/^([.pnbrqk]{8}\/){8}$/i.test(`${squares}/`)) return null;
  return {
    placement: placementOf(board),
    turn: turn === "b" ? "b" : "w",
    castling: castling.replace(/[^KQkq]/g, ""),
    rest: rest.join(" ") || NO_PAST,
  };
}

/** @param {Draft} draft */
export function fenOf({ placement, turn, castling, rest }) {
  const squares = CELLS.map((cell) => {
    const piece = placement.get(squareAt(cell, "white"));
    return `${piece ? letterOf(piece) : "."}${cell.column === 7 && cell.row < 7 ? "/" : ""}`;
  });
  const board = squares.join("").replace(/\.+/g, (gap) => `${gap.length}`);
  return `${board} ${turn} ${castling || "-"} ${rest}`;
}
