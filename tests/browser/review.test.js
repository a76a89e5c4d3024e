// The review of a game, and retrying its mistakes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "./fixtures.js";
import { checkLayouts, enters, written } from "./student.js";
import { DESKTOP, PHONE } from "./visitor.js";

const { server, visit, scriptedGame } = useSite();

const whenDone = ({ page }) => page.locator(".tally td b", { hasText: "%" }).first().waitFor();

test("one click after a game shows why it was lost, and the mistake can be retried", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "knight", PHONE);
  const { page } = visitor;
  const game = { a3: "b8c6", a4: "c6e5", a5: "e5d3" };
  for (const [index, [move, reply]] of Object.entries(game).entries()) {
    await visitor.types(move);
    await visitor.moves(2 * index + 1);
    await opponent(`move/${reply}`);
    await visitor.moves(2 * index + 2);
  }
  await visitor.link("Review").click();
  await visitor.hears(/You made \d blunder/);
  await visitor.button("a5??: white pawn to a5, blunder").press("Enter");
  await visitor.hears(/3\. a5 is a blunder.*allows mate in 1/s);
  assert.deepEqual(await visitor.marks("arrow.bad"), ["a4a5"]);
  const [best] = await visitor.marks("arrow.good");
  await checkLayouts(visitor, "review", ".chances");

  const better = page.getByRole("button", { name: /^Better 3\./ });
  await better.press("Enter");
  await visitor.sees(`${best.slice(2)}, white.*last move`);
  await better.waitFor();
  await enters(visitor, "Retry");
  await visitor.hears("Find a better move for White");
  assert.deepEqual([await visitor.marks("arrow.good"), await better.count()], [[], 0]);
  await visitor.types("h3");
  await visitor.hears(/Not h3\. Try again.*allows mate in 1/s);
  await visitor.isPictured("phone-retry");
  await visitor.types(best);
  await visitor.hears("It is the engine's choice");
  await enters(visitor, "Answer");
  await visitor.hears("was better");
  await enters(visitor, "Play the bot");
  await visitor.hears("Your move");
  await visitor.sees("a4, white pawn");
  await visitor.sees("e5, black knight");
  await page.goBack();
  await whenDone(visitor);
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
  await enters(visitor, "Review the game");
  await visitor.hears("The review stopped");
  await visitor.reads("Review: <i>Ann</i> – Black");
  const strips = async () =>
    (await page.locator(".white-area").getAttribute("d")).split("M").length - 1;
  assert.equal(await strips(), 1);
  await visitor.isPictured("desktop-review-stopped");
  await enters(visitor, "Resume the review");
  await visitor.hears("The game has");
  assert.equal(await strips(), 7);

  const graph = page.getByRole("slider");
  await graph.press("End");
  await visitor.hears("White wins by checkmate");
  assert.equal(await graph.getAttribute("aria-valuetext"), "White's chances 100% after 4. Nd6#");
  const { width } = await graph.boundingBox();
  await graph.click({ position: { x: (width * 5) / 7, y: 20 } });
  await visitor.hears(/3\. h3 is.*misses mate in 1/s);
  await visitor.press("Next mistake");
  await visitor.hears(/3\.\.\. h6 is a blunder/);
  await visitor.link("Analysis board").click();
  await written(visitor, "Nc3", "a6", "Ne4", "a5", "h3", "h6", "Nd6#");
  await visitor.hears("3... h6");
});

test("a game that is running, or that does not exist, has no review", async (t) => {
  const [visitor] = await scriptedGame(t, "sitter", DESKTOP);
  await visitor.page.goto(`/#review/${visitor.address}`);
  await visitor.reads("This page cannot be shown");
  await visitor.page.goto("/#review/aaaaaaaa");
  await visitor.reads("No such page");
});
