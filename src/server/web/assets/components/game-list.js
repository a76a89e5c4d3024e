// <trap-games>: a list of one player's games, newest first, with a button that loads older ones.
// It is refetched whenever one of the visitor's games starts, ends or gets a move.

/** @import { GameSummary } from "../types.js" */
import * as api from "../api.js";
import { withRetries } from "../connection.js";
import { fill, html, setText } from "../dom.js";
import { SHORT_END_REASONS, isAborted, isRunning } from "../endings.js";
import { errorMessage } from "../http.js";
import { watchAccount } from "../live/live.js";
import { capitalised, describeSettings, opposite, plural, signed } from "../words.js";
import { turnOf } from "../squares.js";
import { button } from "./buttons.js";
import { Diagram } from "./diagram.js";

/** @typedef {{ games: GameSummary[], more: boolean }} GamesPage */

/**
 * @typedef {object} GameListSource
 * @property {string} [user] Whose games are listed. Defaults to the visitor.
 * @property {boolean} own Whether the games are the visitor's own.
 * @property {number} pageSize
 * @property {(games: GameSummary[]) => void} [onRefresh] Called with the refetched games.
 */

/** The server's limit on the number of games in one response. */
const MAX_PAGE_SIZE = 100;

const times = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export class GameList extends HTMLElement {
  #list = html("ul");
  #note = html("p", { class: "empty", role: "status" });
  #older = button("Older games", () => this.#loadOlder());
  /** Each listed game's link, by the game's id. @type {Map<string, HTMLAnchorElement>} */
  #links = new Map();
  #oldest = 0;
  #refreshing = new AbortController();
  #source;

  /**
   * @param {GamesPage} first
   * @param {GameListSource} source
   * @param {AbortSignal} signal
   */
  constructor(first, source, signal) {
    super();
    this.#source = source;
    fill(this, {}, this.#list, this.#older, this.#note);
    this.#add(first);
    if (first.games.length === 0) setText(this.#note, "None yet.");

    const running = first.games.filter(({ status }) => isRunning(status));
    let shown = progressKey(running);
    watchAccount(signal, ({ games }) => {
      const current = progressKey(games.map(({ gameId, lastMove }) => ({ id: gameId, lastMove })));
      if (current !== shown) void this.#refresh(signal);
      shown = current;
    });
  }

  /**
   * Updates the rows in place, so that none loses the focus, and adds the games begun since.
   * @param {AbortSignal} leaving
   */
  async #refresh(leaving) {
    this.#refreshing.abort();
    this.#refreshing = new AbortController();
    const signal = AbortSignal.any([leaving, this.#refreshing.signal]);
    const { user, own, pageSize, onRefresh } = this.#source;
    const count = Math.min(this.#links.size + pageSize, MAX_PAGE_SIZE);
    // A refusal means that the session or the account has ended, which the router handles.
    const page = await withRetries(signal, () => api.games(count, undefined, user)).catch(
      () => null,
    );
    if (!page) return;
    for (const game of page.games.toReversed()) {
      const link = row(game, own);
      const listed = this.#links.get(game.id);
      if (listed) listed.replaceChildren(...link.childNodes);
      else if (game.createdAt > this.#oldest) {
        this.#links.set(game.id, link);
        this.#list.prepend(html("li", {}, link));
        setText(this.#note, "");
      }
    }
    onRefresh?.(page.games);
  }

  async #loadOlder() {
    const { user, pageSize } = this.#source;
    try {
      const page = await api.games(pageSize, this.#oldest, user);
      this.#add(page)[0]?.focus();
      const count = plural(this.#list.childElementCount, "game");
      setText(this.#note, page.more ? `The latest ${count}.` : `That is all: ${count}.`);
    } catch (error) {
      setText(this.#note, `No older games were loaded. ${errorMessage(error)}`);
    }
  }

  /** @param {GamesPage} page */
  #add({ games, more }) {
    const links = games.map((game) => row(game, this.#source.own));
    games.forEach(({ id }, index) => this.#links.set(id, links[index]));
    this.#list.append(...links.map((link) => html("li", {}, link)));
    this.#oldest = games.at(-1)?.createdAt ?? this.#oldest;
    this.#older.hidden = !more;
    return links;
  }
}

/**
 * A key that changes whenever a running game starts, ends or gets a move.
 * @param {{ id: string, lastMove?: string | null }[]} running
 */
const progressKey = (running) =>
  running
    .map(({ id, lastMove }) => `${id} ${lastMove ?? ""}`)
    .sort()
    .join();

/** @type {(game: GameSummary, own: boolean) => [kind: string, words: string]} */
function result({ status, winner, color, lastFen }, own) {
  if (isRunning(status)) {
    return ["running", own && turnOf(lastFen) === color ? "Your turn" : "In play"];
  }
  if (isAborted(status)) return ["aborted", "Aborted"];
  if (!winner) return ["draw", "Draw"];
  return winner === color ? ["won", "Won"] : ["lost", "Lost"];
}

/**
 * @param {GameSummary} game
 * @param {boolean} own
 */
function row(game, own) {
  const { opponent } = game;
  const points = game.ratingDiff?.[game.color] ?? null;
  const level = game.players[opposite(game.color)].title === "BOT" && game.trapLevel;
  const [kind, words] = result(game, own);
  const cause = kind !== "aborted" && SHORT_END_REASONS[game.ending?.reason ?? ""];
  const coloured = (/** @type {string} */ text) => html("b", { class: `result ${kind}` }, text);
  const text = html(
    "span",
    {},
    html("strong", {}, level ? `${opponent}, level ${level} ` : `${opponent} `),
    html(
      "span",
      {},
      coloured(words),
      cause && ` ${cause}`,
      " · ",
      html("span", { class: "length" }, plural(Math.ceil(game.plies / 2), "move")),
      " ",
      points !== null && coloured(`${signed(points)} `),
    ),
    html("small", {}, `${capitalised(game.color)} · ${describeSettings(game)} `),
    html("small", {}, times.format(game.createdAt)),
  );
  return html(
    "a",
    { href: `#${game.id}` },
    new Diagram(game.lastFen, game.color, game.lastMove),
    text,
  );
}

customElements.define("trap-games", GameList);
