// <trap-player>: the bar above or below a board, with a player's name, material lead and clock.

/** @import { Color, PiecePlacement, Role } from "../types.js" */
import { fill, html, setText } from "../dom.js";
import { capitalised, opposite, plural, signed } from "../words.js";
import { pieceIcon } from "./board/pieces.js";

/** With less time left than this, the clock turns red and shows tenths of a second. */
const LOW_MS = 10_000;
const TICK_MS = 100;

/** @type {Role[]} */
const BY_VALUE = ["queen", "rook", "bishop", "knight", "pawn"];

export class PlayerBar extends HTMLElement {
  /** @readonly */
  color;
  #name = html("span", { class: "name" });
  #detail = html("small");
  #ratingChange = html("b");
  #material = html("span", { class: "taken" });
  #clock = html("span", { class: "clock", role: "timer", hidden: true });
  #millisLeft = 0;
  /**
   * `performance.now()` when the server last reported the clock. Null while the clock is stopped.
   * @type {number | null}
   */
  #runningSince = null;
  #ticker = 0;

  /**
   * @param {Color} color
   * @param {string | Node} name
   */
  constructor(color, name) {
    super();
    this.#name.append(name);
    this.color = color;
    this.#clock.ariaLabel = `${capitalised(color)}'s clock`;
    const side = html("span", { class: "visually-hidden" }, `${capitalised(color)}: `);
    const king = pieceIcon({ color, role: "king" });
    fill(
      this,
      {},
      king,
      side,
      this.#name,
      this.#detail,
      this.#ratingChange,
      this.#material,
      this.#clock,
    );
  }

  connectedCallback() {
    this.#ticker = setInterval(() => {
      if (this.#runningSince !== null) this.#tick();
    }, TICK_MS);
  }

  disconnectedCallback() {
    clearInterval(this.#ticker);
  }

  /**
   * @param {string} detail The bot's level, or a player's rating.
   * @param {number | null} ratingChange Rating points won or lost in this game.
   */
  describe(detail, ratingChange) {
    setText(this.#detail, detail);
    setText(this.#ratingChange, ratingChange === null ? "" : signed(ratingChange));
    this.#ratingChange.className = `result ${ratingChange !== null && ratingChange < 0 ? "lost" : "won"}`;
  }

  /**
   * @param {number} millisLeft
   * @param {boolean} running
   */
  setClock(millisLeft, running) {
    this.#millisLeft = millisLeft;
    this.#runningSince = running ? performance.now() : null;
    this.#clock.hidden = false;
    this.#clock.classList.toggle("running", running);
    this.#tick();
  }

  /**
   * Shows this player's material lead, as icons of the opponent's pieces.
   * @param {PiecePlacement} placement
   */
  showMaterial(placement) {
    const icons = BY_VALUE.flatMap((role) => {
      const ofRole = [...placement.values()].filter((piece) => piece.role === role);
      const lead = ofRole.reduce((sum, piece) => sum + (piece.color === this.color ? 1 : -1), 0);
      return Array.from({ length: lead }, () => pieceIcon({ color: opposite(this.color), role }));
    });
    this.#material.replaceChildren(...icons);
  }

  #tick() {
    const spent = this.#runningSince === null ? 0 : performance.now() - this.#runningSince;
    const millis = Math.max(0, this.#millisLeft - spent);
    setText(this.#clock, formatClock(millis));
    this.#clock.classList.toggle("low", millis < LOW_MS);
  }
}

/** @param {number} millis */
function formatClock(millis) {
  const [hours, minutes, seconds] = [3_600_000, 60_000, 1000].map((unit) =>
    Math.floor(millis / unit),
  );
  const two = (/** @type {number} */ count) => `${count % 60}`.padStart(2, "0");
  if (hours >= 24)
    return `${plural(Math.floor(hours / 24), "day")}${hours % 24 ? ` ${hours % 24} h` : ""}`;
  if (hours > 0) return `${hours}:${two(minutes)}:${two(seconds)}`;
  return `${minutes}:${two(seconds)}${millis < LOW_MS ? `.${Math.floor(millis / 100) % 10}` : ""}`;
}

customElements.define("trap-player", PlayerBar);
