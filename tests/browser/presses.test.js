// No action fires twice, and no button moves under the pointer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "./fixtures.js";
import { PHONE } from "./visitor.js";

const { visit, scriptedGame } = useSite();

const countRequests = ({ proxy }, text) =>
  proxy.requests.filter((request) => request.includes(text)).length;

/** The bounding boxes of the board, and of each control that must not move during a game. */
const positions = ({ page }) =>
  page
    .locator(
      "trap-board, trap-row-switcher, trap-stepper, .line-form, trap-row-switcher .tools .button:not([hidden])",
    )
    .evaluateAll((all) =>
      all.map((part) => {
        const { x, y, width, height } = part.getBoundingClientRect();
        return [x + scrollX, y + scrollY, width, height].map(Math.round);
      }),
    );

test("a double click, or a held Enter, acts once", async (t) => {
  const visitor = await visit(t, PHONE, { proxied: true });
  const { page } = visitor;
  await page.getByLabel("Level", { exact: true }).selectOption("1");
  await visitor.button("Play").dblclick({ delay: 100 });
  await visitor.waitForStatus("Your move");
  assert.equal(countRequests(visitor, "POST /api/challenge"), 1);
  for (const [index, move] of ["a3", "h3", "Ra2"].entries()) {
    await visitor.typeText(move);
    await visitor.waitForMoves(2 * index + 2);
  }
  await visitor.button("Takeback").dblclick({ delay: 100 });
  await visitor.waitForMoves(4);
  await visitor.button("Takeback").click({ trial: true });
  await page.keyboard.down("Enter");
  await visitor.waitForMoves(2);
  await visitor.button("Takeback").click({ trial: true });
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");

  await visitor.button("Draw").dblclick({ delay: 100 });
  await visitor.waitForStatus(/declined the draw|Draw, ½–½/);
  assert.deepEqual(
    [countRequests(visitor, "takeback/yes"), countRequests(visitor, "draw/yes")],
    [2, 1],
  );
});

test("a question outlasts a move, nothing shifts, and a late click hits nothing", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "Steady", PHONE);
  const game = visitor.address;
  const start = await positions(visitor);
  const nothingHasMoved = async () => assert.deepEqual(await positions(visitor), start);
  await visitor.typeText("e4");
  await visitor.waitForMoves(1);
  await opponent("move/d7d5");
  await visitor.waitForMoves(2);
  await visitor.typeText("exd5");
  await visitor.waitForStatus("not allowed");
  await nothingHasMoved();

  await visitor.typeText("a3");
  await visitor.waitForMoves(3);
  await visitor.pressEnter(visitor.button("Resign"));
  await opponent("move/a7a6");
  await visitor.waitForMoves(4);
  assert.ok(await visitor.button("Yes, resign").isVisible());
  await nothingHasMoved();
  for (const key of ["Tab", "Tab", "Enter"]) await visitor.page.keyboard.press(key);
  await visitor.button("Resign").waitFor();

  await opponent("takeback/yes");
  await visitor.waitForStatus("Steady asks for a takeback");
  await nothingHasMoved();
  await visitor.press("Decline");

  await visitor.press("Draw");
  await visitor.waitForStatus("You asked for a draw");
  await opponent("draw/yes");
  await visitor.waitForStatus("Both players agreed");
  await visitor.link("New game").click({ trial: true });
  await visitor.link("New game").hover();
  await visitor.page.mouse.down({ clickCount: 2 });
  await visitor.page.mouse.up({ clickCount: 2 });
  await nothingHasMoved();
  assert.equal(visitor.address, game);
});
