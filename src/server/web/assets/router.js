// Shows the screen that the URL fragment names. A screen builds its own elements, and gets a signal
// that aborts when the visitor leaves it. When a session ends, the screen is rebuilt, so that none
// of the old account's data stays visible.

import { button, linkButton } from "./components/buttons.js";
import { html } from "./dom.js";
import { PermanentHttpError, errorMessage, send } from "./http.js";
import { onSessionEnd } from "./session.js";
import { setTitle } from "./title.js";

/**
 * @typedef {object} ScreenContext The argument of a screen's `show` function.
 * @property {Record<string, string>} params The named groups of the route's pattern.
 * @property {URLSearchParams} query The parameters after a `?` in the fragment.
 * @property {AbortSignal} signal
 * @property {(content: HTMLElement) => void} mount Shows the screen. Its first `h2` takes the focus.
 */

/**
 * @typedef {object} Route
 * @property {RegExp} path Matches the URL fragment. Its named groups become `params`.
 * @property {string} title
 * @property {() => Promise<{ show: (visit: ScreenContext) => unknown }>} screen
 *   Loads the screen's module. If `show` throws, an error page is shown.
 */

/**
 * Opens another screen.
 * @param {string} address The URL fragment, without the `#`.
 * @param {{ replace?: boolean }} options With `replace`, the Back button skips the current screen.
 */
export function navigate(address, { replace = false } = {}) {
  if (location.hash.slice(1) === address) dispatchEvent(new HashChangeEvent("hashchange"));
  else if (replace) location.replace(`#${address}`);
  else location.hash = address;
}

/**
 * Changes the URL fragment without rebuilding the screen or adding a history entry.
 * @param {string} address
 */
export const replaceFragment = (address) => history.replaceState(null, "", `#${address}`);

const noSuchPage = () =>
  new PermanentHttpError("Nothing is at this address. Check that the whole link was copied.", 404);

/**
 * @param {HTMLElement} outlet
 * @param {Route[]} routes The first route that matches is used.
 */
export function startRouter(outlet, routes) {
  let controller = new AbortController();
  const route = async (/** @type {boolean} */ navigated) => {
    controller.abort();
    controller = new AbortController();
    const { signal } = controller;
    const mount = (/** @type {HTMLElement} */ content) => {
      if (signal.aborted) return;
      outlet.replaceChildren(content);
      const heading = content.querySelector("h2");
      if (heading) heading.tabIndex = -1;
      if (navigated) heading?.focus({ preventScroll: true });
      scrollTo(0, 0);
    };
    outlet.replaceChildren();
    try {
      const [, path, query] = /^#?\/?([^?]*?)\/?(?:\?(.*))?$/s.exec(location.hash) ?? [];
      const found = routes.find((candidate) => candidate.path.test(path));
      if (!found) throw noSuchPage();
      setTitle(found.title);
      const { show } = await found.screen().catch((/** @type {unknown} */ cause) => {
        throw new Error("The server cannot be reached.", { cause });
      });
      signal.throwIfAborted();
      const params = decoded(found.path.exec(path)?.groups ?? {});
      await show({ params, query: new URLSearchParams(query), signal, mount });
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof PermanentHttpError && error.status === 401) {
        return navigate(`signin?then=${encodeURIComponent(location.hash.slice(1))}`, {
          replace: true,
        });
      }
      mount(errorPage(error));
      controller.abort();
    }
  };
  addEventListener("hashchange", () => route(true));
  onSessionEnd(() => route(true));
  void route(false);
}

/** @param {Record<string, string | undefined>} groups */
function decoded(groups) {
  try {
    const named = Object.entries(groups);
    return Object.fromEntries(named.map(([name, text]) => [name, decodeURIComponent(text ?? "")]));
  } catch {
    throw noSuchPage();
  }
}

/** @param {unknown} error */
function errorPage(error) {
  const refused = error instanceof PermanentHttpError;
  const title = refused && error.status === 404 ? "No such page" : "This page cannot be shown";
  const cause = html("p", { role: "alert" }, errorMessage(error));
  // The browser does not retry a failed module import until the page reloads. Reload only if the
  // server answers, to avoid the browser's own error page.
  const retry = () =>
    send("GET", "api/trap/session").then(
      () => location.reload(),
      (again) => (cause.textContent = errorMessage(again)),
    );
  setTitle(title);
  const actions = [!refused && button("Try again", retry), linkButton("Go to the start", "#")];
  const buttons = html("div", { class: "buttons" }, ...actions);
  return html(
    "div",
    { class: "page narrow" },
    html("section", { class: "card padded" }, html("h2", {}, title), cause, buttons),
  );
}
