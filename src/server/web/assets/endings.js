// Words for how a game ended. The server names the reason, so nothing here is a guess.

/** @import { Color, Conditions, Ending, Message, Outcome, Session } from "./types.js" */
import { turnOf } from "./squares.js";
import { capitalised, duration, opposite } from "./words.js";

/** @param {string} status */
export const isRunning = (status) => status === "started" || status === "created";

/** @param {string} status */
export const isAborted = (status) => status === "aborted" || status === "noStart";

/** A few words for a list of games. @type {Record<string, string>} */
export const BRIEF_CAUSES = {
  mate: "by checkmate",
  stalemate: "by stalemate",
  repetition: "by repetition",
  fiftyMoves: "by the fifty-move rule",
  deadMaterial: "for lack of pieces",
  tooLong: "at the move limit",
  agreement: "by agreement",
  resign: "by resignation",
  flag: "on time",
  flagNoMate: "on time",
  flagDrawOffered: "on time",
  absence: "by absence",
  idle: "by inactivity",
  claimedDraw: "by absence",
};

/** @type {Record<string, string>} */
const IMPERSONAL = {
  mate: "Checkmate.",
  stalemate: "Stalemate: the side to move has no legal move, and is not in check.",
  repetition: "The same position came up three times.",
  fiftyMoves: "Fifty moves passed with no capture or pawn move.",
  deadMaterial: "Neither side has the pieces to mate.",
  tooLong: "The game reached this site's limit of 300 moves.",
  agreement: "Both players agreed to a draw.",
  removed: "A player's account was closed.",
};

/**
 * @param {{ reason: string } & Partial<Ending>} ending
 * @param {boolean} drawn
 * @param {(color: Color) => string} name "You" for the reader.
 */
export function causeOf({ reason, by, seconds }, drawn, name) {
  if (!by || reason in IMPERSONAL) return IMPERSONAL[reason] ?? "";
  const [who, other] = [name(by), name(opposite(by)).replace(/^You$/, "you")];
  const limit = seconds ? duration(seconds) : null;
  const noMate = `, but ${other} had too few pieces to mate`;
  const away = limit ? `${who} ${who === "You" ? "were" : "was"} away for ${limit}` : `${who} left`;
  /** @type {Record<string, string>} */
  const causes = {
    resign: `${who} resigned`,
    abort: `${who} called it off`,
    noStart: `${who} made no first move ${limit ? `within ${limit}` : "in time"}`,
    flag: `${who} ran out of time`,
    flagNoMate: `${who} ran out of time${noMate}`,
    flagDrawOffered: `${who} ran out of time, but ${other} had a draw offer open`,
    absence: `${away}${drawn ? noMate : ""}`,
    idle: `${who} made no move ${limit ? `for ${limit}` : "in time"}${drawn ? noMate : ""}`,
    claimedDraw: `${away}, and ${other} called it a draw`,
  };
  return reason in causes ? `${causes[reason]}.` : "";
}

/**
 * How the rules end a game in this position.
 * @param {string} fen
 * @param {Outcome} outcome
 * @returns {Message}
 */
export function positionEnding(fen, { kind, winner, explanation }) {
  if (!winner) {
    const cause = causeOf({ reason: kind }, true, capitalised);
    return { tone: "plain", title: "Draw", text: `${cause} ${explanation ?? ""}` };
  }
  const text = explanation ?? `${capitalised(turnOf(fen))} is in check, and has no legal move.`;
  return { tone: "plain", title: `${capitalised(winner)} wins by checkmate`, text };
}

/**
 * What will end a game by itself, to be read before it does.
 * @param {number | null} absence In seconds.
 * @param {number | null} move
 * @param {number | null} firstMove
 */
export function limitsOf(absence, move, firstMove) {
  const sentences = [
    firstMove && `A first move must come within ${duration(firstMove)}.`,
    move && `The game waits up to ${duration(move)} for a move.`,
    absence && `If you leave the game for ${duration(absence)}, you forfeit it.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/**
 * The limits of a game that is yet to start.
 * @param {Session} session
 * @param {Pick<Conditions, "clock" | "daysPerTurn">} terms
 * @param {boolean} againstBot
 */
export function limitsBefore({ user, limits }, { clock, daysPerTurn }, againstBot) {
  const kind = clock ? "clock" : "noClock";
  // Only a guest loses by absence alone, except against the bot, which makes no claims.
  const bound = !user || user.kind === "guest" || (user.kind === "member" && againstBot && clock);
  const move = clock || daysPerTurn ? null : limits.move;
  const claim =
    !bound && clock && !againstBot
      ? " If you leave on your turn, your opponent can soon claim the game."
      : "";
  return limitsOf(bound ? limits.absence[kind] : null, move, limits.firstMove[kind]) + claim;
}
