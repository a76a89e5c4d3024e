// The screen of a challenge whose game has not started. The challenger waits here, and others can
// accept or decline.

/** @import { ScreenContext } from "../../router.js" */
/** @import { Challenge, Session } from "../../types.js" */
import * as api from "../../api.js";
import { lastLevel, playButton } from "../../play-bot.js";
import { button, linkButton, ignoreClicksBriefly } from "../../components/buttons.js";
import { Diagram } from "../../components/diagram.js";
import { problemLine } from "../../components/fields.js";
import { shareField } from "../../components/share-field.js";
import { withRetries } from "../../connection.js";
import { html, setText } from "../../dom.js";
import { describeNewGameLimits } from "../../endings.js";
import { PermanentHttpError, errorMessage } from "../../http.js";
import { watchChallenges, watchGame, watchLobby, watchAccount } from "../../live/live.js";
import { navigate } from "../../router.js";
import { ensureAccount, isNamed } from "../../session.js";
import { playAlertSound } from "../../sound.js";
import { setTitle } from "../../title.js";
import {
  capitalised,
  describeSettings,
  settingsOf,
  opposite,
  nameWithRating,
} from "../../words.js";

/** How long a seek waits in the lobby before the page suggests playing the bot instead. */
const OFFER_BOT_AFTER_MS = 10_000;

/**
 * @param {Challenge} challenge
 * @param {Session} session
 * @param {ScreenContext} context
 */
export function showChallenge(challenge, session, { query, signal, mount }) {
  const { id, challenger, destUser, color, initialFen } = challenge;
  const own = challenger !== null && challenger.id === session.user?.id;
  const terms = settingsOf(challenge);
  // If an open challenge has no player yet, `?color=` in its link chooses the colour of the first
  // to accept.
  const queryColor = challenger ? null : query.get("color");
  const requestedColor = queryColor === "white" || queryColor === "black" ? queryColor : undefined;
  const side =
    requestedColor ?? (color === "random" ? null : own || !challenger ? color : opposite(color));
  const heading = html("h2", {}, headline(challenge, own));
  const problem = problemLine();
  const reportingErrors = (/** @type {() => Promise<unknown>} */ action) => () =>
    action().catch((error) => {
      // A 404 means that somebody else accepted first, or the challenge was cancelled. Reload the
      // screen to show which.
      if (error instanceof PermanentHttpError && error.status === 404) navigate(id);
      else setText(problem, errorMessage(error));
    });
  let leaving = false;
  const leave = (/** @type {"cancel" | "decline"} */ how) => async () => {
    leaving = true;
    await api.answerChallenge(id, how).finally(() => (leaving = false));
    navigate("");
  };
  const accept = async () => {
    await ensureAccount();
    await api.answerChallenge(id, "accept", requestedColor);
    if (!signal.aborted) navigate(id);
  };
  const ratedForGuest = terms.rated && !isNamed(session.user);
  // A guest may accept a rated invitation, which then does not count, but not a rated seek.
  const needsName = ratedForGuest && !destUser && !challenge.urlWhite;
  const answers = [
    button("Accept", reportingErrors(accept), { class: "primary" }),
    destUser && button("Decline", reportingErrors(leave("decline"))),
  ];
  const withdraw = button("Withdraw", reportingErrors(leave("cancel")));
  const buttons = own ? [withdraw] : needsName ? accountLinks(session, id) : answers;
  const guestNote = needsName
    ? "This game is rated, so only a player with a name can accept it."
    : "A game with a guest is never rated.";
  const body = html(
    "div",
    { class: "column" },
    html(
      "p",
      {},
      `${describeSettings(terms)}. ${side ? `You play ${capitalised(side)}` : "The site picks the colours"}.`,
    ),
    ratedForGuest && html("p", {}, guestNote),
    initialFen && new Diagram(initialFen, side ?? "white"),
    own && !destUser && invitationLink(challenge),
    html("div", { class: "buttons even" }, ...buttons),
    problem,
    html("small", {}, describeNewGameLimits(session, terms, false)),
    !session.user &&
      html(
        "p",
        {},
        "It is chess, but only a trapped piece can be captured. ",
        html("a", { href: "#learn" }, "Take the lesson"),
      ),
  );
  setTitle(heading.textContent ?? "");
  mount(
    html(
      "div",
      { class: "page narrow offer" },
      html("section", { class: "card padded" }, heading, body),
    ),
  );
  if (own) offerBot(challenge, session, body, problem, signal);

  watchOutcome(challenge, signal, (title, text) => {
    if (leaving) return;
    const homeLink = linkButton("Go to the start", "#");
    setText(heading, title);
    setTitle(title);
    body.replaceChildren(html("p", { role: "alert" }, text), homeLink);
    ignoreClicksBriefly(homeLink);
  });
}

