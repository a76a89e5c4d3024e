// Follows a game on the server.

/** @import { GameEvent, Push, State } from "../types.js" */
import * as api from "../api.js";
import { persist, reportTrouble } from "../connection.js";
import { Refusal, call, stream } from "../http.js";

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(event: GameEvent) => void} handle
 */
export function watchGame(id, signal, handle) {
  const follow = async () => {
    const { user } = await api.session();
    /** @type {any} */
    let full;
    /** @type {(state: State) => Promise<Push>} */
    const push = async ({ moves, status, winner }) => {
      const line = moves.split(" ").filter(Boolean);
      const { plies, shown } = await api.position(full.initialFen, full.trapRules, line);
      const by = winner ? (winner === "white" ? "black" : "white") : null;
      const reason = shown.outcome?.kind ?? (status === "resign" ? status : "unknown");
      return {
        ...{ from: 0, plies, shown, level: full.trapLevel ?? null, adaptive: false, hint: false },
        ...{ rated: false, ratingDiff: null, paused: false },
        limits: { absence: { white: null, black: null }, move: null },
        ending: status === "started" ? null : { reason, by, seconds: null },
      };
    };
    let over = false;
    for await (const line of stream("GET", `api/board/game/stream/${id}`, undefined, signal)) {
      const event = /** @type {any} */ (line);
      const state = event.type === "gameFull" ? (full = event).state : event;
      if (event === full) full.you = full.white.id === user?.id ? "white" : "black";
      if (event === full) full.chat = await call("GET", `api/board/game/${id}/chat`);
      if (state.status) event.trap = await push(state);
      if (state.status) over = state.status !== "started";
      reportTrouble(signal, null);
      if (!signal.aborted) handle(event);
    }
    if (!over) throw new Error("The connection to the server was lost.");
  };
  const attempt = () =>
    follow().catch((error) => {
      if (error instanceof Refusal || signal.aborted) throw error;
      reportTrouble(signal, error.message);
      setTimeout(() => watchGame(id, signal, handle), 1000);
    });
  signal.addEventListener("abort", () => reportTrouble(signal, null));
  persist(signal, attempt).catch((error) => {
    if (!signal.aborted) handle({ type: "noGame", error: error.message });
  });
}

export function reconnect() {}
