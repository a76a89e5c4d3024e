// The review of a game, and retrying its mistakes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "./fixtures.js";
import { checkLayouts, pressEnterOn, valueOf, waitForTreeMoves } from "./study-helpers.js";
import { DESKTOP, PHONE } from "./visitor.js";

const { server, visit, scriptedGame } = useSite();

const waitForReview = ({ page }) => page.locator(".tally td b", { hasText: "%" }).first().waitFor();

test("one click after a game shows why it was lost, and the mistake can be retried", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "knight", PHONE);
  const { page } = visitor;
  const game = { a3: "b8c6", a4: "c6e5", a5: "e5d3" };
  for (const [index, [move, reply]] of Object.entries(game).entries()) {
    await visitor.typeText(move);
    await visitor.waitForMoves(2 * index + 1);
    await opponent(`move/${reply}`);
    await visitor.waitForMoves(2 * index + 2);
  }
  await visitor.link("Review").click();
  await visitor.waitForStatus(/You made \d blunder/);
  await visitor.button("a5??: white pawn to a5, blunder").press("Enter");
  await visitor.waitForStatus(/3\. a5 is a blunder.*allows mate in 1/s);
  assert.deepEqual(await visitor.marks("arrow.bad"), ["a4a5"]);
  const [best] = await visitor.marks("arrow.good");
  await checkLayouts(visitor, "review", ".chances");

  const better = page.getByRole("button", { name: /^Better 3\./ });
  await better.press("Enter");
  await visitor.waitForSquare(`${best.slice(2)}, white.*last move`);
  await better.waitFor();
  await pressEnterOn(visitor, "Retry");
  await visitor.waitForStatus("Find a better move for White");
  assert.deepEqual([await visitor.marks("arrow.good"), await better.count()], [[], 0]);
  await visitor.typeText("h3");
  await visitor.waitForStatus(/Not h3\. Try again.*allows mate in 1/s);
  await visitor.screenshot("phone-retry");
  await visitor.typeText(best);
  await visitor.waitForStatus("It is the engine's choice");
  await pressEnterOn(visitor, "Answer");
  await visitor.waitForStatus("was better");
  await pressEnterOn(visitor, "Play the bot");
  await visitor.waitForStatus("Your move");
  await visitor.waitForSquare("a4, white pawn");
  await visitor.waitForSquare("e5, black knight");
  await page.goBack();
  await waitForReview(visitor);
  assert.equal(await page.getByRole("slider").getAttribute("aria-valuenow"), "4");
});

test("the graph holds what has arrived, and a review that breaks off says so and resumes", async (t) => {
  const pgn = '[White "<i>Ann</i>"]\n1. Nc3 a6 2. Ne4 a5 3. h3 h6 4. Nd6#';
  const visitor = await visit(t, DESKTOP, { address: "learn" });
  const { page } = visitor;
  const breakOff = async (route) => {
    const body = new URLSearchParams(route.request().postDataJSON());
    const answer = await fetch(`${server.url}/api/trap/review`, { method: "POST", body });
    let text = "";
    for await (const part of answer.body.pipeThrough(new TextDecoderStream())) {
      const [start] = /^.+\n+.+\n/.exec((text += part)) ?? [];
      if (start) return route.fulfill({ body: start });
    }
  };
  await page.route("**/api/trap/review", breakOff, { times: 1 });
  await page.goto(`/#analysis?${new URLSearchParams({ pgn })}`);
  await pressEnterOn(visitor, "Review the game");
  await visitor.waitForStatus("The review stopped");
  await visitor.waitForHeading("Review: <i>Ann</i> – Black");
  const strips = async () =>
    (await page.locator(".white-area").getAttribute("d")).split("M").length - 1;
  assert.equal(await strips(), 1);
  await visitor.screenshot("desktop-review-stopped");
  await pressEnterOn(visitor, "Resume the review");
  await visitor.waitForStatus("The game has");
  assert.equal(await strips(), 7);

  const graph = page.getByRole("slider");
  await graph.press("End");
  await visitor.waitForStatus("White wins by checkmate");
  assert.equal(await graph.getAttribute("aria-valuetext"), "White's chances 100% after 4. Nd6#");
  const { width } = await graph.boundingBox();
  await graph.click({ position: { x: (width * 5) / 7, y: 20 } });
  await visitor.waitForStatus(/3\. h3 is.*misses mate in 1/s);
  await visitor.press("Next mistake");
  await visitor.waitForStatus(/3\.\.\. h6 is a blunder/);
  await visitor.link("Analysis board").click();
  await waitForTreeMoves(visitor, "Nc3", "a6", "Ne4", "a5", "h3", "h6", "Nd6#");
  await visitor.waitForStatus("3... h6");
});

