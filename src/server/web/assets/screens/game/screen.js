// The screen at `#<id>`: a game, for players and spectators, or the challenge that has this id.
// Every connection to the stream starts with the whole game, so the browser stores nothing to
// survive a reload or a server restart.

/** @import { ScreenContext } from "../../router.js" */
/** @import { BotInfo } from "../../types.js" */
import * as api from "../../api.js";
import { withRetries } from "../../connection.js";
import { PermanentHttpError } from "../../http.js";
import { watchGame } from "../../live/live.js";
import { currentSession } from "../../session.js";
import { showChallenge } from "../challenge/waiting.js";
import { GameView } from "./game.js";

const NO_GAME_MESSAGE =
  "No game is at this address. If it was an invitation, it is no longer open. Otherwise check that the whole link was copied.";

/** @param {ScreenContext} context */
export async function show(context) {
  const { params, signal } = context;
  const session = await currentSession(signal);
  await followGame(context, session.bot);
  const challenge = await withRetries(signal, () => api.challenge(params.id)).catch((error) => {
    if (!(error instanceof PermanentHttpError) || error.status !== 404) throw error;
  });
  if (challenge) return showChallenge(challenge, session, context);
  // The challenge may have been accepted between the two lookups, so look for the game again.
  await followGame(context, session.bot);
  throw new PermanentHttpError(NO_GAME_MESSAGE, 404);
}

/**
 * A key for who is playing. The game's view is rebuilt when the key changes: signing in or out, in
 * any tab, turns a spectator into a player or back, and deleting an account removes that player's
 * name and the chat.
 * @param {import("../../types.js").GameFull} full
 */
const playersKey = ({ you, white, black }) => `${you} ${white.id} ${black.id}`;

/**
 * Shows the game until the visitor leaves the screen. Resolves only if there is no such game.
 * @param {ScreenContext} context
 * @param {BotInfo} bot
 */
function followGame({ params, signal: leaving, mount }, bot) {
  const watching = new AbortController();
  const signal = AbortSignal.any([leaving, watching.signal]);
  /** @type {GameView | undefined} */
  let game;
  let viewLifetime = new AbortController();
  let shownKey = "";
  return new Promise((resolve, reject) => {
    /** @param {import("../../types.js").GameEvent} event */
    const onEvent = (event) => {
      if (event.type === "noGame") return resolve(null);
      if (event.type === "gameFull" && playersKey(event) !== shownKey) {
        shownKey = playersKey(event);
        viewLifetime.abort();
        viewLifetime = new AbortController();
        game = new GameView(event, bot, AbortSignal.any([signal, viewLifetime.signal]));
        mount(game.element);
      }
      game?.handle(event);
    };
    watchGame(params.id, signal, onEvent, reject);
  }).finally(() => watching.abort());
}
