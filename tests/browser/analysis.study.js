// The analysis board and the position editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { chancesOf, scoreText } from "../../src/server/web/assets/study/scores.js";
import { otherServer, useSite } from "./fixtures.js";
import { eventually } from "./server.js";
import { checkLayouts, pressEnterOn, valueOf, waitForTreeMoves } from "./study-helpers.js";
import { DESKTOP, PHONE } from "./visitor.js";

const { visit } = useSite();

const MATE_IN_ONE = "rnbqkbnr/1ppppppp/8/p7/4N3/8/PPPPPPPP/R1BQKBNR w KQkq - 0 3";

const GAMES = `[White "<b>Ann</b> \\"A\\" Müller"]
[Black "Bob"]
[Result "1-0"]

1. d4 {<img src=x> solid} d5 ( 1... Nf6 2. c4 ( 2. Nf3 ) ) 2. c4! 1-0

[White "Cy"]
[Black "Di"]

1. e4 e5 2. Ke3 *

[White "Ed"]
[Black "Flo"]

1. e4 e5 2. Nf3 Nc6 3. Bb5 Nf6 4. Bxc6 *
`;

/** Opens the analysis screen with the engine off, so that no search slows the test down. */
async function openBoardWithoutEngine(t, device, options) {
  const preferences = { analysisEngine: "off" };
  const visitor = await visit(t, device, { address: "analysis", preferences, ...options });
  await visitor.waitForStatus("White to move");
  return visitor;
}

async function importText(visitor, text) {
  await visitor.page.getByLabel("PGN, moves or a FEN").fill(text);
  await pressEnterOn(visitor, "Load");
}

test("by keyboard: both sides, variations, undo, and a link that brings all of it back", async (t) => {
  const visitor = await openBoardWithoutEngine(t, DESKTOP);
  const { keyboard } = visitor.page;
  for (const move of ["e4", "e5", "Nf3"]) await visitor.typeText(move);
  await waitForTreeMoves(visitor, "e4", "e5", "Nf3");
  await pressEnterOn(visitor, "e5: black pawn to e5");
  await keyboard.press("ArrowLeft");
  await visitor.typeText("c5");
  await waitForTreeMoves(visitor, "e4", "e5", "1... c5", "Nf3");
  await pressEnterOn(visitor, "Make this the main line");
  await waitForTreeMoves(visitor, "e4", "c5", "1... e5", "2. Nf3");
  await keyboard.press("ArrowDown");
  await visitor.waitForStatus("1... e5");
  await pressEnterOn(visitor, "Delete from here");
  await waitForTreeMoves(visitor, "e4", "c5");
  await keyboard.press("Control+z");
  await waitForTreeMoves(visitor, "e4", "c5", "1... e5", "2. Nf3");
  await visitor.press("Undo");
  await waitForTreeMoves(visitor, "e4", "e5", "1... c5", "Nf3");

  await pressEnterOn(visitor, "Flip the board");
  const link = await valueOf(visitor, "Link");
  await eventually("the address to follow", () => visitor.page.url() === link);
  const friend = await visitor.openTab(new URL(link).hash.slice(1));
  await waitForTreeMoves(friend, "e4", "e5", "1... c5", "Nf3");
  await friend.waitForStatus("1... c5");
  assert.equal(await friend.page.getByRole("gridcell").first().getAttribute("data-square"), "h1");
});

test("each quick press of Undo or Flip counts", async (t) => {
  const visitor = await openBoardWithoutEngine(t, DESKTOP);
  for (const move of ["e4", "e5", "Nf3", "Nc6"]) await visitor.typeText(move);
  await waitForTreeMoves(visitor, "e4", "e5", "Nf3", "Nc6");
  await visitor.button("Undo").click({ clickCount: 3 });
  await waitForTreeMoves(visitor, "e4");
  await visitor.button("Flip the board").dblclick();
  assert.equal(await visitor.page.getByRole("gridcell").first().getAttribute("data-square"), "a8");
});

