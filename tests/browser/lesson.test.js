// The lesson: each step can be solved, and explains why a wrong move fails.

import assert from "node:assert/strict";
import { test } from "node:test";
import { STEPS } from "../../src/server/web/assets/screens/lesson/steps.js";
import { useSite } from "./fixtures.js";
import { PHONE } from "./visitor.js";

const { visit } = useSite();

/**
 * For each step: wrong moves with the expected explanation, and a square's accessible name once the
 * step is solved.
 */
const TRIES = [
  [{ h3: "Move the rook onto the knight" }, "d5, black knight"],
  [
    {
      Bxh4: "knight on h4 isn't trapped",
      h3: "takes nothing. The knight with the red lock",
      c6: "a safe square",
    },
    "a8, white rook",
  ],
  [{ h3: "leaves the queen on the board" }, "d5, white knight"],
  [{ h3: "gives no check" }, "e8, black king, in check"],
  [{ h3: "hands the move to Black" }, "e5, white pawn"],
  [{ Bc4: "can still run" }, "c6, black knight, trapped"],
  [{ h3: /Black mates with N[df]3#/ }, "e3, white pawn"],
  [{ Bxd3: "knight on d3 isn't trapped" }, "e2, white king"],
];

test("the lesson is offered until it is seen, and is played through by keyboard", async (t) => {
  const visitor = await visit(t, PHONE);
  const { page } = visitor;
  const invitation = page.getByRole("link", { name: "Take the lesson" });
  await invitation.press("Enter");
  assert.equal(TRIES.length, STEPS.length);
  for (const [index, { title, answer, successTitle }] of STEPS.entries()) {
    const [tries, solved] = TRIES[index];
    await page.getByRole("heading", { name: title }).waitFor();
    for (const [move, why] of Object.entries(tries)) {
      await visitor.typeText(move);
      await visitor.waitForStatus(why);
    }
    await visitor.pressEnter(visitor.button("Show me"));
    assert.deepEqual(await visitor.marks("hint"), [answer]);
    for (const square of answer.match(/../g)) await visitor.square(square).press("Enter");
    await visitor.waitForStatus(successTitle);
    await visitor.waitForSquare(solved);
    await visitor.pressEnter(visitor.button(index + 1 < STEPS.length ? "Next" : "Play a game"));
  }
  await visitor.waitForStatus("Try the rule here");
  assert.equal(await invitation.count(), 0);
});

test("Show me after a solved step starts it afresh", async (t) => {
  const visitor = await visit(t, PHONE, { address: "learn/4" });
  for (const name of ["e4", "d6"]) await visitor.square(name).tap();
  await visitor.waitForStatus("Checkmate");
  await visitor.press("Show me");
  await visitor.square("e4").tap();
  await visitor.waitForStatus("Your move, as White");
});
