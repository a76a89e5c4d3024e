// A player's profile: rating, rating history, results, the visitor's score against the player, and
// games.

/** @import { ScreenContext } from "../../router.js" */
/** @import { PerfRating, Session } from "../../types.js" */
import * as api from "../../api.js";
import { linkButton } from "../../components/buttons.js";
import { GameList } from "../../components/game-list.js";
import { relationButton } from "../../components/relation.js";
import { withRetries } from "../../connection.js";
import { html, setText } from "../../dom.js";
import { PermanentHttpError, call } from "../../http.js";
import { currentSession } from "../../session.js";
import { setTitle } from "../../title.js";
import { plural } from "../../words.js";
import { ratingGraph } from "./graph.js";

/**
 * @typedef {object} Profile
 * @property {string} id
 * @property {string} username
 * @property {boolean} online
 * @property {boolean} [disabled]
 * @property {string} [playing] The URL of the player's running game.
 * @property {number} createdAt
 * @property {{ trap?: PerfRating }} perfs
 * @property {{ win: number, draw: number, loss: number }} count
 * @property {{ at: number, rating: number }[]} ratings
 * @property {{ wins: number, draws: number, losses: number } | null} yourScore
 * @property {boolean} muted
 * @property {boolean} blocked
 */

const GAMES_PER_PAGE = 12;
const months = new Intl.DateTimeFormat("en-GB", { month: "long", year: "numeric" });

/** @type {(name: string) => Promise<Profile>} */
const profileOf = (name) => call("GET", `api/trap/profile/${encodeURIComponent(name)}`);

/** @param {ScreenContext} context */
export async function show({ params, signal, mount }) {
  const session = await currentSession(signal);
  const profile = await withRetries(signal, () => profileOf(params.name)).catch((error) => {
    const unknown = error instanceof PermanentHttpError && error.status === 404;
    throw unknown ? new PermanentHttpError(`Nobody here is called “${params.name}”.`, 404) : error;
  });
  const { username, perfs, count, ratings, yourScore } = profile;
  const source = {
    user: profile.id,
    own: profile.id === session.user?.id,
    pageSize: GAMES_PER_PAGE,
  };
  const first = await withRetries(signal, () => api.games(GAMES_PER_PAGE, undefined, profile.id));
  const games = new GameList(first, source, signal);

  const rating = perfs.trap ? `${perfs.trap.rating}${perfs.trap.prov ? "?" : ""}` : "None yet";
  const figures = [
    ...(username === session.bot.name ? [] : [["Rating", rating]]),
    ["Won", count.win],
    ["Drawn", count.draw],
    ["Lost", count.loss],
  ].map(([term, value]) => html("div", {}, html("dt", {}, `${term}`), html("dd", {}, `${value}`)));
  const presence = profile.disabled ? "Banned" : profile.online ? "Online" : "Offline";
  const about = html("small", {}, `${presence} · here since ${months.format(profile.createdAt)}`);
  const gamesTogether = yourScore && yourScore.wins + yourScore.draws + yourScore.losses;
  const score =
    !!gamesTogether &&
    `Your score against ${username}: ${yourScore.wins} won, ${yourScore.draws} drawn and ${yourScore.losses} lost, in ${plural(gamesTogether, "game")}.`;
  setTitle(username);
  mount(
    html(
      "div",
      { class: "page profile" },
      html(
        "section",
        { class: "card padded" },
        html("div", { class: "title-row" }, html("h2", {}, username), about),
        html("dl", {}, ...figures),
        score && html("p", {}, score),
        ...actionButtons(profile, session),
        ratings.length > 0 && ratingGraph(ratings),
      ),
      html("section", { class: "card padded" }, html("h3", {}, "Games"), games),
    ),
  );
}

/**
 * The profile's buttons: challenge, watch, mute and block, or a link to the visitor's own account.
 * @param {Profile} profile
 * @param {Session} session
 */
function actionButtons({ id, username, playing, disabled, muted, blocked }, { user, bot }) {
  const statusLine = html("p", { class: "done", role: "status" });
  const report = (/** @type {string} */ text) => setText(statusLine, text);
  const own = id === user?.id;
  const isBot = username === bot.name;
  const buttons = [
    own && linkButton("Your account", "#account"),
    !own &&
      !disabled &&
      linkButton("Challenge", isBot ? "#" : `#challenge?user=${username}`, { class: "primary" }),
    !own && playing && linkButton("Watch", new URL(playing).hash),
    user && !own && !isBot && relationButton("mute", { id, name: username }, muted, report),
    user && !own && !isBot && relationButton("block", { id, name: username }, blocked, report),
  ];
  return [html("div", { class: "buttons even" }, ...buttons), statusLine];
}
