// People playing each other, on phones: invitations, seeks, watching, names and results.

import assert from "node:assert/strict";
import { test } from "node:test";
import { otherServer, useSite } from "./fixtures.js";
import { eventually } from "./server.js";
import { DESKTOP, PHONE } from "./visitor.js";

const { server, visit } = useSite();

const PASSWORD = "a long password";

async function check(visitor, screen) {
  await visitor.isPictured(`people-${screen}`, true);
  await visitor.findsItAccessible();
}

async function member(t, name, options) {
  const visitor = await visit(t, PHONE, { address: "signup", ...options });
  await visitor.fillsIn({ Name: name, Password: PASSWORD });
  await visitor.reads("New game");
  return visitor;
}

/** Plays moves in turn, White's first, and waits for each to reach the other player. */
async function play(white, black, ...moves) {
  for (const [index, move] of moves.entries()) {
    const mover = index % 2 ? black : white;
    await mover.hears("Your move");
    await mover.types(move);
    await (index % 2 ? white : black).page.getByRole("button", { name: `${move}:` }).waitFor();
  }
}

const titleBecomes = ({ page }, pattern) =>
  eventually(`the title ${pattern}`, async () => pattern.test(await page.title()));

test("an invitation is played through a restart, watched, and played again", async (t) => {
  const host = await visit(t, PHONE);
  await host.enters(host.link("Play a friend"));
  await host.reads("Play a person");
  await host.page.getByRole("radio", { name: "White" }).check();
  await host.page.getByRole("radio", { name: "Days" }).check();
  await check(host, "challenge");
  await host.fillsIn({ "Days a move": "2" });
  const link = await host.page.getByLabel("Link to send").inputValue();
  await host.press("Copy");
  await check(host, "waiting");

  const address = new URL(link).hash.slice(1);
  const friend = await visit(t, PHONE, { address });
  await friend.page.getByText("2 days a move. You play Black.").waitFor();
  await check(friend, "invitation");
  await friend.enters(friend.button("Accept"));
  await play(host, friend, "Nc3", "Nf6");
  await friend.types("<b>just us</b>", "Chat message");
  await host.page.getByText("<b>just us</b>").waitFor();

  const spectator = await visit(t, PHONE, { address: "lobby" });
  const tile = spectator.page.getByRole("link", { name: /Guest-\d+ – Guest-\d+ 2 days a move/ });
  await tile.waitFor();
  await check(spectator, "lobby");
  await tile.click();
  await spectator.moves(2);
  await check(spectator, "watching");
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
  await spectator.hears(/Guest-\d+ wins by checkmate/);
  await spectator.page.reload();
  await spectator.link("Review").waitFor();
  await friend.hears("wins by checkmate");
  await check(friend, "over");

  // Both press at the same moment: before either can hear of the other's offer.
  for (const player of [host, friend]) await player.button("Rematch").click({ trial: true });
  await Promise.all(
    [host, friend].map(({ page }) =>
      page.locator("trap-deck .shown .primary").dispatchEvent("click"),
    ),
  );
  await friend.hears("You play White");
  await host.hears("to move");
  assert.equal(host.address, friend.address);

  await friend.press("Abort");
  await host.press("Rematch");
  await friend.hears("offers a rematch");
  await friend.press("Accept rematch");
  await host.hears("You play White");
});

