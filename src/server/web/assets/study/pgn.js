// Writes a tree as PGN, and as the query of an address. The server reads both back.

/** @import { Node, Tree } from "./tree.js" */
import { lineEnd, numberBefore, written } from "./tree.js";

export const START_FEN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

const LINE_WIDTH = 79;

/** The seven tags that every game has, and how each is left unknown. */
const ROSTER = {
  Event: "?",
  Site: "?",
  Date: "????.??.??",
  Round: "?",
  White: "?",
  Black: "?",
  Result: "*",
};

/** @param {Tree} tree */
function tagsOf({ root, tags, end }) {
  const last = lineEnd(root);
  const all = new Map(Object.entries({ ...ROSTER, ...tags, TrapRules: root.rules }));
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

/** @type {(node: Node) => string[]} */
const commentWords = ({ comment }) =>
  comment ? `{${comment.trim().replaceAll("}", ")")}}`.split(/\s+/) : [];

/** @param {Tree} tree */
function moveWords({ root }) {
  /** @type {(node: Node, opens: boolean) => string[]} */
  const move = (node, opens) => [
    `${numberBefore(node.parent?.fen ?? "", opens)}${node.san}`,
    ...node.nags.map((nag) => `$${nag}`),
    ...commentWords(node),
  ];
  const moves = written(root.children[0], move, (words) => ["(", ...words, ")"]);
  return [...commentWords(root), ...moves];
}

/** @param {Tree} tree */
export function pgnOf(tree) {
  const tags = tagsOf(tree);
  const lines = [""];
  for (const word of [...moveWords(tree), tags.get("Result") ?? "*"]) {
    // A reader skips a line that starts with a percent sign, and may take a bracket for a tag.
    const fits = lines[lines.length - 1].length + word.length < LINE_WIDTH || /^[%[]/.test(word);
    if (fits) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return `${[...tags].map(tagLine).join("\n")}\n\n${lines.join("\n").trim()}\n`;
}

/**
 * The tree in as few characters as will bring it back, whatever the site's usual rules are by then.
 * @param {Tree} tree
 * @returns {Record<string, string>}
 */
export function queryOf(tree) {
  const { fen, rules } = tree.root;
  const unknown = new Map(Object.entries({ ...ROSTER, SetUp: "1", TrapRules: rules }));
  const tags = [...tagsOf(tree)].filter(([name, value]) => unknown.get(name) !== value);
  const words = moveWords(tree);
  if (words.length > 0) return { pgn: [...tags.map(tagLine), words.join(" ")].join("\n"), rules };
  return { ...(fen !== START_FEN && { fen }), rules };
}

/**
 * @param {string} path
 * @param {Record<string, string | number | false | null>} fields Those that are empty or zero are left out.
 */
export function addressOf(path, fields) {
  const given = Object.entries(fields).flatMap(([name, value]) =>
    value ? [[name, `${value}`]] : [],
  );
  const query = `${new URLSearchParams(given)}`.replaceAll("%2F", "/");
  return query ? `${path}?${query}` : path;
}
