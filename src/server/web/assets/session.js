// Who is visiting, and what the site offers.

/** @import { Session, User } from "./types.js" */
import * as api from "./api.js";
import { persist } from "./connection.js";
import { Refusal, call } from "./http.js";
import { latestMine, reconnect, watchMine } from "./live/live.js";

/** The id of the account whose data the screen may be showing. @type {string | null} */
let shownAccount = null;
/** How many of this tab's requests to change the account are in flight. */
let changesInFlight = 0;

/** @param {User | null} user */
export const isNamed = (user) => user !== null && user.kind !== "guest";

/**
 * Asks the server, through a lost connection if need be. The answer is not kept: the bot comes and
 * goes, and another tab may sign in.
 * @param {AbortSignal} signal
 */
export async function readSession(signal) {
  const session = await persist(signal, api.session);
  shownAccount = session.user?.id ?? null;
  return session;
}

/**
 * Reads the session, and throws if the site does not admit the visitor.
 * @param {AbortSignal} signal
 */
export async function currentSession(signal) {
  const session = await readSession(signal);
  if (session.membersOnly && !isNamed(session.user)) throw new Refusal("Sign in first.", 401);
  return session;
}

/**
 * Makes the visitor a guest, unless they have an account already.
 * @returns {Promise<Session>}
 */
export async function ensureAccount() {
  const session = await api.becomeGuest();
  if (session.user?.id !== latestMine()?.user?.id) reconnect();
  return session;
}

/**
 * Sends a request that changes who the visitor is, and renews the stream, which tells the other tabs.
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
 * Calls `ended` whenever the session that the screen was built for is over: after a sign-out in any
 * tab or browser, a ban, a reset or a deletion.
 * @param {() => void} ended
 */
export function onSessionEnd(ended) {
  watchMine(null, ({ user }) => {
    // A change of password ends this session and starts the next. The renewed stream has the outcome.
    if (changesInFlight > 0) return;
    const hasEnded = shownAccount !== null && shownAccount !== user?.id;
    shownAccount = user?.id ?? null;
    if (hasEnded) ended();
  });
}
