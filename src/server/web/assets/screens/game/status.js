// The status messages of a game: whose move it is, or how it ended.

/** @import { BotLimits, Color, StatusMessage, GameExtras, GameStateFields, PositionView } from "../../types.js" */
import { capturableSquares } from "../../components/board/marks.js";
import { moveNumberOf, placementOf, turnOf } from "../../squares.js";
import { describeEnding, isAborted, isRunning } from "../../endings.js";
import { joinWithOr, capitalised, opposite, spokenMove } from "../../words.js";

/**
 * @typedef {object} GameSnapshot The current state of a game, as one player or spectator sees it.
 * @property {GameStateFields} state
 * @property {GameExtras} trap
 * @property {PositionView} view The current position.
 * @property {number} plies The number of plies played.
 * @property {Color | null} me The visitor's colour, or null for a spectator.
 * @property {(color: Color) => string} name Gives a player's name, or "You" for the visitor.
 * @property {boolean} againstBot
 * @property {BotLimits | null} botLimits Null unless the visitor is playing the bot.
 * @property {boolean} opponentGone
 */

/**
 * Whether both sides have moved. Before that, no clock runs, nothing can be offered, and leaving
 * aborts the game.
 * @param {GameSnapshot} snapshot
 */
export const hasBegun = ({ plies }) => plies >= 2;

/**
 * @param {GameSnapshot} snapshot
 * @returns {StatusMessage}
 */
export function statusOf(snapshot) {
  const { state, trap, view, me, name } = snapshot;
  const turn = turnOf(view.fen);
  const played = view.san ? `${name(opposite(turn))} played ${spokenMove(view.san)}.` : "";
  if (!isRunning(state.status)) return resultMessage(snapshot, played);
  if (trap.paused) {
    const text = "The server cannot store moves just now. The clocks are paused until it can.";
    return { tone: "problem", title: "The game is paused", text };
  }
  if (turn !== me) {
    const doing = snapshot.opponentGone
      ? "is away"
      : snapshot.againstBot
        ? "is thinking"
        : "to move";
    return { tone: "plain", title: `${name(turn)} ${doing}`, text: played };
  }
  const text = `${played || `You play ${capitalised(me)}.`} ${advice(view)}`;
  return view.check
    ? { tone: "problem", title: "You are in check", text }
    : { tone: "turn", title: "Your move", text };
}

/**
 * A tip for the player to move: which pieces can be captured, or why a capture is forbidden while
 * in check.
 * @param {PositionView} view
 */
function advice(view) {
  const placement = placementOf(view.fen);
  const targets = capturableSquares(view).map(
    (square) => `the ${placement.get(square)?.role} on ${square}`,
  );
  if (view.check && view.forbidden.length > 0) return view.forbidden[0].text;
  if (targets.length > 3) return `You may take any of ${targets.length} pieces.`;
  if (targets.length > 0) return `You may take ${joinWithOr(targets)}.`;
  return view.san ? "" : "Only a piece with a lock is trapped.";
}

/**
 * @param {GameSnapshot} snapshot
 * @param {string} played
 * @returns {StatusMessage}
 */
function resultMessage({ state: { status, winner }, trap, view: { outcome }, me, name }, played) {
  const aborted = isAborted(status);
  const cause = trap.ending ? describeEnding(trap.ending, !winner && !aborted, name) : "";
  if (aborted) return { tone: "plain", title: "Game aborted", text: `${cause} It has no result.` };
  if (!winner) {
    return { tone: "plain", title: "Draw, ½–½", text: `${cause} ${outcome?.explanation ?? ""}` };
  }
  const mate = status === "mate";
  const verdict = `${name(winner)} ${winner === me ? "win" : "wins"}${mate ? " by checkmate" : ""}`;
  return {
    tone: !me ? "plain" : winner === me ? "success" : "problem",
    title: `${verdict}, ${winner === "white" ? "1–0" : "0–1"}`,
    text: mate ? (outcome?.explanation ?? played) : cause,
  };
}

/**
 * @param {import("../../types.js").Ply[]} plies
 * @param {number} ply The ply being viewed, which is before the current position.
 * @param {boolean} playing
 * @returns {StatusMessage}
 */
export function earlierPositionMessage(plies, ply, playing) {
  const prompt = playing ? "Step to the latest position to play on." : "";
  if (ply === 0) return { tone: "plain", title: "The starting position", text: prompt };
  const before = plies[ply - 1].fen;
  return {
    tone: "plain",
    title: `Looking back at move ${moveNumberOf(before)}`,
    text: `${capitalised(turnOf(before))} played ${spokenMove(plies[ply].san ?? "")}. ${prompt}`,
  };
}
