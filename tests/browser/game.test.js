// Playing a game: against the built-in bot, or a scripted opponent where the replies matter.

import assert from "node:assert/strict";
import { test } from "node:test";
import { isPossiblePremove } from "../../src/server/web/assets/components/board/premoves.js";
import { placementOf } from "../../src/server/web/assets/squares.js";
import { useSite } from "./fixtures.js";
import { eventually } from "./server.js";
import { PHONE } from "./visitor.js";

const { server, visit, scriptedGame } = useSite();

const PROMOTION = "8/1P5p/7k/8/8/8/r6P/6K1 w - - 0 1";

test("a game against the bot is played to mate, saved, listed and played again", async (t) => {
  const visitor = await visit(t);
  const { page } = visitor;
  await visitor.startBotGame({ fen: "7k/8/8/8/8/8/R7/1R4K1 w - - 0 1" });
  await visitor.drag("a2", "a7");
  await visitor.waitForMoves(2);
  await visitor.clickSquares("b1", "b8");
  await visitor.waitForStatus("You win by checkmate");
  assert.deepEqual(await visitor.waitForMoves(3), ["Ra7", "Kg8", "Rb8#"]);
  assert.deepEqual(await visitor.marks("check"), ["g8"]);
  assert.deepEqual(await visitor.marks("last-move"), ["b1", "b8"]);

  assert.match(await visitor.download("Download PGN"), /Ra7.*Kg8.*Rb8#.*1-0/s);

  await page.getByRole("link", { name: "New game" }).click();
  await page.getByRole("link", { name: /TrapBot, level 1 Won by checkmate · 2 moves/ }).click();
  await visitor.waitForStatus("You win by checkmate");
  const first = page.url();
  await visitor.press("Rematch");
  await page.locator(".layout-bottom", { hasText: "Black: You" }).waitFor();
  assert.notEqual(page.url(), first);
  await visitor.waitForMoves(1);
});

test("a forbidden capture is not played, its victim's escapes are drawn, and !why explains it", async (t) => {
  const visitor = await visit(t);
  await visitor.startBotGame({
    fen: "r1bqkb1r/pppp1ppp/2n2n2/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R w KQkq - 4 4",
  });
  assert.deepEqual(await visitor.marks("threatened"), ["e5"]);
  await visitor.waitForSquare("c8, black bishop, trapped");

  await visitor.clickSquares("b5");
  assert.deepEqual(await visitor.marks("destination"), ["a4", "a6", "c4", "d3", "e2", "f1"]);
  assert.deepEqual(await visitor.marks("forbidden"), ["c6"]);
  await visitor.clickSquares("c6");
  await visitor.waitForStatus(/knight on c6 isn't trapped/);
  assert.deepEqual(await visitor.marks("arrow"), ["c6a5", "c6b4", "c6b8", "c6e7"]);
  await visitor.waitForSquare("b5, white bishop");
  await visitor.typeText("!why", "Chat message");
  await visitor.waitForChat("The knight on c6 isn't trapped");

  await visitor.clickSquares("e1", "h1");
  assert.equal((await visitor.waitForMoves(2))[0], "O-O");
  assert.deepEqual(await visitor.marks("arrow"), []);
});

test("a mate that chess would not know is explained", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "Mated");
  await visitor.typeText("nc3");
  await visitor.waitForMoves(1);
  await opponent("move/g8f6");
  await visitor.waitForMoves(2);
  await visitor.typeText("c3e4");
  await visitor.waitForMoves(3);
  await opponent("move/a7a6");
  await visitor.waitForMoves(4);
  await visitor.typeText("Nd6#");
  await visitor.waitForStatus(/You win by checkmate.*knight on d6/s);
  assert.ok((await visitor.marks("arrow")).includes("d6c4"));
});

test("a pawn promotes to the piece chosen, and the choice can be left", async (t) => {
  const visitor = await visit(t);
  await visitor.startBotGame({ fen: PROMOTION });
  await visitor.drag("b7", "b8");
  await visitor.page.locator(".promotion :focus").press("Escape");
  await visitor.waitForSquare("b7, white pawn");
  await visitor.clickSquares("b7", "b8");
  await visitor.assertAccessible();
  await visitor.press("Knight");
  assert.equal((await visitor.waitForMoves(2))[0], "b8=N");
  await visitor.waitForSquare("b8, white knight");
});

