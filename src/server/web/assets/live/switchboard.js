// Holds the one stream that all tabs share, and hands each tab its lines. A browser gives a site six
// connections, so a stream for each tab would leave the sixth tab none for its moves.
// It runs in a shared worker, so it must not touch the document.

/** @import { Line } from "../types.js" */
import { Refusal, backOff, reason, stream } from "../http.js";

/**
 * @typedef {{ games: string[], lobby: boolean }} Wants
 * @typedef {{ wants?: Wants | null, reopen?: boolean }} Order From a tab. Wanting null signs it off.
 * @typedef {{ line?: Line, trouble?: string | null, refusal?: [string, number], ping?: boolean }} Notice To a tab.
 */

/** The most games that the server follows on one stream. */
const MOST_GAMES = 32;

/** A tab that has crashed cannot sign off, so one that has not answered in this time is dropped. */
const PING_MS = 60_000;

export class Switchboard {
  /** @type {Map<MessagePort, Wants>} */
  #tabs = new Map();
  /** @type {Set<MessagePort>} */
  #silent = new Set();
  /** What a tab that joins must be told to be up to date. @type {Map<string, Notice>} */
  #latest = new Map();
  #path = "";
  #connection = new AbortController();

  constructor() {
    setInterval(() => {
      for (const port of this.#silent) this.#obey(port, { wants: null });
      this.#silent = new Set(this.#tabs.keys());
      this.#tell({ ping: true });
    }, PING_MS);
  }

  /** @param {MessagePort} port */
  admit(port) {
    port.onmessage = ({ data }) => this.#obey(port, data);
  }

  /**
   * @param {MessagePort} port
   * @param {Order} order
   */
  #obey(port, { wants, reopen }) {
    const before = this.#tabs.get(port);
    this.#silent.delete(port);
    if (wants) this.#tabs.set(port, wants);
    else if (wants === null) this.#tabs.delete(port);

    const all = [...this.#tabs.values()];
    const games = [...new Set(all.flatMap((tab) => tab.games))].slice(-MOST_GAMES).sort();
    const lobby = all.some((tab) => tab.lobby) ? "&lobby=1" : "";
    const path = all.length > 0 ? `api/trap/stream?games=${games}${lobby}` : "";
    // Only a new connection brings a whole game.
    const needsGame = wants?.games.some((id) => !before?.games.includes(id));
    if (reopen || needsGame || path !== this.#path) void this.#follow(path);
    else if (wants && (!before || wants.lobby !== before.lobby)) {
      for (const notice of this.#latest.values()) port.postMessage(notice);
    }
  }

  /** @param {string} path */
  async #follow(path) {
    this.#connection.abort();
    const { signal } = (this.#connection = new AbortController());
    this.#path = path;
    this.#latest.clear();
    for (let failures = 1; path && !signal.aborted; await backOff(failures++)) {
      try {
        let through = false;
        for await (const line of stream("GET", path, undefined, signal)) {
          if (!through) this.#tell({ trouble: null }, "trouble");
          [through, failures] = [true, 1];
          this.#pass(/** @type {Line} */ (line));
        }
        // The server ends a stream when its account changes; only a second end in a row is trouble.
        if (!through) throw new Error("The connection to the server was lost.");
      } catch (error) {
        if (signal.aborted) return;
        const refused = error instanceof Refusal;
        // A members-only site refuses the stream once the session has ended, so it cannot say so itself.
        if (refused && error.status === 401) {
          this.#latest.clear();
          this.#pass({ type: "mine", user: null, games: [], in: [], out: [] });
        }
        this.#tell(
          refused
            ? { trouble: null, refusal: [error.message, error.status] }
            : { trouble: reason(error) },
          "trouble",
        );
        if (refused) return;
      }
    }
  }

  /** @param {Line} line */
  #pass(line) {
    if (!("gameId" in line)) {
      return this.#tell(
        { line },
        ["mine", "lobby"].find((type) => type === line.type),
      );
    }
    for (const [port, { games }] of this.#tabs) {
      if (games.includes(line.gameId)) port.postMessage({ line });
    }
  }

  /**
   * @param {Notice} notice
   * @param {string} [subject] Keeps the notice, until the next on this subject, for tabs that join.
   */
  #tell(notice, subject) {
    if (subject) this.#latest.set(subject, notice);
    for (const port of this.#tabs.keys()) port.postMessage(notice);
  }
}
