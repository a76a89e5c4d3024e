// The leaderboard, and a way to find a player by name.

/** @import { ScreenContext } from "../../router.js" */
/** @import { PerfRating } from "../../types.js" */
import { lineForm } from "../../components/line-form.js";
import { withRetries } from "../../connection.js";
import { html } from "../../dom.js";
import { call } from "../../http.js";
import { navigate } from "../../router.js";
import { currentSession } from "../../session.js";

/** @typedef {{ id: string, username: string, online: boolean, perfs: { trap: PerfRating } }} LeaderboardEntry */

/** @type {() => Promise<{ users: LeaderboardEntry[] }>} */
const leaders = () => call("GET", "api/player/top/100/trap");

/** @param {ScreenContext} context */
export async function show({ signal, mount }) {
  const { user, bot } = await currentSession(signal);
  const { users } = await withRetries(signal, leaders);
  const head = html(
    "tr",
    {},
    ...["Place", "Player", "Rating", "Games"].map((text) => html("th", { scope: "col" }, text)),
  );
  const rows = users.map((leader, index) => row(leader, index + 1, leader.id === user?.id));
  const table = html(
    "table",
    { class: "leaders" },
    html("thead", {}, head),
    html("tbody", {}, ...rows),
  );
  const scale = `Ratings are this site's own (Glicko-2), and say nothing of chess ratings. A question mark means too few recent games to be sure. ${bot.name}'s levels 1 to ${bot.ratings.length} are fixed at ${bot.ratings[0]} to ${bot.ratings.at(-1)}, so games against it can be rated too.`;
  const words = {
    label: "Find a player",
    send: "Open the profile",
    placeholder: "Find a player by name",
    maxlength: 30,
  };
  const search = lineForm(words, (name) => {
    navigate(`user/${encodeURIComponent(name)}`);
    return true;
  });
  search.classList.add("card");
  const board = html(
    "section",
    { class: "card padded" },
    html("h2", {}, "Leaderboard"),
    users.length > 0 ? table : html("p", { class: "empty" }, "Nobody has played a rated game yet."),
    html("small", {}, scale),
  );
  mount(html("div", { class: "page narrow" }, search, board));
}

/** @type {(leader: LeaderboardEntry, place: number, own: boolean) => HTMLElement} */
function row({ username, online, perfs: { trap } }, place, own) {
  const presence = online && html("span", { class: "online", role: "img", "aria-label": "online" });
  const cells = [
    html("td", {}, `${place}`),
    html("th", { scope: "row" }, html("a", { href: `#user/${username}` }, username), presence),
    html("td", {}, `${trap.rating}${trap.prov ? "?" : ""}`),
    html("td", {}, `${trap.games}`),
  ];
  return html("tr", { class: own && "own" }, ...cells);
}
