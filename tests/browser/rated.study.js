// Rated games against the bot, in which a hint costs the rating.

import assert from "node:assert/strict";
import { test } from "node:test";
import { useSite } from "./fixtures.js";
import { PHONE } from "./visitor.js";

const { server, visit } = useSite();

test("a rated game against the bot gives a rating, unless a hint is taken", async (t) => {
  const solo = await visit(t, PHONE, { address: "signup" });
  await solo.submitForm({ Name: "Solo_with_a_long_name", Password: "a long password" });
  await solo.waitForHeading("New game");
  const { page } = solo;
  const begin = async () => {
    await solo.waitForHeading(/^Game with TrapBot.* rated$/);
    await solo.waitForStatus("Your move");
    await solo.typeText("h3");
    await solo.waitForMoves(2);
  };
  const resign = async () => {
    await solo.pressEnter(solo.button("Resign"));
    await solo.pressEnter(solo.button("Yes, resign"));
    await solo.waitForStatus("You resigned");
  };
  const points = page.locator(".layout-bottom .result");
  await page.getByLabel("Rated").check();
  await solo.requestBotGame({ clock: "10+5" });
  await begin();
  await solo.pressEnter(solo.button("Hint"));
  await page.getByRole("group", { name: "Question" }).getByText("unrated?").waitFor();
  await solo.screenshot("people-unrate");
  await solo.pressEnter(solo.button("Go on"));
  await solo.waitForStatus("Hint:");
  await resign();
  assert.equal(await points.textContent(), "");

  await solo.followHeaderLink("Play");
  await solo.requestBotGame({ clock: "10+5" });
  await begin();
  await resign();
  await points.getByText(/^−\d+$/).waitFor();
  await solo.assertInView(".layout-bottom .result", ".layout-bottom .clock");
  await solo.screenshot("people-rated");

  server.command("accounts", "ban", "Solo_with_a_long_name");
  await page.goto("/#signin");
  await page.getByText("has been banned").waitFor();
  await solo.screenshot("people-banned");
});
