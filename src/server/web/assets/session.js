// Who is visiting, and what the site offers.

/** @import { Session, User } from "./types.js" */
import * as api from "./api.js";
import { persist } from "./connection.js";
import { Refusal } from "./http.js";
import { latestMine, reconnect } from "./live/live.js";

/** @param {User | null} user */
export const isNamed = (user) => user !== null && user.kind !== "guest";

/**
 * Asks the server, through a lost connection if need be. The answer is not kept: the bot comes and
 * goes, and another tab may sign in. Throws if the site does not admit the visitor.
 * @param {AbortSignal} signal
 */
export async function currentSession(signal) {
  const session = await persist(signal, api.session);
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
