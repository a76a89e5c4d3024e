// Fetches a position's legal moves and trapped pieces from the server, and caches them for each
// position of a game.

/** @import { Ply, PositionView } from "./types.js" */
import * as api from "./api.js";

/**
 * A view to show until the server's answer arrives: the pieces only, with no legal moves or trapped
 * pieces.
 * @param {string | Ply} position A FEN, or a ply.
 * @returns {PositionView}
 */
export function placeholderView(position) {
  const ply =
    typeof position === "string" ? { fen: position, uci: null, san: null, check: null } : position;
  return { ...ply, legal: [], trapped: [], forbidden: [], outcome: null };
}

/**
 * Fetches the view of the position that results from playing `moves` from `fen`.
 * @param {string} fen A FEN or "startpos".
 * @param {string} rules
 * @param {string[]} moves UCI or SAN.
 * @returns {Promise<PositionView>}
 */
export async function fetchView(fen, rules, moves = []) {
  const { plies, shown, notes = [], book = [] } = await api.position(fen, rules, moves);
  // For ordinary chess the server still lists the pieces that the final rules would trap. They must
  // not get lock icons.
  const ordinary = rules === "orthodox";
  const trapped = ordinary ? [] : shown.trapped;
  return { ...plies[plies.length - 1], ...shown, trapped, ordinary, notes, book };
}

/** The positions of a game, with a cache of their `PositionView`s. */
export class PositionHistory {
  /** The starting position, then the position after each move. @type {Ply[]} */
  plies = [];
  /** @type {WeakMap<Ply, PositionView>} */
  #views = new WeakMap();
  #rules;

  /** @param {string} rules */
  constructor(rules) {
    this.#rules = rules;
  }

  /** The number of plies played. */
  get length() {
    return this.plies.length - 1;
  }

  /**
   * @param {Ply[]} plies
   * @param {import("./types.js").PositionRules} shown
   *   The legal moves and trapped pieces of the last position in `plies`.
   */
  set(plies, shown) {
    this.plies = plies;
    this.#views.set(plies[this.length], { ...plies[this.length], ...shown });
  }

  /**
   * Fetches the view of the position after `index` plies. Returns false if it was already cached.
   * @param {number} index
   */
  async loadView(index) {
    const ply = this.plies[index];
    if (this.#views.has(ply)) return false;
    this.#views.set(ply, { ...(await fetchView(ply.fen, this.#rules)), ...ply });
    return true;
  }

  /**
   * The view of the position after `index` plies: a placeholder until `loadView` has fetched it.
   * @param {number} index
   */
  view(index) {
    return this.#views.get(this.plies[index]) ?? placeholderView(this.plies[index]);
  }
}
