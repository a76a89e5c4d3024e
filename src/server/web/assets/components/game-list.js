// <trap-games>: a list of one player's games, newest first, with a button that loads older ones.

/** @import { GameSummary } from "../types.js" */
import { fill, html, setText } from "../dom.js";
import { SHORT_END_REASONS, isAborted, isRunning } from "../endings.js";
import { errorMessage } from "../http.js";
import { capitalised, describeSettings, opposite, plural, signed } from "../words.js";
import { turnOf } from "../squares.js";
import { button } from "./buttons.js";
import { Diagram } from "./diagram.js";

/** @typedef {{ games: GameSummary[], more: boolean }} GamesPage */

const times = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export class GameList extends HTMLElement {
  #list = html("ul");
  #note = html("p", { class: "empty", role: "status" });
  #older = button("Older games", () => this.#loadOlder());
  #oldest = 0;
  #fetchOlder;
  #own;

  /**
   * @param {GamesPage} first
   * @param {(before: number) => Promise<GamesPage>} fetchOlder
   * @param {boolean} own Whether the games are the visitor's own.
   */
  constructor(first, fetchOlder, own) {
    super();
    this.#fetchOlder = fetchOlder;
    this.#own = own;
    fill(this, {}, this.#list, this.#older, this.#note);
    this.#add(first);
    if (first.games.length === 0) setText(this.#note, "None yet.");
  }

  async #loadOlder() {
    try {
      const page = await this.#fetchOlder(this.#oldest);
      this.#add(page)[0]?.focus();
      const count = plural(this.#list.childElementCount, "game");
      setText(this.#note, page.more ? `The latest ${count}.` : `That is all: ${count}.`);
    } catch (error) {
      setText(this.#note, `No older games were loaded. ${errorMessage(error)}`);
    }
  }

  /** @param {GamesPage} page */
  #add({ games, more }) {
    const links = games.map((game) => row(game, this.#own));
    this.#list.append(...links.map((link) => html("li", {}, link)));
    this.#oldest = games.at(-1)?.createdAt ?? this.#oldest;
    this.#older.hidden = !more;
    return links;
  }
}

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
