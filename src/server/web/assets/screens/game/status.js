// Words how a game stands: whose move it is, or how it ended.

/** @import { Color, Message, Push, State, View } from "../../types.js" */
import { victims } from "../../components/board/marks.js";
import { moveNumberOf, placementOf, turnOf } from "../../squares.js";
import { causeOf, isAborted, isRunning } from "../../endings.js";
import { alternatives, capitalised, opposite, spoken } from "../../words.js";

/**
 * @typedef {object} Standing A game as it is now, from one seat.
 * @property {State} state
 * @property {Push} trap
 * @property {View} view The last position.
 * @property {number} plies How many moves have been played.
 * @property {Color | null} me Null for a spectator.
 * @property {(color: Color) => string} name "You" for the reader.
 * @property {boolean} againstBot
 * @property {boolean} opponentGone
 */

/**
 * Until both sides have moved, no clock runs, nothing can be offered, and leaving aborts the game.
 * @param {Standing} standing
 */
export const hasBegun = ({ plies }) => plies >= 2;

/**
 * @param {Standing} standing
 * @returns {Message}
 */
export function statusOf(standing) {
  const { state, trap, view, me, name } = standing;
  const turn = turnOf(view.fen);
  const played = view.san ? `${name(opposite(turn))} played ${spoken(view.san)}.` : "";
  if (!isRunning(state.status)) return ending(standing, played);
  if (trap.paused) {
    const text = "The server cannot store moves just now. The clocks stand until it can.";
    return { tone: "problem", title: "The game is paused", text };
  }
  if (turn !== me) {
    const doing = standing.opponentGone
      ? "is away"
      : standing.againstBot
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
 * Points out where the rule bites in this position.
 * @param {View} view
 */
function advice(view) {
  const placement = placementOf(view.fen);
  const targets = victims(view).map((square) => `the ${placement.get(square)?.role} on ${square}`);
  if (view.check && view.forbidden.length > 0) return view.forbidden[0].text;
  if (targets.length > 3) return `You may take any of ${targets.length} pieces.`;
  if (targets.length > 0) return `You may take ${alternatives(targets)}.`;
  return view.san ? "" : "Only a piece with a lock is trapped.";
}

/**
 * @param {Standing} standing
 * @param {string} played
 * @returns {Message}
 */
function ending({ state: { status, winner }, trap, view: { outcome }, me, name }, played) {
  const aborted = isAborted(status);
  const cause = trap.ending ? causeOf(trap.ending, !winner && !aborted, name) : "";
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
 * @param {number} ply An earlier one than the last.
 * @param {boolean} playing
 * @returns {Message}
 */
export function lookingBack(plies, ply, playing) {
  const onward = playing ? "Step to the latest position to play on." : "";
  if (ply === 0) return { tone: "plain", title: "The starting position", text: onward };
  const before = plies[ply - 1].fen;
  return {
    tone: "plain",
    title: `Looking back at move ${moveNumberOf(before)}`,
    text: `${capitalised(turnOf(before))} played ${spoken(plies[ply].san ?? "")}. ${onward}`,
  };
}
