// The puzzle API calls, with their response types.

/** @import { LineMove } from "../../study/requests.js" */
/** @import { Color, Square } from "../../types.js" */
import { call } from "../../http.js";
import { postSearch } from "../../study/requests.js";

/**
 * @typedef {object} Puzzle
 * @property {string} id
 * @property {string} fen
 * @property {string} lastMove
 * @property {number} rating
 * @property {number} plays
 * @property {string[]} themes
 * @property {LineMove[]} line The solution. It starts and ends with the solver's move.
 * @property {string[]} alternatives Moves that are accepted in place of the last move of `line`.
 * @property {Color} color
 * @property {string} trapRules
 * @property {string} goal
 * @property {string} explanation
 */

/** @typedef {{ rating: number, played: number, provisional: boolean }} PuzzleRating */

/**
 * @typedef {object} PuzzleVerdict
 * @property {"right" | "solved" | "wrong" | "forbidden" | "givenUp"} verdict
 * @property {LineMove | null} reply
 * @property {string} text
 * @property {Square[]} squares
 * @property {PuzzleRating | null} user
 * @property {number | null} ratingDiff
 */

/** @type {(path: string) => Promise<{ puzzle: Puzzle, user: PuzzleRating | null }>} */
export const fetchPuzzle = (path) => call("GET", `api/puzzle/${path}`);

/**
 * Uses up the visitor's one rated attempt at a puzzle, without changing the visitor's or the
 * puzzle's rating.
 * @type {(id: string) => Promise<unknown>}
 */
export const waiveRating = (id) =>
  call("POST", "api/puzzle/batch/mix", { solutions: [{ id, win: false, rated: false }] });

/** @type {(id: string, answer: { moves: string } | { giveUp: true }, signal: AbortSignal) => Promise<PuzzleVerdict>} */
export const submit = (id, answer, signal) => postSearch(`api/trap/puzzle/${id}`, answer, signal);
