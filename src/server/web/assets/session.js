// Who is visiting, and what the site offers.

/** @import { Session } from "./types.js" */
import * as api from "./api.js";
import { persist } from "./connection.js";

/**
 * Asks the server, through a lost connection if need be. The answer is not kept: the bot comes and
 * goes, and another tab may sign in.
 * @param {AbortSignal} signal
 */
export const currentSession = (signal) => persist(signal, api.session);

/**
 * Makes the visitor a guest, unless they have an account already.
 * @returns {Promise<Session>}
 */
export const ensureAccount = () => api.becomeGuest();
