// Connection handling: many tabs, server restarts, and networks that drop traffic silently.

import assert from "node:assert/strict";
import { test } from "node:test";
import { otherServer, useSite } from "./fixtures.js";
import { eventually } from "./server.js";
import { DESKTOP, PHONE } from "./visitor.js";

const { server, visit, scriptedGame } = useSite();

test("eight tabs share one stream, and each follows a game with a clock", async (t) => {
  const terms = { "clock.limit": 1800, "clock.increment": 0 };
  const [visitor, opponent] = await scriptedGame(t, "Tabs", PHONE, { proxied: true, terms });
  const tabs = [visitor];
  while (tabs.length < 8) tabs.push(await visitor.openTab(visitor.address));
  await tabs[7].typeText("e4");
  await tabs[0].waitForMoves(1);
  await opponent("move/e7e5");
  for (const tab of tabs) await tab.waitForMoves(2);
  await tabs.shift().page.close();
  await tabs[0].typeText("Nf3");
  await tabs[6].waitForMoves(3);
});

test("positions are pushed, also to a browser without shared workers", async (t) => {
  const visitor = await visit(t, DESKTOP, { proxied: true });
  await visitor.page.addInitScript(() => delete window.SharedWorker);
  await visitor.page.reload();
  await visitor.startBotGame();
  const { requests } = visitor.proxy;
  requests.length = 0;
  await visitor.typeText("e4");
  await visitor.waitForMoves(2);
  await visitor.waitForSquare("a1, white rook, trapped");
  assert.deepEqual(
    requests.filter((request) => request.includes("position")),
    [],
  );
});

test("without shared workers, a game in a hidden tab keeps its player present", async (t) => {
  const visitor = await visit(t, DESKTOP, { proxied: true });
  const { page, proxy } = visitor;
  await page.context().addInitScript(() => delete window.SharedWorker);
  await page.reload();
  await visitor.playAgainst("Hidden", server.account("Hidden"));
  const followsGame = (what) =>
    eventually(what, () => {
      const streams = proxy.requests.filter((request) => request.includes("trap/stream"));
      return streams.at(-1)?.includes(visitor.address);
    });

  await page.evaluate(() => Object.defineProperty(document, "hidden", { value: true }));
  proxy.requests.length = 0;
  const tab = await visitor.openTab("learn");
  await followsGame("the tab in view to follow the game");
  proxy.requests.length = 0;
  await tab.page.close({ runBeforeUnload: true });
  await followsGame("the hidden tab to follow its game again");
});

test("a move sent into a dead connection stops looking played, and arrives later", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "Dead", PHONE, { proxied: true });
  visitor.proxy.dropTraffic();
  await visitor.typeText("e4");
  await visitor.waitForStatus("The server has not confirmed e4");
  await visitor.waitForSquare("e2, white pawn");
  visitor.proxy.recover();
  await visitor.waitForMoves(1);
  await opponent("move/e7e5");
  await visitor.waitForStatus("Your move");
});

test("a move whose answer is lost is not said to have failed, nor played twice", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "Deaf", PHONE, { proxied: true });
  const { proxy } = visitor;
  proxy.dropTraffic();
  proxy.handlingOf = (url) => (url.includes("/move/") ? "response-dropped" : "dropped");
  await visitor.typeText("Nf3");
  await visitor.waitForStatus("The server has not confirmed Nf3");
  await eventually("the move to arrive", () =>
    opponent("move/g8f6").then(
      () => true,
      () => false,
    ),
  );
  proxy.recover();
  assert.deepEqual(await visitor.waitForMoves(2), ["Nf3", "Nf6"]);
  await visitor.waitForStatus("Your move");
});

test("a stream that falls silent is replaced", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "Silent", DESKTOP, { proxied: true });
  const { page, proxy } = visitor;
  // Playwright's fake clock does not apply inside a shared worker.
  await page.addInitScript(() => delete window.SharedWorker);
  await page.clock.install();
  await page.reload();
  await visitor.typeText("e4");
  await visitor.waitForMoves(1);
  proxy.dropTraffic();
  proxy.recover();
  await opponent("move/e7e5");
  await page.clock.fastForward(13_000);
  await visitor.waitForMoves(2);
});

test("with the server away, a download stays on the site and a move waits for it", async (t) => {
  const visitor = await visit(t, PHONE);
  const banner = visitor.page.getByText("Reconnecting");
  await visitor.startBotGame();
  await visitor.typeText("Nf3");
  const [moves, game] = [await visitor.waitForMoves(2), visitor.address];

  await server.kill();
  await banner.waitFor();
  const [cover, bar, menu] = await Promise.all(
    [banner, visitor.page.locator(".layout-top"), visitor.button("Menu")].map(async (part) => {
      await visitor.page.evaluate(() => scrollTo(0, 0));
      return part.boundingBox();
    }),
  );
  assert.ok(cover.y + cover.height <= bar.y && cover.x + cover.width <= menu.x);
  await visitor.pressEnter(visitor.button("Download PGN"));
  await visitor.waitForStatus("The game was not downloaded");
  assert.equal(visitor.address, game);
  await visitor.typeText("g3");
  await visitor.waitForStatus("The server has not confirmed g3");

  await server.start();
  assert.deepEqual((await visitor.waitForMoves(4)).slice(0, 3), [...moves, "g3"]);
  await banner.waitFor({ state: "hidden" });
});

test("two servers on one host each keep their guest", async (t) => {
  const other = await otherServer(t);
  const visitor = await visit(t);
  const { page } = visitor;
  await visitor.startBotGame();
  const game = page.url();
  const response = await page.request.post(`${other.url}/api/trap/guest`, {
    headers: { "X-Trapchess": "1" },
  });
  assert.ok(response.ok());
  await page.reload();
  await visitor.waitForStatus("Your move");
  assert.equal(page.url(), game);
});
