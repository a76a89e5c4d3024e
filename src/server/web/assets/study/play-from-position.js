// The button that starts a game against the bot from a position being studied.

/** @import { StatusBox } from "../components/status-box.js" */
/** @import { TreeNode } from "./tree.js" */
/** @import { BotInfo } from "../types.js" */
import { setAvailable } from "../components/buttons.js";
import { lastLevel, playButton } from "../play-bot.js";
import { turnOf } from "../squares.js";
import { START_FEN } from "./pgn.js";
import { pathTo } from "./tree.js";

/** @typedef {Pick<TreeNode, "rules" | "view"> & { parent?: TreeNode | null }} StudiedPosition */

/**
 * Why no game against the bot can start from this position, or null if one can.
 * @param {StudiedPosition} position
 */
function whyUnplayable({ rules, view, parent }) {
  if (view?.outcome) return "The game is over in this position.";
  if (rules !== "orthodox") return null;
  const lastTrapChess = parent && pathTo(parent).findLast((node) => node.rules !== "orthodox");
  const advice = lastTrapChess
    ? "Step back to before the game left the trap rule."
    : "Choose the final or the original rules.";
  return `This is ordinary chess, and the bot plays only Trap Chess here. ${advice}`;
}

/**
 * Greys out the button unless a game can start from `position`. Pressing it then shows the reason.
 * @param {HTMLElement} control
 * @param {StudiedPosition | null} position Null while there is no valid position.
 * @param {StatusBox} statusBox
 */
export function updatePlayButton(control, position, statusBox) {
  const why = position && whyUnplayable(position);
  const explain = why ? () => statusBox.showError("No game from here", why) : undefined;
  setAvailable(control, position !== null && !why, explain);
  control.title = why ?? "";
}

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