/**
 * Links to sign up and to sign in, which return to the challenge afterwards.
 * @param {Session} session
 * @param {string} id
 */
const accountLinks = ({ registration }, id) => [
  registration === "open" &&
    linkButton("Choose a name", `#signup?then=${id}`, { class: "primary" }),
  linkButton("Sign in", `#signin?then=${id}`),
];

/** @type {(challenge: Challenge, own: boolean) => string} */
function headline({ challenger, destUser }, own) {
  if (own) return `Waiting for ${destUser?.name ?? "an opponent"}`;
  if (!challenger) return "An open game";
  return `${nameWithRating(challenger)} ${destUser ? "challenges you" : "offers a game"}`;
}

/**
 * Opens the game when it starts, and rebuilds the screen if the first seat changes hands. Calls
 * `closed` with the reason if the challenge is declined or cancelled.
 * @param {Challenge} shown
 * @param {AbortSignal} signal
 * @param {(title: string, text: string) => void} closed
 */
function watchOutcome(shown, signal, closed) {
  const { id } = shown;
  let wasOpen = false;
  let outcome = ["No longer on offer", "This offer is closed."];
  watchChallenges(signal, ({ type, challenge: { id: which, destUser, declineReason } }) => {
    if (which !== id || type !== "challengeDeclined") return;
    outcome = [
      `${destUser?.name} declined`,
      destUser?.title === "BOT" ? (declineReason ?? "") : "There will be no game this time.",
    ];
  });
  const rebuild = () => navigate(location.hash.slice(1));
  const openGame = () => {
    playAlertSound();
    navigate(id);
  };
  const recheck = async () => {
    try {
      const { challenger } = await withRetries(signal, () => api.challenge(id));
      if (challenger?.id !== shown.challenger?.id) rebuild();
    } catch {
      if (!signal.aborted) closed(outcome[0], outcome[1]);
    }
  };
  // Somebody who is only looking at an invitation or a seek is not told of it in their account's
  // events. Each new connection starts with `noGame` or `gameFull`, which covers a missed change.
  /** @param {import("../../types.js").GameEvent} event */
  const onEvent = (event) => {
    if (event.type === "gameFull" || (event.type === "offerChanged" && event.started)) openGame();
    else if (event.type === "offerChanged" || event.type === "noGame") void recheck();
  };
  if (!shown.destUser) watchGame(id, signal, onEvent, () => {});
  watchAccount(signal, (account) => {
    if (account.games.some((game) => game.gameId === id)) return openGame();
    const isOpen = [...account.in, ...account.out].some((challenge) => challenge.id === id);
    if (shown.destUser && !isOpen) {
      if (wasOpen) closed(outcome[0], outcome[1]);
      else void recheck();
    }
    wasOpen = isOpen;
  });
}

/** @param {string} url */
const isLocal = (url) => /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);

/** @param {Challenge} challenge */
function invitationLink({ id, url }) {
  // Prefer the URL that the visitor is using. If that is localhost and the server's own URL is not,
  // use the server's.
  const here = new URL(`#${id}`, location.href).href;
  const address = isLocal(here) && !isLocal(url) ? url : here;
  const note = isLocal(address)
    ? "This link works only on this computer. For others, the server must listen on the network, and you must open it by that address."
    : "Whoever accepts it first plays you.";
  return html("div", {}, shareField("Link to send", address).element, html("small", {}, note));
}

/**
 * If the challenge is a seek, says that it is listed in the lobby. After `OFFER_BOT_AFTER_MS`, adds
 * a button that plays the bot with the same settings.
 * @param {Challenge} challenge
 * @param {Session} session
 * @param {HTMLElement} body
 * @param {HTMLElement} problem
 * @param {AbortSignal} signal
 */
function offerBot(challenge, { bot }, body, problem, signal) {
  const terms = () => ({
    ...settingsOf(challenge),
    color: challenge.color,
    trapLevel: lastLevel(bot),
  });
  // Cancel the seek when the game against the bot starts, so that the visitor is not put in two
  // games.
  const started = (/** @type {string} */ game) => {
    navigate(game);
    api.answerChallenge(challenge.id, "cancel").catch(() => {});
  };
  const report = (/** @type {string} */ text) => setText(problem, text);
  const play = playButton(`Play ${bot.name} instead`, terms, report, signal, started);
  const listed = html("p");
  const offer = html("div", { class: "column", role: "status" }, listed);
  let timer = 0;
  watchLobby(signal, ({ seeks }) => {
    if (timer || !seeks.some(({ id }) => id === challenge.id)) return;
    setText(listed, "Your game is listed in the lobby.");
    if (!bot.online) return;
    timer = setTimeout(() => {
      listed.append(" Nobody has come yet.");
      offer.append(play);
    }, OFFER_BOT_AFTER_MS);
  });
  body.append(offer);
}
