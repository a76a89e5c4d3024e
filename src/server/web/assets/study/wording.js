// The names of the rule sets, and the default status message for a position being studied.

/** @import { StatusMessage } from "../types.js" */
/** @import { TreeNode } from "./tree.js" */
import { turnOf } from "../squares.js";
import { outcomeMessage } from "../endings.js";
import { capitalised } from "../words.js";
import { visibleComment } from "./tree-view.js";
import { glyphOf, numberedSan } from "./tree.js";

/** @type {Record<string, string>} */
export const RULE_NAMES = {
  final: "Final rules",
  original: "Original rules",
  orthodox: "Ordinary chess",
};

/**
 * The status message for a position when the screen has nothing more specific to say.
 * @param {TreeNode} node
 * @returns {StatusMessage}
 */
export function defaultMessage(node) {
  const { view, parent, fen, rules } = node;
  if (view?.outcome) return outcomeMessage(fen, view.outcome);
  const turn = `${capitalised(turnOf(fen))} to move`;
  const changed = parent && parent.rules !== rules ? "The rest is ordinary chess." : "";
  if (!parent) {
    const text =
      visibleComment(node) ||
      "Move either side. Step back and try another move to start a variation.";
    return { tone: "plain", title: turn, text };
  }
  const text = visibleComment(node) || `${turn}. ${changed}`.trim();
  return { tone: "plain", title: `${numberedSan(node)}${glyphOf(node)}`, text };
}
