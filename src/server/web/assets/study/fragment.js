// Keeps a screen's state in the URL fragment, so that reloads, the Back button and shared links
// restore it.

/** @import { GameTree } from "./tree.js" */
import { withRetries } from "../connection.js";
import { replaceFragment } from "../router.js";
import { START_FEN } from "./pgn.js";
import { importGames } from "./requests.js";
import { importedTree } from "./tree.js";

/**
 * The minimum time between URL updates. Browsers refuse updates that come as fast as a held key
 * repeats.
 */
const THROTTLE_MS = 400;
/** Browsers refuse a URL of over about a megabyte, so a longer fragment is not written. */
const MAX_FRAGMENT_LENGTH = 1_000_000;

/**
 * Returns a function to call after each change of state, which writes `address()` to the URL
 * fragment. The first change is written at once, and later ones at most every `THROTTLE_MS`.
 * @param {() => string} address
 * @param {AbortSignal} signal
 */
export function fragmentSync(address, signal) {
  let written = location.hash;
  let throttled = false;
  let pending = false;
  const sync = () => {
    pending = throttled;
    // If the fragment has changed, the visitor has left this screen, even if the router has not yet
    // aborted `signal`.
    if (throttled || signal.aborted || location.hash !== written) return;
    const wanted = address();
    if (wanted.length <= MAX_FRAGMENT_LENGTH) replaceFragment(wanted);
    written = location.hash;
    throttled = true;
    setTimeout(flush, THROTTLE_MS);
  };
  const flush = () => {
    throttled = false;
    if (pending) sync();
  };
  // Write a pending update before a click or an unload takes the visitor away.
  addEventListener(
    "click",
    ({ target }) =>
      target instanceof Element && target.closest("a, .button:not([data-repeats])") && flush(),
    { signal, capture: true },
  );
  addEventListener("beforeunload", flush, { signal });
  return sync;
}

/**
 * Loads the game or position in the URL's `pgn` or `fen` parameter.
 * @param {URLSearchParams} query
 * @param {string} usualRules The site's default rules, used if the URL names none.
 * @param {AbortSignal} signal
 * @returns {Promise<{ tree: GameTree, notes: string[] }>}
 */
export async function treeFromQuery(query, usualRules, signal) {
  const text = query.get("pgn") || query.get("fen") || START_FEN;
  const { game } = await withRetries(signal, () =>
    importGames(text, query.get("rules") || usualRules),
  );
  return { tree: importedTree(game), notes: game.notes };
}
