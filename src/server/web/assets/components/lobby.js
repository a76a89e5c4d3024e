// <trap-lobby>: who is looking for a game, and the games being played.

/** @import { Challenge, GameSummary, LobbyEvent, AccountEvent } from "../types.js" */
import { fill, html } from "../dom.js";
import { latestAccount, watchLobby, watchAccount } from "../live/live.js";
import { describeSettings, settingsOf, nameWithRating } from "../words.js";
import { linkButton } from "./buttons.js";
import { Diagram } from "./diagram.js";

export class Lobby extends HTMLElement {
  #online = html("small");
  #seeks = html("ul", { class: "rows", "aria-label": "Open games" });
  #games = html("ul", { class: "gallery", "aria-label": "Live games" });
  /** @type {LobbyEvent | null} */
  #latest = null;
  #maxRows;

  /**
   * @param {"h2" | "h3"} heading
   * @param {number} maxRows The limit on the seeks shown, and separately on the games.
   * @param {AbortSignal} signal
   */
  constructor(heading, maxRows, signal) {
    super();
    this.#maxRows = maxRows;
    const links = [
      linkButton("Play a friend", "#challenge"),
      linkButton("Find an opponent", "#challenge?to=anyone"),
    ];
    const title = html(
      "div",
      { class: "title-row" },
      html(heading, {}, "Play people"),
      this.#online,
    );
    fill(
      this,
      { class: "column" },
      html(
        "section",
        { class: "card padded" },
        title,
        html("div", { class: "buttons" }, ...links),
        this.#seeks,
      ),
      html("section", { class: "card padded" }, html(heading, {}, "Live games"), this.#games),
    );
    watchLobby(signal, (lobby) => {
      this.#latest = lobby;
      this.#draw();
    });
    watchAccount(signal, () => this.#draw());
    this.addEventListener("pointerleave", () => this.#draw());
  }

  #draw() {
    const lobby = this.#latest;
    const account = latestAccount();
    if (!lobby) return;
    const own = [...(account?.in ?? []), ...(account?.out ?? [])];
    const seeks = lobby.seeks.filter(({ id }) => !own.some((challenge) => challenge.id === id));
    const offers = [...own, ...seeks.slice(0, this.#maxRows)].map((offer) =>
      offerRow(offer, account),
    );
    // While the mouse is over the lobby, rows must not move, so a row that has gone is only greyed
    // out.
    const keepRows = matchMedia("(hover: hover)").matches && this.matches(":hover");
    this.#online.textContent = lobby.online > 0 ? `${lobby.online} online` : "";
    updateList(this.#seeks, offers, keepRows, "Nobody is waiting for a game.");
    updateList(
      this.#games,
      lobby.games.slice(0, this.#maxRows).map(gameTile),
      keepRows,
      "None just now.",
    );
  }
}

/**
 * Updates `list` to show `links`. A link that was already listed keeps its element, and so its
 * focus.
 * @param {HTMLElement} list
 * @param {HTMLAnchorElement[]} links
 * @param {boolean} keepRows
 * @param {string} emptyText
 */
function updateList(list, links, keepRows, emptyText) {
  const fresh = new Map(links.map((link) => [link.hash, link]));
  list.querySelector(".empty")?.remove();
  for (const old of list.querySelectorAll("a")) {
    const link = fresh.get(old.hash);
    fresh.delete(old.hash);
    old.classList.toggle("unavailable", !link);
    if (link) old.replaceChildren(...link.childNodes);
    else if (!keepRows) old.parentElement?.remove();
  }
  list.append(...[...fresh.values()].map((link) => html("li", {}, link)));
  if (list.childElementCount === 0) list.append(html("li", { class: "empty" }, emptyText));
}

/**
 * @param {Challenge} challenge
 * @param {AccountEvent | null} account
 */
function offerRow(challenge, account) {
  const { id, challenger, destUser, direction } = challenge;
  const own = challenger?.id === account?.user?.id;
  const who =
    own || !challenger
      ? `You, waiting${destUser ? ` for ${destUser.name}` : ""}`
      : nameWithRating(challenger);
  const name = html("strong", {}, direction === "in" ? `${who} challenges you ` : `${who} `);
  return html(
    "a",
    { href: `#${id}` },
    name,
    html("small", {}, describeSettings(settingsOf(challenge))),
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
    html("small", {}, describeSettings(game)),
  );
}

customElements.define("trap-lobby", Lobby);
