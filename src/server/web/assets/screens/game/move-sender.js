// Sends the player's move to the server. A move counts as played only when the event stream shows
// it, and as failed only when the server rejects it. Until then it is retried. The request names
// the ply, so a retry cannot play the move twice.

/** @import { Move } from "../../types.js" */
import * as api from "../../api.js";
import { HttpError, backOff } from "../../http.js";
import { reconnect } from "../../live/live.js";

/** If the stream has not shown the move after this long, the board shows it as unconfirmed. */
const UNCONFIRMED_AFTER_MS = 1500;

/**
 * The timeout of the first attempt. It doubles for the second and again for the third, in case the
 * connection is merely slow.
 */
const FIRST_TIMEOUT_MS = 3000;

export class MoveSender {
  /** The move that is waiting for the server's confirmation. @type {Move | null} */
  move = null;
  /** Whether the move has been unconfirmed for longer than `UNCONFIRMED_AFTER_MS`. */
  late = false;
  #sending = new AbortController();
  #gameId;
  #listener;
  #signal;

  /**
   * @param {string} gameId
   * @param {{ late: () => void, rejected: (error: HttpError) => void }} listener
   * @param {AbortSignal} signal
   */
  constructor(gameId, listener, signal) {
    this.#gameId = gameId;
    this.#listener = listener;
    this.#signal = signal;
  }

  /**
   * @param {Move} move
   * @param {number} ply The number of plies played before this move.
   */
  async send(move, ply) {
    this.move = move;
    this.#sending = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#sending.signal]);
    setTimeout(() => {
      if (signal.aborted) return;
      this.late = true;
      this.#listener.late();
      reconnect();
    }, UNCONFIRMED_AFTER_MS);
    for (let failures = 0; !signal.aborted; await backOff(++failures)) {
      const timeout = AbortSignal.timeout(FIRST_TIMEOUT_MS * 2 ** Math.min(failures, 2));
      try {
        await api.gameCommand(this.#gameId, `move/${move.uci}?ply=${ply}`, timeout);
        // The network works again, but a stream that was opened during the outage may be dead.
        if (this.late) reconnect();
        return;
      } catch (error) {
        if (signal.aborted || !(error instanceof HttpError) || error.status === 429) continue;
        this.clear();
        this.#listener.rejected(error);
        // The rejection may mean that this tab missed a change to the game, so fetch the game
        // again.
        reconnect();
      }
    }
  }

  /** Stops sending the pending move. Called when the position changes or the move is rejected. */
  clear() {
    this.#sending.abort();
    this.move = null;
    this.late = false;
  }
}
