// Finds the move that the player dragged or typed among the moves that the server listed.

/** @import { Move, Square } from "../../types.js" */
import { destination, origin } from "../../squares.js";

/**
 * The moves from `from` to `to`: several for a promotion. Moving the king onto its rook also
 * matches castling.
 * @template {Move} T
 * @param {T[]} moves
 * @param {Square} from
 * @param {Square} to
 */
export function movesBetween(moves, from, to) {
  const rookSquare = (/** @type {Move} */ { san }) =>
    san.startsWith("O-O") && `${san.startsWith("O-O-O") ? "a" : "h"}${from[1]}`;
  return moves.filter(
    (move) => origin(move) === from && [destination(move), rookSquare(move)].includes(to),
  );
}

/** @param {string} text */
const normalize = (text) => text.replace(/e\.?p\.?$|[-\sx:=+#!?]/gi, "").replaceAll("0", "O");

/**
 * The accepted spellings of a move: SAN and UCI, with none, part or all of the origin square, and
 * with or without the promotion piece.
 * @param {Move} move
 */
function spellings(move) {
  const letter = /^[NBRQK]?/.exec(move.san)?.[0] ?? "";
  const from = origin(move);
  const origins = letter ? ["", from[0], from[1], from] : [];
  const forms = [
    move.san,
    move.uci,
    ...origins.map((part) => letter + part + destination(move)),
  ].map(normalize);
  return move.uci.length > 4 ? forms.flatMap((form) => [form, form.slice(0, -1)]) : forms;
}

/**
 * The moves that `text` could mean. Case is ignored unless there is an exact match, which tells a
 * bishop (`B`) from the b-pawn (`b`).
 * @template {Move} T
 * @param {T[]} moves
 * @param {string} text
 */
export function movesMatching(moves, text) {
  const wanted = normalize(text);
  const exact = moves.filter((move) => spellings(move).includes(wanted));
  if (exact.length > 0) return exact;
  return moves.filter((move) =>
    spellings(move).some((form) => form.toLowerCase() === wanted.toLowerCase()),
  );
}
