// The button that starts a game against the bot from a position being studied.

/** @import { StatusBox } from "../components/status-box.js" */
/** @import { BotInfo } from "../types.js" */
import { lastLevel, playButton } from "../play-bot.js";
import { turnOf } from "../squares.js";
import { START_FEN } from "./pgn.js";

/**
 * Whether a game against the bot can start from this position: it must not be over, and not be
 * ordinary chess.
 * @param {Pick<import("./tree.js").TreeNode, "rules" | "view">} node
 */
export const isPlayable = ({ rules, view }) => rules !== "orthodox" && !view?.outcome;

/**
 * Builds the button. The game has no clock, and uses the level that the visitor last chose. The
 * visitor plays `color` if `position()` gives one, otherwise the side to move.
 * @param {string} label
 * @param {() => { fen: string, rules: string, color?: string }} position
 * @param {{ bot: BotInfo, statusBox: StatusBox }} site
 * @param {AbortSignal} signal
 */
export function playFromPositionButton(label, position, { bot, statusBox }, signal) {
  const terms = () => {
    const { fen, rules, color = turnOf(fen) } = position();
    const trapLevel = lastLevel(bot);
    return { color, trapLevel, trapRules: rules, initialFen: fen === START_FEN ? "startpos" : fen };
  };
  const report = (/** @type {string} */ problem) =>
    problem ? statusBox.showError("No game yet", problem) : statusBox.clearNotice();
  return playButton(label, terms, report, signal);
}
