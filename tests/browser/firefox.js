// The main path in Firefox: the rule, a game against the bot, a second tab, and a reload.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "./fixtures.js";
import { launchFirefox } from "./visitor.js";

const { visit } = useSite("", launchFirefox);

test("in Firefox, a visitor learns, plays to mate and finds the game again", async (t) => {
  const visitor = await visit(t);
  const { page } = visitor;
  await visitor.goesTo("Learn");
  await visitor.sees("d5, black knight");
  await visitor.drags("d1", "d5");
  await visitor.hears("the arrows are its escapes");

  await visitor.goesTo("Play");
  await visitor.startsGame({ clock: "10+5", fen: "7k/8/8/8/8/8/R7/1R4K1 w - - 0 1" });
  const tab = await visitor.opensTab(visitor.address);
  await tab.types("Ra7");
  await visitor.moves(2);
  await page.bringToFront();
  await page.reload();
  await visitor.press("Hint");
  await visitor.hears("Hint: rook to b8");
  await visitor.isPictured("firefox-game");
  await visitor.clicks("b1", "b8");
  await tab.hears("You win by checkmate");
  assert.deepEqual(await visitor.moves(3), ["Ra7", "Kg8", "Rb8#"]);

  await visitor.link("New game").click();
  await page.getByRole("link", { name: /Won by checkmate/ }).waitFor();
  await visitor.isPictured("firefox-home");
});
