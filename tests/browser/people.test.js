// People playing each other, on phones: invitations, seeks, watching, names and results.

import assert from "node:assert/strict";
import { test } from "node:test";
import { otherServer, useSite } from "./fixtures.js";
import { eventually } from "./server.js";
import { DESKTOP, PHONE } from "./visitor.js";

const { server, visit } = useSite();

const PASSWORD = "a long password";

async function checkScreen(visitor, screen) {
  await visitor.screenshot(`people-${screen}`, true);
  await visitor.assertAccessible();
}

async function member(t, name, options) {
  const visitor = await visit(t, PHONE, { address: "signup", ...options });
  await visitor.submitForm({ Name: name, Password: PASSWORD });
  await visitor.waitForHeading("New game");
  return visitor;
}

/** Plays moves in turn, White's first, and waits for each to reach the other player. */
async function play(white, black, ...moves) {
  for (const [index, move] of moves.entries()) {
    const mover = index % 2 ? black : white;
    await mover.waitForStatus("Your move");
    await mover.typeText(move);
    await (index % 2 ? white : black).page.getByRole("button", { name: `${move}:` }).waitFor();
  }
}

const waitForTitle = ({ page }, pattern) =>
  eventually(`the title ${pattern}`, async () => pattern.test(await page.title()));

test("an invitation is played through a restart, watched, and played again", async (t) => {
  const host = await visit(t, PHONE);
  await host.pressEnter(host.link("Play a friend"));
  await host.waitForHeading("Play a person");
  await host.page.getByRole("radio", { name: "White" }).check();
  await host.page.getByRole("radio", { name: "Days" }).check();
  await checkScreen(host, "challenge");
  await host.submitForm({ "Days a move": "2" });
  const link = await host.page.getByLabel("Link to send").inputValue();
  await host.press("Copy");
  await checkScreen(host, "waiting");

  const address = new URL(link).hash.slice(1);
  const friend = await visit(t, PHONE, { address });
  await friend.page.getByText("2 days a move. You play Black.").waitFor();
  await checkScreen(friend, "invitation");
  await friend.pressEnter(friend.button("Accept"));
  await play(host, friend, "Nc3", "Nf6");
  await friend.typeText("<b>just us</b>", "Chat message");
  await host.page.getByText("<b>just us</b>").waitFor();

  const spectator = await visit(t, PHONE, { address: "lobby" });
  const tile = spectator.page.getByRole("link", { name: /Guest-\d+ – Guest-\d+ 2 days a move/ });
  await tile.waitFor();
  await checkScreen(spectator, "lobby");
  await tile.click();
  await spectator.waitForMoves(2);
  await checkScreen(spectator, "watching");
  assert.equal(await spectator.page.getByText("just us").count(), 0);
  for (const { page } of [host, spectator]) {
    assert.equal(await page.locator("main [href^='#analysis']").count(), 0);
    assert.equal(
      await page
        .getByRole("main")
        .getByText(/^(Hint|Review)$/)
        .filter({ visible: true })
        .count(),
      0,
    );
  }

  await server.kill();
  await server.start();
  await play(host, friend, "Ne4", "a6", "Nd6#");
  await spectator.waitForStatus(/Guest-\d+ wins by checkmate/);
  await spectator.page.reload();
  await spectator.link("Review").waitFor();
  await friend.waitForStatus("wins by checkmate");
  await checkScreen(friend, "over");

  // Both press Rematch at the same moment, before either page receives the other's offer.
  for (const player of [host, friend]) await player.button("Rematch").click({ trial: true });
  await Promise.all(
    [host, friend].map(({ page }) =>
      page.locator("trap-row-switcher .shown .primary").dispatchEvent("click"),
    ),
  );
  await friend.waitForStatus("You play White");
  await host.waitForStatus("to move");
  assert.equal(host.address, friend.address);

  await friend.press("Abort");
  await host.press("Rematch");
  await friend.waitForStatus("offers a rematch");
  await friend.press("Accept rematch");
  await host.waitForStatus("You play White");
});

