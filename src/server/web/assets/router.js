// Shows the screen that the address's fragment names. A screen builds its own elements, and gets a
// signal that aborts when it is left. When a session ends, the screen is built again without it.

import { button, linkButton } from "./components/buttons.js";
import { html } from "./dom.js";
import { Refusal, reason, send } from "./http.js";
import { onSessionEnd } from "./session.js";
import { setTitle } from "./title.js";

/**
 * @typedef {object} Visit What a screen is given.
 * @property {Record<string, string>} params The parts of the address that its route names.
 * @property {URLSearchParams} query What follows a `?` in the fragment.
 * @property {AbortSignal} signal
 * @property {(content: HTMLElement) => void} mount Shows the screen. Its first `h2` takes the focus.
 */

/**
 * @typedef {object} Route
 * @property {RegExp} path Its named groups become `params`.
 * @property {string} title
 * @property {() => Promise<{ show: (visit: Visit) => unknown }>} screen What `show` throws is shown instead of it.
 */

/**
 * Opens another screen.
 * @param {string} address Without the `#`.
 * @param {{ replace?: boolean }} options With `replace`, Back skips the present screen.
 */
export function go(address, { replace = false } = {}) {
  if (location.hash.slice(1) === address) dispatchEvent(new HashChangeEvent("hashchange"));
  else if (replace) location.replace(`#${address}`);
  else location.hash = address;
}

/**
 * Changes the address to match what the screen now shows, and leaves the screen be.
 * @param {string} address
 */
export const rewrite = (address) => history.replaceState(null, "", `#${address}`);

const noSuchPage = () =>
  new Refusal("Nothing is at this address. Check that the whole link was copied.", 404);

/**
 * @param {HTMLElement} outlet
 * @param {Route[]} routes The first that matches is taken.
 */
export function startRouter(outlet, routes) {
  let visit = new AbortController();
  const route = async (/** @type {boolean} */ navigated) => {
    visit.abort();
    const { signal } = (visit = new AbortController());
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
      if (error instanceof Refusal && error.status === 401) {
        return go(`signin?then=${encodeURIComponent(location.hash.slice(1))}`, { replace: true });
      }
      mount(failure(error));
      visit.abort();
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
function failure(error) {
  const refused = error instanceof Refusal;
  const title = refused && error.status === 404 ? "No such page" : "This page cannot be shown";
  const cause = html("p", { role: "alert" }, reason(error));
  // A module that failed to load stays failed until a reload, which must not land on an error page.
  const retry = () =>
    send("GET", "api/trap/session").then(
      () => location.reload(),
      (again) => (cause.textContent = reason(again)),
    );
  setTitle(title);
  const ways = [!refused && button("Try again", retry), linkButton("Go to the start", "#")];
  const buttons = html("div", { class: "buttons" }, ...ways);
  return html(
    "div",
    { class: "page narrow" },
    html("section", { class: "card padded" }, html("h2", {}, title), cause, buttons),
  );
}
