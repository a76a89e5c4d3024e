// This tab's subscriptions to the events that the server pushes: the visitor's account, games, and
// the lobby.

/** @import { ChallengeEvent, GameEvent, StreamEvent, LobbyEvent, AccountEvent } from "../types.js" */
/** @import { MessageToTab, MessageFromTab } from "./stream-mux.js" */
import { setConnectionError } from "../connection.js";
import { PermanentHttpError } from "../http.js";
import { StreamMux } from "./stream-mux.js";

/** @typedef {{ game?: string, lobby?: boolean, onEvent: (event: StreamEvent) => void, onRefused?: (why: PermanentHttpError) => void }} Subscriber */

/** @type {Set<Subscriber>} */
const subscribers = new Set();
/** @type {AccountEvent | null} */
let account = null;
/** @type {MessagePort | null} */
let port = null;
/**
 * Whether this tab has dropped its subscription, because it is closing or is hidden while another
 * tab holds the stream.
 */
let suspended = false;
/** Whether this tab has a stream of its own, because the browser has no shared workers. */
let hasOwnStream = false;
let reopening = false;
let queued = false;

/**
 * Sends this tab's subscription to the `StreamMux`. Calls made before the next microtask are merged
 * into one message.
 * @param {boolean} reopen
 */
function sendSubscription(reopen = false) {
  reopening ||= reopen;
  if (queued) return;
  queued = true;
  queueMicrotask(() => {
    const all = [...subscribers];
    // Without a shared worker, hidden tabs close their streams. This tab then subscribes to all of
    // the visitor's games, so that the server does not count the visitor as absent from them.
    const ownGames = hasOwnStream && account ? account.games.map(({ gameId }) => gameId) : [];
    const subscription = {
      games: [...ownGames, ...all.flatMap(({ game }) => game ?? [])],
      lobby: all.some(({ lobby }) => lobby),
    };
    port?.postMessage(
      /** @type {MessageFromTab} */ ({
        subscription: suspended ? null : subscription,
        reopen: reopening,
      }),
    );
    queued = reopening = false;
  });
}

/** @param {MessageEvent<MessageToTab>} message */
function receive({ data: { event, connectionError, refusal, ping } }) {
  if (ping) sendSubscription();
  if (connectionError !== undefined) setConnectionError(subscribers, connectionError);
  if (event?.type === "mine") {
    account = event;
    if (hasOwnStream) sendSubscription();
  }
  for (const subscriber of [...subscribers]) {
    if (event && subscribers.has(subscriber)) subscriber.onEvent(event);
    if (refusal) subscriber.onRefused?.(new PermanentHttpError(...refusal));
  }
}

/** @param {boolean} wanted */
function setSuspended(wanted) {
  suspended = wanted;
  sendSubscription();
}

/** @param {MessagePort} opened */
function attach(opened) {
  port = opened;
  port.onmessage = receive;
  sendSubscription();
}

/**
 * The fallback for a browser without shared workers: each tab opens its own stream, and hidden tabs
 * close theirs while another tab is visible.
 */
function useOwnStream() {
  hasOwnStream = true;
  const { port1, port2 } = new MessageChannel();
  new StreamMux().addTab(port1);
  attach(port2);
  const tabs = new BroadcastChannel("trapchess");
  const claimStream = () => {
    if (document.hidden) return;
    tabs.postMessage("in view");
    setSuspended(false);
  };
  tabs.onmessage = ({ data }) => {
    if (data === "in view") setSuspended(document.hidden);
    else if (document.hidden) setSuspended(false);
    else claimStream();
  };
  // When this tab closes, the hidden tabs reopen their streams, unless another tab is visible.
  addEventListener("pagehide", () => tabs.postMessage("closed"));
  document.addEventListener("visibilitychange", claimStream);
  claimStream();
}

export function startLive() {
  try {
    const worker = new SharedWorker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = useOwnStream;
    attach(worker.port);
  } catch {
    useOwnStream();
  }
  addEventListener("pagehide", () => setSuspended(true));
  addEventListener("pageshow", () => setSuspended(false));
  addEventListener("online", reconnect);
}

/**
 * Reopens the event stream. Call this if the connection may be dead, or the visitor's account has
 * changed.
 */
export const reconnect = () => sendSubscription(true);

/**
 * The latest `AccountEvent`: the visitor's account, running games and challenges. Null before the
 * first.
 */
export const latestAccount = () => account;

/**
 * @param {AbortSignal | null} signal
 *   Unsubscribes when it aborts. Null subscribes for as long as the page is open.
 * @param {Subscriber} subscriber
 */
function watch(signal, subscriber) {
  if (signal?.aborted) return;
  subscribers.add(subscriber);
  signal?.addEventListener("abort", () => {
    if (subscribers.delete(subscriber)) sendSubscription();
  });
  sendSubscription(subscriber.game !== undefined);
}

/**
 * Subscribes to a game. `onEvent` gets a `gameFull` first and after every reconnection, then each
 * change.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(event: GameEvent) => void} onEvent
 * @param {(why: PermanentHttpError) => void} onRefused
 */
export function watchGame(id, signal, onEvent, onRefused) {
  watch(signal, {
    game: id,
    onRefused,
    onEvent: (event) => "gameId" in event && event.gameId === id && onEvent(event),
  });
}

/**
 * Subscribes to the visitor's account, games and challenges. `onEvent` is called at once if they
 * are known, and on each change.
 * @param {AbortSignal | null} signal
 * @param {(mine: AccountEvent) => void} onEvent
 */
export function watchAccount(signal, onEvent) {
  watch(signal, { onEvent: (event) => event.type === "mine" && onEvent(event) });
  if (account) onEvent(account);
}

/**
 * Subscribes to challenges being made, declined or cancelled. An event can be missed, so use
 * `watchAccount` for the current list.
 * @param {AbortSignal} signal
 * @param {(news: ChallengeEvent) => void} onEvent
 */
export function watchChallenges(signal, onEvent) {
  watch(signal, { onEvent: (event) => "challenge" in event && onEvent(event) });
}

/**
 * @param {AbortSignal} signal
 * @param {(lobby: LobbyEvent) => void} onEvent
 */
export function watchLobby(signal, onEvent) {
  watch(signal, { lobby: true, onEvent: (event) => event.type === "lobby" && onEvent(event) });
}
