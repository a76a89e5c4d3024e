// The buttons under a finished game.

/** @import { Coach } from "../../components/coach.js" */
/** @import { Challenge, GameFull, Push, Terms } from "../../types.js" */
import * as api from "../../api.js";
import { playButton } from "../../challenge.js";
import { button, linkButton, relabel } from "../../components/buttons.js";
import { html } from "../../dom.js";
import { watchMine } from "../../live/live.js";
import { go } from "../../router.js";
import { opposite } from "../../words.js";
import { isDeleted } from "./seats.js";

/**
 * @param {GameFull} full
 * @param {() => Push} latest
 * @param {boolean} againstBot
 * @param {Coach} coach
 * @param {AbortSignal} signal
 */
export function afterRow(full, latest, againstBot, coach, signal) {
  const { id, you, trapRules, clock, daysPerTurn, initialFen, rated } = full;
  /** @returns {Terms} */
  const terms = () => {
    const { level, adaptive } = latest();
    const color = opposite(you ?? "white");
    const trapLevel = adaptive ? null : level;
    return { color, trapRules, clock, daysPerTurn, initialFen, rated, trapLevel, rematchOf: id };
  };
  const report = (/** @type {string} */ problem) =>
    problem ? coach.complain("No rematch yet", problem) : coach.dropRemark();
  const rematch =
    you &&
    !isDeleted(full[opposite(you)]) &&
    (againstBot
      ? playButton("Rematch", terms, report, signal)
      : rematchButton(full[opposite(you)].name, terms, coach, signal));
  return html("div", { class: "buttons even" }, rematch, linkButton("New game", "#"));
}

/**
 * Offers a person a rematch, withdraws the offer, or accepts theirs. Leaving withdraws it too.
 * @param {string} opponent
 * @param {() => Terms} terms
 * @param {Coach} coach
 * @param {AbortSignal} signal
 */
function rematchButton(opponent, terms, coach, signal) {
  /** @type {Challenge | undefined} */
  let offer;
  /** Each offer so far. The new game has the id of one of them. @type {Set<string>} */
  const ids = new Set();
  let withdrawing = false;
  const press = async () => {
    withdrawing = offer?.direction === "out";
    if (offer) return api.answer(offer.id, withdrawing ? "cancel" : "accept");
    const made = await api.offer(api.challengePath(opponent), terms());
    ids.add(made.id);
    if (made.status === "accepted" && !signal.aborted) go(made.id);
  };
  const control = button(
    "Rematch",
    () => press().catch((error) => coach.complain("No rematch yet", error)),
    { class: "primary" },
  );
  const tell = (/** @type {string} */ title, /** @type {string} */ text) =>
    coach.remark({ tone: "turn", title, text });

  watchMine(signal, (mine) => {
    const before = offer;
    offer = [...mine.in, ...mine.out].find(({ rematchOf }) => rematchOf === terms().rematchOf);
    if (offer) ids.add(offer.id);
    const started = mine.games.find(({ gameId }) => ids.has(gameId));
    if (started) return go(started.gameId);
    if (offer?.id === before?.id) return;
    relabel(
      control,
      !offer ? "Rematch" : offer.direction === "out" ? "Withdraw" : "Accept rematch",
    );
    if (offer?.direction === "in") tell(`${opponent} offers a rematch`, "You would swap colours.");
    else if (offer) tell("You offered a rematch", `Waiting for ${opponent} to answer.`);
    else if (withdrawing) coach.dropRemark();
    else tell("No rematch", "The offer is no longer open.");
  });
  signal.addEventListener("abort", () => {
    if (offer?.direction === "out" && location.hash !== `#${offer.id}`)
      api.answer(offer.id, "cancel").catch(() => {});
  });
  return control;
}
