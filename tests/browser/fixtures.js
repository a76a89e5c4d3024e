// One browser and one server for a test file, and visitors who leave when their test ends.

import { after, before } from "node:test";
import { PAGE_FOLDER, Relay } from "./relay.js";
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
   * `relayed` gives the visitor a `relay`, with which to spoil their network. `remembered` holds
   * their preferences.
   */
  const visit = async (test, device, options = {}) => {
    const { site = server, address = "", relayed = false, remembered = {} } = options;
    const relay = relayed || PAGE_FOLDER ? await Relay.before(site) : null;
    test.after(() => relay?.close());
    const origin = (relay ?? site).url;
    const localStorage = Object.entries(remembered).map(([key, value]) => ({
      name: `trapchess.${key}`,
      value,
    }));
    const profile = localStorage.length > 0 && {
      storageState: { origins: [{ origin, localStorage }] },
    };
    const visitor = await Visitor.arrive(browser, origin, { ...device, ...profile }, address);
    visitor.relay = relay;
    test.after(() => visitor.leave());
    return visitor;
  };
  /** A visitor in a game against an account that the test plays, and that account's way to act. */
  const scriptedGame = async (test, name, device, { terms, ...options } = {}) => {
    const visitor = await visit(test, device, options);
    return [visitor, await visitor.playsAgainst(name, server.account(name), terms)];
  };
  return { server, visit, scriptedGame };
}

/** A server with other settings, for one test. */
export function otherServer(test, config, flags) {
  const server = new Server(config, flags);
  test.after(() => server.remove());
  return server.start();
}
