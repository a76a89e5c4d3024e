// The routes that more than one screen uses (docs/api.md), with the types of their answers.

/** @import { Analysis, Challenge, Extras, GameSummary, Ply, Session, Terms } from "./types.js" */
import { call, stream } from "./http.js";

/** @type {() => Promise<Session>} */
export const session = () => call("GET", "api/trap/session");

/** @type {() => Promise<Session>} */
export const becomeGuest = () => call("POST", "api/trap/guest");

/**
 * @param {number} count
 * @param {number} [before]
 * @param {string} [user] By default, the visitor.
 * @returns {Promise<{ games: GameSummary[], more: boolean }>}
 */
export function games(count, before, user) {
  const query = { nb: `${count}`, ...(before && { before: `${before}` }), ...(user && { user }) };
  return call("GET", `api/trap/games?${new URLSearchParams(query)}`);
}

/** @type {() => Promise<{ muted: string[], blocked: string[] }>} */
export const relations = () => call("GET", "api/trap/relations");

/** @type {(fen: string, rules: string, moves: string[]) => Promise<{ plies: Ply[], shown: Analysis } & Extras>} */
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

/** @param {string} opponent */
export const challengePath = (opponent) => `challenge/${encodeURIComponent(opponent)}`;

/**
 * Makes a challenge, an invitation or a seek that stands without a connection of its own.
 * @type {(path: string, terms: Terms) => Promise<Challenge>}
 */
export const offer = (path, terms) =>
  call("POST", `api/${path}`, { ...fieldsOf(terms), stay: true });

/** @type {(id: string) => Promise<Challenge>} */
export const challenge = (id) => call("GET", `api/challenge/${id}/show`);

/** @type {(id: string, answer: "accept" | "decline" | "cancel", color?: "white" | "black") => Promise<unknown>} */
export const answer = (id, how, color) =>
  call("POST", `api/challenge/${id}/${how}${color ? `?color=${color}` : ""}`);

/**
 * Yields the challenge, then its answer. Hanging up withdraws it.
 * @param {string} opponent
 * @param {Terms} terms
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<{ id?: string, done?: string, reason?: string, text?: string }>}
 */
export function heldChallenge(opponent, terms, signal) {
  const body = { ...fieldsOf(terms), keepAliveStream: true };
  return stream("POST", `api/${challengePath(opponent)}`, body, signal);
}
