// Small screens, large text and both themes: the board and its controls are visible together, and
// axe-core's accessibility checks pass.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "./fixtures.js";
import { DESKTOP, LARGE_PHONE, PHONE, SIDEWAYS } from "./visitor.js";

const { visit } = useSite();

const SPANISH = "r1bqkb1r/pppp1ppp/2n2n2/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R w KQkq - 4 4";

for (const [name, device, colorScheme] of [
  ["desktop", DESKTOP, "light"],
  ["phone", PHONE, "dark"],
  ["sideways", SIDEWAYS, "light"],
]) {
  test(`${name}, ${colorScheme}: board, explanation and buttons are in view together`, async (t) => {
    const visitor = await visit(t, { ...device, colorScheme });
    const together = ["trap-board", "trap-status-box > p", ".layout-actions"];
    const check = async (screen, ...selectors) => {
      await visitor.page.evaluate(() => scrollTo(0, 0));
      await visitor.screenshot(`${name}-${screen}`);
      await visitor.assertInView(...selectors);
      await visitor.assertAccessible();
    };
    await visitor.waitForStatus("Try the rule here");
    await check("home", ".setup .large");

    await visitor.followHeaderLink("Learn");
    await visitor.page.getByRole("link", { name: /Step 4/ }).click();
    await visitor.waitForSquare("e4, white knight");
    await visitor.clickSquares("e4", "d6");
    await visitor.waitForStatus("In ordinary chess");
    await check("lesson", ".task", ...together);

    await visitor.followHeaderLink("Play");
    await visitor.startBotGame({ clock: "10+5", fen: SPANISH });
    await visitor.typeText("d3");
    await visitor.waitForMoves(2);
    await visitor.press("Takeback");
    await visitor.waitForMoves(0);
    await visitor.clickSquares("b5", "c6");
    await visitor.waitForStatus("That capture is not allowed");
    await check("game", ".layout-top", ".layout-bottom", ...together);

    await visitor.typeText("d3");
    await visitor.waitForMoves(2);
    await visitor.press("Resign");
    await check("question", ".question", ...together);
    await visitor.press("Yes, resign");
    await visitor.link("New game").click();
    await visitor.page.getByText("Your games").waitFor();
    await check("returning");
  });
}

test("on a phone the home board's explanation is in view whenever the board is", async (t) => {
  for (const device of [PHONE, LARGE_PHONE]) {
    const visitor = await visit(t, device);
    const { page } = visitor;
    await visitor.press("Example");
    await visitor.waitForStatus("White may take the pawn");
    await visitor.clickSquares("b5", "c6");
    await visitor.waitForStatus("That capture is not allowed");
    for (const block of ["end", "center", "start"]) {
      await page
        .locator("trap-board")
        .evaluate((board, edge) => board.scrollIntoView({ block: edge }), block);
      const box = await page.locator("trap-status-box").boundingBox();
      const board = await page.locator("trap-board").boundingBox();
      assert.ok(box.y >= 0 && box.y + box.height <= board.y, block);
      assert.ok(board.y + board.height <= device.viewport.height + 1, block);
      await visitor.screenshot(`home-board-${block}-${device.viewport.width}`);
    }
  }
});

test("large text cuts neither the title nor a button, and the status box stays in view", async (t) => {
  const visitor = await visit(t, PHONE);
  const { page } = visitor;
  await page.evaluate(() => (document.documentElement.style.fontSize = "200%"));
  const nothingIsCut = async (screen) => {
    await visitor.screenshot(`large-${screen}`, true);
    const cut = await page.locator("h1, .button, .choices label").evaluateAll((all) =>
      all
        .filter((part) => part.checkVisibility({ visibilityProperty: true }))
        .filter(
          (part) =>
            part.scrollWidth > part.clientWidth + 1 ||
            part.getBoundingClientRect().right > innerWidth,
        )
        .map((part) => part.outerHTML),
    );
    assert.deepEqual(cut, []);
    await visitor.assertNoOverflow();
  };
  await nothingIsCut("home");
  await visitor.startBotGame({ clock: "10+5", fen: SPANISH });
  await visitor.typeText("Bxc6");
  await visitor.waitForStatus("That capture is not allowed");
  await nothingIsCut("game");
  await visitor.assertInView("trap-status-box > p");
  await visitor.followHeaderLink("Learn");
  await visitor.waitForSquare("d5, black knight");
  await nothingIsCut("lesson");
  const headings = {
    challenge: "Play a person",
    lobby: "Live games",
    signup: "Choose a name",
    account: "Delete the account",
    "user/TrapBot": "TrapBot",
  };
  for (const [address, heading] of Object.entries(headings)) {
    await page.goto(`/#${address}`);
    await visitor.waitForHeading(heading);
    await nothingIsCut(address.split("/")[0]);
  }
  const studies = {
    "review?pgn=1.+Nc3+Nf6+2.+Ne4+a6+3.+Nd6": ".tally td b:has-text('%')",
    analysis: "text=Edit the position",
    editor: ".palette",
    puzzles: "text=starts as the engine's estimate",
  };
  for (const [address, sign] of Object.entries(studies)) {
    await page.goto(`/#${address}`);
    await page.locator(sign).first().waitFor();
    await nothingIsCut(address.split("?")[0]);
  }
});

test("the theme is remembered", async (t) => {
  const visitor = await visit(t, { ...DESKTOP, colorScheme: "light" });
  await visitor.press("Dark theme");
  await visitor.page.reload();
  await visitor.waitForSquare("e2, white pawn");
  assert.equal(
    await visitor.page.evaluate(() => getComputedStyle(document.body).colorScheme),
    "dark",
  );
});
