// The API calls that more than one screen uses (docs/api.md), with their response types.

/** @import { PositionRules, Challenge, PositionExtras, GameSummary, Ply, Session, ChallengeParams } from "./types.js" */
import { call, stream } from "./http.js";

/** @type {() => Promise<Session>} */
export const session = () => call("GET", "api/trap/session");

/** @type {() => Promise<Session>} */
export const becomeGuest = () => call("POST", "api/trap/guest");

/**
 * @param {number} count
 * @param {number} [before]
 * @param {string} [user] Whose games to list. Defaults to the visitor.
 * @returns {Promise<{ games: GameSummary[], more: boolean }>}
 */
export function games(count, before, user) {
  const query = { nb: `${count}`, ...(before && { before: `${before}` }), ...(user && { user }) };
  return call("GET", `api/trap/games?${new URLSearchParams(query)}`);
}

/** @type {() => Promise<{ muted: string[], blocked: string[] }>} */
export const relations = () => call("GET", "api/trap/relations");

/** @type {(fen: string, rules: string, moves: string[]) => Promise<{ plies: Ply[], shown: PositionRules } & PositionExtras>} */
export const position = (fen, rules, moves) =>
  call("POST", "api/trap/position", { fen, rules, moves: moves.join(" ") });

/** @type {(id: string, action: string, signal?: AbortSignal) => Promise<{ ignored?: string }>} */
export const gameCommand = (id, action, signal) =>
  call("POST", `api/board/game/${id}/${action}`, undefined, signal);

/** @type {(id: string, text: string) => Promise<unknown>} */
export const sendChat = (id, text) =>
  call("POST", `api/board/game/${id}/chat`, { room: "player", text });

/** @param {ChallengeParams} terms */
const challengeFields = ({ clock, daysPerTurn, initialFen, ...rest }) => ({
  ...rest,
  "clock.limit": clock && clock.initial / 1000,
  "clock.increment": clock && clock.increment / 1000,
  days: daysPerTurn,
  fen: initialFen === "startpos" ? null : initialFen,
});

/** @param {string} opponent */
export const challengePath = (opponent) => `challenge/${encodeURIComponent(opponent)}`;

/**
 * Creates a challenge, an invitation link or a seek that stays open after the request ends.
 * @type {(path: string, terms: ChallengeParams) => Promise<Challenge>}
 */
export const createChallenge = (path, terms) =>
  call("POST", `api/${path}`, { ...challengeFields(terms), stay: true });

/** @type {(id: string) => Promise<Challenge>} */
export const challenge = (id) => call("GET", `api/challenge/${id}/show`);

/** @type {(id: string, answer: "accept" | "decline" | "cancel", color?: "white" | "black") => Promise<unknown>} */
export const answerChallenge = (id, how, color) =>
  call("POST", `api/challenge/${id}/${how}${color ? `?color=${color}` : ""}`);

/**
 * Challenges `opponent`. Yields the new challenge, then the opponent's answer. Closing the
 * connection cancels the challenge.
 * @param {string} opponent
 * @param {ChallengeParams} terms
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<{ id?: string, done?: string, reason?: string, text?: string }>}
 */
export function streamChallenge(opponent, terms, signal) {
  const body = { ...challengeFields(terms), keepAliveStream: true };
  return stream("POST", `api/${challengePath(opponent)}`, body, signal);
}
