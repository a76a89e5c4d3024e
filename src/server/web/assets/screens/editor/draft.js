// The position being set up in the editor, which need not be legal yet.

/** @import { Piece, PiecePlacement } from "../../types.js" */
import { CELLS, placementOf, squareAt } from "../../squares.js";

/**
 * @typedef {object} DraftPosition
 * @property {PiecePlacement} placement
 * @property {string} turn "w" or "b".
 * @property {string} castling
 * @property {string} enPassant A square, or "-".
 * @property {string} counters The last two FEN fields.
 */

/**
 * The last FEN fields of a position set up by hand: no en passant square, and the counters at their
 * start.
 */
export const NO_HISTORY = { enPassant: "-", counters: "0 1" };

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
  const [board, turn, castling = "", enPassant = "", ...rest] = fen.trim().split(/\s+/);
  const squares = board.replace(/[1-8]/g, (count) => ".".repeat(Number(count)));
  if (!/^([.pnbrqk]{8}\/){8}$/i.test(`${squares}/`)) return null;
  return {
    placement: placementOf(board),
    turn: turn === "b" ? "b" : "w",
    castling: castling.replace(/[^KQkq]/g, ""),
    enPassant: /^[a-h][36]$/i.test(enPassant) ? enPassant.toLowerCase() : NO_HISTORY.enPassant,
    counters: /^\d+ \d+/.exec(rest.join(" "))?.[0] ?? NO_HISTORY.counters,
  };
}

/** @param {DraftPosition} draft */
export function fenOf({ placement, turn, castling, enPassant, counters }) {
  const squares = CELLS.map((cell) => {
    const piece = placement.get(squareAt(cell, "white"));
    return `${piece ? letterOf(piece) : "."}${cell.column === 7 && cell.row < 7 ? "/" : ""}`;
  });
  const board = squares.join("").replace(/\.+/g, (gap) => `${gap.length}`);
  return `${board} ${turn} ${castling || "-"} ${enPassant} ${counters}`;
}

/**
 * The draft without its en passant square, if an edit means that no pawn can just have passed it.
 * @param {DraftPosition} draft
 * @returns {DraftPosition}
 */
export function withoutStaleEnPassant(draft) {
  const { placement, turn, enPassant } = draft;
  const ranks = turn === "w" ? [7, 6, 5] : [2, 3, 4];
  const [home, passed, reached] = ranks.map((rank) => `${enPassant[0]}${rank}`);
  const pawn = placement.get(reached);
  const isPawnThere = pawn !== undefined && letterOf(pawn) === (turn === "w" ? "p" : "P");
  const holds =
    passed === enPassant && isPawnThere && !placement.has(home) && !placement.has(passed);
  return holds ? draft : { ...draft, enPassant: NO_HISTORY.enPassant };
}
