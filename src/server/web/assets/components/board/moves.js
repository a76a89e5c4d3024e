// Looks up what the player did or typed among the moves that the server listed.

/** @import { Move, Square } from "../../types.js" */
import { destination, origin } from "../../squares.js";

/**
 * The moves between two squares: several for a promotion. Castling also answers to its rook's square.
 * @template {Move} T
 * @param {T[]} moves
 * @param {Square} from
 * @param {Square} to
 */
export function between(moves, from, to) {
  const rookSquare = (/** @type {Move} */ { san }) =>
    san.startsWith("O-O") && `${san.startsWith("O-O-O") ? "a" : "h"}${from[1]}`;
  return moves.filter(
    (move) => origin(move) === from && [destination(move), rookSquare(move)].includes(to),
  );
}

/** @param {string} text */
const bare = (text) => text.replace(/e\.?p\.?$|[-\sx:=+#!?]/gi, "").replaceAll("0", "O");

/**
 * Ways to write a move: SAN and UCI, with the origin spelt out to any degree, and with or without
 * the promotion piece.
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
  ].map(bare);
  return move.uci.length > 4 ? forms.flatMap((form) => [form, form.slice(0, -1)]) : forms;
}

/**
 * The moves that `text` could mean. Case matters only where it tells a bishop from the b-pawn.
 * @template {Move} T
 * @param {T[]} moves
 * @param {string} text
 */
export function named(moves, text) {
  const wanted = bare(text);
  const exact = moves.filter((move) => spellings(move).includes(wanted));
  if (exact.length > 0) return exact;
  return moves.filter((move) =>
    spellings(move).some((form) => form.toLowerCase() === wanted.toLowerCase()),
  );
}
