// Fixtures: one browser and one server for each test file, and visitors that are closed when their
// test ends.

import { after, before } from "node:test";
import { PAGE_FOLDER, FaultProxy } from "./proxy.js";
import { Server } from "./server.js";
import { Visitor, launchChromium } from "./visitor.js";

export function useSite(config) {
  let browser;
  const server = new Server(config);
  before(async () => {
    [browser] = await Promise.all([launchChromium(), server.start()]);
  });
  after(() => Promise.all([browser?.close(), server.remove()]));

  /**
   * Opens the page as a new visitor. With `proxied`, `visitor.proxy` can inject network faults.
   * `preferences` is preloaded into `localStorage`.
   */
  const visit = async (test, device, options = {}) => {
    const { site = server, address = "", proxied = false, preferences = {} } = options;
    const proxy = proxied || PAGE_FOLDER ? await FaultProxy.start(site) : null;
    test.after(() => proxy?.close());
    const origin = (proxy ?? site).url;
    const localStorage = Object.entries(preferences).map(([key, value]) => ({
      name: `trapchess.${key}`,
      value,
    }));
    const profile = localStorage.length > 0 && {
      storageState: { origins: [{ origin, localStorage }] },
    };
    const visitor = await Visitor.open(browser, origin, { ...device, ...profile }, address);
    visitor.proxy = proxy;
    test.after(() => visitor.close());
    return visitor;
  };
  /**
   * Starts a game between a new visitor and an account that the test controls. Returns the visitor,
   * and a function that sends game commands as the opponent.
   */
  const scriptedGame = async (test, name, device, { terms, ...options } = {}) => {
    const visitor = await visit(test, device, options);
    return [visitor, await visitor.playAgainst(name, server.account(name), terms)];
  };
  return { server, visit, scriptedGame };
}

/** Starts a separate server with its own config, for one test. */
export function otherServer(test, config, flags, clockSettings) {
  const server = new Server(config, flags, clockSettings);
  test.after(() => server.remove());
  return server.start();
}