test("on a phone, locks sit on their squares and a finger promotes", async (t) => {
  const visitor = await visit(t, PHONE);
  await visitor.press("Example");
  await visitor.waitForStatus("White may take the pawn");
  const lock = await visitor.page.locator("trap-board .threatened").boundingBox();
  const square = await visitor.square("e5").boundingBox();
  assert.ok(lock.x > square.x && lock.x + lock.width <= square.x + square.width);
  assert.ok(lock.y >= square.y && lock.y + lock.height < square.y + square.height);

  await visitor.startBotGame({ fen: PROMOTION });
  for (const name of ["b7", "b8"]) await visitor.square(name).tap();
  await visitor.page.getByRole("button", { name: "Rook" }).tap();
  assert.equal((await visitor.waitForMoves(2))[0], "b8=R");
});

test("the keyboard alone moves, steps back and is told what is wrong", async (t) => {
  const visitor = await visit(t);
  const { keyboard } = visitor.page;
  await visitor.startBotGame();
  await visitor.typeText("Nf6");
  await visitor.waitForStatus("No legal move is written so");
  await visitor.square("e2").focus();
  for (const key of ["Enter", "ArrowUp", "ArrowUp", "Enter"]) await keyboard.press(key);
  assert.equal((await visitor.waitForMoves(2))[0], "e4");

  await visitor.page.locator("trap-moves [aria-current]").focus();
  await keyboard.press("Home");
  await visitor.waitForStatus("The starting position");
  await visitor.waitForSquare("e2, white pawn");
  await keyboard.press("ArrowRight");
  await visitor.waitForStatus("White played pawn to e4");
  await visitor.typeText("d4");
  await visitor.waitForStatus("No move can be made here");
  await visitor.press("Latest position");
  await visitor.waitForStatus("Your move");

  await visitor.press("Flip the board");
  const corner = visitor.page.getByRole("gridcell").first();
  assert.match(await corner.getAttribute("aria-label"), /^h1, white rook/);
});

test("a move made in advance is played on the player's turn", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "Slow");
  await visitor.drag("e2", "e4");
  await visitor.waitForMoves(1);
  await visitor.drag("g1", "f3");
  assert.deepEqual(await visitor.marks("premove"), ["f3", "g1"]);
  await opponent("move/e7e5");
  assert.deepEqual(await visitor.waitForMoves(3), ["e4", "e5", "Nf3"]);
});

test("a move in advance is refused if it is impossible, reported if it fails, and may castle", async (t) => {
  const terms = { fen: "1n2k3/p7/8/8/8/8/P6P/R3K1NR w KQ - 0 1" };
  const [visitor, opponent] = await scriptedGame(t, "Slower", PHONE, { terms });
  await visitor.typeText("h3");
  await visitor.waitForMoves(1);
  await visitor.drag("g1", "g4");
  await visitor.waitForStatus("The knight on g1 cannot go to g4");
  await visitor.clickSquares("a2", "a5");
  await visitor.waitForStatus("The pawn on a2 cannot go to a5");
  assert.deepEqual(await visitor.marks("premove"), []);
  await visitor.phoneScreenshots("game-premove");

  await visitor.clickSquares("a2", "b3");
  await opponent("move/a7a6");
  await visitor.waitForStatus(/move in advance was not played.*a2 to b3/s);
  await visitor.typeText("Nf3");
  await visitor.waitForMoves(3);
  await visitor.clickSquares("e1", "h1");
  assert.deepEqual(await visitor.marks("premove"), ["e1", "h1"]);
  await opponent("move/a6a5");
  assert.equal((await visitor.waitForMoves(5))[4], "O-O");
});

test("a premove needs the piece's pattern, and no own piece in its way", () => {
  const check = (fen, possible, impossible) => {
    const isPossible = (uci) => isPossiblePremove(placementOf(fen), fen, ...uci.match(/../g));
    assert.deepEqual(
      possible.split(" ").filter((uci) => !isPossible(uci)),
      [],
    );
    assert.deepEqual(impossible.split(" ").filter(isPossible), []);
  };
  check(
    "r3k2r/8/8/8/3pP3/8/P2B3P/RN2K1QR b KQ e3 0 1",
    "a2a4 a2b3 e4e5 b1d2 d2h6 g1a7 e1f2 a1a2",
    "a2a5 e4e6 e4e3 a2b4 b1b3 d2d4 a1a3 e1c1 e1a1 e1g1 e1e3 g1e1",
  );
  check("r3k2r/p7/8/8/8/8/8/4K3 w k - 0 1", "e8g8 e8h8 a7a5 a7b6", "e8c8 e8a8 a7a8 a7a4");
  // The pawn on e4 may be taken en passant, which would open the rook's rank.
  check("4k3/8/8/8/3pP2R/8/8/4K3 b - e3 0 1", "h4a4", "h4g5");
});

