// Decides whether a premove could be legal after some reply. The server lists moves only for the
// side to move, so this is the one place where the page knows how the pieces move.

/** @import { PiecePlacement, Square } from "../../types.js" */
import { cellOf, squareAt } from "../../squares.js";

/**
 * Whether the piece on `from` could go to `to` on its side's next turn. The opponent's pieces are
 * ignored, since they may move, and an own piece on `to` may be captured in the meantime.
 * @param {PiecePlacement} placement
 * @param {string} fen Gives the castling rights.
 * @param {Square} from
 * @param {Square} to
 */
export function isPossiblePremove(placement, fen, from, to) {
  const piece = placement.get(from);
  if (!piece) return false;
  if (isCastlingPremove(placement, fen, from, to)) return true;
  const target = placement.get(to);
  if (target?.color === piece.color && target.role === "king") return false;
  const [start, end] = [from, to].map((square) => cellOf(square, piece.color));
  const across = Math.abs(end.column - start.column);
  const forward = start.row - end.row;
  const along = Math.abs(forward);
  if (piece.role === "knight") return across * along === 2;
  const isStraight = across === 0 || along === 0;
  const isDiagonal = across === along;
  const isPush = across === 0 && target?.color !== piece.color;
  const fitsPattern = {
    pawn: forward === 1 ? across === 1 || isPush : forward === 2 && isPush && start.row === 6,
    bishop: isDiagonal,
    rook: isStraight,
    queen: isStraight || isDiagonal,
    king: across <= 1 && along <= 1,
  }[piece.role];
  return fitsPattern && !isBlockedByOwnPiece(placement, fen, from, to);
}

/**
 * Whether a king goes two squares towards, or onto, a rook with which it may still castle.
 * @param {PiecePlacement} placement
 * @param {string} fen
 * @param {Square} from
 * @param {Square} to
 */
export function isCastlingPremove(placement, fen, from, to) {
  const king = placement.get(from);
  if (king?.role !== "king" || from[1] !== to[1] || from === to) return false;
  const isShort = to > from;
  if (!(isShort ? "gh" : "ac").includes(to[0])) return false;
  const right = isShort ? "k" : "q";
  const hasRight = fen.split(" ")[2].includes(king.color === "white" ? right.toUpperCase() : right);
  return hasRight && !isBlockedByOwnPiece(placement, fen, from, `${isShort ? "h" : "a"}${from[1]}`);
}

/**
 * Whether a piece of the mover's colour stands between two squares of one line. If it is captured,
 * the capturing piece blocks the line instead, except after a capture en passant.
 * @param {PiecePlacement} placement
 * @param {string} fen
 * @param {Square} from
 * @param {Square} to
 */
function isBlockedByOwnPiece(placement, fen, from, to) {
  const color = placement.get(from)?.color;
  const passedPawn = `${fen.split(" ")[3][0]}${color === "white" ? 4 : 5}`;
  const [start, end] = [from, to].map((square) => cellOf(square, "white"));
  const distance = Math.max(Math.abs(end.column - start.column), Math.abs(end.row - start.row));
  for (let step = 1; step < distance; step++) {
    const column = start.column + step * Math.sign(end.column - start.column);
    const row = start.row + step * Math.sign(end.row - start.row);
    const square = squareAt({ column, row }, "white");
    if (square !== passedPawn && placement.get(square)?.color === color) return true;
  }
  return false;
}
