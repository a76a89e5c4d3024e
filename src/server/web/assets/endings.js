// Sentences that say how a game ended, from the reason that the server sends, and which time limits
// can end one.

/** @import { BotLimits, Color, GameSettings, GameEndReason, StatusMessage, PositionOutcome, Session } from "./types.js" */
import { turnOf } from "./squares.js";
import { capitalised, duration, opposite } from "./words.js";

/** @param {string} status */
export const isRunning = (status) => status === "started" || status === "created";

/** @param {string} status */
export const isAborted = (status) => status === "aborted" || status === "noStart";

/** A short phrase for each ending reason, for lists of games. @type {Record<string, string>} */
export const SHORT_END_REASONS = {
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
const FIXED_SENTENCES = {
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
 * @param {{ reason: string } & Partial<GameEndReason>} ending
 * @param {boolean} drawn
 * @param {(color: Color) => string} name Gives a player's name, or "You" for the visitor.
 */
export function describeEnding({ reason, by, seconds }, drawn, name) {
  if (!by || reason in FIXED_SENTENCES) return FIXED_SENTENCES[reason] ?? "";
  const who = name(by);
  const other = name(opposite(by)).replace(/^You$/, "you");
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
 * The status message for a position in which the game is over: checkmate or a draw.
 * @param {string} fen
 * @param {PositionOutcome} outcome
 * @returns {StatusMessage}
 */
export function outcomeMessage(fen, { kind, winner, explanation }) {
  if (!winner) {
    const cause = describeEnding({ reason: kind }, true, capitalised);
    return { tone: "plain", title: "Draw", text: `${cause} ${explanation ?? ""}` };
  }
  const text = explanation ?? `${capitalised(turnOf(fen))} is in check, and has no legal move.`;
  return { tone: "plain", title: `${capitalised(winner)} wins by checkmate`, text };
}

/**
 * @typedef {object} TimeLimits
 *   The limits that end a game automatically, in seconds. Each is null if it does not apply.
 * @property {number | null} firstMove
 * @property {number | null} [firstMoveAway] How long a player may be away before their first move.
 * @property {number | null} move
 * @property {number | null} absence
 */

/** How long the bot waits for the first move of a game with days for each move. */
const BOT_FIRST_DAILY_MOVE_SECONDS = 86_400;

/**
 * The limits in a game against the bot, which gives up on some games sooner than the site does.
 * @param {TimeLimits} site
 * @param {BotLimits | null} bot Null if the opponent is not the bot.
 * @param {Pick<GameSettings, "clock" | "daysPerTurn">} terms
 * @returns {TimeLimits}
 */
export function withBotLimits(site, bot, { clock, daysPerTurn }) {
  if (!bot) return site;
  const botFirstMove = daysPerTurn ? BOT_FIRST_DAILY_MOVE_SECONDS : (bot.firstMove ?? bot.move);
  const abortsIfAway = site.firstMove && clock && !bot.firstMove;
  return {
    firstMove: site.firstMove && Math.min(site.firstMove, botFirstMove),
    firstMoveAway: abortsIfAway ? bot.firstMoveAway : null,
    move: site.move && Math.min(site.move, bot.move),
    absence: site.absence,
  };
}

/**
 * Describes the time limits that end a game automatically, to warn the player in advance.
 * @param {TimeLimits} limits
 */
export function describeLimits({ firstMove, firstMoveAway, move, absence }) {
  const unlessAway = firstMoveAway ? `, or ${duration(firstMoveAway)} if you leave the game` : "";
  const sentences = [
    firstMove && `A first move must come within ${duration(firstMove)}${unlessAway}.`,
    move && `The game waits up to ${duration(move)} for a move.`,
    absence && `If you leave the game for ${duration(absence)}, you forfeit it.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/**
 * Describes the time limits that would apply to a new game with these settings.
 * @param {Session} session
 * @param {Pick<GameSettings, "clock" | "daysPerTurn">} terms
 * @param {boolean} againstBot
 */
export function describeNewGameLimits({ user, limits, bot }, terms, againstBot) {
  const { clock, daysPerTurn } = terms;
  const kind = clock ? "clock" : "noClock";
  // A guest forfeits automatically by staying away. A member does so only in a timed game against
  // the bot, because the bot never claims a win.
  const forfeitsByAbsence =
    !user || user.kind === "guest" || (user.kind === "member" && againstBot && clock);
  const move = clock || daysPerTurn ? null : limits.move;
  const claim =
    !forfeitsByAbsence && clock && !againstBot
      ? " If you leave on your turn, your opponent can soon claim the game."
      : "";
  const absence = forfeitsByAbsence ? limits.absence[kind] : null;
  const site = { firstMove: limits.firstMove[kind], move, absence };
  return describeLimits(withBotLimits(site, againstBot ? bot.limits : null, terms)) + claim;
}
