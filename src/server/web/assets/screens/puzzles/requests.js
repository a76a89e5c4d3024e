// The puzzles' routes, with the types of their answers.

/** @import { Step } from "../../study/requests.js" */
/** @import { Color, Square } from "../../types.js" */
import { call } from "../../http.js";
import { search } from "../../study/requests.js";

/**
 * @typedef {object} Puzzle
 * @property {string} id
 * @property {string} fen
 * @property {string} lastMove
 * @property {number} rating
 * @property {number} plays
 * @property {string[]} themes
 * @property {Step[]} line The solution. It starts and ends with the solver's move.
 * @property {string[]} alternatives As good as the last move of the line.
 * @property {Color} color
 * @property {string} trapRules
 * @property {string} goal
 * @property {string} explanation
 */

/** @typedef {{ rating: number, played: number, provisional: boolean }} Solver */

/**
 * @typedef {object} Verdict
 * @property {"right" | "solved" | "wrong" | "forbidden" | "givenUp"} verdict
 * @property {Step | null} reply
 * @property {string} text
 * @property {Square[]} squares
 * @property {Solver | null} user
 * @property {number | null} ratingDiff
 */

/** @type {(path: string) => Promise<{ puzzle: Puzzle, user: Solver | null }>} */
export const fetchPuzzle = (path) => call("GET", `api/puzzle/${path}`);

/**
 * Uses up the visitor's one rated try at a puzzle, and leaves both ratings as they are.
 * @type {(id: string) => Promise<unknown>}
 */
export const waiveRating = (id) =>
  call("POST", "api/puzzle/batch/mix", { solutions: [{ id, win: false, rated: false }] });

/** @type {(id: string, answer: { moves: string } | { giveUp: true }, signal: AbortSignal) => Promise<Verdict>} */
export const submit = (id, answer, signal) => search(`api/trap/puzzle/${id}`, answer, signal);
