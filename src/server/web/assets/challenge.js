// Asks the bot for a game, and opens it once the bot accepts.

/** @import { Bot, Terms } from "./types.js" */
import * as api from "./api.js";
import { button, relabel } from "./components/buttons.js";
import { reason } from "./http.js";
import { latestMine } from "./live/live.js";
import { recall } from "./preferences.js";
import { go } from "./router.js";
import { ensureAccount } from "./session.js";

/** A bot with a free slot answers at once, so a longer wait means that we are in its queue. */
const PROMPT_MS = 2000;

const FINISH_FIRST = "Finish or resign your game in progress first.";

/**
 * The level that the visitor last chose, if the bot still offers it. Null leaves the choice to the bot.
 * @param {Bot} bot
 */
export function lastLevel({ minLevel, maxLevel }) {
  const level = Number(recall("level"));
  return level >= minLevel && level <= maxLevel ? level : null;
}

/**
 * A button that starts a game against the bot, and that withdraws the challenge if it is kept waiting.
 * @param {string} label
 * @param {() => Terms} terms
 * @param {(problem: string) => void} report Is given "" when there is nothing more to report.
 * @param {AbortSignal} signal
 * @param {(game: string) => void} started
 */
export function playButton(label, terms, report, signal, started = go) {
  /** @type {AbortController | null} */
  let pending = null;
  const ask = async () => {
    const asking = AbortSignal.any([signal, (pending = new AbortController()).signal]);
    const waiting = (/** @type {string} */ why) => {
      relabel(control, "Stop waiting");
      report(why);
    };
    report("");
    try {
      started(await obtainGame(terms(), asking, waiting));
    } catch (error) {
      if (!signal.aborted) report(asking.aborted ? "" : reason(error));
    } finally {
      pending = null;
      relabel(control, label);
    }
  };
  const press = () => {
    if (!pending) void ask();
    else if (control.textContent !== label) pending.abort();
  };
  const control = button(label, press, { class: "primary" });
  return control;
}

/**
 * @param {Terms} terms
 * @param {AbortSignal} signal
 * @param {(why: string) => void} waiting
 * @returns {Promise<string>} The game's id.
 */
async function obtainGame(terms, signal, waiting) {
  const { name, online } = (await ensureAccount()).bot;
  if (!online) throw new Error(`${name} is offline. Try again in a moment.`);
  let [id, timer] = ["", 0];
  const explain = () => {
    const why = isPlaying(name)
      ? `You are already playing ${name}. ${FINISH_FIRST}`
      : `${name} is busy. Your game starts as soon as it is free.`;
    waiting(why);
  };
  try {
    for await (const line of api.heldChallenge(name, terms, signal)) {
      id = line.id ?? id;
      timer ||= setTimeout(explain, PROMPT_MS);
      if (line.done === "accepted") return id;
      if (line.done !== "declined") continue;
      // "Later" is also what the bot says to somebody whom it is already playing.
      const playing = line.reason === "later" && isPlaying(name);
      throw new Error(`${name} declined. ${playing ? FINISH_FIRST : (line.text ?? "")}`);
    }
  } finally {
    clearTimeout(timer);
  }
  throw new Error(`${name} did not answer. Try again.`);
}

/** @param {string} opponent */
const isPlaying = (opponent) =>
  latestMine()?.games.some((game) => game.opponent.username === opponent);
