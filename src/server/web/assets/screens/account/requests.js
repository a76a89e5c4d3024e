// The requests that change who the visitor is. Each renews the stream, which tells the other tabs.

import { call } from "../../http.js";
import { reconnect } from "../../live/live.js";

/**
 * @param {"register" | "login" | "reset" | "logout" | "password" | "delete"} what
 * @param {Record<string, string | boolean | null>} fields
 */
export async function changeAccount(what, fields) {
  await call("POST", `api/trap/${what}`, fields);
  reconnect();
}
