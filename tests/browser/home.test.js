// The home screen: routing, the new-game form, the demo board, and a bot that is busy or offline.

import assert from "node:assert/strict";
import { test } from "node:test";
import { otherServer, useSite } from "./fixtures.js";
import { DESKTOP, PHONE } from "./visitor.js";

const { visit } = useSite('difficulty = "club"');

const KNIGHT_MATE = "rnbqkb1r/1ppppppp/p4n2/8/4N3/8/PPPPPPPP/R1BQKBNR w KQkq - 0 3";

test("an address that is nothing says so, eight letters or not", async (t) => {
  const visitor = await visit(t, DESKTOP, { address: "settings" });
  const { page } = visitor;
  for (const address of ["settings", "no/such/page", "%E0"]) {
    await page.goto(`/#${address}`);
    await page.getByRole("heading", { name: "No such page" }).waitFor();
    assert.equal(await page.getByRole("grid").count(), 0);
    await visitor.link("Go to the start").click();
    await visitor.waitForSquare("e2, white pawn");
  }
  await page.goto("/#learn/2");
  await visitor.waitForSquare("a8, black knight");
});

test("level, colour and clock are remembered; a position and other rules are not", async (t) => {
  const visitor = await visit(t, PHONE);
  const { page } = visitor;
  assert.equal(await page.getByLabel("Level", { exact: true }).inputValue(), "11");
  const fen = "4k3/8/5n2/3Q4/8/8/8/4K3 b - - 0 1";
  await visitor.startBotGame({ level: "3", color: "Black", clock: "10+5", rules: "original", fen });
  await visitor.typeText("Nxd5");
  await visitor.waitForStatus("queen on d5 isn't trapped");
  await visitor.press("Abort");

  await visitor.link("New game").click();
  for (const reload of [false, true]) {
    if (reload) await page.reload();
    assert.equal(await page.getByLabel("Level", { exact: true }).inputValue(), "3");
    for (const name of ["Black", "10+5"])
      assert.ok(await page.getByLabel(name, { exact: true }).isChecked());
    assert.equal(await page.getByLabel("Starting position").inputValue(), "");
    assert.equal(await page.getByLabel("Rules").inputValue(), "final");
  }
});

test("a limit is shown before the game and in it, and named in the result", async (t) => {
  const site = await otherServer(t, '[serve.limits]\nguest_absence = "3s"');
  const visitor = await visit(t, PHONE, { site });
  const { page } = visitor;
  const warning = page.getByText("If you leave the game for 3 seconds");
  await warning.waitFor();
  await page.getByText("waits up to 7 days").waitFor();
  await visitor.startBotGame();
  await visitor.typeText("e4");
  await visitor.waitForMoves(2);
  await warning.waitFor();
  await visitor.followHeaderLink("Learn");
  const reminder = page.getByRole("link", { name: "Your turn" });
  await reminder.waitFor();
  await reminder.waitFor({ state: "hidden" });
  await page.goBack();
  await visitor.waitForStatus("You were away for 3 seconds");
});

test("the home board starts at the start, and has an example, undo and reset", async (t) => {
  const visitor = await visit(t);
  await visitor.waitForStatus("Try the rule here");
  await visitor.waitForSquare("e2, white pawn");
  await visitor.press("Example");
  await visitor.waitForStatus("White may take the pawn");
  await visitor.drag("b5", "c6");
  await visitor.waitForStatus("That capture is not allowed");
  await visitor.drag("f3", "e5");
  await visitor.waitForStatus("White played knight takes e5");
  await visitor.clickSquares("d8", "e7");
  await visitor.waitForStatus("Black played queen to e7");
  await visitor.press("Undo");
  await visitor.waitForSquare("d8, black queen");
  await visitor.waitForStatus("White played knight takes e5");
  await visitor.button("Undo").dblclick();
  await visitor.waitForStatus("White played bishop to b5");
  await visitor.pressEnter(visitor.button("Reset"));
  await visitor.waitForSquare("g1, white knight");
});

