// Formats moves, levels, ratings and game settings as text.

/** @import { BotInfo, Challenge, Color, GameSettings, Player, Role } from "./types.js" */

/** @type {Record<string, Role>} */
export const ROLES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(color: Color) => Color} */
export const opposite = (color) => (color === "white" ? "black" : "white");

/** @param {string[]} items */
export const joinWithOr = (items) =>
  new Intl.ListFormat("en-GB", { type: "disjunction" }).format(items);

/**
 * Spells out SAN: "Nbxd2+" becomes "knight from b takes d2, check".
 * @param {string} san
 */
export function spokenMove(san) {
  const ending = san.endsWith("#") ? ", checkmate" : san.endsWith("+") ? ", check" : "";
  if (san.startsWith("O-O"))
    return `castles ${san.startsWith("O-O-O") ? "long" : "short"}${ending}`;
  const [, letter, origin, capture, square, promotion] =
    /^([NBRQK]?)([a-h]?[1-8]?)(x?)([a-h][1-8])=?([NBRQ]?)/.exec(san) ?? [];
  if (!square) return san;
  const words = [
    ROLES[letter.toLowerCase() || "p"],
    origin && `from ${origin}`,
    capture ? "takes" : "to",
    square,
    promotion && `and becomes a ${ROLES[promotion.toLowerCase()]}`,
  ];
  return words.filter(Boolean).join(" ") + ending;
}

/**
 * @param {number} level
 * @param {BotInfo} bot
 */
export function levelName(level, bot) {
  const name = bot.levelNames.find((named) => named.level === level)?.name;
  return name ? `Level ${level} · ${capitalised(name)}` : `Level ${level}`;
}

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Formats a duration in the largest unit that divides it exactly: "10 minutes", "21 days".
 * @param {number} seconds
 */
export function duration(seconds) {
  const units = Object.entries({ day: 86_400, hour: 3600, minute: 60 });
  const [unit, size] = units.find(([, length]) => seconds > 0 && seconds % length === 0) ?? [];
  return unit && size ? plural(seconds / size, unit) : plural(seconds, "second");
}

/** @param {GameSettings} terms */
function timeControlText({ clock, daysPerTurn }) {
  if (daysPerTurn) return `${plural(daysPerTurn, "day")} a move`;
  if (!clock) return "No clock";
  return `${Number((clock.initial / 60_000).toFixed(2))}+${clock.increment / 1000}`;
}

/** @param {GameSettings} terms */
export function describeSettings(terms) {
  const parts = [
    timeControlText(terms),
    terms.rated && "rated",
    terms.trapRules === "original" && "original rules",
    terms.initialFen !== "startpos" && "set position",
  ];
  return parts.filter(Boolean).join(" · ");
}

/** @type {(challenge: Challenge) => GameSettings} */
export const settingsOf = ({ timeControl, trapRules, initialFen = "startpos", rated }) => {
  const { limit, increment = 0, daysPerTurn } = timeControl;
  const clock = limit === undefined ? null : { initial: limit * 1000, increment: increment * 1000 };
  return { clock, daysPerTurn, trapRules, initialFen, rated };
};

/**
 * A player's rating, with a question mark while it is provisional. Empty if the player has none, or
 * still has the provisional 1500 of a new account.
 * @param {Pick<Player, "rating" | "provisional">} player
 */
export const ratingOf = ({ rating, provisional }) =>
  !rating || (provisional && rating === 1500) ? "" : `${rating}${provisional ? "?" : ""}`;

/** @param {Player} player */
export const nameWithRating = (player) =>
  ratingOf(player) ? `${player.name} (${ratingOf(player)})` : player.name;

/** @param {number} change */
export const signed = (change) => `${change < 0 ? "−" : "+"}${Math.abs(change)}`;
