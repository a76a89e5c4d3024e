// The home screen: the form that starts a game, beside a board on which to try the rule.

/** @import { ScreenContext } from "../../router.js" */
/** @import { GameSummary } from "../../types.js" */
import * as api from "../../api.js";
import { linkButton, setLabel } from "../../components/buttons.js";
import { GameList } from "../../components/game-list.js";
import { Lobby } from "../../components/lobby.js";
import { RuleCard } from "../../components/rule-card.js";
import { boardLayout } from "../../components/board-layout.js";
import { withRetries } from "../../connection.js";
import { html } from "../../dom.js";
import { isRunning } from "../../endings.js";
import { loadPreference } from "../../preferences.js";
import { currentSession, isNamed } from "../../session.js";
import { DemoBoard } from "./demo-board.js";
import { setupForm } from "./setup.js";

const GAMES_PER_PAGE = 5;

/** @param {ScreenContext} context */
export async function show({ query, signal, mount }) {
  const session = await currentSession(signal);
  const latest = session.user
    ? await withRetries(signal, () => api.games(GAMES_PER_PAGE))
    : { games: [], more: false };
  const resume = resumeLink();

  const demo = new DemoBoard(signal);
  const rule = new RuleCard(session.rules);
  const preview = (/** @type {string} */ fen, /** @type {string} */ rules) => {
    rule.show(rules);
    return demo.setUp(fen, rules);
  };
  const isNew = !loadPreference("lesson") && latest.games.length === 0;
  const intro = html(
    "div",
    { class: "column" },
    isNew && invitation(),
    resume.element,
    setupForm(session, query, preview, signal),
  );
  const showGames = (/** @type {GameSummary[]} */ listed) => {
    resume.update(listed);
    history.hidden = listed.length === 0;
  };
  const source = { own: true, pageSize: GAMES_PER_PAGE, onRefresh: showGames };
  const games = new GameList(latest, source, signal);
  const account = html(
    "a",
    { href: "#account" },
    isNamed(session.user) ? "Account" : "Keep or download them",
  );
  const title = html("div", { class: "title-row" }, html("h3", {}, "Your games"), account);
  const history = html("section", { class: "card padded" }, title, games);
  showGames(latest.games);
  const { board, statusBox, actions } = demo;
  const bottom = html("div", { class: "column" }, statusBox, actions);
  const panel = [new Lobby("h3", 4, signal)];
  mount(
    boardLayout("home", {
      intro,
      board,
      bottom,
      panel,
      aside: [rule, history],
    }),
  );
}

/**
 * The link to the visitor's newest running game. When that game ends, the link stays with another
 * label, so that the form below it does not move.
 */
function resumeLink() {
  const label = "Back to your game in progress";
  const element = linkButton(label, "#", { class: "notable" });
  element.hidden = true;
  const update = (/** @type {GameSummary[]} */ games) => {
    const running = games.find((game) => isRunning(game.status));
    if (running) {
      element.href = `#${running.id}`;
      element.hidden = false;
    }
    if (!element.hidden) setLabel(element, running ? label : "See how your game ended");
  };
  return { element, update };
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