test("members are challenged on any screen, and a rated game shows in their results", async (t) => {
  const [ann, bob] = [await member(t, "Ann"), await member(t, "Bob")];
  await bob.followHeaderLink("Learn");
  const challenge = async () => {
    await ann.page.goto("/#user/bob");
    await ann.link("Challenge").click();
    await ann.page.getByRole("radio", { name: "White" }).check();
    await ann.page.getByLabel("Rated").check();
    await ann.press("Offer the game");
    await waitForTitle(bob, /^\(1\) Challenge from Ann/);
    await bob.link("Challenge from Ann").click();
    await bob.waitForHeading("Ann challenges you");
  };
  await challenge();
  await bob.press("Decline");
  await ann.waitForHeading("Bob declined");
  await challenge();
  await bob.press("Accept");
  await bob.waitForStatus("Ann to move");

  await bob.followHeaderLink("Learn");
  await ann.waitForStatus("Your move");
  await ann.typeText("Nc3");
  await waitForTitle(bob, /^\(1\) Your turn/);
  await bob.screenshot("people-alert");
  await bob.pressEnter(bob.link("Your turn against Ann"));
  // Wait for the game's heading, because the lesson screen also says "Your move" and accepts typed
  // moves.
  await bob.waitForHeading("Game with Ann");
  await play(bob, ann, "Nf6");
  await bob.press("Takeback");
  await bob.pressEnter(bob.button("Go on"));
  await ann.waitForStatus("A yes makes the game unrated");
  await ann.assertInView("trap-status-box > p");
  await ann.press("Decline");
  await bob.waitForStatus("Ann declined the takeback");
  await bob.press("Mute");
  await bob.page.getByText("Ann is muted").waitFor();
  await ann.typeText("unheard", "Chat message");
  await ann.page.getByText("unheard").waitFor();
  await play(ann, bob, "Ne4", "a6", "Nd6#");
  assert.equal(await bob.page.getByText("unheard").count(), 0);
  await ann.page.locator(".layout-bottom").getByText(/\+\d+/).waitFor();

  await bob.link("Ann").click();
  await bob.page.getByText("0 won, 0 drawn and 1 lost").waitFor();
  await bob.page.getByRole("img", { name: "Rating over 1 game" }).waitFor();
  await bob.press("Block");
  await bob.page.getByText("Ann is blocked").waitFor();
  await checkScreen(bob, "profile");
  await bob.followHeaderLink("Players");
  await bob.waitForHeading("Leaderboard");
  assert.deepEqual(await bob.page.getByRole("rowheader").allInnerTexts(), ["Ann", "Bob"]);
  await checkScreen(bob, "leaderboard");
  await bob.typeText("<i>nobody</i>", "Find a player");
  await bob.waitForAlert("Nobody here is called “<i>nobody</i>”");
});

test("the visitor who accepts an open challenge at its urlBlack plays Black", async (t) => {
  const { id, urlBlack } = await server.account("Organiser")("challenge/open");
  const black = await visit(t, PHONE, { address: new URL(urlBlack).hash.slice(1) });
  await black.page.getByText("You play Black.").waitFor();
  await black.press("Accept");
  await black.waitForHeading("Waiting for an opponent");
  await black.page.getByText("You play Black.").waitFor();

  const white = await visit(t, PHONE, { address: id });
  await white.page.getByText("You play White.").waitFor();
  await white.press("Accept");
  await white.waitForStatus("You play White");
  await black.page.locator(".layout-bottom", { hasText: "Black: You" }).waitFor();
});

test("a guest who opens a rated invitation is told that it would not count", async (t) => {
  const host = await member(t, "Host");
  await host.page.goto("/#challenge");
  await host.page.getByLabel("Rated").check();
  await host.press("Offer the game");
  await host.waitForHeading("Waiting for an opponent");
  const guest = await visit(t, PHONE, { address: host.address });
  await guest.page.getByText("A game with a guest is never rated").waitFor();
  await checkScreen(guest, "rated-invitation");
});

