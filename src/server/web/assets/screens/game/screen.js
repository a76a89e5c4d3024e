// An id's address: a game, for its players and for whoever watches, or the offer that will become
// one. The stream is the truth: every connection starts with the whole game, so a reload or a restart
// needs nothing from this browser.

/** @import { Visit } from "../../router.js" */
/** @import { Bot } from "../../types.js" */
import * as api from "../../api.js";
import { persist } from "../../connection.js";
import { Refusal } from "../../http.js";
import { watchGame } from "../../live/live.js";
import { currentSession } from "../../session.js";
import { showChallenge } from "../challenge/waiting.js";
import { Game } from "./game.js";

const NOTHING =
  "No game is at this address. If it was an invitation, it is no longer open. Otherwise check that the whole link was copied.";

/** @param {Visit} visit */
export async function show(visit) {
  const { params, signal } = visit;
  const session = await currentSession(signal);
  await follow(visit, session.bot);
  const challenge = await persist(signal, () => api.challenge(params.id)).catch((error) => {
    if (!(error instanceof Refusal) || error.status !== 404) throw error;
  });
  if (challenge) return showChallenge(challenge, session, visit);
  // It may have been accepted between the two questions.
  await follow(visit, session.bot);
  throw new Refusal(NOTHING, 404);
}

/**
 * What the screen is built for. Signing in or out, here or in another tab, turns a player into a
 * spectator or back, and a player who deletes their account takes their name and the chat along.
 * @param {import("../../types.js").GameFull} full
 */
const seatingOf = ({ you, white, black }) => `${you} ${white.id} ${black.id}`;

/**
 * Shows the game for as long as the visit lasts. Returns only if there is no such game.
 * @param {Visit} visit
 * @param {Bot} bot
 */
function follow({ params, signal: leaving, mount }, bot) {
  const watching = new AbortController();
  const signal = AbortSignal.any([leaving, watching.signal]);
  /** @type {Game | undefined} */
  let game;
  let seat = new AbortController();
  let seating = "";
  return new Promise((missing, fail) => {
    /** @param {import("../../types.js").GameEvent} event */
    const hear = (event) => {
      if (event.type === "noGame") return missing(null);
      if (event.type === "gameFull" && seatingOf(event) !== seating) {
        seating = seatingOf(event);
        seat.abort();
        seat = new AbortController();
        game = new Game(event, bot, AbortSignal.any([signal, seat.signal]));
        mount(game.element);
      }
      game?.handle(event);
    };
    watchGame(params.id, signal, hear, fail);
  }).finally(() => watching.abort());
}
