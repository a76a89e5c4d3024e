// The front door: the form that starts a game, beside a board on which to try the rule.

/** @import { Visit } from "../../router.js" */
import * as api from "../../api.js";
import { linkButton } from "../../components/buttons.js";
import { GameList } from "../../components/game-list.js";
import { Lobby } from "../../components/lobby.js";
import { RuleCard } from "../../components/rule-card.js";
import { stage } from "../../components/stage.js";
import { persist } from "../../connection.js";
import { html } from "../../dom.js";
import { isRunning } from "../../endings.js";
import { recall } from "../../preferences.js";
import { currentSession, isNamed } from "../../session.js";
import { Sandbox } from "./sandbox.js";
import { setupForm } from "./setup.js";

const GAMES_A_PAGE = 5;

/** @param {Visit} visit */
export async function show({ query, signal, mount }) {
  const session = await currentSession(signal);
  const latest = session.user
    ? await persist(signal, () => api.games(GAMES_A_PAGE))
    : { games: [], more: false };
  const running = latest.games.find((game) => isRunning(game.status));

  const sandbox = new Sandbox(signal);
  const rule = new RuleCard(session.rules);
  const preview = (/** @type {string} */ fen, /** @type {string} */ rules) => {
    rule.show(rules);
    return sandbox.setUp(fen, rules);
  };
  const isNew = !recall("lesson") && latest.games.length === 0;
  const intro = html(
    "div",
    { class: "column" },
    isNew && invitation(),
    running && linkButton("Back to your game in progress", `#${running.id}`, { class: "notable" }),
    setupForm(session, query, preview, signal),
  );
  const games = new GameList(latest, (before) => api.games(GAMES_A_PAGE, before), true);
  const account = html(
    "a",
    { href: "#account" },
    isNamed(session.user) ? "Account" : "Keep or download them",
  );
  const title = html("div", { class: "titled" }, html("h3", {}, "Your games"), account);
  const history = html("section", { class: "card padded" }, title, games);
  const { board, coach, actions } = sandbox;
  const bottom = html("div", { class: "column" }, coach, actions);
  const panel = [new Lobby("h3", 4, signal)];
  mount(
    stage("home", {
      intro,
      board,
      bottom,
      panel,
      aside: [rule, latest.games.length > 0 && history],
    }),
  );
}

const invitation = () =>
  html(
    "a",
    { class: "card invitation", href: "#learn" },
    html(
      "span",
      {},
      html("strong", {}, "New to Trap Chess? "),
      "Only a trapped piece can be captured. ",
    ),
    html("b", {}, "Take the lesson"),
  );
