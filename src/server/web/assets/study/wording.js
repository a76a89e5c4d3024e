// Puts positions into words.

/** @import { Message } from "../types.js" */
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
