// Carries the player's move to the server. A move counts as played only when the stream shows it,
// and as failed only when the server says so. In between it is sent again, which its ply makes safe.

/** @import { Move } from "../../types.js" */
import * as api from "../../api.js";
import { Rejection, backOff } from "../../http.js";
import { reconnect } from "../../live/live.js";

/** A move that is not on the stream after this long must stop looking played. */
const DOUBT_MS = 1500;

/** How long the first try may take. Each later one has twice as long, for a link that is only slow. */
const FIRST_TRY_MS = 3000;

export class Courier {
  /** The move on its way. @type {Move | null} */
  move = null;
  /** Whether it has been on its way for too long. */
  late = false;
  #trip = new AbortController();
  #gameId;
  #listener;
  #signal;

  /**
   * @param {string} gameId
   * @param {{ late: () => void, rejected: (error: Rejection) => void }} listener
   * @param {AbortSignal} signal
   */
  constructor(gameId, listener, signal) {
    this.#gameId = gameId;
    this.#listener = listener;
    this.#signal = signal;
  }

  /**
   * @param {Move} move
   * @param {number} ply How many moves come before it.
   */
  async send(move, ply) {
    this.move = move;
    const trip = AbortSignal.any([this.#signal, (this.#trip = new AbortController()).signal]);
    setTimeout(() => {
      if (trip.aborted) return;
      this.late = true;
      this.#listener.late();
      reconnect();
    }, DOUBT_MS);
    for (let failures = 0; !trip.aborted; await backOff(++failures)) {
      const limit = AbortSignal.timeout(FIRST_TRY_MS * 2 ** Math.min(failures, 2));
      try {
        await api.command(this.#gameId, `move/${move.uci}?ply=${ply}`, limit);
        // Requests get through again, so a stream opened in the meantime may be the dead one.
        if (this.late) reconnect();
        return;
      } catch (error) {
        if (trip.aborted || !(error instanceof Rejection) || error.status === 429) continue;
        this.forget();
        this.#listener.rejected(error);
        // The refusal may mean that the game has moved on unheard.
        reconnect();
      }
    }
  }

  /** The game has moved on, with the move or without it. */
  forget() {
    this.#trip.abort();
    this.move = null;
    this.late = false;
  }
}
