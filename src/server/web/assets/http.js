// Requests to the server. A failure is an Error whose message is meant for the user.
// The shared worker uses this too, so it must not touch the document.

/** The server writes to a stream every 5 seconds, so this much silence is a dead connection. */
const SILENCE_MS = 12_000;

const ROOT = new URL("..", import.meta.url);

/** The server answered, and did not do what was asked. */
export class Rejection extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** A rejection that asking again will not change. */
export class Refusal extends Rejection {}

/**
 * What went wrong, as a whole sentence.
 * @param {unknown} error
 */
export const reason = (error) =>
  (error instanceof Error ? error.message : String(error))
    .replace(/^[a-z](?=[a-z]+ )/, (letter) => letter.toUpperCase())
    .replace(/[^.?!]$/, "$&.");

/** @param {unknown} cause */
const lost = (cause) => {
  throw new Error("The connection to the server was lost.", { cause });
};

/**
 * @param {string} method
 * @param {string} path From the site's root: `api/trap/session`.
 * @param {object} [body]
 * @param {AbortSignal} [signal] Without one, the request has a time limit.
 * @returns {Promise<Response>}
 */
export async function send(method, path, body, signal) {
  const limit = new AbortController();
  const timer = setTimeout(() => signal || limit.abort(), SILENCE_MS);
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
  // An answer without the server's own words is a proxy's, and says nothing of what was done.
  if (typeof error !== "string" && status >= 500) throw new Error("The server cannot be reached.");
  const message = typeof error === "string" ? error : `The server answered ${status}.`;
  throw new (status === 429 || status >= 500 ? Rejection : Refusal)(message, status);
}

/** @type {<T>(method: string, path: string, body?: object, signal?: AbortSignal) => Promise<T>} */
export const call = async (method, path, body, signal) =>
  (await send(method, path, body, signal)).json().catch(lost);

/**
 * Yields the lines of an NDJSON stream, and throws if it falls silent.
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {object | undefined} body
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<T>}
 */
export async function* stream(method, path, body, signal) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  let watchdog = setTimeout(hangUp, SILENCE_MS);
  try {
    const response = await send(method, path, body, AbortSignal.any([signal, connection.signal]));
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    while (reader) {
      const { done, value } = await reader.read().catch(lost);
      if (done) return;
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE_MS);
      const lines = (unfinished + value).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) if (line.trim() && !signal.aborted) yield JSON.parse(line);
    }
  } finally {
    clearTimeout(watchdog);
    hangUp();
  }
}

/**
 * Waits before another try: 0.3 s after the first failure, doubling to 3 s. Jitter keeps a restarted
 * server from meeting all its players at the same instant.
 * @param {number} failures
 */
export function backOff(failures) {
  const millis = Math.min(150 * 2 ** failures, 3000) * (0.75 + Math.random() / 2);
  return new Promise((resume) => setTimeout(resume, millis));
}
