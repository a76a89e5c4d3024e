// Asks the server for a good move, and shows it with an arrow.

/** @import { Board } from "../../components/board/board.js" */
/** @import { StatusBox } from "../../components/status-box.js" */
import { arrow } from "../../components/board/marks.js";
import { postSearch } from "../../study/requests.js";
import { spokenMove } from "../../words.js";

/** @type {(game: string, signal: AbortSignal) => Promise<{ uci: string, san: string, fen: string, text: string }>} */
const hintFor = (game, signal) => postSearch("api/trap/hint", { game }, signal);

/**
 * @param {string} gameId
 * @param {Board} board
 * @param {StatusBox} statusBox
 * @param {() => string | null} fenToMove
 *   Returns the FEN on the board if the player may move now, otherwise null.
 * @param {AbortSignal} signal
 */
export async function giveHint(gameId, board, statusBox, fenToMove, signal) {
  const asked = fenToMove();
  if (!asked) return;
  try {
    const { uci, san, fen, text } = await hintFor(gameId, signal);
    if (fen !== fenToMove()) return;
    board.annotate({ arrows: [arrow(uci, "hint")] });
    statusBox.showNotice({ tone: "turn", title: `Hint: ${spokenMove(san)}`, text });
  } catch (error) {
    if (asked === fenToMove()) statusBox.showError("No hint", error);
  }
}
