// Asks the server for a good move, and shows it with an arrow.

/** @import { Board } from "../../components/board/board.js" */
/** @import { Coach } from "../../components/coach.js" */
import { arrow } from "../../components/board/marks.js";
import { call } from "../../http.js";
import { spoken } from "../../words.js";

/** @type {(game: string) => Promise<{ uci: string, san: string, fen: string, text: string }>} */
const hintFor = (game) => call("POST", "api/trap/hint", { game });

/**
 * @param {string} gameId
 * @param {Board} board
 * @param {Coach} coach
 * @param {() => string | null} fenToMove The position on the board, if the player may move in it.
 */
export async function giveHint(gameId, board, coach, fenToMove) {
  const asked = fenToMove();
  if (!asked) return;
  try {
    const { uci, san, fen, text } = await hintFor(gameId);
    if (fen !== fenToMove()) return;
    board.annotate({ arrows: [arrow(uci, "hint")] });
    coach.remark({ tone: "turn", title: `Hint: ${spoken(san)}`, text });
  } catch (error) {
    if (asked === fenToMove()) coach.complain("No hint", error);
  }
}
