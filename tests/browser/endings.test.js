// The sentence for each way in which a game can end, for either player.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeEnding } from "../../src/server/web/assets/endings.js";
import { useSite } from "./fixtures.js";
import { PHONE } from "./visitor.js";

const { scriptedGame } = useSite();

test("each reason has its own true sentence", () => {
  const name = (color) => (color === "white" ? "You" : "Ann");
  const cases = [
    ["resign", "black", null, false, "Ann resigned."],
    ["abort", "white", null, false, "You called it off."],
    ["noStart", "black", 86_400, false, "Ann made no first move within 1 day."],
    ["flag", "white", null, false, "You ran out of time."],
    ["flagNoMate", "black", null, true, "Ann ran out of time, but you had too few pieces to mate."],
    ["absence", "white", 600, false, "You were away for 10 minutes."],
    [
      "absence",
      "black",
      90,
      true,
      "Ann was away for 90 seconds, but you had too few pieces to mate.",
    ],
    ["idle", "black", 21 * 86_400, false, "Ann made no move for 21 days."],
    ["claimedDraw", "black", null, true, "Ann left, and you called it a draw."],
    ["removed", "black", null, false, "A player's account was closed."],
    ["unknown", null, null, true, ""],
    ["somethingNew", "black", null, false, ""],
  ];
  for (const [reason, by, seconds, drawn, sentence] of cases) {
    assert.equal(describeEnding({ reason, by, seconds }, drawn, name), sentence);
  }
});

test("a flag with a draw offer open is named as such", async (t) => {
  const terms = { "clock.limit": 4, "clock.increment": 0 };
  const [visitor, opponent] = await scriptedGame(t, "Kind", PHONE, { terms });
  await visitor.typeText("e4");
  await visitor.waitForMoves(1);
  await opponent("move/e7e5");
  await opponent("draw/yes");
  await visitor.waitForStatus(/Draw, ½–½\s*You ran out of time, but Kind had a draw offer open/);
});
