// The lesson: each step is true, and says why a wrong try fails.

import assert from "node:assert/strict";
import { test } from "node:test";
import { STEPS } from "../../src/server/web/assets/screens/lesson/steps.js";
import { useSite } from "./fixtures.js";
import { PHONE } from "./visitor.js";

const { visit } = useSite();

/** For each step, wrong tries with their answers, and a square's name once it is solved. */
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
  for (const [index, { title, answer, praise }] of STEPS.entries()) {
    const [tries, solved] = TRIES[index];
    await page.getByRole("heading", { name: title }).waitFor();
    for (const [move, why] of Object.entries(tries)) {
      await visitor.types(move);
      await visitor.hears(why);
    }
    await visitor.enters(visitor.button("Show me"));
    assert.deepEqual(await visitor.marks("hint"), [answer]);
    for (const square of answer.match(/../g)) await visitor.square(square).press("Enter");
    await visitor.hears(praise);
    await visitor.sees(solved);
    await visitor.enters(visitor.button(index + 1 < STEPS.length ? "Next" : "Play a game"));
  }
  await visitor.hears("Try the rule here");
  assert.equal(await invitation.count(), 0);
});

test("Show me after a solved step starts it afresh", async (t) => {
  const visitor = await visit(t, PHONE, { address: "learn/4" });
  for (const name of ["e4", "d6"]) await visitor.square(name).tap();
  await visitor.hears("Checkmate");
  await visitor.press("Show me");
  await visitor.square("e4").tap();
  await visitor.hears("Your move, as White");
});