test("several games come in with their notes and errors, and go out whole", async (t) => {
  const visitor = await openBoardWithoutEngine(t, PHONE);
  const { page } = visitor;
  const buffer = Buffer.from(GAMES, "latin1");
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "a.pgn", mimeType: "text/plain", buffer });
  await visitor.waitForStatus("Loaded game 1 of 3");
  await visitor.waitForHeading('<b>Ann</b> "A" Müller – Bob');
  await page.locator("trap-tree").getByText("<img src=x> solid").waitFor();
  await page
    .locator(".notes")
    .getByText(/game 2.*Ke3/i)
    .waitFor();
  const moves = ["d4", "d5", "1... Nf6", "2. c4", "2. Nf3", "c4!"];
  await waitForTreeMoves(visitor, ...moves);
  const pgn = await visitor.download("Download PGN");
  assert.match(pgn, /^\[White "<b>Ann<\/b> \\"A\\" Müller"\]$/m);
  assert.match(pgn, /^1\. d4 \{<img src=x> solid\} 1\.\.\. d5 \( 1\.\.\. Nf6 .*\$1\s1-0\n$/ms);

  await page.getByLabel("Game", { exact: true }).selectOption("2");
  await visitor.waitForAlert(/game 2.*Ke3/i);
  await waitForTreeMoves(visitor, ...moves);
  await page.getByLabel("Game", { exact: true }).selectOption("3");
  await visitor.waitForStatus("Loaded game 3 of 3");
  await visitor.waitForHeading("Ed – Flo · Ordinary chess");
  await visitor.typeText("dxc6");
  await visitor.waitForSquare("c6, black pawn");
  await visitor.waitForStatus("4... dxc6");
  await visitor.clickSquares("e5");
  await visitor.waitForStatus("This is ordinary chess");
  assert.deepEqual(await visitor.marks("lock"), []);
  assert.equal(await visitor.button("Play the bot from here").isDisabled(), true);

  await importText(visitor, pgn);
  await waitForTreeMoves(visitor, ...moves);
  assert.equal(await valueOf(visitor, "PGN"), pgn);
  await page.goto(`/#analysis?fen=6k1/5ppp/8/8/8/8/5PPP/3R2K1+w+KQkq+-+0+1`);
  await visitor.waitForStatus(/with repairs.*castl/is);
  assert.equal(await valueOf(visitor, "FEN"), "6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1");
  await page.goto("/#analysis?pgn=1.+e4+e4");
  await visitor.waitForStatus("The link could not be read");
  assert.equal(await valueOf(visitor, "PGN, moves or a FEN"), "1. e4 e4");
});

test("a link that names no rules has the site's, and the board's own links name theirs", async (t) => {
  const site = await otherServer(t, 'rules = "original"', ["--no-bot"]);
  const visitor = await openBoardWithoutEngine(t, PHONE, { site });
  const { page } = visitor;
  const expectRules = async (address, rules) => {
    await page.goto("/#lobby");
    await visitor.waitForHeading("Live games");
    await page.goto(`/#${address}`);
    await visitor.waitForHeading(`Analysis board · ${rules} rules`);
  };
  for (const query of [`fen=${MATE_IN_ONE}`, "color=black", "pgn=1.+d4"])
    await expectRules(`analysis?${query}`, "Original");
  await expectRules("analysis?pgn=1.+e4&rules=final", "Final");
  await expectRules(new URL(await valueOf(visitor, "Link")).hash.slice(1), "Final");

  await page.goto("/#review?pgn=1.+e4");
  await visitor.link("Analysis board").click();
  await visitor.waitForHeading("Analysis board · Original rules");
});

test("the book's moves are played by key and on a phone, and nothing moves when it runs out", async (t) => {
  const visitor = await openBoardWithoutEngine(t, DESKTOP);
  const { page } = visitor;
  const card = page.getByRole("region", { name: "Opening book" });
  const rows = card.getByRole("button");
  const post = await page.request.post("/api/trap/position", { headers: { "X-Trapchess": "1" } });
  const { book } = await post.json();
  assert.ok(book.length > 2);
  await rows.first().waitFor();
  const listed = (await rows.allTextContents()).map((row) => /^(\S+) [+−]?\d+\.\d$/.exec(row)[1]);
  assert.deepEqual(
    listed,
    book.map(({ san }) => san),
  );

  await rows.nth(2).hover();
  assert.deepEqual(await visitor.marks("arrow.good"), [book[2].uci]);
  await page.mouse.move(0, 0);
  await rows.first().press("ArrowDown");
  assert.deepEqual(await visitor.marks("arrow.good"), [book[1].uci]);
  await page.keyboard.press("Enter");
  await waitForTreeMoves(visitor, book[1].san);
  await card.locator(":focus").waitFor();
  await page.keyboard.press("ArrowLeft");
  await visitor.waitForStatus("White to move");
  await visitor.screenshot("desktop-book");

  await page.setViewportSize(PHONE.viewport);
  await card.waitFor({ state: "hidden" });
  const positions = () =>
    page
      .locator(".layout-intro, .layout-actions, .moves-card")
      .evaluateAll((all) => all.map((part) => [part.offsetTop, part.offsetHeight]));
  const before = await positions();
  await visitor.press("Opening book");
  await checkLayouts(visitor, "book", ".book button:first-child");
  await rows.first().click();
  await waitForTreeMoves(visitor, book[1].san, `1. ${book[0].san}`);
  assert.deepEqual(await positions(), before);
  await importText(visitor, "7k/8/8/8/8/8/R7/1R4K1 w - - 0 1");
  await card.getByText("This position is not in the book.").waitFor();
  assert.deepEqual(await positions(), before);
  await page.goto("/#analysis?rules=original");
  await card.getByText("The book is for the final rules.").waitFor();
});

