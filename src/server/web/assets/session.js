// The visitor's session: their account, and the site's settings.

/** @import { Session, User } from "./types.js" */
import * as api from "./api.js";
import { withRetries } from "./connection.js";
import { PermanentHttpError, call } from "./http.js";
import { latestAccount, reconnect, watchAccount } from "./live/live.js";

/** The id of the account whose data the screen may be showing. @type {string | null} */
let shownAccount = null;
/** How many of this tab's requests to change the account are in flight. */
let changesInFlight = 0;

/** @param {User | null} user */
export const isNamed = (user) => user !== null && user.kind !== "guest";

/**
 * Fetches the session, retrying through a lost connection. The result is not cached, because the
 * bot can go offline and another tab can sign in.
 * @param {AbortSignal} signal
 */
export async function readSession(signal) {
  const session = await withRetries(signal, api.session);
  shownAccount = session.user?.id ?? null;
  return session;
}

/**
 * Fetches the session. Throws a 401 error if the site is members-only and the visitor is not signed
 * in.
 * @param {AbortSignal} signal
 */
export async function currentSession(signal) {
  const session = await readSession(signal);
  if (session.membersOnly && !isNamed(session.user))
    throw new PermanentHttpError("Sign in first.", 401);
  return session;
}

/**
 * Creates a guest account, unless the visitor already has an account.
 * @returns {Promise<Session>}
 */
export async function ensureAccount() {
  const session = await api.becomeGuest();
  if (session.user?.id !== latestAccount()?.user?.id) reconnect();
  return session;
}

/**
 * Sends a request that changes the visitor's account, then reopens the event stream, which notifies
 * the other tabs.
 * @param {"register" | "login" | "reset" | "logout" | "password" | "delete"} what
 * @param {Record<string, string | boolean | null>} fields
 */
export async function changeAccount(what, fields) {
  changesInFlight++;
  try {
    await call("POST", `api/trap/${what}`, fields);
  } finally {
    changesInFlight--;
    reconnect();
  }
}

/**
 * Calls `ended` whenever the session that the screen was built for ends: after a sign-out in any
 * tab or browser, a ban, a password reset or an account deletion.
 * @param {() => void} ended
 */
export function onSessionEnd(ended) {
  watchAccount(null, ({ user }) => {
    // A password change ends one session and starts another. Ignore events until the request is
    // done; the reopened stream then reports the final account.
    if (changesInFlight > 0) return;
    const hasEnded = shownAccount !== null && shownAccount !== user?.id;
    shownAccount = user?.id ?? null;
    if (hasEnded) ended();
  });
}
