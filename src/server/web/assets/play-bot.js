// Challenges the bot, and opens the game once the bot accepts.

/** @import { BotInfo, ChallengeParams } from "./types.js" */
import * as api from "./api.js";
import { button, setLabel } from "./components/buttons.js";
import { errorMessage } from "./http.js";
import { latestAccount } from "./live/live.js";
import { loadPreference } from "./preferences.js";
import { navigate } from "./router.js";
import { ensureAccount } from "./session.js";

/**
 * A bot with a free slot accepts at once. After this long without an answer, tell the visitor that
 * the challenge is queued.
 */
const QUEUE_NOTICE_MS = 2000;

/**
 * The level that the visitor last chose, if the bot still offers it. Null leaves the choice to the bot.
 * @param {BotInfo} bot
 */
export function lastLevel({ minLevel, maxLevel }) {
  const level = Number(loadPreference("level"));
  return level >= minLevel && level <= maxLevel ? level : null;
}

/**
 * A button that starts a game against the bot. While the challenge is queued, it becomes a "Stop
 * waiting" button that cancels it.
 * @param {string} label
 * @param {() => ChallengeParams} terms
 * @param {(problem: string) => void} report
 *   Shows a problem to the visitor. Called with "" to clear it.
 * @param {AbortSignal} signal
 * @param {(game: string) => void} started
 */
export function playButton(label, terms, report, signal, started = navigate) {
  /** @type {AbortController | null} */
  let pending = null;
  const requestGame = async () => {
    pending = new AbortController();
    const requestSignal = AbortSignal.any([signal, pending.signal]);
    const onQueued = (/** @type {string} */ why) => {
      setLabel(control, "Stop waiting");
      report(why);
    };
    report("");
    try {
      started(await obtainGame(terms(), requestSignal, onQueued));
    } catch (error) {
      if (!signal.aborted) report(requestSignal.aborted ? "" : errorMessage(error));
    } finally {
      pending = null;
      setLabel(control, label);
    }
  };
  const press = () => {
    if (!pending) void requestGame();
    else if (control.textContent !== label) pending.abort();
  };
  const control = button(label, press, { class: "primary" });
  return control;
}

/**
 * @param {ChallengeParams} terms
 * @param {AbortSignal} signal
 * @param {(why: string) => void} onQueued
 * @returns {Promise<string>} The game's id.
 */
async function obtainGame(terms, signal, onQueued) {
  const { name, online } = (await ensureAccount()).bot;
  if (!online) throw new Error(`${name} is offline. Try again in a moment.`);
  let id = "";
  let timer = 0;
  const explain = () => {
    const why = isPlaying(name)
      ? `You are already playing ${name}. Finish or resign your game in progress first.`
      : `${name} is busy. Your game starts as soon as it is free.`;
    onQueued(why);
  };
  try {
    for await (const line of api.streamChallenge(name, terms, signal)) {
      id = line.id ?? id;
      timer ||= setTimeout(explain, QUEUE_NOTICE_MS);
      if (line.done === "accepted") return id;
      if (line.done !== "declined") continue;
      throw new Error(`${name} declined. ${line.text ?? ""}`);
    }
  } finally {
    clearTimeout(timer);
  }
  throw new Error(`${name} did not answer. Try again.`);
}

/** @param {string} opponent */
const isPlaying = (opponent) =>
  latestAccount()?.games.some((game) => game.opponent.username === opponent);
