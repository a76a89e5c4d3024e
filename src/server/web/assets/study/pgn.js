// Writes a game tree as PGN, or as URL parameters. The server can import both.

/** @import { TreeNode, GameTree } from "./tree.js" */
import { lineEnd, moveNumberPrefix, flattenLine } from "./tree.js";

export const START_FEN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

const LINE_WIDTH = 79;

/** The seven tags that PGN requires, each with its value for "unknown". */
const SEVEN_TAG_ROSTER = {
  Event: "?",
  Site: "?",
  Date: "????.??.??",
  Round: "?",
  White: "?",
  Black: "?",
  Result: "*",
};

/** @param {GameTree} tree */
function tagsOf({ root, tags, end }) {
  const last = lineEnd(root);
  const all = new Map(Object.entries({ ...SEVEN_TAG_ROSTER, ...tags, TrapRules: root.rules }));
  const outdated = ["SetUp", "FEN", ...(last === end ? [] : ["Termination", "PlyCount"])];
  for (const name of outdated) all.delete(name);
  if (root.fen !== START_FEN) all.set("SetUp", "1").set("FEN", root.fen);
  const stated = last === end && /^(1-0|0-1|1\/2-1\/2)$/.test(tags.Result) && tags.Result;
  const outcome = last.view?.outcome;
  const seen = outcome && { white: "1-0", black: "0-1", draw: "1/2-1/2" }[outcome.winner ?? "draw"];
  return all.set("Result", stated || seen || "*");
}

/** @type {(tag: [string, string]) => string} */
const tagLine = ([name, value]) =>
  `[${name} "${value.replace(/["\\]/g, "\\$&").replace(/\p{Cc}/gu, " ")}"]`;

/** @type {(node: TreeNode) => string[]} */
const commentWords = ({ comment }) =>
  comment ? `{${comment.trim().replaceAll("}", ")")}}`.split(/\s+/) : [];

/** @param {GameTree} tree */
function moveWords({ root, end, unplayed }) {
  /** @type {(node: TreeNode, opens: boolean) => string[]} */
  const move = (node, opens) => [
    `${moveNumberPrefix(node.parent?.fen ?? "", opens)}${node.san}`,
    ...node.nags.map((nag) => `$${nag}`),
    ...commentWords(node),
  ];
  const moves = flattenLine(root.children[0], move, (words) => ["(", ...words, ")"]);
  const rest = unplayed && lineEnd(root) === end ? unplayed.split(/\s+/) : [];
  return [...commentWords(root), ...moves, ...rest];
}

/** @param {GameTree} tree */
export function pgnOf(tree) {
  const tags = tagsOf(tree);
  const lines = [""];
  for (const word of [...moveWords(tree), tags.get("Result") ?? "*"]) {
    // Never start a line with `%` or `[`: a PGN parser skips the first kind of line, and may read
    // the second as a tag.
    const fits = lines[lines.length - 1].length + word.length < LINE_WIDTH || /^[%[]/.test(word);
    if (fits) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return `${[...tags].map(tagLine).join("\n")}\n\n${lines.join("\n").trim()}\n`;
}

/**
 * The shortest URL parameters that restore `tree`. They always name the rules, because the site's
 * default may change.
 * @param {GameTree} tree
 * @returns {Record<string, string>}
 */
export function queryOf(tree) {
  const { fen, rules } = tree.root;
  const unknown = new Map(Object.entries({ ...SEVEN_TAG_ROSTER, SetUp: "1", TrapRules: rules }));
  const tags = [...tagsOf(tree)].filter(([name, value]) => unknown.get(name) !== value);
  const words = moveWords(tree);
  if (words.length > 0) return { pgn: [...tags.map(tagLine), words.join(" ")].join("\n"), rules };
  return { ...(fen !== START_FEN && { fen }), rules };
}

/**
 * @param {string} path
 * @param {Record<string, string | number | false | null>} fields
 *   Query parameters. Falsy values are left out.
 */
export function buildFragment(path, fields) {
  const given = Object.entries(fields).flatMap(([name, value]) =>
    value ? [[name, `${value}`]] : [],
  );
  const query = `${new URLSearchParams(given)}`.replaceAll("%2F", "/");
  return query ? `${path}?${query}` : path;
}
