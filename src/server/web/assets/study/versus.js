// The button that starts a game against the bot from a position being studied.

/** @import { Coach } from "../components/coach.js" */
/** @import { Bot } from "../types.js" */
import { lastLevel, playButton } from "../challenge.js";
import { turnOf } from "../squares.js";
import { START_FEN } from "./pgn.js";

/**
 * Whether the bot would play from here. It plays no ordinary chess on this site.
 * @param {Pick<import("./tree.js").Node, "rules" | "view">} node
 */
export const isPlayable = ({ rules, view }) => rules !== "orthodox" && !view?.outcome;

/**
 * The game has no clock, and the level that the visitor last chose. They take the side to move,
 * unless the position names their `color`.
 * @param {string} label
 * @param {() => { fen: string, rules: string, color?: string }} position
 * @param {{ bot: Bot, coach: Coach }} site
 * @param {AbortSignal} signal
 */
export function versusButton(label, position, { bot, coach }, signal) {
  const terms = () => {
    const { fen, rules, color = turnOf(fen) } = position();
    const trapLevel = lastLevel(bot);
    return { color, trapLevel, trapRules: rules, initialFen: fen === START_FEN ? "startpos" : fen };
  };
  const report = (/** @type {string} */ problem) =>
    problem ? coach.complain("No game yet", problem) : coach.dropRemark();
  return playButton(label, terms, report, signal);
}
