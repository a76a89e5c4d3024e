// A line of play from one starting position, as the server describes it.

/** @import { Ply, View } from "./types.js" */
import * as api from "./api.js";

/**
 * A position that the server has not described: it has no moves and no marks.
 * @param {string | Ply} position A FEN, or a ply.
 * @returns {View}
 */
export function bareView(position) {
  const ply =
    typeof position === "string" ? { fen: position, uci: null, san: null, check: null } : position;
  return { ...ply, legal: [], trapped: [], forbidden: [], outcome: null };
}

/**
 * Asks the server about the position after some moves.
 * @param {string} fen Or "startpos".
 * @param {string} rules
 * @param {string[]} moves UCI or SAN.
 * @returns {Promise<View>}
 */
export async function describe(fen, rules, moves = []) {
  const { plies, shown, notes = [], book = [] } = await api.position(fen, rules, moves);
  // In ordinary chess the server lists what the final rules would trap, which must not show as locks.
  const ordinary = rules === "orthodox";
  const trapped = ordinary ? [] : shown.trapped;
  return { ...plies[plies.length - 1], ...shown, trapped, ordinary, notes, book };
}

/** The positions of a game, with the marks of those that have been described. */
export class Line {
  /** The start, then the position after each move. @type {Ply[]} */
  plies = [];
  /** @type {WeakMap<Ply, View>} */
  #views = new WeakMap();
  #rules;

  /** @param {string} rules */
  constructor(rules) {
    this.#rules = rules;
  }

  /** How many moves have been played. */
  get length() {
    return this.plies.length - 1;
  }

  /**
   * @param {Ply[]} plies
   * @param {import("./types.js").Analysis} shown Describes the last of them.
   */
  set(plies, shown) {
    this.plies = plies;
    this.#views.set(plies[this.length], { ...plies[this.length], ...shown });
  }

  /**
   * Fetches the marks of an earlier position, and says whether they were missing.
   * @param {number} index
   */
  async analyse(index) {
    const ply = this.plies[index];
    if (this.#views.has(ply)) return false;
    this.#views.set(ply, { ...(await describe(ply.fen, this.#rules)), ...ply });
    return true;
  }

  /**
   * The position after `index` moves; it has no marks until it has been analysed.
   * @param {number} index
   */
  view(index) {
    return this.#views.get(this.plies[index]) ?? bareView(this.plies[index]);
  }
}
