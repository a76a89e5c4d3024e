// Retries through a lost connection or a server restart, with a banner for as long as it lasts.

import { html, setText } from "./dom.js";
import { Refusal, backOff, reason } from "./http.js";

export const banner = html("p", { class: "banner", role: "alert", hidden: true });

/** What each thing that is retrying last met. @type {Map<object, string>} */
const troubles = new Map();

/**
 * @param {object} source
 * @param {string | null} trouble Null once it is over.
 */
export function reportTrouble(source, trouble) {
  if (trouble) troubles.set(source, trouble);
  else troubles.delete(source);
  const [first] = troubles.values();
  if (first) setText(banner, `${first} Reconnecting…`);
  banner.hidden = !first;
}

/**
 * Runs `attempt` until it succeeds, is refused, or `signal` aborts; only success returns.
 * @template T
 * @param {AbortSignal} signal
 * @param {() => Promise<T>} attempt
 * @returns {Promise<T>}
 */
export async function persist(signal, attempt) {
  const source = {};
  try {
    for (let failures = 1; ; failures++) {
      signal.throwIfAborted();
      try {
        const result = await attempt();
        signal.throwIfAborted();
        return result;
      } catch (error) {
        if (error instanceof Refusal || signal.aborted) throw error;
        reportTrouble(source, reason(error));
      }
      await backOff(failures);
    }
  } finally {
    reportTrouble(source, null);
  }
}