test("a typed position is shown under the rules chosen, and its ending is named", async (t) => {
  const visitor = await visit(t);
  const { page } = visitor;
  await page.getByText("More options").click();
  const field = page.getByLabel("Starting position");
  await field.fill("8/8/8 w");
  await visitor.waitForStatus("No position to show");
  await visitor.waitForAlert(/^The FEN's board has 3 ranks: give 8, separated by \/\.$/);

  await field.fill(KNIGHT_MATE);
  await visitor.waitForStatus("Your starting position");
  await visitor.clickSquares("e4", "d6");
  await visitor.waitForStatus(/White wins by checkmate.*In ordinary chess/s);

  await field.fill("7k/8/8/6Q1/8/8/8/K7 w - - 0 1");
  await visitor.waitForStatus("Your starting position");
  await visitor.clickSquares("g5", "g6");
  await visitor.waitForStatus(/Draw.*Stalemate/s);

  await page.getByLabel("Rules").selectOption("original");
  await page.getByText("there is no royal exception").waitFor();
  // The summary line lists the non-default options, so they show even when it is collapsed.
  await page.getByText("More options · set position · original rules").click();
});

test("a repaired FEN has its note in each form, and the game starts from the repair", async (t) => {
  const fen = "6k1/5ppp/8/8/8/8/5PPP/3R2K1 w KQkq - 0 1";
  const visitor = await visit(t, PHONE, { address: `challenge?${new URLSearchParams({ fen })}` });
  const { page } = visitor;
  const note = page.locator("form").getByRole("status").filter({ hasText: /castl/i });
  await note.waitFor();
  await page.getByLabel("Starting position").clear();
  await note.waitFor({ state: "detached" });

  await visitor.followHeaderLink("Play");
  await visitor.waitForHeading("New game");
  await page.getByText("More options").click();
  await page.getByLabel("Starting position").fill(fen);
  await note.waitFor();
  await visitor.screenshot("phone-repaired");
  await visitor.press("Play");
  await visitor.waitForStatus("Your move");
  assert.match(await visitor.download("Download PGN"), /\[FEN "6k1.*3R2K1 w - - 0 1"\]/);
});

test("a busy bot is waited for, an idle game takes no place, and one's own is not blamed on it", async (t) => {
  const site = await otherServer(t, "[challenges]\nmax_games = 1");
  const idler = await visit(t, PHONE, { site });
  await idler.startBotGame({ clock: "None" });
  await idler.typeText("e4");
  await idler.waitForMoves(2);
  await idler.page.getByText(/^The game waits up to 7 days for a move\.$/).waitFor();
  await idler.page.close();

  const [first, second] = [await visit(t, DESKTOP, { site }), await visit(t, DESKTOP, { site })];
  await first.startBotGame({ clock: "10+5" });
  await second.requestBotGame({ clock: "10+5" });
  await second.waitForAlert("TrapBot is busy");
  await first.press("Abort");
  await first.waitForStatus("Game aborted");
  await second.waitForStatus("Your move");

  const aborted = second.address;
  await second.press("Abort");
  await second.link("New game").click();
  await second.startBotGame({ clock: "10+5" });
  await second.followHeaderLink("Play");
  await second.requestBotGame();
  await second.waitForAlert("Finish or resign your game in progress");
  await second.page.goto(`/#${aborted}`);
  await second.press("Rematch");
  await second.waitForStatus("Finish or resign your game in progress");
});

test("a declined challenge gives the bot's reason", async (t) => {
  const site = await otherServer(t, "[challenges]\ncorrespondence = false");
  const visitor = await visit(t, DESKTOP, { site });
  await visitor.requestBotGame({ clock: "None" });
  await visitor.waitForAlert(/TrapBot declined\. \w+/);
});

test("after three aborts the bot names them as its reason", async (t) => {
  const visitor = await visit(t, PHONE);
  for (let aborts = 0; aborts < 3; aborts++) {
    await visitor.startBotGame({ clock: "10+5" });
    await visitor.waitForChat("Trap Chess");
    await visitor.press("Abort");
    await visitor.link("New game").click();
  }
  await visitor.requestBotGame({ clock: "10+5" });
  await visitor.waitForAlert("TrapBot declined. Your last games with me were all aborted");
  await visitor.phoneScreenshots("home-aborts", visitor.page.locator(".setup .problem"));
});

test("the limits on a first move are the ones that the bot keeps", async (t) => {
  const site = await otherServer(
    t,
    "[challenges]\nmax_games_per_opponent = 2",
    [],
    'abort_after = "1s"',
  );
  const visitor = await visit(t, PHONE, { site });
  const { page } = visitor;
  await page.getByText("A first move must come within 3 days. The game").waitFor();
  await visitor.startBotGame({ clock: "None" });
  await page.getByText(/^A first move must come within 3 days\.$/).waitFor();
  const patient = visitor.address;

  // The second game is left later than the first, so its abort shows that the first would be due.
  await visitor.followHeaderLink("Play");
  const warning = page.getByText("within 1 day, or 11 seconds if you leave the game");
  await page.getByRole("radio", { name: "10+5" }).check();
  await warning.waitFor();
  await visitor.startBotGame({ clock: "10+5" });
  await warning.waitFor();
  await visitor.phoneScreenshots("game-limits", warning);
  await visitor.followHeaderLink("Play");
  await page.locator("trap-games a", { hasText: /Aborted.*10\+5/ }).waitFor();
  await page.goto(`/#${patient}`);
  await visitor.waitForStatus("Your move");
  await visitor.typeText("e4");
  await visitor.waitForMoves(2);
});

test("a bot that hurries a present player says so in advance", async (t) => {
  const site = await otherServer(t, "", ["--no-bot"], 'abort_if_present = true\nmax_idle = "2d"');
  const { page } = await visit(t, PHONE, { site });
  await page.getByText("within 50 seconds. The game waits up to 2 days for a move.").waitFor();
});

test("an absent bot is named as such", async (t) => {
  const visitor = await visit(t, DESKTOP, { site: await otherServer(t, "", ["--no-bot"]) });
  await visitor.requestBotGame();
  await visitor.waitForAlert("TrapBot is offline. Try again");
});
