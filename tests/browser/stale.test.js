// A screen that is left open follows what happens elsewhere, and offers nothing that would fail.

import assert from "node:assert/strict";
import { test } from "node:test";
import { otherServer, useSite } from "./fixtures.js";
import { PHONE } from "./visitor.js";

const { server, visit, scriptedGame } = useSite();

const PASSWORD = "a long password";

async function member(t, name) {
  const visitor = await visit(t, PHONE, { address: "signup" });
  await visitor.submitForm({ Name: name, Password: PASSWORD });
  await visitor.waitForHeading("New game");
  return visitor;
}

async function offerGame(host, to, rated = false) {
  await host.page.goto(`/#challenge?to=${to}`);
  if (rated) await host.page.getByLabel("Rated").check();
  await host.press("Offer the game");
  await host.waitForHeading("Waiting for an opponent");
  return host.address;
}

/** Starts a game between two visitors through an invitation link. */
async function pair(host, friend) {
  await friend.page.goto(`/#${await offerGame(host, "link")}`);
  await friend.press("Accept");
  for (const player of [host, friend]) await player.waitForHeading("Game with");
}

test("the home screen and the profile follow a game until it is lost on time", async (t) => {
  const terms = { "clock.limit": 8, "clock.increment": 0 };
  const [visitor, opponent] = await scriptedGame(t, "Punctual", PHONE, { terms });
  const game = visitor.address;
  await visitor.typeText("e4");
  await visitor.waitForMoves(1);
  const profile = await visitor.openTab("account");
  await profile.link("Your profile").click();
  await visitor.followHeaderLink("Play");
  const waitForRows = (text) =>
    Promise.all(
      [visitor, profile].map(({ page }) =>
        page.locator("trap-games a", { hasText: text }).waitFor(),
      ),
    );
  await waitForRows("In play");
  await visitor.link("Back to your game in progress").waitFor();

  await opponent("move/e7e5");
  await waitForRows("Your turn");
  await waitForRows("Lost on time");
  assert.equal(
    await visitor.page
      .getByText(/Your turn|in progress/)
      .filter({ visible: true })
      .count(),
    0,
  );
  await visitor.phoneScreenshots("stale-home");
  await visitor.link("See how your game ended").click();
  await visitor.waitForStatus("You ran out of time");
  assert.equal(visitor.address, game);
});

test("a game that starts elsewhere appears on the home screen", async (t) => {
  const visitor = await member(t, "Newcomer");
  await visitor.challenge("Sudden", server.account("Sudden"));
  await visitor.link("Back to your game in progress").waitFor();
  await visitor.page.locator("trap-games a", { hasText: "Sudden" }).waitFor();
  assert.equal(await visitor.page.getByText("None yet.").count(), 0);
});

test("a withdrawn invitation or seek stops offering Accept, and a taken one shows its game", async (t) => {
  const [host, onlooker] = [await visit(t, PHONE), await visit(t, PHONE)];
  const look = async (to) => {
    const id = await offerGame(host, to);
    await onlooker.page.goto(`/#${id}`);
    await onlooker.button("Accept").waitFor();
    return id;
  };
  for (const to of ["link", "anyone"]) {
    await look(to);
    await host.press("Withdraw");
    await onlooker.waitForHeading("No longer on offer");
    assert.equal(await onlooker.button("Accept").count(), 0);
    await host.waitForHeading("New game");
  }
  await onlooker.phoneScreenshots("stale-withdrawn");
  await server.account("Quicker")(`challenge/${await look("link")}/accept`);
  await onlooker.waitForHeading(/Quicker.* · 10\+5/);
});

test("a seat in an open challenge is seen to be taken, and can be given up", async (t) => {
  const { id } = await server.account("Club")("challenge/open");
  const [first, second] = [
    await visit(t, PHONE, { address: `${id}?color=white` }),
    await visit(t, PHONE, { address: id }),
  ];
  await second.waitForHeading("An open game");
  await first.press("Accept");
  await second.page.getByText("You play Black.").waitFor();
  await first.press("Withdraw");
  await first.waitForHeading("New game");
  await second.waitForHeading("An open game");
  assert.equal(await first.page.getByText("You, waiting").count(), 0);
});

test("a guest is asked for a name before a rated seek, and can then accept it", async (t) => {
  const host = await member(t, "Seeker");
  const guest = await visit(t, PHONE, { address: await offerGame(host, "anyone", true) });
  await guest.page.getByText("only a player with a name can accept it").waitFor();
  assert.equal(await guest.button("Accept").count(), 0);
  await guest.phoneScreenshots("stale-rated-seek");
  await guest.assertAccessible();
  await guest.link("Choose a name").click();
  await guest.submitForm({ Name: "Convert", Password: PASSWORD });
  await guest.press("Accept");
  await guest.waitForHeading(/^Game with Seeker.* rated$/);
});

test("a renamed opponent can still be played again, muted and looked up", async (t) => {
  const [stayer, renamed] = [await member(t, "Stayer"), await member(t, "Before")];
  await pair(stayer, renamed);
  await stayer.press("Abort");
  await stayer.button("Rematch").waitFor();
  server.command("accounts", "rename", "Before", "After");
  await stayer.press("Mute");
  await stayer.page.getByText("is muted").waitFor();
  await stayer.press("Rematch");
  await renamed.press("Accept rematch");
  await stayer.waitForHeading("Game with After");

  server.command("accounts", "rename", "After", "Again");
  await stayer.page.locator("trap-player a").click();
  await stayer.page.getByRole("heading", { name: "Again", exact: true }).waitFor();
});

test("no rematch is offered against a closed account", async (t) => {
  const stayer = await member(t, "Remainer");
  const leaver = await visit(t, PHONE);
  await pair(stayer, leaver);
  await leaver.page.goto("/#account");
  await leaver.page.getByLabel("cannot be undone").check();
  await leaver.press("Delete it for good");
  await stayer.waitForStatus("account was closed");
  assert.equal(await stayer.button("Rematch").count(), 0);

  await stayer.playAgainst("Rude", server.account("Rude"));
  server.command("accounts", "ban", "Rude");
  await stayer.waitForStatus("account was closed");
  await stayer.link("New game").waitFor();
  await stayer.button("Rematch").waitFor({ state: "hidden" });

  await stayer.playAgainst("Later", server.account("Later"));
  await stayer.press("Abort");
  await stayer.button("Rematch").waitFor();
  server.command("accounts", "ban", "Later");
  await stayer.press("Rematch");
  await stayer.waitForStatus("Your opponent's account is closed");
  assert.equal(await stayer.button("Rematch").count(), 0);
  await stayer.phoneScreenshots("stale-rematch");
});

test("a used link says so in place of its form", async (t) => {
  const site = await otherServer(t, '[serve]\nregistration = "invite"', ["--no-bot"]);
  const linkFrom = (...words) => /#(\S+)/.exec(site.command("accounts", ...words))[1];
  const use = async (address, fields) => {
    const first = await visit(t, PHONE, { site, address });
    await first.submitForm(fields);
    await first.waitForHeading("New game");
    const second = await visit(t, PHONE, { site, address });
    await second.waitForAlert("This link has been used, or has expired");
    assert.equal(await second.page.locator("main form").count(), 0);
    return second;
  };
  await use(linkFrom("invite"), { Name: "Dora", Password: PASSWORD });
  const late = await use(linkFrom("reset", "Dora"), { "New password": "another password" });
  await late.phoneScreenshots("stale-link");
  await late.assertAccessible();
});