test("a game with a null move is reviewed up to it, says so, and keeps the rest", async (t) => {
  const pgn = "k7/8/2K5/8/8/8/8/7R w\n1. Rh2 Kb8 2. Kb6 Z0 3. Rh8# 1-0";
  const note = /stops at the null move 2\.\.\./;
  const address = `analysis?${new URLSearchParams({ pgn })}`;
  const visitor = await visit(t, PHONE, { address, preferences: { analysisEngine: "off" } });
  await visitor.waitForStatus(note);
  assert.match(await valueOf(visitor, "PGN"), /2\. Kb6 2\.\.\. -- 3\. Rh8# 1-0/);
  await pressEnterOn(visitor, "Review the game");
  await waitForReview(visitor);
  await visitor.waitForStatus(note);
  await visitor.screenshot("phone-review-null-move");
  await visitor.page.getByRole("slider").press("End");
  await visitor.waitForStatus(/2\. Kb6.*stops at the null move/s);
  await visitor.screenshot("phone-review-null-move-end");

  await visitor.page.goto(`/#review?${new URLSearchParams({ pgn: "1. -- e5" })}`);
  await visitor.page.getByText("There is no move to review. The game stops at the null").waitFor();
});

test("a game that is running, or that does not exist, has no review", async (t) => {
  const [visitor] = await scriptedGame(t, "sitter", DESKTOP);
  await visitor.page.goto(`/#review/${visitor.address}`);
  await visitor.waitForHeading("This page cannot be shown");
  await visitor.page.goto("/#review/aaaaaaaa");
  await visitor.waitForHeading("No such page");
});

test("from one's own mistake the bot takes the other side, and the lines are shown whole", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "onlooker", DESKTOP);
  const { page } = visitor;
  const game = { e4: "g8f6", Qh5: "f6h5" };
  for (const [index, [move, reply]] of Object.entries(game).entries()) {
    await visitor.typeText(move);
    await visitor.waitForMoves(2 * index + 1);
    await opponent(`move/${reply}`);
    await visitor.waitForMoves(2 * index + 2);
  }
  await opponent("resign");
  await visitor.link("Review").click();
  await waitForReview(visitor);
  const listTop = () => page.locator("trap-tree").evaluate((list) => list.offsetTop);
  const before = await listTop();
  await page.getByRole("button", { name: /^Qh5\?/ }).click();
  const lines = page.locator(".moves-card .line");
  await lines.filter({ hasText: /^After Qh5/ }).waitFor();
  assert.equal(await listTop(), before);
  await visitor.screenshot("desktop-review-lines");
  await visitor.phoneScreenshots("review-lines", lines.last());

  // Lengthen every move, so that the check does not depend on the engine's lines.
  const cutOff = (rows) =>
    rows.flatMap((row) => {
      for (const move of row.querySelectorAll("span")) move.textContent = "25... Nbxd2+";
      const box = row.getBoundingClientRect();
      const moves = [...row.querySelectorAll("span")].map((move) => move.getBoundingClientRect());
      return moves.filter(({ right, bottom }) => right > box.right || bottom > box.bottom);
    });
  assert.ok((await lines.locator("span").count()) >= 10);
  assert.deepEqual(await lines.evaluateAll(cutOff), []);

  await visitor.press("Play the bot from here");
  await page.locator(".layout-bottom", { hasText: "White: You" }).waitFor();
  await visitor.waitForMoves(1);
  await visitor.waitForStatus("TrapBot played");

  await visitor.press("Abort");
  await page.goto(`/#review?${new URLSearchParams({ pgn: "1. e4 Nf6 2. Qh5 Nxh5", ply: 3 })}`);
  await visitor.waitForStatus("2. Qh5 is a");
  await visitor.press("Play the bot from here");
  await page.locator(".layout-bottom", { hasText: "White: You" }).waitFor();
});
