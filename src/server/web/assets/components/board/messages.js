// What the board says when a piece is picked up, and when a move is not played.

/** @import { Move, PositionView, Role, Square, StatusMessage } from "../../types.js" */
import { destination, origin } from "../../squares.js";
import { capitalised, joinWithOr } from "../../words.js";

/** @type {(role: string, square: Square, view: PositionView) => string} */
export function pickedUp(role, square, { legal }) {
  const targets = new Set(legal.filter((move) => origin(move) === square).map(destination));
  const choice =
    targets.size > 0 ? `It can go to ${joinWithOr([...targets])}.` : "It cannot move now.";
  return `${capitalised(role)} picked up. ${choice}`;
}

/** @type {StatusMessage} */
export const NOT_A_MOVE = {
  tone: "problem",
  title: "That is not a move",
  text: "This field takes one move. Paste a position or a game on the Analysis screen.",
};

/**
 * Why typed text that matches no move, or the moves of several pieces, was not played.
 * @param {Move[]} matches
 * @param {PositionView} view
 */
export function whyNotOneMove(matches, { check }) {
  if (matches.length > 0) return `It could mean ${joinWithOr(matches.map(({ san }) => san))}.`;
  return check
    ? "You are in check, and no legal move is written so."
    : "No legal move is written so. Type one like Nf3, g1f3 or O-O.";
}

/** @type {(role: Role, from: Square, to: Square) => StatusMessage} */
export const ignoresCheck = (role, from, to) => ({
  tone: "problem",
  title: "You are in check",
  text: `The ${role} on ${from} cannot go to ${to}. Only a move that ends the check can be played.`,
});

/** @type {(role: Role, from: Square, to: Square) => StatusMessage} */
export const impossiblePremove = (role, from, to) => ({
  tone: "plain",
  title: "No move in advance",
  text: `The ${role} on ${from} cannot go to ${to}, whatever your opponent plays.`,
});

/** @type {(from: Square, to: Square, view: PositionView) => StatusMessage} */
export const droppedPremove = (from, to, { check }) => ({
  tone: "problem",
  title: "Your move in advance was not played",
  text: `You had chosen ${from} to ${to}. ${check ? "You are in check." : "It is not legal now."}`,
});
