// The buttons under a finished game: Rematch and New game.

/** @import { StatusBox } from "../../components/status-box.js" */
/** @import { Challenge, GameFull, GameExtras, ChallengeParams, Player } from "../../types.js" */
import * as api from "../../api.js";
import { playButton } from "../../play-bot.js";
import { button, linkButton, setLabel } from "../../components/buttons.js";
import { html } from "../../dom.js";
import { PermanentHttpError, call } from "../../http.js";
import { watchAccount } from "../../live/live.js";
import { navigate } from "../../router.js";
import { opposite } from "../../words.js";
import { isDeleted } from "./player-bars.js";

/**
 * @param {GameFull} full
 * @param {() => GameExtras} latest
 * @param {boolean} againstBot
 * @param {StatusBox} statusBox
 * @param {AbortSignal} signal
 */
export function postGameRow(full, latest, againstBot, statusBox, signal) {
  const { id, you, trapRules, clock, daysPerTurn, initialFen, rated } = full;
  /** @returns {ChallengeParams} */
  const terms = () => {
    const { level, adaptive } = latest();
    const color = opposite(you ?? "white");
    const trapLevel = adaptive ? null : level;
    return { color, trapRules, clock, daysPerTurn, initialFen, rated, trapLevel, rematchOf: id };
  };
  const report = (/** @type {string} */ problem) =>
    problem ? statusBox.showError("No rematch yet", problem) : statusBox.clearNotice();
  const wasRemoved = () => latest().ending?.reason === "removed";
  const rematch =
    you &&
    !isDeleted(full[opposite(you)]) &&
    (againstBot
      ? playButton("Rematch", terms, report, signal)
      : rematchButton(full[opposite(you)], terms, wasRemoved, statusBox, signal));
  return html("div", { class: "buttons even" }, rematch, linkButton("New game", "#"));
}

/**
 * The Rematch button for a human opponent: it offers a rematch, withdraws the offer, or accepts the
 * opponent's. Leaving the screen also withdraws the offer.
 * @param {Player} opponent
 * @param {() => ChallengeParams} terms
 * @param {() => boolean} wasRemoved Whether the game ended because an account was closed.
 * @param {StatusBox} statusBox
 * @param {AbortSignal} signal
 */
function rematchButton(opponent, terms, wasRemoved, statusBox, signal) {
  /** @type {Challenge | undefined} */
  let offer;
  /**
   * The ids of all rematch challenges so far. The new game will have one of these ids.
   * @type {Set<string>}
   */
  const ids = new Set();
  let withdrawing = false;
  const press = async () => {
    withdrawing = offer?.direction === "out";
    if (offer) return api.answerChallenge(offer.id, withdrawing ? "cancel" : "accept");
    // The opponent may have been renamed since the game, but an id never changes.
    const made = await api.createChallenge(api.challengePath(opponent.id), terms());
    ids.add(made.id);
    if (made.status === "accepted" && !signal.aborted) navigate(made.id);
  };
  const fail = async (/** @type {unknown} */ error) => {
    if (!(await isClosed(opponent))) return statusBox.showError("No rematch yet", error);
    control.hidden = true;
    statusBox.showError("No rematch", "Your opponent's account is closed.");
  };
  const control = button("Rematch", () => press().catch(fail), { class: "primary" });
  const notify = (/** @type {string} */ title, /** @type {string} */ text) =>
    statusBox.showNotice({ tone: "turn", title, text });

  watchAccount(signal, (account) => {
    if (wasRemoved()) control.hidden = true;
    const before = offer;
    offer = [...account.in, ...account.out].find(
      ({ rematchOf }) => rematchOf === terms().rematchOf,
    );
    if (offer) ids.add(offer.id);
    const started = account.games.find(({ gameId }) => ids.has(gameId));
    if (started) return navigate(started.gameId);
    if (offer?.id === before?.id) return;
    setLabel(
      control,
      !offer ? "Rematch" : offer.direction === "out" ? "Withdraw" : "Accept rematch",
    );
    if (offer?.direction === "in")
      notify(`${offer.challenger?.name} offers a rematch`, "You would swap colours.");
    else if (offer)
      notify("You offered a rematch", `Waiting for ${offer.destUser?.name} to answer.`);
    else if (withdrawing) statusBox.clearNotice();
    else notify("No rematch", "The offer is no longer open.");
  });
  signal.addEventListener("abort", () => {
    if (offer?.direction === "out" && location.hash !== `#${offer.id}`)
      api.answerChallenge(offer.id, "cancel").catch(() => {});
  });
  return control;
}

/**
 * Whether the player's account is known to be banned or deleted.
 * @type {(player: Player) => Promise<boolean>}
 */
const isClosed = ({ id }) =>
  call("GET", `api/user/${encodeURIComponent(id)}`).then(
    (user) => /** @type {{ disabled?: boolean }} */ (user).disabled === true,
    (error) => error instanceof PermanentHttpError && error.status === 404,
  );
