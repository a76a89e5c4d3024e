// A game with its variations. A node is a position, and the move that led to it.

/** @import { PositionView } from "../types.js" */
/** @import { ImportedGame, PositionWithHistory, LineMove } from "./requests.js" */
import { moveNumberOf, turnOf } from "../squares.js";

/**
 * @typedef {object} TreeNode
 * @property {TreeNode | null} parent
 * @property {TreeNode[]} children The first child continues the line; the others are variations.
 * @property {string} fen
 * @property {string | null} uci
 * @property {string | null} san
 * @property {string} rules
 *   The rules in force at this position: "orthodox" after a forbidden capture.
 * @property {string} comment
 * @property {number[]} nags
 * @property {PositionView} [view] Set once it has been fetched from the server.
 */

/**
 * @typedef {object} GameTree
 * @property {TreeNode} root
 * @property {Record<string, string>} tags
 * @property {TreeNode} end
 *   The end of the main line at the time that `tags` were set. The Result tag holds only while the
 *   main line still ends here.
 * @property {string} [unplayed] The PGN that follows `end`, if the game stopped at a null move.
 */

/**
 * How many plies of history to send with a position. Because of the fifty-move rule, older
 * positions cannot be repeated.
 */
const HISTORY_PLIES = 120;

/** The annotation glyphs `$1` to `$6`. */
const GLYPHS = ["", "!", "?", "!!", "??", "!?", "?!"];

/** @type {(node: TreeNode) => string} */
export const glyphOf = ({ nags }) => nags.map((nag) => GLYPHS[nag]).find(Boolean) ?? "";

/**
 * @param {string} fen
 * @param {string} rules
 * @param {LineMove[]} moves
 * @param {Record<string, string>} tags
 * @returns {GameTree}
 */
export function treeOf(fen, rules, moves = [], tags = {}) {
  const root = nodeOf(null, { fen, uci: null, san: null }, rules);
  return { root, tags, end: moves.reduce(getOrAddChild, root) };
}

/**
 * @param {ImportedGame} game
 * @returns {GameTree}
 */
export function importedTree({ nodes, tags, unplayed }) {
  const made = nodes.map(({ comment, nags, rules, ...ply }) => ({
    ...nodeOf(null, ply, rules),
    comment,
    nags,
  }));
  made.forEach((node, index) => {
    node.children = nodes[index].children.map((child) => made[child]);
    for (const child of node.children) child.parent = node;
  });
  return { root: made[0], tags, end: lineEnd(made[0]), unplayed };
}

/** @type {(parent: TreeNode | null, ply: Pick<TreeNode, "fen" | "uci" | "san">, rules: string) => TreeNode} */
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

/** @type {(parent: TreeNode, uci: string) => TreeNode | undefined} */
export const findChild = (parent, uci) => parent.children.find((child) => child.uci === uci);

/**
 * Returns the child of `parent` for the move `step`, adding it if the tree does not have it.
 * @param {TreeNode} parent
 * @param {LineMove} step
 */
export function getOrAddChild(parent, step) {
  const child = findChild(parent, step.uci) ?? nodeOf(parent, step, parent.rules);
  if (!parent.children.includes(child)) parent.children.push(child);
  return child;
}

/**
 * The nodes from the root to `node`, inclusive.
 * @param {TreeNode} node
 */
export function pathTo(node) {
  const path = [];
  for (let at = /** @type {TreeNode | null} */ (node); at; at = at.parent) path.push(at);
  return path.reverse();
}

/** @param {TreeNode} node */
export function lineEnd(node) {
  while (node.children[0]) node = node.children[0];
  return node;
}

/**
 * The nodes from the root, through `node`, to the end of its line.
 * @param {TreeNode} node
 */
export const lineThrough = (node) => pathTo(lineEnd(node));

/** @param {TreeNode} node */
export const isMainLine = (node) =>
  pathTo(node).every((step) => !step.parent || step.parent.children[0] === step);

/**
 * Every node, breadth first. The order survives a round trip through PGN, so a URL can name a node
 * by its index.
 * @param {GameTree} tree
 */
export function allNodes({ root }) {
  const nodes = [root];
  for (const node of nodes) nodes.push(...node.children);
  return nodes;
}

/**
 * The position to send to the server for `node`: an earlier FEN and the moves since, going back at
 * most `HISTORY_PLIES` and not past a change of rules.
 * @param {TreeNode} node
 * @returns {PositionWithHistory}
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
 * @param {boolean} opens
 *   Whether the move starts or resumes a line. A move of Black's is numbered only then.
 */
export const moveNumberPrefix = (fen, opens = true) =>
  turnOf(fen) === "white" ? `${moveNumberOf(fen)}. ` : opens ? `${moveNumberOf(fen)}... ` : "";

/** @type {(node: TreeNode) => string} */
export const numberedSan = ({ parent, san }) =>
  parent ? `${moveNumberPrefix(parent.fen)}${san}` : "";

/**
 * Lists a line's moves in PGN order, with each variation after the move that it replaces. `move`
 * formats one move, and `bracket` wraps a variation.
 * @template T
 * @param {TreeNode} first
 * @param {(node: TreeNode, opens: boolean) => T[]} move
 * @param {(parts: T[]) => T[]} bracket
 * @returns {T[]}
 */
export function flattenLine(first, move, bracket) {
  /** @type {T[]} */
  const parts = [];
  for (let node = first, opens = true; node; node = node.children[0]) {
    parts.push(...move(node, opens));
    const others = variationsOf(node);
    for (const other of others) parts.push(...bracket(flattenLine(other, move, bracket)));
    opens = others.length > 0 || node.comment !== "";
  }
  return parts;
}

/**
 * The alternatives to `node`: its siblings if it is the first child, otherwise none.
 * @param {TreeNode} node
 */
export const variationsOf = (node) =>
  node.parent?.children[0] === node ? node.parent.children.slice(1) : [];
