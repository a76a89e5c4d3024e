// Keeps a screen's state in its address, for a reload, the Back button and a link.

/** @import { Tree } from "./tree.js" */
import { persist } from "../connection.js";
import { rewrite } from "../router.js";
import { START_FEN } from "./pgn.js";
import { read } from "./requests.js";
import { importedTree } from "./tree.js";

/** Browsers refuse a page that changes its address as fast as a held key repeats. */
const PAUSE_MS = 400;
/** And an address of over a megabyte. */
const LONGEST = 1_000_000;

/**
 * Returns what to call after each change. The first is written at once, and the rest after a pause.
 * @param {() => string} address
 * @param {AbortSignal} signal
 */
export function addressKeeper(address, signal) {
  let [kept, resting, stale] = [location.hash, false, false];
  const keep = () => {
    stale = resting;
    // The address may have left this screen a moment before the router says so.
    if (resting || signal.aborted || location.hash !== kept) return;
    const wanted = address();
    if (wanted.length <= LONGEST) rewrite(wanted);
    [kept, resting] = [location.hash, true];
    setTimeout(wake, PAUSE_MS);
  };
  const wake = () => {
    resting = false;
    if (stale) keep();
  };
  // What is waiting is written before the visitor can leave.
  addEventListener(
    "click",
    ({ target }) =>
      target instanceof Element && target.closest("a, .button:not([data-repeats])") && wake(),
    { signal, capture: true },
  );
  addEventListener("beforeunload", wake, { signal });
  return keep;
}

/**
 * Reads the game or position that an address holds.
 * @param {URLSearchParams} query
 * @param {string} usualRules The site's, for an address that names none.
 * @param {AbortSignal} signal
 * @returns {Promise<{ tree: Tree, notes: string[] }>}
 */
export async function treeIn(query, usualRules, signal) {
  const text = query.get("pgn") || query.get("fen") || START_FEN;
  const { game } = await persist(signal, () => read(text, query.get("rules") || usualRules));
  return { tree: importedTree(game), notes: game.notes };
}
