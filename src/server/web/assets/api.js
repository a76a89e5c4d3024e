// The routes that more than one screen uses (docs/api.md), with the types of their answers.

/** @import { Analysis, GameSummary, Ply, Session, Terms } from "./types.js" */
import { call, stream } from "./http.js";

/** @type {() => Promise<Session>} */
export const session = () => call("GET", "api/trap/session");

/** @type {() => Promise<Session>} */
export const becomeGuest = () => call("POST", "api/trap/guest");

/** @type {(count: number, before?: number) => Promise<{ games: GameSummary[], more: boolean }>} */
export const games = (count, before) =>
  call("GET", `api/trap/games?nb=${count}${before ? `&before=${before}` : ""}`);

/** @type {(fen: string, rules: string, moves: string[]) => Promise<{ plies: Ply[], shown: Analysis }>} */
export const position = (fen, rules, moves) =>
  call("POST", "api/trap/position", { fen, rules, moves: moves.join(" ") });

/** @type {(id: string, action: string, signal?: AbortSignal) => Promise<{ ignored?: string }>} */
export const command = (id, action, signal) =>
  call("POST", `api/board/game/${id}/${action}`, undefined, signal);

/** @type {(id: string, text: string) => Promise<unknown>} */
export const say = (id, text) =>
  call("POST", `api/board/game/${id}/chat`, { room: "player", text });

/** @param {Terms} terms */
const fieldsOf = ({ clock, daysPerTurn, initialFen, ...rest }) => ({
  ...rest,
  "clock.limit": clock && clock.initial / 1000,
  "clock.increment": clock && clock.increment / 1000,
  days: daysPerTurn,
  fen: initialFen === "startpos" ? null : initialFen,
});

/**
 * Yields the challenge, then its answer. Hanging up withdraws it.
 * @param {string} opponent
 * @param {Terms} terms
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<{ id?: string, done?: string, reason?: string, text?: string }>}
 */
export function heldChallenge(opponent, terms, signal) {
  const body = { ...fieldsOf(terms), keepAliveStream: true };
  return stream("POST", `api/challenge/${encodeURIComponent(opponent)}`, body, signal);
}
