// The routes that analyse, with the types of their answers.

/** @import { Color, Move, Square } from "../types.js" */
import { Rejection, call, stream } from "../http.js";

/**
 * @typedef {{ fen: string, rules: string, moves: string[] }} Position The moves make repetitions count.
 * @typedef {{ cp?: number, mate?: number, chance: number }} Eval From White's side; `chance` runs to 100.
 * @typedef {Move & { fen: string }} Step A move of a line, and the position after it.
 * @typedef {{ depth: number, pvs: (Eval & { line: Step[] })[] }} Lines
 * @typedef {"inaccuracy" | "mistake" | "blunder"} Judgement
 * @typedef {{ number: number, title: string, result: string, error: string | null }} ListedGame
 */

/**
 * @typedef {object} ImportedGame
 * @property {number} number
 * @property {Record<string, string>} tags
 * @property {string[]} notes What was repaired.
 * @property {(import("../types.js").Ply & { children: number[], rules: string, comment: string, nags: number[] })[]} nodes
 */

/**
 * @typedef {object} Assessment What the engine makes of one move.
 * @property {number} ply From 1.
 * @property {Color} color
 * @property {string} uci
 * @property {string} san
 * @property {Eval} before
 * @property {Eval} after
 * @property {Judgement | null} judgement
 * @property {string | null} best
 * @property {string | null} bestSan
 * @property {Step[]} line The better move and what follows, if the move is judged.
 * @property {Step[]} refutation
 * @property {{ kind: string, text: string, squares: Square[] } | null} reason
 */

/** A search that has not answered by then has met a dead connection. */
const PATIENCE_MS = 120_000;

/** @type {({ moves, ...rest }: Position) => object} */
const fieldsOf = ({ moves, ...rest }) => ({ ...rest, moves: moves.join(" ") });

/** @type {<T>(path: string, body: object, signal: AbortSignal) => Promise<T>} */
export const search = (path, body, signal) =>
  call("POST", path, body, AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]));

/**
 * Yields a search's results up to its `done`, and throws if that does not come.
 * @template {{ type: string }} T
 * @param {string} path
 * @param {object | undefined} body With none, the request is a GET.
 * @param {AbortSignal} signal Stops the search.
 * @returns {AsyncGenerator<T>}
 */
export async function* results(path, body, signal) {
  for await (const line of stream(body ? "POST" : "GET", path, body, signal)) {
    if (line.type === "error") throw new Rejection(line.error, 503);
    yield line;
    if (line.type === "done") return;
  }
  throw new Error("The connection to the server was lost.");
}

/**
 * Reads whatever holds a game or a position.
 * @type {(text: string, rules: string, game?: number) => Promise<{ games: ListedGame[], game: ImportedGame }>}
 */
export const read = (text, rules, game) => call("POST", "api/trap/import", { text, rules, game });

/** @type {(position: Position, signal: AbortSignal) => AsyncGenerator<Lines & { type: "lines" } | { type: "done" }>} */
export const lines = (position, signal) => results("api/trap/lines", fieldsOf(position), signal);

/** @type {(position: Position, signal: AbortSignal) => Promise<Move & { text: string }>} */
export const hint = (position, signal) => search("api/trap/hint", fieldsOf(position), signal);

/** @type {(position: Position, move: string, signal: AbortSignal) => Promise<Assessment>} */
export const assess = (position, move, signal) =>
  search("api/trap/try", { ...fieldsOf(position), move }, signal);