test("with no takebacks left the page says so, however often it is asked", async (t) => {
  const visitor = await visit(t, PHONE, { proxied: true });
  await visitor.startBotGame();
  for (let taken = 0; taken <= 3; taken++) {
    await visitor.typeText("a3");
    await visitor.waitForMoves(2);
    if (taken === 3) await visitor.page.reload();
    await visitor.press("Takeback");
    if (taken < 3) await visitor.waitForMoves(0);
  }
  await visitor.waitForStatus(/No takebacks left.*TrapBot allows 3 takebacks/s);
  await visitor.press("Takeback");
  await visitor.phoneScreenshots("game-takebacks");
  await visitor.typeText("h3");
  await visitor.waitForMoves(4);
  assert.equal(visitor.proxy.requests.filter((line) => line.includes("takeback/yes")).length, 3);
});

test("a reload resumes the game, with its clock running", async (t) => {
  const visitor = await visit(t);
  await visitor.startBotGame({ clock: "10+5", color: "Black" });
  await visitor.typeText("h6");
  const moves = await visitor.waitForMoves(3);
  await visitor.page.reload();
  assert.deepEqual(await visitor.waitForMoves(3), moves);

  const clock = visitor.page.getByRole("timer", { name: "Black's clock" });
  const reading = await clock.textContent();
  assert.match(reading, /^(9|10):\d\d$/);
  await eventually("the clock to tick", async () => (await clock.textContent()) !== reading);
  await visitor.typeText("Rh7");
  await visitor.waitForMoves(5);
});

test("markup in chat stays text, in both directions and after a reload", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "Chatty");
  const mine = `<img src=x onerror="document.title='run'"> & <i>mine</i>`;
  const theirs = `</p><script>document.title='run'</script><a href="#">&amp;</a>`;
  const log = visitor.page.getByRole("log", { name: "Chat" });
  const staysText = async () => {
    await log.getByText(theirs).waitFor();
    assert.deepEqual(await log.locator("bdi").allTextContents(), [mine, theirs]);
    assert.equal(await log.locator("img, i, script, a").count(), 0);
  };
  await visitor.typeText(mine, "Chat message");
  await log.getByText(mine).waitFor();
  await opponent("chat", { room: "player", text: theirs });
  await staysText();
  await visitor.page.reload();
  await staysText();
});

test("takebacks and draws are asked for and answered", async (t) => {
  const [visitor, opponent] = await scriptedGame(t, "Fickle");
  await visitor.typeText("e4");
  await visitor.waitForMoves(1);
  await opponent("move/e7e5");
  await visitor.waitForMoves(2);

  await visitor.press("Draw");
  await visitor.waitForStatus("You asked for a draw");
  await opponent("draw/no");
  await visitor.waitForStatus("Fickle declined the draw");

  await opponent("takeback/yes");
  await visitor.press("Accept");
  await visitor.waitForMoves(1);
  await opponent("move/c7c5");
  await visitor.waitForMoves(2);
  await visitor.typeText("Nf3");
  await visitor.waitForMoves(3);
  await visitor.press("Takeback");
  await visitor.waitForStatus("You asked for a takeback");
  await opponent("takeback/yes");
  assert.deepEqual(await visitor.waitForMoves(2), ["e4", "c5"]);

  await opponent("draw/yes");
  await visitor.press("Accept");
  await visitor.waitForStatus("Draw, ½–½");
});

test("a hint is an arrow, which goes with the move", async (t) => {
  const visitor = await visit(t, PHONE);
  await visitor.startBotGame({ fen: "7k/R7/8/8/8/8/8/1R4K1 w - - 0 1" });
  await visitor.pressEnter(visitor.button("Hint"));
  await visitor.waitForStatus("Hint: rook to b8, checkmate");
  assert.deepEqual(await visitor.marks("hint"), ["b1b8"]);
  await visitor.clickSquares("b1", "b8");
  await visitor.waitForStatus("You win");
  assert.deepEqual(await visitor.marks("hint"), []);
});

