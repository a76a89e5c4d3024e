// A game, for its players and for whoever watches. The stream is the truth: every connection starts
// with the whole game, so a reload or a restart needs nothing from this browser.

/** @import { Visit } from "../../router.js" */
import { watchGame } from "../../live/live.js";
import { noSuchPage } from "../../router.js";
import { currentSession } from "../../session.js";
import { Game } from "./game.js";

/** @param {Visit} visit */
export async function show({ params, signal, mount }) {
  const { bot } = await currentSession(signal);
  /** @type {Game | undefined} */
  let game;
  let seat = new AbortController();
  await new Promise((_, missing) =>
    watchGame(params.id, signal, (event) => {
      if (event.type === "noGame") return missing(noSuchPage());
      // Signing in or out, here or in another tab, turns a player into a spectator or back.
      if (event.type === "gameFull" && event.you !== game?.me) {
        seat.abort();
        seat = new AbortController();
        game = new Game(event, bot, AbortSignal.any([signal, seat.signal]));
        mount(game.element);
      }
      game?.handle(event);
    }),
  );
}