test("members are challenged on any screen, and a rated game shows in their results", async (t) => {
  const [ann, bob] = [await member(t, "Ann"), await member(t, "Bob")];
  await bob.goesTo("Learn");
  const challenge = async () => {
    await ann.page.goto("/#user/bob");
    await ann.link("Challenge").click();
    await ann.page.getByRole("radio", { name: "White" }).check();
    await ann.page.getByLabel("Rated").check();
    await ann.press("Offer the game");
    await titleBecomes(bob, /^\(1\) Challenge from Ann/);
    await bob.link("Challenge from Ann").click();
    await bob.reads("Ann challenges you");
  };
  await challenge();
  await bob.press("Decline");
  await ann.reads("Bob declined");
  await challenge();
  await bob.press("Accept");
  await bob.hears("Ann to move");

  await bob.goesTo("Learn");
  await ann.hears("Your move");
  await ann.types("Nc3");
  await titleBecomes(bob, /^\(1\) Your turn/);
  await bob.isPictured("people-alert");
  await bob.enters(bob.link("Your turn against Ann"));
  // The lesson also says "Your move" and takes typed moves, until the game replaces it.
  await bob.reads("Game with Ann");
  await play(bob, ann, "Nf6");
  await bob.press("Takeback");
  await bob.enters(bob.button("Go on"));
  await ann.hears("A yes makes the game unrated");
  await ann.hasInView("trap-coach > p");
  await ann.press("Decline");
  await bob.hears("Ann declined the takeback");
  await bob.press("Mute");
  await bob.page.getByText("Ann is muted").waitFor();
  await ann.types("unheard", "Chat message");
  await ann.page.getByText("unheard").waitFor();
  await play(ann, bob, "Ne4", "a6", "Nd6#");
  assert.equal(await bob.page.getByText("unheard").count(), 0);
  await ann.page.locator(".stage-bottom").getByText(/\+\d+/).waitFor();

  await bob.link("Ann").click();
  await bob.page.getByText("0 won, 0 drawn and 1 lost").waitFor();
  await bob.page.getByRole("img", { name: "Rating over 1 game" }).waitFor();
  await bob.press("Block");
  await bob.page.getByText("Ann is blocked").waitFor();
  await check(bob, "profile");
  await bob.goesTo("Players");
  await bob.reads("Leaderboard");
  assert.deepEqual(await bob.page.getByRole("rowheader").allInnerTexts(), ["Ann", "Bob"]);
  await check(bob, "leaderboard");
  await bob.types("<i>nobody</i>", "Find a player");
  await bob.isWarned("Nobody here is called “<i>nobody</i>”");
});

test("a guest who opens a rated invitation is told that it would not count", async (t) => {
  const host = await member(t, "Host");
  await host.page.goto("/#challenge");
  await host.page.getByLabel("Rated").check();
  await host.press("Offer the game");
  await host.reads("Waiting for an opponent");
  const guest = await visit(t, PHONE, { address: host.address });
  await guest.page.getByText("A game with a guest is never rated").waitFor();
  await check(guest, "rated-invitation");
});

test("a rated game against the bot gives a rating, unless a hint is taken", async (t) => {
  const solo = await member(t, "Solo_with_a_long_name");
  const { page } = solo;
  const begin = async () => {
    await solo.reads(/^Game with TrapBot.* rated$/);
    await solo.hears("Your move");
    await solo.types("h3");
    await solo.moves(2);
  };
  const resign = async () => {
    await solo.enters(solo.button("Resign"));
    await solo.enters(solo.button("Yes, resign"));
    await solo.hears("You resigned");
  };
  const points = page.locator(".stage-bottom .result");
  await page.getByLabel("Rated").check();
  await solo.asksForGame({ clock: "10+5" });
  await begin();
  await solo.enters(solo.button("Hint"));
  await page.getByRole("group", { name: "Question" }).getByText("unrated?").waitFor();
  await solo.isPictured("people-unrate");
  await solo.enters(solo.button("Go on"));
  await solo.hears("Hint:");
  await resign();
  assert.equal(await points.textContent(), "");

  await solo.goesTo("Play");
  await solo.asksForGame({ clock: "10+5" });
  await begin();
  await resign();
  await points.getByText(/^−\d+$/).waitFor();
  await solo.hasInView(".stage-bottom .result", ".stage-bottom .clock");
  await solo.isPictured("people-rated");

  server.command("accounts", "ban", "Solo_with_a_long_name");
  await page.goto("/#signin");
  await page.getByText("has been banned").waitFor();
  await solo.isPictured("people-banned");
});

