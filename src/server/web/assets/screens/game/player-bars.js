// The bars above and below the board, with each player's name, rating and clock.

/** @import { BotInfo, Color, GameFull, PiecePlacement, Player } from "../../types.js" */
/** @import { GameSnapshot } from "./status.js" */
import { turnOf } from "../../squares.js";
import { PlayerBar } from "../../components/player-bar.js";
import { html } from "../../dom.js";
import { isRunning } from "../../endings.js";
import { levelName, ratingOf } from "../../words.js";
import { hasBegun } from "./status.js";

/**
 * Whether `player` is the placeholder for a deleted account.
 * @param {Player} player
 */
export const isDeleted = ({ id }) => id === "_deleted";

export class PlayerBars {
  top = html("div");
  bottom = html("div");
  #bars;
  #full;
  #bot;

  /**
   * @param {GameFull} full
   * @param {BotInfo} bot
   */
  constructor(full, bot) {
    this.#full = full;
    this.#bot = bot;
    this.#bars = /** @type {Color[]} */ (["white", "black"]).map((color) => {
      const { id, name } = full[color];
      const hasProfile = name !== bot.name && !isDeleted(full[color]);
      const link = hasProfile && html("a", { href: `#user/${encodeURIComponent(id)}` }, name);
      return new PlayerBar(color, color === full.you ? "You" : link || name);
    });
  }

  /** @param {Color} bottom */
  orient(bottom) {
    for (const bar of this.#bars) (bar.color === bottom ? this.bottom : this.top).append(bar);
  }

  /** @param {GameSnapshot} snapshot */
  update(snapshot) {
    const { state, trap, view } = snapshot;
    const ticking = isRunning(state.status) && hasBegun(snapshot) && !trap.paused;
    for (const bar of this.#bars) {
      const isBot = this.#full[bar.color].name === this.#bot.name;
      const ratingChange = isBot ? null : (trap.ratingDiff?.[bar.color] ?? null);
      bar.describe(this.#detail(bar.color, snapshot), ratingChange);
      if (!this.#full.clock && !this.#full.daysPerTurn) continue;
      const running = ticking && bar.color === turnOf(view.fen);
      bar.setClock(bar.color === "white" ? state.wtime : state.btime, running);
    }
  }

  /** @param {PiecePlacement} placement */
  showMaterial(placement) {
    for (const bar of this.#bars) bar.showMaterial(placement);
  }

  /**
   * @param {Color} color
   * @param {GameSnapshot} snapshot
   */
  #detail(color, { me, trap }) {
    const player = this.#full[color];
    if (player.name === this.#bot.name) {
      const level = trap.level && levelName(trap.level, this.#bot);
      return [level, trap.adaptive && "adaptive"].filter(Boolean).join(" · ");
    }
    return [color === me && player.name, ratingOf(player)].filter(Boolean).join(" ");
  }
}
