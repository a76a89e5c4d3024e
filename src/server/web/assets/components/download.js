// Saves a file without leaving the page, which a plain link would do if the server were away.

import { html } from "../dom.js";
import { send } from "../http.js";

const KEEP_MS = 60_000;

/**
 * @param {Blob} content
 * @param {string} name
 */
export function save(content, name) {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

/**
 * @param {string} path
 * @param {string} name Used unless the server names the file.
 */
export async function download(path, name) {
  const response = await send("GET", path);
  const given = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition") ?? "");
  save(await response.blob(), given?.[1] ?? name);
}
