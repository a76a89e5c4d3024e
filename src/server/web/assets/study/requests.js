// The analysis API calls, with their response types.

/** @import { Color, Move, Square } from "../types.js" */
import { HttpError, call, stream } from "../http.js";

/**
 * @typedef {{ fen: string, rules: string, moves: string[] }} PositionWithHistory
 *   A FEN and the moves played from it, which let the server detect repetitions.
 * @typedef {{ cp?: number, mate?: number, chance: number }} Eval
 *   A score from White's side. `chance` is White's winning chance, from 0 to 100.
 * @typedef {Move & { fen: string }} LineMove A move of a line, and the position after it.
 * @typedef {{ depth: number, pvs: (Eval & { line: LineMove[] })[] }} EngineLines
 * @typedef {"inaccuracy" | "mistake" | "blunder"} Judgement
 * @typedef {{ number: number, title: string, result: string, error: string | null }} ListedGame
 */

/**
 * @typedef {object} ImportedGame
 * @property {number} number
 * @property {Record<string, string>} tags
 * @property {string[]} notes Messages about what the server corrected in the input.
 * @property {string} unplayed The PGN from a null move in the main line onwards, or empty.
 * @property {(import("../types.js").Ply & { children: number[], rules: string, comment: string, nags: number[] })[]} nodes
 */

/**
 * @typedef {object} MoveAssessment The engine's assessment of one move.
 * @property {number} ply 1 for the game's first move.
 * @property {Color} color
 * @property {string} uci
 * @property {string} san
 * @property {Eval} before
 * @property {Eval} after
 * @property {Judgement | null} judgement
 * @property {string | null} best
 * @property {string | null} bestSan
 * @property {LineMove[]} line The better move and its continuation, if `judgement` is set.
 * @property {LineMove[]} refutation
 * @property {{ kind: string, text: string, squares: Square[], better: string | null } | null} reason
 */

/** If a search request has no response after this long, the connection is treated as dead. */
const SEARCH_TIMEOUT_MS = 120_000;

/** @type {({ moves, ...rest }: PositionWithHistory) => object} */
const fieldsOf = ({ moves, ...rest }) => ({ ...rest, moves: moves.join(" ") });

/** @type {<T>(path: string, body: object, signal: AbortSignal) => Promise<T>} */
export const postSearch = (path, body, signal) =>
  call("POST", path, body, AbortSignal.any([signal, AbortSignal.timeout(SEARCH_TIMEOUT_MS)]));

/**
 * Yields a search's streamed results, up to and including `done`. Throws if the stream ends before
 * `done`.
 * @template {{ type: string }} T
 * @param {string} path
 * @param {object | undefined} body Sent with POST. Without a body, the request is a GET.
 * @param {AbortSignal} signal Stops the search.
 * @returns {AsyncGenerator<T>}
 */
export async function* streamResults(path, body, signal) {
  for await (const line of stream(body ? "POST" : "GET", path, body, signal)) {
    if (line.type === "error") throw new HttpError(line.error, 503);
    yield line;
    if (line.type === "done") return;
  }
  throw new Error("The connection to the server was lost.");
}

/**
 * Has the server parse PGN, a list of moves or a FEN. `game` selects one of several games.
 * @type {(text: string, rules: string, game?: number) => Promise<{ games: ListedGame[], game: ImportedGame }>}
 */
export const importGames = (text, rules, game) =>
  call("POST", "api/trap/import", { text, rules, game });

/** @type {(position: PositionWithHistory, signal: AbortSignal) => AsyncGenerator<EngineLines & { type: "lines" } | { type: "done" }>} */
export const streamLines = (position, signal) =>
  streamResults("api/trap/lines", fieldsOf(position), signal);

/** @type {(position: PositionWithHistory, signal: AbortSignal) => Promise<Move & { text: string }>} */
export const hint = (position, signal) => postSearch("api/trap/hint", fieldsOf(position), signal);

/** @type {(position: PositionWithHistory, move: string, signal: AbortSignal) => Promise<MoveAssessment>} */
export const assess = (position, move, signal) =>
  postSearch("api/trap/try", { ...fieldsOf(position), move }, signal);
