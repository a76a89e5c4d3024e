// <trap-alerts>: what waits for the visitor elsewhere, on every screen and in the tab's title.

/** @import { Mine } from "../types.js" */
import { fill, html, setText } from "../dom.js";
import { latestMine, watchMine } from "../live/live.js";
import { chime } from "../sound.js";
import { setTitleAlert } from "../title.js";
import { settle } from "./buttons.js";

export class Alerts extends HTMLElement {
  #challenge = html("a", { class: "challenge", hidden: true });
  #turn = html("a", { hidden: true });
  #spoken = html("span", { class: "unseen", role: "status" });
  /** The challenges that have been sounded. @type {Set<string> | null} */
  #heard = null;

  constructor() {
    super();
    fill(this, {}, this.#challenge, this.#turn, this.#spoken);
    watchMine(null, (mine) => this.#show(mine));
    addEventListener("hashchange", () => this.#show(latestMine()));
  }

  /** @param {Mine | null} mine */
  #show(mine) {
    if (!mine) return;
    const here = location.hash.slice(1);
    const turns = mine.games.filter((game) => game.isMyTurn && game.gameId !== here);
    const challenges = mine.in.filter((challenge) => challenge.id !== here);
    const from = challenges.length > 0 && `Challenge from ${challenges[0].challenger?.name}`;
    point(
      this.#challenge,
      "Challenge",
      challenges.map(({ id }) => id),
      from,
    );
    const against = turns.length > 0 && `Your turn against ${turns[0].opponent.username}`;
    point(
      this.#turn,
      "Your turn",
      turns.map(({ gameId }) => gameId),
      against,
    );

    const count = turns.length + challenges.length;
    setTitleAlert(
      count > 0 ? `(${count}) ${[from, against && "Your turn"].filter(Boolean).join(" · ")}` : "",
    );
    setText(this.#spoken, [from, against].filter(Boolean).join(". "));
    const heard = this.#heard;
    if (heard && mine.in.some(({ id }) => !heard.has(id))) chime();
    this.#heard = new Set(mine.in.map(({ id }) => id));
  }
}

/**
 * Points a link at the first of some games or challenges, or hides it.
 * @param {HTMLAnchorElement} link
 * @param {string} label
 * @param {string[]} ids
 * @param {string | false} description
 */
function point(link, label, ids, description) {
  link.hidden = !description;
  if (!description) {
    // They name an opponent, who must not outlast the session even in a hidden link.
    for (const name of ["href", "title", "aria-label"]) link.removeAttribute(name);
    link.replaceChildren();
    return;
  }
  if (link.hash !== `#${ids[0]}`) settle(link);
  link.href = `#${ids[0]}`;
  link.title = link.ariaLabel = description;
  setText(link, label);
  link.dataset.count = ids.length > 1 ? `${ids.length}` : "";
}

customElements.define("trap-alerts", Alerts);