test("a seek is taken from the lobby, and the bot is offered when nobody comes", async (t) => {
  const [seeker, taker] = [await visit(t, PHONE), await visit(t, DESKTOP)];
  const seek = async () => {
    await seeker.page.goto("/#challenge?to=anyone");
    await seeker.page.getByRole("radio", { name: "White" }).check();
    await seeker.fillsIn({ "Minutes each": "7" });
    await seeker.reads("Waiting for an opponent");
  };
  const row = taker.page.getByRole("link", { name: /^Guest-\d+ 7\+5/ });
  await seeker.page.clock.install();
  await seek();
  await seeker.page.getByText("Your game is listed in the lobby").waitFor();
  await row.waitFor();
  await taker.isPictured("people-home", true);
  await row.press("Enter");
  await taker.press("Accept");
  await seeker.hears("You play White");
  await seeker.press("Abort");

  await taker.goesTo("Play");
  await seek();
  await row.waitFor();
  const bot = seeker.button("Play TrapBot instead");
  await eventually("the bot to be offered", async () => {
    await seeker.page.clock.fastForward(5000);
    return bot.isVisible();
  });
  await bot.click();
  await seeker.reads("Game with TrapBot · 7+5");
  await row.waitFor({ state: "detached" });
});

test("a guest takes a name, signs in elsewhere, exports, signs out everywhere and leaves", async (t) => {
  const phone = await visit(t, PHONE);
  await phone.startsGame();
  await phone.types("e4");
  await phone.moves(2);
  const game = phone.address;
  await phone.goesTo("Sign in");
  await phone.reads("Sign in");
  await check(phone, "signin");
  await phone.link("Choose a name").click();
  await phone.reads("Choose a name");
  await phone.fillsIn({ Name: "TrapBot", Password: PASSWORD });
  await phone.isWarned(/\w/);
  await check(phone, "signup");
  await phone.fillsIn({ Name: "Cleo" });
  await phone.hears("Your move");

  const laptop = await visit(t, DESKTOP, { address: game });
  await laptop.hears("Cleo to move");
  await laptop.goesTo("Sign in");
  await laptop.fillsIn({ Name: "cleo", Password: "a wrong guess" });
  await laptop.isWarned("The name or the password is wrong");
  await laptop.fillsIn({ Password: PASSWORD });
  await laptop.hears("Your move");
  await laptop.types("a3");
  await phone.moves(4);

  await laptop.goesTo("Cleo");
  await laptop.press("Sign out everywhere");
  await phone.hears("Cleo to move");
  await phone.goesTo("Sign in");
  await phone.fillsIn({ Name: "Cleo", Password: PASSWORD });
  await phone.hears("Your move");
  await phone.press("Resign");
  await phone.press("Yes, resign");
  await phone.hears("You resigned");

  await phone.goesTo("Cleo");
  assert.match(await phone.downloads("Download your games"), /White "Cleo".*1\. e4/s);
  await phone.fillsIn({ "Current password": PASSWORD, "New password": "another password" });
  await phone.page.getByText("Your password is changed").waitFor();
  await check(phone, "account");
  await phone.page.getByLabel("cannot be undone").check();
  await phone.fillsIn({ "Your password": "another password" });
  await phone.reads("New game");
  await phone.page.goto("/#user/Cleo");
  await phone.isWarned("Nobody here is called");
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
  await visitor.reads("Choose a name");
  await visitor.fillsIn({ Name: "Dora", Password: PASSWORD });
  await visitor.startsGame();

  const other = await visit(t, PHONE, { site, address: linkFrom("reset", "Dora") });
  await other.fillsIn({ "New password": "another password" });
  await other.link("Back to your game in progress").waitFor();
  await visitor.reads("Sign in");
});
