// The buttons under a finished game.

/** @import { Coach } from "../../components/coach.js" */
/** @import { GameFull, Push, Terms } from "../../types.js" */
import { playButton } from "../../challenge.js";
import { linkButton } from "../../components/buttons.js";
import { html } from "../../dom.js";
import { opposite } from "../../words.js";

/**
 * @param {GameFull} full
 * @param {() => Push} latest
 * @param {boolean} againstBot
 * @param {Coach} coach
 * @param {AbortSignal} signal
 */
export function afterRow(full, latest, againstBot, coach, signal) {
  const { id, you, trapRules, clock, daysPerTurn, initialFen } = full;
  /** @returns {Terms} */
  const terms = () => {
    const { level, adaptive } = latest();
    const color = opposite(you ?? "white");
    const trapLevel = adaptive ? null : level;
    return { color, trapRules, clock, daysPerTurn, initialFen, trapLevel, rematchOf: id };
  };
  const report = (/** @type {string} */ problem) =>
    problem ? coach.complain("No rematch yet", problem) : coach.dropRemark();
  return html(
    "div",
    { class: "buttons even" },
    againstBot && playButton("Rematch", terms, report, signal),
    linkButton("New game", "#"),
  );
}
