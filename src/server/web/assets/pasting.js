// Tells a pasted position or game from a single move. Only the server parses either.

const PGN_TAG = /\[\w+ "/;
/** One move that is written as two squares, such as "g1 f3" or "Ng1 - f3". */
const SPACED_MOVE = /^\s*[NBRQK]?[a-h][1-8][-x\s]+[a-h][1-8]\S*\s*$/;

/** @param {string} word */
const isMoveLike = (word) => /[a-h][1-8]|[O0]-[O0]/.test(word);

/** @param {string} text */
export const holdsFen = (text) => /([pnbrqk1-8]+\/){7}[pnbrqk1-8]/i.test(text);

/**
 * Whether `text` holds a position or several moves, and so cannot be one typed move.
 * @param {string} text
 */
export const isPositionOrGame = (text) =>
  holdsFen(text) ||
  PGN_TAG.test(text) ||
  (text.split(/\s+/).filter(isMoveLike).length > 1 && !SPACED_MOVE.test(text));

/**
 * Makes a FEN that is pasted into `input` replace the whole text, wherever the cursor is.
 * @param {HTMLInputElement} input
 */
export function replaceWithPastedFen(input) {
  input.addEventListener("paste", ({ clipboardData }) => {
    if (holdsFen(clipboardData?.getData("text") ?? "")) input.select();
  });
}