test("a hint that takes long is waited for, and not blamed on the connection", async (t) => {
  const visitor = await visit(t, PHONE);
  const { page } = visitor;
  await visitor.startBotGame({ fen: "7k/R7/8/8/8/8/8/1R4K1 w - - 0 1" });
  await page.clock.install();
  await page.route("**/api/trap/hint", async (route) => {
    await page.clock.fastForward(20_000);
    await route.continue();
  });
  await visitor.pressEnter(visitor.button("Hint"));
  await visitor.waitForStatus("Hint: rook to b8, checkmate");
});

test("a changed level reaches the bar, the PGN, the rematch and the list, and commands outlast the game", async (t) => {
  const visitor = await visit(t, PHONE);
  const { page } = visitor;
  const [bar, chat] = [page.locator(".layout-top"), page.getByRole("log", { name: "Chat" })];
  await visitor.startBotGame({ level: "adaptive" });
  await bar.getByText(/Level \d+.*adaptive/).waitFor();
  await visitor.typeText("e4");
  await visitor.waitForMoves(2);
  await visitor.typeText("!level 12", "Chat message");
  await bar.getByText(/^Level 12$/).waitFor();
  await visitor.press("Resign");
  await visitor.press("Yes, resign");
  await visitor.waitForStatus("You resigned");
  assert.match(await visitor.download("Download PGN"), /^\[TrapLevel "12"\]$/m);

  await visitor.typeText("!help", "Chat message");
  await chat.locator(".mine:has-text('!help') ~ p", { hasText: "!rules" }).waitFor();
  await visitor.press("Rematch");
  await visitor.waitForStatus(/Your move|is thinking/);
  await bar.getByText(/^Level 12$/).waitFor();
  await visitor.followHeaderLink("Play");
  await page.getByRole("link", { name: /level 12 Lost by resignation/ }).waitFor();
});

test("commands past the bot's burst are answered in turn, and the server's limit is named", async (t) => {
  const visitor = await visit(t, PHONE);
  const { page } = visitor;
  await visitor.startBotGame();
  const chatViaApi = async (text) => {
    const options = { headers: { "X-Trapchess": "1" }, form: { room: "player", text } };
    return (await page.request.post(`/api/board/game/${visitor.address}/chat`, options)).ok();
  };
  const squares = ["a4", "b4", "c4", "d4", "e4"];
  for (const square of squares) await chatViaApi(`!why ${square}`);
  await visitor.typeText("!why f4", "Chat message");
  await page.getByText("!why f4").waitFor();

  const field = page.getByRole("textbox", { name: "Chat message" });
  const refusal = page.getByText("Your message was not sent. You are chatting too fast");
  const sent = page.locator(".mine", { hasText: "!rules" });
  // The chat rate limit refills over time, so on a slow machine a line may get through. Repeat
  // until one is refused.
  for (let tries = 0; !(await refusal.isVisible()); tries++) {
    while (await chatViaApi("hello"));
    await visitor.typeText("!rules", "Chat message");
    await refusal.or(sent.nth(tries)).waitFor();
  }
  assert.equal(await field.inputValue(), "!rules");
  for (const square of [...squares, "f4"]) await visitor.waitForChat(`no piece on ${square}`);
});

test("older games come on request, and rows differ", async (t) => {
  const visitor = await visit(t, PHONE);
  const account = server.account("Often");
  for (let count = 0; count < 6; count++)
    await account(`board/game/${await visitor.challenge("Often", account)}/abort`);
  await visitor.page.reload();
  const rows = visitor.page.locator("trap-games a");
  await rows.nth(4).waitFor();
  assert.equal(await rows.count(), 5);
  assert.match(
    await rows.first().innerText(),
    /Often\s+Aborted · 0 moves\s+White · No clock\s+.*\d:\d\d/,
  );
  await visitor.pressEnter(visitor.button("Older games"));
  await visitor.page.getByText("That is all: 6 games.").waitFor();
  assert.ok(await rows.last().evaluate((row) => row === document.activeElement));
});
