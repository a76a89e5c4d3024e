// <trap-lobby>: who is looking for a game, and the games being played.

/** @import { Challenge, GameSummary, LobbyLine, Mine } from "../types.js" */
import { fill, html } from "../dom.js";
import { latestMine, watchLobby, watchMine } from "../live/live.js";
import { conditions, conditionsOf, titled } from "../words.js";
import { linkButton } from "./buttons.js";
import { Diagram } from "./diagram.js";

export class Lobby extends HTMLElement {
  #online = html("small");
  #seeks = html("ul", { class: "rows", "aria-label": "Open games" });
  #games = html("ul", { class: "gallery", "aria-label": "Live games" });
  /** @type {LobbyLine | null} */
  #line = null;
  #most;

  /**
   * @param {"h2" | "h3"} heading
   * @param {number} most Of each list.
   * @param {AbortSignal} signal
   */
  constructor(heading, most, signal) {
    super();
    this.#most = most;
    const ways = [
      linkButton("Play a friend", "#challenge"),
      linkButton("Find an opponent", "#challenge?to=anyone"),
    ];
    const title = html("div", { class: "titled" }, html(heading, {}, "Play people"), this.#online);
    fill(
      this,
      { class: "column" },
      html(
        "section",
        { class: "card padded" },
        title,
        html("div", { class: "buttons" }, ...ways),
        this.#seeks,
      ),
      html("section", { class: "card padded" }, html(heading, {}, "Live games"), this.#games),
    );
    watchLobby(signal, (line) => {
      this.#line = line;
      this.#draw();
    });
    watchMine(signal, () => this.#draw());
    this.addEventListener("pointerleave", () => this.#draw());
  }

  #draw() {
    const [line, mine] = [this.#line, latestMine()];
    if (!line) return;
    const own = [...(mine?.in ?? []), ...(mine?.out ?? [])];
    const seeks = line.seeks.filter(({ id }) => !own.some((challenge) => challenge.id === id));
    const offers = [...own, ...seeks.slice(0, this.#most)].map((offer) => offerRow(offer, mine));
    // With a mouse over the lists, rows keep their places: one that has gone is only greyed.
    const still = matchMedia("(hover: hover)").matches && this.matches(":hover");
    this.#online.textContent = line.online > 0 ? `${line.online} online` : "";
    arrange(this.#seeks, offers, still, "Nobody is waiting for a game.");
    arrange(this.#games, line.games.slice(0, this.#most).map(gameTile), still, "None just now.");
  }
}

/**
 * Brings a list up to date. A link that stays is the same element, so that it keeps the focus.
 * @param {HTMLElement} list
 * @param {HTMLAnchorElement[]} links
 * @param {boolean} still
 * @param {string} otherwise
 */
function arrange(list, links, still, otherwise) {
  const fresh = new Map(links.map((link) => [link.hash, link]));
  list.querySelector(".empty")?.remove();
  for (const old of list.querySelectorAll("a")) {
    const link = fresh.get(old.hash);
    fresh.delete(old.hash);
    old.classList.toggle("unavailable", !link);
    if (link) old.replaceChildren(...link.childNodes);
    else if (!still) old.parentElement?.remove();
  }
  list.append(...[...fresh.values()].map((link) => html("li", {}, link)));
  if (list.childElementCount === 0) list.append(html("li", { class: "empty" }, otherwise));
}

/**
 * @param {Challenge} challenge
 * @param {Mine | null} mine
 */
function offerRow(challenge, mine) {
  const { id, challenger, destUser, direction } = challenge;
  const own = challenger?.id === mine?.user?.id;
  const who =
    own || !challenger
      ? `You, waiting${destUser ? ` for ${destUser.name}` : ""}`
      : titled(challenger);
  const name = html("strong", {}, direction === "in" ? `${who} challenges you ` : `${who} `);
  return html(
    "a",
    { href: `#${id}` },
    name,
    html("small", {}, conditions(conditionsOf(challenge))),
  );
}

/** @param {GameSummary} game */
function gameTile(game) {
  const { white, black } = game.players;
  return html(
    "a",
    { href: `#${game.id}` },
    new Diagram(game.lastFen, "white", game.lastMove),
    html("strong", {}, `${white.name} – ${black.name} `),
    html("small", {}, conditions(game)),
  );
}

customElements.define("trap-lobby", Lobby);
