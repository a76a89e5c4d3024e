// Puts scores and positions into words.

/** @import { Color, Message } from "../types.js" */
/** @import { Eval } from "./requests.js" */
/** @import { Node } from "./tree.js" */
import { turnOf } from "../squares.js";
import { positionEnding } from "../endings.js";
import { capitalised } from "../words.js";
import { remarkOf } from "./tree-view.js";
import { glyphOf, numbered } from "./tree.js";

/** @type {Record<string, string>} */
export const RULE_NAMES = {
  final: "Final rules",
  original: "Original rules",
  orthodox: "Ordinary chess",
};

/**
 * From White's side, in pawns or in moves to mate: "+0.4", "#−3".
 * @param {Eval} score
 */
export function scoreText({ cp = 0, mate }) {
  if (mate !== undefined) return `#${mate || ""}`.replace("-", "−");
  const tenths = Math.round(Math.abs(cp) / 10);
  return `${tenths === 0 ? "" : cp < 0 ? "−" : "+"}${(tenths / 10).toFixed(1)}`;
}

/**
 * One side's chances. Only a mate makes them 0% or 100%.
 * @param {Eval} score
 * @param {Color} color
 */
export function chancesOf({ chance, mate }, color) {
  const white = mate === undefined ? Math.min(99, Math.max(1, Math.round(chance))) : chance;
  return `${Math.round(color === "white" ? white : 100 - white)}%`;
}

/**
 * How a position stands, when there is nothing else to say of it.
 * @param {Node} node
 * @returns {Message}
 */
export function plainMessage(node) {
  const { view, parent, fen, rules } = node;
  if (view?.outcome) return positionEnding(fen, view.outcome);
  const turn = `${capitalised(turnOf(fen))} to move`;
  const changed = parent && parent.rules !== rules ? "The rest is ordinary chess." : "";
  if (!parent) {
    const text =
      remarkOf(node) || "Move either side. Step back and try another move to start a variation.";
    return { tone: "plain", title: turn, text };
  }
  const text = remarkOf(node) || `${turn}. ${changed}`.trim();
  return { tone: "plain", title: `${numbered(node)}${glyphOf(node)}`, text };
}
