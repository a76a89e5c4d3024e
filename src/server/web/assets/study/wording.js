// The names of the rule sets, and the default status message for a position being studied.

/** @import { StatusMessage } from "../types.js" */
/** @import { GameTree, TreeNode } from "./tree.js" */
import { turnOf } from "../squares.js";
import { outcomeMessage } from "../endings.js";
import { capitalised } from "../words.js";
import { visibleComment } from "./tree-view.js";
import { glyphOf, lineThrough, numberedSan } from "./tree.js";

/** @type {Record<string, string>} */
export const RULE_NAMES = {
  final: "Final rules",
  original: "Original rules",
  orthodox: "Ordinary chess",
};

/** The comment that marks where the players agreed to go on with ordinary chess. */
const AGREED_TO_CHESS = "Ordinary chess from here.";

/**
 * A note on where the main line becomes ordinary chess, in a list that is empty if it does not.
 * @param {GameTree} tree
 */
export function rulesNotes({ root }) {
  const first = lineThrough(root).find((node) => node.rules !== root.rules);
  if (!first) return [];
  const cause = first.comment.includes(AGREED_TO_CHESS)
    ? `The players gave up the trap rule at ${numberedSan(first)}`
    : `${numberedSan(first)} takes a piece that is not trapped`;
  return [`${cause}, so the rest is ordinary chess. The bot does not play on from there.`];
}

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
