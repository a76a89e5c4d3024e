// No action fires twice, and no button moves under the pointer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "./fixtures.js";
import { PHONE } from "./visitor.js";

const { visit, scriptedGame } = useSite();

const sent = ({ relay }, text) => relay.requests.filter((request) => request.includes(text)).length;

/** Where the board is, and each button that keeps its meaning through a game. */
const places = ({ page }) =>
  page
    .locator("trap-board, trap-deck, trap-stepper, .entry, trap-deck .tools .button:not([hidden])")
    .evaluateAll((all) =>
      all.map((part) => {
        const { x, y, width, height } = part.getBoundingClientRect();
        return [x + scrollX, y + scrollY, width, height].map(Math.round);
      }),
    );

test("a double click, or a held Enter, acts once", async (t) => {
  const visitor = await visit(t, PHONE, { relayed: true });
  const { page } = visitor;
  await page.getByLabel("Level", { exact: true }).selectOption("1");
  await visitor.button("Play").dblclick({ delay: 100 });
  await visitor.hears("Your move");
  assert.equal(sent(visitor, "POST /api/challenge"), 1);
  for (const [index, move] of ["a3", "h3", "Ra2"].entries()) {
    await visitor.types(move);
    await visitor.moves(2 * index + 2);
  }
  await visitor.button("Takeback").dblclick({ delay: 100 });
  await visitor.moves(4);
  await visitor.button("Takeback").click({ trial: true });
  await page.keyboard.down("Enter");
  await visitor.moves(2);
  await visitor.button("Takeback").click({ trial: true });
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");

  await visitor.button("Draw").dblclick({ delay: 100 });
  await visitor.hears(/declined the draw|Draw, ½–½/);
  assert.deepEqual([sent(visitor, "takeback/yes"), sent(visitor, "draw/yes")], [2, 1]);
});

test("a question outlasts a move, nothing shifts, and a late click hits nothing", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "Steady", PHONE);
  const game = visitor.address;
  const start = await places(visitor);
  const nothingHasMoved = async () => assert.deepEqual(await places(visitor), start);
  await visitor.types("e4");
  await visitor.moves(1);
  await opponent("move/d7d5");
  await visitor.moves(2);
  await visitor.types("exd5");
  await visitor.hears("not allowed");
  await nothingHasMoved();

  await visitor.types("a3");
  await visitor.moves(3);
  await visitor.enters(visitor.button("Resign"));
  await opponent("move/a7a6");
  await visitor.moves(4);
  assert.ok(await visitor.button("Yes, resign").isVisible());
  await nothingHasMoved();
  for (const key of ["Tab", "Tab", "Enter"]) await visitor.page.keyboard.press(key);
  await visitor.button("Resign").waitFor();

  await opponent("takeback/yes");
  await visitor.hears("Steady asks for a takeback");
  await nothingHasMoved();
  await visitor.press("Decline");

  await visitor.press("Draw");
  await visitor.hears("You asked for a draw");
  await opponent("draw/yes");
  await visitor.hears("Both players agreed");
  await visitor.link("New game").click({ trial: true });
  await visitor.link("New game").hover();
  await visitor.page.mouse.down({ clickCount: 2 });
  await visitor.page.mouse.up({ clickCount: 2 });
  await nothingHasMoved();
  assert.equal(visitor.address, game);
});
