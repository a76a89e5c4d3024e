// What the page does when a session ends, a guest signs in, or an account is exported or deleted.

import assert from "node:assert/strict";
import { test } from "node:test";
import { otherServer, useSite } from "./fixtures.js";
import { eventually } from "./server.js";
import { DESKTOP, PHONE } from "./visitor.js";

const { server, visit, scriptedGame } = useSite();

const PASSWORD = "a long password";
const CLOCK = { "clock.limit": 1800, "clock.increment": 0 };

async function member(t, name, options) {
  const visitor = await visit(t, DESKTOP, { address: "signup", ...options });
  await visitor.submitForm({ Name: name, Password: PASSWORD });
  await visitor.waitForHeading("New game");
  return visitor;
}

/** Waits until `pattern` matches nothing in the tab's HTML: text, attributes or title. */
const waitUntilGone = ({ page }, pattern) =>
  eventually(`${page.url()} to lose ${pattern}`, async () => {
    const content = await page.content();
    // Ignore the sign-in link's `then` parameter, which only repeats the tab's own URL.
    return !pattern.test(content.replaceAll(/then=[^"]*/g, ""));
  });

test("on a members-only site every open screen clears when its session ends", async (t) => {
  const site = await otherServer(t, "[serve]\nmembers_only = true");
  const rival = site.account("Rivalry");
  const endings = {
    Leaving: async (visitor) => {
      const tab = await visitor.openTab("account");
      await tab.press("Sign out");
      await waitUntilGone(tab, /Leaving|Rivalry/);
    },
    Banished: () => site.command("accounts", "ban", "Banished"),
    Forgetful: () => site.command("accounts", "reset", "Forgetful"),
  };
  for (const [name, end] of Object.entries(endings)) {
    const visitor = await member(t, name, { site });
    const game = await visitor.challenge("Rivalry", rival);
    const tabs = [];
    for (const address of ["", "account", "lobby", "user/Rivalry", "learn", game]) {
      tabs.push(await visitor.openTab(address));
      await tabs.at(-1).link(name).waitFor();
    }
    await end(visitor);
    for (const tab of [visitor, ...tabs]) {
      await tab.page.getByText("This site is for its members").waitFor();
      await waitUntilGone(tab, new RegExp(`${name}|Rivalry|Your turn`));
    }
    await tabs[0].screenshot(`accounts-ended-${name}`);
  }
});

test("on an open site the account's own screens clear too", async (t) => {
  const visitor = await member(t, "Public");
  await visitor.challenge("Witness", server.account("Witness"));
  const [home, account] = [await visitor.openTab(""), await visitor.openTab("account")];
  await home.waitForHeading("Your games");
  await home.link("Public").waitFor();
  server.command("accounts", "reset", "Public");
  await home.page.getByRole("heading", { name: "Your games" }).waitFor({ state: "detached" });
  await home.waitForHeading("New game");
  await account.waitForHeading("Sign in");
  await waitUntilGone(account, /Public|Witness/);
});

test("a guest finishes their game before signing in, and their offers are withdrawn", async (t) => {
  await member(t, "Returning");
  const [guest] = await scriptedGame(t, "Patient", PHONE, { terms: CLOCK });
  await guest.page.goto("/#challenge");
  await guest.press("Offer the game");
  await guest.waitForHeading("Waiting for an opponent");
  const offer = `${server.url}/api/challenge/${guest.address}/show`;

  const signIn = async () => {
    await guest.page.goto("/#signin");
    await guest.waitForHeading("Sign in");
    await guest.submitForm({ Name: "Returning", Password: PASSWORD });
  };
  await signIn();
  await guest.waitForAlert("Finish or resign");
  await guest.screenshot("accounts-guest-playing", true);
  await guest.assertAccessible();
  assert.equal((await fetch(offer)).status, 200);

  await guest.pressEnter(guest.link("Your game with Patient"));
  await guest.pressEnter(guest.button("Abort"));
  await guest.button("Rematch").waitFor();
  await signIn();
  await guest.waitForHeading("New game");
  await guest.followHeaderLink("Returning");
  assert.equal((await fetch(offer)).status, 404);
});

test("the download of one's games has the running game and the clock times", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "Timed", DESKTOP, { terms: CLOCK });
  await visitor.typeText("e4");
  await visitor.waitForMoves(1);
  await opponent("move/e7e5");
  await opponent("resign");
  await visitor.playAgainst("Timed", server.account("Timed"), CLOCK);
  await visitor.typeText("d4");
  await visitor.waitForMoves(1);

  await visitor.page.goto("/#account");
  const pgn = (await visitor.download("Download your games")).replaceAll(/\s+/g, " ");
  assert.match(pgn, /1\. d4 \{ \[%clk 0:30:00\] \} \*/);
  assert.match(pgn, /1\. e4 \{ \[%clk 0:30:00\] \}.* e5 \{ \[%clk 0:30:00\] \} 1-0/);
});

test("a deleted player's name, rating and chat leave the opponent's open game", async (t) => {
  const visitor = await member(t, "Staying");
  const opponent = await visitor.playAgainst("Vanishing", server.account("Vanishing"), {
    rated: true,
  });
  await visitor.typeText("e4");
  await visitor.waitForMoves(1);
  await opponent("move/e7e5");
  await opponent("chat", { text: "a private remark" });
  await opponent("resign");
  await visitor.waitForChat("a private remark");
  await visitor.page.getByText("−162").waitFor();

  server.command("accounts", "remove", "Vanishing");
  await visitor.waitForHeading("Game with (deleted)");
  await visitor.page.getByText("+162").waitFor();
  await waitUntilGone(visitor, /Vanishing|a private remark|−162/);
  assert.equal(await visitor.page.locator("trap-chat").or(visitor.button("Rematch")).count(), 0);
  await visitor.screenshot("accounts-deleted-opponent");
});
