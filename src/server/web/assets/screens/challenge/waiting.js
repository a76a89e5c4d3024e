// A game that has been offered and has not begun: for its maker to wait on, and for others to take.

/** @import { Visit } from "../../router.js" */
/** @import { Challenge, Session } from "../../types.js" */
import * as api from "../../api.js";
import { lastLevel, playButton } from "../../challenge.js";
import { button, linkButton, settle } from "../../components/buttons.js";
import { Diagram } from "../../components/diagram.js";
import { problemLine } from "../../components/fields.js";
import { shareField } from "../../components/share-field.js";
import { html, setText } from "../../dom.js";
import { limitsBefore } from "../../endings.js";
import { Refusal, reason } from "../../http.js";
import { watchChallenges, watchLobby, watchMine } from "../../live/live.js";
import { go } from "../../router.js";
import { ensureAccount, isNamed } from "../../session.js";
import { chime } from "../../sound.js";
import { setTitle } from "../../title.js";
import { capitalised, conditions, conditionsOf, opposite, titled } from "../../words.js";

/** How long somebody waits in the lobby before the bot is offered. */
const LONELY_MS = 10_000;

/**
 * @param {Challenge} challenge
 * @param {Session} session
 * @param {Visit} visit
 */
export function showChallenge(challenge, session, { query, signal, mount }) {
  const { id, challenger, destUser, color, initialFen } = challenge;
  const own = challenger !== null && challenger.id === session.user?.id;
  const terms = conditionsOf(challenge);
  // The link may name a colour for whoever takes the first seat.
  const named = challenger ? null : query.get("color");
  const wish = named === "white" || named === "black" ? named : undefined;
  const side = wish ?? (color === "random" ? null : own || !challenger ? color : opposite(color));
  const heading = html("h2", {}, headline(challenge, own));
  const problem = problemLine();
  const attempt = (/** @type {() => Promise<unknown>} */ action) => () =>
    action().catch((error) => {
      // Somebody else was quicker, or it was withdrawn. The address shows which.
      if (error instanceof Refusal && error.status === 404) go(id);
      else setText(problem, reason(error));
    });
  let leaving = false;
  const leave = (/** @type {"cancel" | "decline"} */ how) => async () => {
    leaving = true;
    await api.answer(id, how).finally(() => (leaving = false));
    go("");
  };
  const accept = async () => {
    await ensureAccount();
    await api.answer(id, "accept", wish);
    if (!signal.aborted) go(id);
  };
  const buttons = own
    ? [button("Withdraw", attempt(leave("cancel")))]
    : [
        button("Accept", attempt(accept), { class: "primary" }),
        destUser && button("Decline", attempt(leave("decline"))),
      ];
  const body = html(
    "div",
    { class: "column" },
    html(
      "p",
      {},
      `${conditions(terms)}. ${side ? `You play ${capitalised(side)}` : "The site picks the colours"}.`,
    ),
    terms.rated && !isNamed(session.user) && html("p", {}, "A game with a guest is never rated."),
    initialFen && new Diagram(initialFen, side ?? "white"),
    own && !destUser && invitationLink(challenge),
    html("div", { class: "buttons even" }, ...buttons),
    problem,
    html("small", {}, limitsBefore(session, terms, false)),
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

  followFate(id, signal, (title, text) => {
    if (leaving) return;
    const onward = linkButton("Go to the start", "#");
    setText(heading, title);
    setTitle(title);
    body.replaceChildren(html("p", { role: "alert" }, text), onward);
    settle(onward);
  });
}

/** @type {(challenge: Challenge, own: boolean) => string} */
function headline({ challenger, destUser }, own) {
  if (own) return `Waiting for ${destUser?.name ?? "an opponent"}`;
  if (!challenger) return "An open game";
  return `${titled(challenger)} ${destUser ? "challenges you" : "offers a game"}`;
}

/**
 * Opens the game when it starts, or says why it will not.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(title: string, text: string) => void} closed
 */
function followFate(id, signal, closed) {
  let standing = false;
  let fate = ["No longer on offer", "This offer is closed."];
  watchChallenges(signal, ({ type, challenge: { id: which, destUser, declineReason } }) => {
    if (which !== id || type !== "challengeDeclined") return;
    fate = [
      `${destUser?.name} declined`,
      destUser?.title === "BOT" ? (declineReason ?? "") : "There will be no game this time.",
    ];
  });
  watchMine(signal, (mine) => {
    if (mine.games.some((game) => game.gameId === id)) {
      chime();
      return go(id);
    }
    const stands = [...mine.in, ...mine.out].some((challenge) => challenge.id === id);
    if (standing && !stands) closed(fate[0], fate[1]);
    standing = stands;
  });
}

/** @param {string} url */
const isLocal = (url) => /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);

/** @param {Challenge} challenge */
function invitationLink({ id, url }) {
  // The address by which the visitor came is best, unless it is one that leads only to their own computer.
  const here = new URL(`#${id}`, location.href).href;
  const address = isLocal(here) && !isLocal(url) ? url : here;
  const note = isLocal(address)
    ? "This link works only on this computer. For others, the server must listen on the network, and you must open it by that address."
    : "Whoever accepts it first plays you.";
  return html("div", {}, shareField("Link to send", address).element, html("small", {}, note));
}

/**
 * Says that a seek is listed, and once it has waited a while, offers the same game against the bot.
 * @param {Challenge} challenge
 * @param {Session} session
 * @param {HTMLElement} body
 * @param {HTMLElement} problem
 * @param {AbortSignal} signal
 */
function offerBot(challenge, { bot }, body, problem, signal) {
  const terms = () => ({
    ...conditionsOf(challenge),
    color: challenge.color,
    trapLevel: lastLevel(bot),
  });
  // Nobody can play two such games at once, so the seek goes when the bot's game starts.
  const started = (/** @type {string} */ game) => {
    go(game);
    api.answer(challenge.id, "cancel").catch(() => {});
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
    }, LONELY_MS);
  });
  body.append(offer);
}