test("the engine's lines and the hint find a mate, and the bot plays on from a position", async (t) => {
  const address = `analysis?${new URLSearchParams({ fen: MATE_IN_ONE })}`;
  const visitor = await visit(t, DESKTOP, { address });
  const best = visitor.page
    .locator(".engine .line")
    .first()
    .filter({ hasText: /^#1 3\. N[df]6#$/ });
  await best.waitFor();
  await pressEnterOn(visitor, "Hint");
  await visitor.waitForStatus(/Hint: knight to [df]6, checkmate/);
  assert.match((await visitor.marks("hint")).join(), /^e4[df]6$/);
  await checkLayouts(visitor, "analysis", ".engine .line:first-child");
  await best.press("Enter");
  await visitor.waitForStatus("White wins by checkmate");
  assert.deepEqual(await visitor.marks("hint"), []);
  assert.match(await valueOf(visitor, "PGN"), /\[FEN "rnbq.*6# 1-0\n$/s);
  await visitor.press("Undo");
  await visitor.button("Play the bot from here").dblclick();
  await visitor.waitForStatus("Your move");
  await visitor.waitForSquare("e4, white knight");
  const { games } = await (
    await visitor.page.request.get("/api/trap/games", { headers: { "X-Trapchess": "1" } })
  ).json();
  assert.equal(games.length, 1);
});

test("a search stops when the position changes, the tab is hidden or the screen is left", async (t) => {
  const visitor = await openBoardWithoutEngine(t, DESKTOP);
  const { page } = visitor;
  const isSearch = (request) => request.url().endsWith("/lines");
  const hide = (value) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  const expectEvents = (act, ...events) =>
    Promise.all([...events.map((event) => page.waitForEvent(event, isSearch)), act()]);
  const refusal = { status: 429, json: { error: "Too many searches at once" } };
  let refusing = true;
  // When not refusing, the route never responds, so a search ends only if the page cancels it.
  await page.route("**/lines", (route) => refusing && route.fulfill(refusal));
  await page.getByLabel("Engine", { exact: true }).check();
  await visitor.waitForAlert("Too many searches at once.");
  refusing = false;
  await expectEvents(() => visitor.press("Try again"), "request");
  await expectEvents(() => visitor.typeText("e4"), "requestfailed", "request");
  await expectEvents(() => hide(true), "requestfailed");
  await expectEvents(() => hide(false), "request");
  await expectEvents(() => visitor.followHeaderLink("Learn"), "requestfailed");
});

test("the editor sets up a position by touch and keys, and says what it lacks", async (t) => {
  const visitor = await openBoardWithoutEngine(t, PHONE);
  const { page } = visitor;
  await visitor.link("Edit the position").click();
  await visitor.waitForStatus("The position is ready");
  await checkLayouts(visitor, "editor", ".palette");
  await visitor.press("Clear");
  await visitor.waitForStatus(/Not a position yet.*king/s);
  assert.equal(await visitor.link("Analyse").isDisabled(), true);
  await page.getByRole("radio", { name: "White king" }).tap();
  await visitor.square("e1").tap();
  for (const [square, key] of Object.entries({ h8: "k", a2: "R", b2: "p", c2: "q" })) {
    await visitor.square(square).press(key);
  }
  await visitor.square("b2").press("Delete");
  await page.getByRole("radio", { name: "Move pieces" }).tap();
  for (const square of ["a2", "a1"]) await visitor.square(square).press("Enter");
  await visitor.drag("c2", "c7");
  await page.getByLabel("White O-O", { exact: true }).check();
  await visitor.waitForStatus(/with repairs.*castl/is);
  await page.getByLabel("To move").selectOption("b");
  await visitor.link("Analyse").click();
  await visitor.waitForStatus("Black to move");
  assert.equal(await valueOf(visitor, "FEN"), "7k/2q5/8/8/8/8/8/R3K3 b - - 0 1");
});

test("a win from the tables reads as a result, and not as pawns", () => {
  const scores = [8000, 24990, -24990].map((cp) => ({ cp, chance: cp > 0 ? 100 : 0 }));
  const texts = scores.map((score) => `${scoreText(score)} ${chancesOf(score, "white")}`);
  assert.deepEqual(texts, ["+80.0 99%", "1–0 100%", "0–1 0%"]);
});
