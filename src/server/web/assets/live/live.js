// What the server pushes, as this tab sees it: the visitor's own affairs, games, and the lobby.

/** @import { ChallengeNews, GameEvent, Line, LobbyLine, Mine } from "../types.js" */
/** @import { Notice, Order } from "./switchboard.js" */
import { reportTrouble } from "../connection.js";
import { Refusal } from "../http.js";
import { Switchboard } from "./switchboard.js";

/** @typedef {{ game?: string, lobby?: boolean, hear: (line: Line) => void, refused?: (why: Refusal) => void }} Watcher */

/** @type {Set<Watcher>} */
const watchers = new Set();
/** @type {Mine | null} */
let mine = null;
/** @type {MessagePort | null} */
let port = null;
/** Whether this tab has signed off: it is closing, or has made way for another. */
let asleep = false;
/** Whether this tab has a stream of its own, because the browser has no shared workers. */
let alone = false;
let reopening = false;
let queued = false;

/**
 * Tells the switchboard what this tab wants, once for all that changes at one moment.
 * @param {boolean} reopen
 */
function order(reopen = false) {
  reopening ||= reopen;
  if (queued) return;
  queued = true;
  queueMicrotask(() => {
    const all = [...watchers];
    // A hidden tab that has made way for this one may hold a game, and its player must not count as absent.
    const seats = alone && mine ? mine.games.map(({ gameId }) => gameId) : [];
    const wants = {
      games: [...seats, ...all.flatMap(({ game }) => game ?? [])],
      lobby: all.some(({ lobby }) => lobby),
    };
    port?.postMessage(/** @type {Order} */ ({ wants: asleep ? null : wants, reopen: reopening }));
    queued = reopening = false;
  });
}

/** @param {MessageEvent<Notice>} message */
function receive({ data: { line, trouble, refusal, ping } }) {
  if (ping) order();
  if (trouble !== undefined) reportTrouble(watchers, trouble);
  if (line?.type === "mine") {
    mine = line;
    if (alone) order();
  }
  for (const watcher of [...watchers]) {
    if (line && watchers.has(watcher)) watcher.hear(line);
    if (refusal) watcher.refused?.(new Refusal(...refusal));
  }
}

/** @param {boolean} wanted */
function sleep(wanted) {
  asleep = wanted;
  order();
}

/** @param {MessagePort} opened */
function attach(opened) {
  (port = opened).onmessage = receive;
  order();
}

/** Without a shared worker each tab has its own stream, and hidden tabs make way for the one in view. */
function goAlone() {
  alone = true;
  const { port1, port2 } = new MessageChannel();
  new Switchboard().admit(port1);
  attach(port2);
  const tabs = new BroadcastChannel("trapchess");
  const claim = () => document.hidden || (tabs.postMessage("in view"), sleep(false));
  tabs.onmessage = ({ data }) => {
    if (data === "in view") sleep(document.hidden);
    else if (document.hidden) sleep(false);
    else claim();
  };
  // The hidden tabs then take up their streams again, unless another tab is in view.
  addEventListener("pagehide", () => tabs.postMessage("closed"));
  document.addEventListener("visibilitychange", claim);
  claim();
}

export function startLive() {
  try {
    const worker = new SharedWorker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = goAlone;
    attach(worker.port);
  } catch {
    goAlone();
  }
  addEventListener("pagehide", () => sleep(true));
  addEventListener("pageshow", () => sleep(false));
  addEventListener("online", reconnect);
}

/** Replaces the stream, because it may be dead or the visitor has become somebody else. */
export const reconnect = () => order(true);

/** The visitor's own affairs, as last heard. */
export const latestMine = () => mine;

/**
 * @param {AbortSignal | null} signal Null for as long as the page is open.
 * @param {Watcher} watcher
 */
function watch(signal, watcher) {
  if (signal?.aborted) return;
  watchers.add(watcher);
  signal?.addEventListener("abort", () => watchers.delete(watcher) && order());
  order(watcher.game !== undefined);
}

/**
 * Hears a game: the whole of it first and after every reconnection, then each change.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(event: GameEvent) => void} hear
 * @param {(why: Refusal) => void} refused
 */
export function watchGame(id, signal, hear, refused) {
  watch(signal, {
    game: id,
    refused,
    hear: (line) => "gameId" in line && line.gameId === id && hear(line),
  });
}

/**
 * Hears the visitor's account, games and challenges: at once if they are known, and at each change.
 * @param {AbortSignal | null} signal
 * @param {(mine: Mine) => void} hear
 */
export function watchMine(signal, hear) {
  watch(signal, { hear: (line) => line.type === "mine" && hear(line) });
  if (mine) hear(mine);
}

/**
 * Hears of challenges that are declined or withdrawn. One may be missed, so `watchMine` is the truth.
 * @param {AbortSignal} signal
 * @param {(news: ChallengeNews) => void} hear
 */
export function watchChallenges(signal, hear) {
  watch(signal, { hear: (line) => "challenge" in line && hear(line) });
}

/**
 * @param {AbortSignal} signal
 * @param {(lobby: LobbyLine) => void} hear
 */
export function watchLobby(signal, hear) {
  watch(signal, { lobby: true, hear: (line) => line.type === "lobby" && hear(line) });
}
