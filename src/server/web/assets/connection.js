// Retries requests through a lost connection or a server restart, and shows a "Reconnecting" banner
// meanwhile.

import { html, setText } from "./dom.js";
import { PermanentHttpError, backOff, errorMessage } from "./http.js";

export const banner = html("p", { class: "banner", role: "alert", hidden: true });

/**
 * The latest error message of each request or stream that is being retried.
 * @type {Map<object, string>}
 */
const errors = new Map();

/**
 * @param {object} source
 * @param {string | null} error Null once `source` has recovered or given up.
 */
export function setConnectionError(source, error) {
  if (error) errors.set(source, error);
  else errors.delete(source);
  const [first] = errors.values();
  if (first) setText(banner, `${first} Reconnecting…`);
  banner.hidden = !first;
}

/**
 * Retries `attempt` until it succeeds. Throws on a `PermanentHttpError`, or when `signal` aborts.
 * @template T
 * @param {AbortSignal} signal
 * @param {() => Promise<T>} attempt
 * @returns {Promise<T>}
 */
export async function withRetries(signal, attempt) {
  const source = {};
  try {
    for (let failures = 1; ; failures++) {
      signal.throwIfAborted();
      try {
        const result = await attempt();
        signal.throwIfAborted();
        return result;
      } catch (error) {
        if (error instanceof PermanentHttpError || signal.aborted) throw error;
        setConnectionError(source, errorMessage(error));
      }
      await backOff(failures);
    }
  } finally {
    setConnectionError(source, null);
  }
}