test("a seek is taken from the lobby, and the bot is offered when nobody comes", async (t) => {
  const [seeker, taker] = [await visit(t, PHONE), await visit(t, DESKTOP)];
  const seek = async () => {
    await seeker.page.goto("/#challenge?to=anyone");
    await seeker.page.getByRole("radio", { name: "White" }).check();
    await seeker.submitForm({ "Minutes each": "7" });
    await seeker.waitForHeading("Waiting for an opponent");
  };
  const row = taker.page.getByRole("link", { name: /^Guest-\d+ 7\+5/ });
  await seeker.page.clock.install();
  await seek();
  await seeker.page.getByText("Your game is listed in the lobby").waitFor();
  await row.waitFor();
  await taker.screenshot("people-home", true);
  await row.press("Enter");
  await taker.press("Accept");
  await seeker.waitForStatus("You play White");
  await seeker.press("Abort");

  await taker.followHeaderLink("Play");
  await seek();
  await row.waitFor();
  const bot = seeker.button("Play TrapBot instead");
  await eventually("the bot to be offered", async () => {
    await seeker.page.clock.fastForward(5000);
    return bot.isVisible();
  });
  await bot.click();
  await seeker.waitForHeading("Game with TrapBot · 7+5");
  await row.waitFor({ state: "detached" });
});

test("a guest takes a name, signs in elsewhere, exports, signs out everywhere and leaves", async (t) => {
  const phone = await visit(t, PHONE);
  await phone.startBotGame();
  await phone.typeText("e4");
  await phone.waitForMoves(2);
  const game = phone.address;
  await phone.followHeaderLink("Sign in");
  await phone.waitForHeading("Sign in");
  await checkScreen(phone, "signin");
  await phone.link("Choose a name").click();
  await phone.waitForHeading("Choose a name");
  await phone.submitForm({ Name: "TrapBot", Password: PASSWORD });
  await phone.waitForAlert(/\w/);
  await checkScreen(phone, "signup");
  await phone.submitForm({ Name: "Cleo" });
  await phone.waitForStatus("Your move");

  const laptop = await visit(t, DESKTOP, { address: game });
  await laptop.waitForStatus("Cleo to move");
  await laptop.followHeaderLink("Sign in");
  await laptop.submitForm({ Name: "cleo", Password: "a wrong guess" });
  await laptop.waitForAlert("The name or the password is wrong");
  await laptop.submitForm({ Password: PASSWORD });
  await laptop.waitForStatus("Your move");
  await laptop.typeText("a3");
  await phone.waitForMoves(4);

  await laptop.followHeaderLink("Cleo");
  await laptop.press("Sign out everywhere");
  await phone.waitForStatus("Cleo to move");
  await phone.followHeaderLink("Sign in");
  await phone.submitForm({ Name: "Cleo", Password: PASSWORD });
  await phone.waitForStatus("Your move");
  await phone.press("Resign");
  await phone.press("Yes, resign");
  await phone.waitForStatus("You resigned");

  await phone.followHeaderLink("Cleo");
  assert.match(await phone.download("Download your games"), /White "Cleo".*1\. e4/s);
  await phone.submitForm({ "Current password": PASSWORD, "New password": "another password" });
  await phone.page.getByText("Your password is changed").waitFor();
  await checkScreen(phone, "account");
  await phone.page.getByLabel("cannot be undone").check();
  await phone.submitForm({ "Your password": "another password" });
  await phone.waitForHeading("New game");
  await phone.page.goto("/#user/Cleo");
  await phone.waitForAlert("Nobody here is called");
  await phone.page.goto(`/#${game}`);
  await phone.page.getByText("(deleted)", { exact: true }).waitFor();
  assert.equal(await phone.link("(deleted)").count(), 0);
});

test("a members-only site admits by the operator's links", async (t) => {
  const site = await otherServer(t, '[serve]\nregistration = "invite"\nmembers_only = true');
  const linkFrom = (...words) => /#(\S+)/.exec(site.command("accounts", ...words))[1];
  const visitor = await visit(t, PHONE, { site, address: "learn" });
  await visitor.page.getByText("This site is for its members").waitFor();
  await visitor.page.goto(`/#${linkFrom("invite")}`);
  await visitor.waitForHeading("Choose a name");
  await visitor.submitForm({ Name: "Dora", Password: PASSWORD });
  await visitor.startBotGame();

  const other = await visit(t, PHONE, { site, address: linkFrom("reset", "Dora") });
  await other.submitForm({ "New password": "another password" });
  await other.link("Back to your game in progress").waitFor();
  await visitor.waitForHeading("Sign in");
});
