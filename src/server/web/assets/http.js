// HTTP requests to the server. Each failure throws an Error whose message can be shown to the user.
// The shared worker imports this module too, so it must not use `document`.

/**
 * The server writes to a stream every 5 seconds, so a connection that is silent this long is dead.
 */
const IDLE_TIMEOUT_MS = 12_000;

const ROOT = new URL("..", import.meta.url);

/** The server answered with an error status. */
export class HttpError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** An HTTP error that a retry will not fix: any error status below 500, except 429. */
export class PermanentHttpError extends HttpError {}

/**
 * The error's message as a whole sentence, with a capital letter and a full stop.
 * @param {unknown} error
 */
export const errorMessage = (error) =>
  (error instanceof Error ? error.message : String(error))
    .replace(/^[a-z](?=[a-z]+ )/, (letter) => letter.toUpperCase())
    .replace(/[^.?!]$/, "$&.");

/** @param {unknown} cause */
const throwConnectionLost = (cause) => {
  throw new Error("The connection to the server was lost.", { cause });
};

/**
 * @param {string} method
 * @param {string} path Relative to the site's root, such as `api/trap/session`.
 * @param {object} [body]
 * @param {AbortSignal} [signal] Without a signal, the request times out after `IDLE_TIMEOUT_MS`.
 * @returns {Promise<Response>}
 */
export async function send(method, path, body, signal) {
  const limit = new AbortController();
  const timer = setTimeout(() => {
    if (!signal) limit.abort();
  }, IDLE_TIMEOUT_MS);
  const response = await fetch(new URL(path, ROOT), {
    method,
    headers: { "X-Trapchess": "1", ...(body && { "Content-Type": "application/json" }) },
    body: body ? JSON.stringify(body) : null,
    cache: "no-store",
    signal: signal ?? limit.signal,
  })
    .catch((/** @type {unknown} */ cause) => {
      throw new Error("The server cannot be reached.", { cause });
    })
    .finally(() => clearTimeout(timer));
  const { ok, status } = response;
  if (ok) return response;
  const { error } = await response.json().catch(() => ({}));
  // A 5xx without our JSON error comes from a reverse proxy, so the request may or may not have
  // been carried out.
  if (typeof error !== "string" && status >= 500) throw new Error("The server cannot be reached.");
  const message = typeof error === "string" ? error : `The server answered ${status}.`;
  throw new (status === 429 || status >= 500 ? HttpError : PermanentHttpError)(message, status);
}

/** @type {<T>(method: string, path: string, body?: object, signal?: AbortSignal) => Promise<T>} */
export const call = async (method, path, body, signal) =>
  (await send(method, path, body, signal)).json().catch(throwConnectionLost);

/**
 * Yields the parsed lines of an NDJSON stream. Throws if nothing arrives for `IDLE_TIMEOUT_MS`.
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {object | undefined} body
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<T>}
 */
export async function* stream(method, path, body, signal) {
  const connection = new AbortController();
  const disconnect = () => connection.abort();
  let watchdog = setTimeout(disconnect, IDLE_TIMEOUT_MS);
  try {
    const response = await send(method, path, body, AbortSignal.any([signal, connection.signal]));
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    while (reader) {
      const { done, value } = await reader.read().catch(throwConnectionLost);
      if (done) return;
      clearTimeout(watchdog);
      watchdog = setTimeout(disconnect, IDLE_TIMEOUT_MS);
      const lines = (unfinished + value).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) if (line.trim() && !signal.aborted) yield JSON.parse(line);
    }
  } finally {
    clearTimeout(watchdog);
    disconnect();
  }
}

/**
 * Waits before a retry: 0.3 s after the first failure, doubling up to 3 s. Jitter of ±25% keeps all
 * browsers from reconnecting to a restarted server at the same instant.
 * @param {number} failures
 */
export function backOff(failures) {
  const millis = Math.min(150 * 2 ** failures, 3000) * (0.75 + Math.random() / 2);
  return new Promise((resume) => setTimeout(resume, millis));
}
