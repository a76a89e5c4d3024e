// A game with its variations. A node is a position, and the move that led to it.

/** @import { View } from "../types.js" */
/** @import { ImportedGame, Position, Step } from "./requests.js" */
import { moveNumberOf, turnOf } from "../squares.js";

/**
 * @typedef {object} Node
 * @property {Node | null} parent
 * @property {Node[]} children The first continues the line; the others are variations.
 * @property {string} fen
 * @property {string | null} uci
 * @property {string | null} san
 * @property {string} rules Those in force here: "orthodox" after a forbidden capture.
 * @property {string} comment
 * @property {number[]} nags
 * @property {View} [view] Once the server has described the position.
 */

/**
 * @typedef {object} Tree
 * @property {Node} root
 * @property {Record<string, string>} tags
 * @property {Node} end Where the main line ended when the tags were written.
 */

/** No repetition reaches further back than the fifty-move rule allows. */
const HISTORY_PLIES = 120;

/** The annotation glyphs `$1` to `$6`. */
const GLYPHS = ["", "!", "?", "!!", "??", "!?", "?!"];

/** @type {(node: Node) => string} */
export const glyphOf = ({ nags }) => nags.map((nag) => GLYPHS[nag]).find(Boolean) ?? "";

/**
 * @param {string} fen
 * @param {string} rules
 * @param {Step[]} moves
 * @param {Record<string, string>} tags
 * @returns {Tree}
 */
export function treeOf(fen, rules, moves = [], tags = {}) {
  const root = nodeOf(null, { fen, uci: null, san: null }, rules);
  return { root, tags, end: moves.reduce(childFor, root) };
}

/**
 * @param {ImportedGame} game
 * @returns {Tree}
 */
export function importedTree({ nodes, tags }) {
  const made = nodes.map(({ comment, nags, rules, ...ply }) => ({
    ...nodeOf(null, ply, rules),
    comment,
    nags,
  }));
  made.forEach((node, index) => {
    node.children = nodes[index].children.map((child) => made[child]);
    for (const child of node.children) child.parent = node;
  });
  return { root: made[0], tags, end: lineEnd(made[0]) };
}

/** @type {(parent: Node | null, ply: Pick<Node, "fen" | "uci" | "san">, rules: string) => Node} */
const nodeOf = (parent, { fen, uci, san }, rules) => ({
  parent,
  children: [],
  fen,
  uci,
  san,
  rules,
  comment: "",
  nags: [],
});

/** @type {(parent: Node, uci: string) => Node | undefined} */
export const knownChild = (parent, uci) => parent.children.find((child) => child.uci === uci);

/**
 * The position after a move, which is added unless the tree has it.
 * @param {Node} parent
 * @param {Step} step
 */
export function childFor(parent, step) {
  const child = knownChild(parent, step.uci) ?? nodeOf(parent, step, parent.rules);
  if (!parent.children.includes(child)) parent.children.push(child);
  return child;
}

/**
 * From the start to this node.
 * @param {Node} node
 */
export function pathTo(node) {
  const path = [];
  for (let at = /** @type {Node | null} */ (node); at; at = at.parent) path.push(at);
  return path.reverse();
}

/** @param {Node} node */
export function lineEnd(node) {
  while (node.children[0]) node = node.children[0];
  return node;
}

/**
 * From the start, through this node, to the end of its line.
 * @param {Node} node
 */
export const lineThrough = (node) => pathTo(lineEnd(node));

/** @param {Node} node */
export const isMainLine = (node) =>
  pathTo(node).every((step) => !step.parent || step.parent.children[0] === step);

/**
 * Every node, in an order that writing the tree out and reading it back does not change.
 * @param {Tree} tree
 */
export function allNodes({ root }) {
  const nodes = [root];
  for (const node of nodes) nodes.push(...node.children);
  return nodes;
}

/**
 * What the server needs to know of a node: its past, as far back as the rules were the same.
 * @param {Node} node
 * @returns {Position}
 */
export function positionOf(node) {
  const { rules } = node;
  const path = pathTo(node).slice(-HISTORY_PLIES);
  const [start, ...rest] = path.filter((step) => step.rules === rules);
  return { fen: start.fen, rules, moves: rest.map(({ uci }) => uci ?? "") };
}

/**
 * The number to write before a move from this position: "12. " or "12... ".
 * @param {string} fen
 * @param {boolean} opens Black's moves are numbered only where a line opens or resumes.
 */
export const numberBefore = (fen, opens = true) =>
  turnOf(fen) === "white" ? `${moveNumberOf(fen)}. ` : opens ? `${moveNumberOf(fen)}... ` : "";

/** @type {(node: Node) => string} */
export const numbered = ({ parent, san }) => (parent ? `${numberBefore(parent.fen)}${san}` : "");

/**
 * Walks a line in the order of a score sheet, with each variation after the move that it replaces.
 * @template T
 * @param {Node} first
 * @param {(node: Node, opens: boolean) => T[]} move
 * @param {(parts: T[]) => T[]} bracket
 * @returns {T[]}
 */
export function written(first, move, bracket) {
  /** @type {T[]} */
  const parts = [];
  for (let node = first, opens = true; node; node = node.children[0]) {
    parts.push(...move(node, opens));
    const others = variationsOf(node);
    for (const other of others) parts.push(...bracket(written(other, move, bracket)));
    opens = others.length > 0 || node.comment !== "";
  }
  return parts;
}

/**
 * The moves that could have been played instead of this one, if it continues its line.
 * @param {Node} node
 */
export const variationsOf = (node) =>
  node.parent?.children[0] === node ? node.parent.children.slice(1) : [];
