// <trap-alerts>: header links to incoming challenges and to games in which it is the visitor's
// turn. The same alerts appear in the tab's title.

/** @import { AccountEvent } from "../types.js" */
import { fill, html, setText } from "../dom.js";
import { latestAccount, watchAccount } from "../live/live.js";
import { playAlertSound } from "../sound.js";
import { setTitleAlert } from "../title.js";
import { ignoreClicksBriefly } from "./buttons.js";

export class Alerts extends HTMLElement {
  #challenge = html("a", { class: "challenge", hidden: true });
  #turn = html("a", { hidden: true });
  #liveRegion = html("span", { class: "visually-hidden", role: "status" });
  /**
   * Ids of the challenges already seen, so that each plays the alert sound only once.
   * @type {Set<string> | null}
   */
  #knownChallenges = null;

  constructor() {
    super();
    fill(this, {}, this.#challenge, this.#turn, this.#liveRegion);
    watchAccount(null, (account) => this.#show(account));
    addEventListener("hashchange", () => this.#show(latestAccount()));
  }

  /** @param {AccountEvent | null} account */
  #show(account) {
    if (!account) return;
    const here = location.hash.slice(1);
    const turns = account.games.filter((game) => game.isMyTurn && game.gameId !== here);
    const challenges = account.in.filter((challenge) => challenge.id !== here);
    const from = challenges.length > 0 && `Challenge from ${challenges[0].challenger?.name}`;
    updateLink(
      this.#challenge,
      "Challenge",
      challenges.map(({ id }) => id),
      from,
    );
    const against = turns.length > 0 && `Your turn against ${turns[0].opponent.username}`;
    updateLink(
      this.#turn,
      "Your turn",
      turns.map(({ gameId }) => gameId),
      against,
    );

    const count = turns.length + challenges.length;
    setTitleAlert(
      count > 0 ? `(${count}) ${[from, against && "Your turn"].filter(Boolean).join(" · ")}` : "",
    );
    setText(this.#liveRegion, [from, against].filter(Boolean).join(". "));
    const known = this.#knownChallenges;
    if (known && account.in.some(({ id }) => !known.has(id))) playAlertSound();
    this.#knownChallenges = new Set(account.in.map(({ id }) => id));
  }
}

/**
 * Points `link` at the first game or challenge in `ids`. Hides the link if there is no description.
 * @param {HTMLAnchorElement} link
 * @param {string} label
 * @param {string[]} ids
 * @param {string | false} description
 */
function updateLink(link, label, ids, description) {
  link.hidden = !description;
  if (!description) {
    // These attributes name an opponent. After a sign-out, even a hidden link must not keep the
    // name.
    for (const name of ["href", "title", "aria-label"]) link.removeAttribute(name);
    link.replaceChildren();
    return;
  }
  if (link.hash !== `#${ids[0]}`) ignoreClicksBriefly(link);
  link.href = `#${ids[0]}`;
  link.title = link.ariaLabel = description;
  setText(link, label);
  link.dataset.count = ids.length > 1 ? `${ids.length}` : "";
}

customElements.define("trap-alerts", Alerts);
