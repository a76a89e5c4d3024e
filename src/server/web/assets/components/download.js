// Downloads a file without leaving the page. A plain link would navigate to an error page if the
// server were down.

import { html } from "../dom.js";
import { send } from "../http.js";

const URL_LIFETIME_MS = 60_000;

/**
 * @param {Blob} content
 * @param {string} name
 */
export function save(content, name) {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
}

/**
 * @param {string} path
 * @param {string} name The file name to use if the server sends none.
 */
export async function download(path, name) {
  const response = await send("GET", path);
  const given = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition") ?? "");
  save(await response.blob(), given?.[1] ?? name);
}
