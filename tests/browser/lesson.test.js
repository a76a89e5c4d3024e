// The lesson: each step can be solved, and explains why a wrong move fails.

import assert from "node:assert/strict";
import { test } from "node:test";
import { STEPS } from "../../src/server/web/assets/screens/lesson/steps.js";
import { useSite } from "./fixtures.js";
import { PHONE } from "./visitor.js";

const { server, visit } = useSite();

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
  [
    { h3: "your centre pawns are the trapped ones", f3: "your pawn on d4 is trapped" },
    "e5, white pawn",
  ],
  [{ Bc4: "can still run" }, "c6, black knight, trapped"],
  [{ h3: /Black mates with N[df]3#/ }, "e3, white pawn"],
  [{ Bxd3: "knight on d3 isn't trapped", h3: "You are in check" }, "e2, white king"],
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

test("the last step says that the king is in check, at the start and after a move that ignores it", async (t) => {
  const visitor = await visit(t, PHONE, { address: "learn/8" });
  await visitor.waitForStatus(/You are in check.*Drag a piece/s);
  await visitor.drag("h2", "h3");
  await visitor.waitForStatus(/You are in check.*pawn on h2 cannot go to h3/s);
  await visitor.clickSquares("g1", "f3");
  await visitor.waitForStatus(/You are in check.*knight on g1 cannot go to f3/s);
  await visitor.phoneScreenshots("lesson-check");
  await visitor.page.goto("/#learn/5");
  await visitor.waitForHeading("A stand-off");
  await visitor.typeText("f3");
  await visitor.waitForStatus("your pawn on d4 is trapped");
  await visitor.phoneScreenshots("lesson-stand-off");
});

test("what the stand-off says of each wrong move is what Black can then do", async () => {
  const step = STEPS.find(({ title }) => title === "A stand-off");
  const viewAfter = async (moves) => {
    const body = new URLSearchParams({ fen: step.fen, moves });
    const answer = await fetch(`${server.url}/api/trap/position`, { method: "POST", body });
    return (await answer.json()).shown;
  };
  const quietMoves = (await viewAfter("")).legal.filter(({ san }) => !san.includes("x"));
  assert.equal(quietMoves.length, 8);
  for (const move of quietMoves) {
    const after = await viewAfter(move.uci);
    const why = step.whyWrong(move, after);
    const named = why.includes("centre pawns") ? ["d4", "e4"] : why.match(/[de]4/g);
    const captures = after.legal.filter(({ san }) => /x[de]4/.test(san));
    assert.deepEqual(named, captures.map(({ uci }) => uci.slice(2)).sort(), move.san);
  }
});
