// Holds the one event stream that all tabs share, and forwards each event to the tabs that need it.
// A browser allows six connections to a site, so with a stream per tab, six tabs would leave no
// connection for moves. This module runs in a shared worker, so it must not use `document`.

/** @import { StreamEvent } from "../types.js" */
import { PermanentHttpError, backOff, errorMessage, stream } from "../http.js";

/**
 * @typedef {{ games: string[], lobby: boolean }} Subscription
 * @typedef {{ subscription?: Subscription | null, reopen?: boolean }} MessageFromTab
 *   A null `subscription` removes the tab.
 * @typedef {{ event?: StreamEvent, connectionError?: string | null, refusal?: [string, number], ping?: boolean }} MessageToTab
 *   `refusal` holds the message and status of a permanent HTTP error.
 */

/** The server's limit on the number of games in one stream. */
const MAX_GAMES = 32;

/**
 * The interval between pings. A crashed tab cannot unsubscribe, so a tab that has not answered one
 * ping by the next is removed.
 */
const PING_MS = 60_000;

export class StreamMux {
  /** @type {Map<MessagePort, Subscription>} */
  #tabs = new Map();
  /** @type {Set<MessagePort>} */
  #awaitingPong = new Set();
  /**
   * The latest message of each kind (account, lobby, connection error), to replay to a tab that
   * joins.
   * @type {Map<string, MessageToTab>}
   */
  #latest = new Map();
  #path = "";
  #connection = new AbortController();

  constructor() {
    setInterval(() => {
      for (const port of this.#awaitingPong) this.#handleTabMessage(port, { subscription: null });
      this.#awaitingPong = new Set(this.#tabs.keys());
      this.#broadcast({ ping: true });
    }, PING_MS);
  }

  /** @param {MessagePort} port */
  addTab(port) {
    port.onmessage = ({ data }) => this.#handleTabMessage(port, data);
  }

  /**
   * @param {MessagePort} port
   * @param {MessageFromTab} message
   */
  #handleTabMessage(port, { subscription, reopen }) {
    const before = this.#tabs.get(port);
    this.#awaitingPong.delete(port);
    if (subscription) this.#tabs.set(port, subscription);
    else if (subscription === null) this.#tabs.delete(port);

    const all = [...this.#tabs.values()];
    const games = [...new Set(all.flatMap((tab) => tab.games))].slice(-MAX_GAMES).sort();
    const lobby = all.some((tab) => tab.lobby) ? "&lobby=1" : "";
    const path = all.length > 0 ? `api/trap/stream?games=${games}${lobby}` : "";
    // The server sends `gameFull` only when a stream opens, so a tab that adds a game needs a new
    // stream.
    const needsGame = subscription?.games.some((id) => !before?.games.includes(id));
    if (reopen || needsGame || path !== this.#path) void this.#runStream(path);
    else if (subscription && (!before || subscription.lobby !== before.lobby)) {
      for (const message of this.#latest.values()) port.postMessage(message);
    }
  }

  /** @param {string} path */
  async #runStream(path) {
    this.#connection.abort();
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    this.#path = path;
    this.#latest.clear();
    for (let failures = 1; path && !signal.aborted; await backOff(failures++)) {
      try {
        let received = false;
        for await (const event of stream("GET", path, undefined, signal)) {
          if (!received) this.#broadcast({ connectionError: null }, "trouble");
          received = true;
          failures = 1;
          this.#dispatch(/** @type {StreamEvent} */ (event));
        }
        // The server closes the stream normally when the account changes. Report an error only if
        // the stream closed before sending any event.
        if (!received) throw new Error("The connection to the server was lost.");
      } catch (error) {
        if (signal.aborted) return;
        const refused = error instanceof PermanentHttpError;
        // A members-only site answers 401 once the session has ended, so no event can report the
        // sign-out. Make up that event here.
        if (refused && error.status === 401) {
          this.#latest.clear();
          this.#dispatch({ type: "mine", user: null, games: [], in: [], out: [] });
        }
        this.#broadcast(
          refused
            ? { connectionError: null, refusal: [error.message, error.status] }
            : { connectionError: errorMessage(error) },
          "trouble",
        );
        if (refused) return;
      }
    }
  }

  /** @param {StreamEvent} event */
  #dispatch(event) {
    if (!("gameId" in event)) {
      return this.#broadcast(
        { event },
        ["mine", "lobby"].find((type) => type === event.type),
      );
    }
    for (const [port, { games }] of this.#tabs) {
      if (games.includes(event.gameId)) port.postMessage({ event });
    }
  }

  /**
   * @param {MessageToTab} message
   * @param {string} [cacheKey]
   *   If given, the message is kept for tabs that join later, replacing the previous message with
   *   this key.
   */
  #broadcast(message, cacheKey) {
    if (cacheKey) this.#latest.set(cacheKey, message);
    for (const port of this.#tabs.keys()) port.postMessage(message);
  }
}
