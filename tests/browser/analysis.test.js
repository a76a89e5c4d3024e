// The analysis board and the position editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { chancesOf, scoreText } from "../../src/server/web/assets/study/scores.js";
import { otherServer, useSite } from "./fixtures.js";
import { eventually } from "./server.js";
import { checkLayouts, enters, valueOf, written } from "./student.js";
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

/** Opens the board with the engine off, so that it takes no time from the test. */
async function quietBoard(t, device, options) {
  const remembered = { analysisEngine: "off" };
  const visitor = await visit(t, device, { address: "analysis", remembered, ...options });
  await visitor.hears("White to move");
  return visitor;
}

async function pastes(visitor, text) {
  await visitor.page.getByLabel("PGN, moves or a FEN").fill(text);
  await enters(visitor, "Load");
}

test("by keyboard: both sides, variations, undo, and a link that brings all of it back", async (t) => {
  const visitor = await quietBoard(t, DESKTOP);
  const { keyboard } = visitor.page;
  for (const move of ["e4", "e5", "Nf3"]) await visitor.types(move);
  await written(visitor, "e4", "e5", "Nf3");
  await enters(visitor, "e5: black pawn to e5");
  await keyboard.press("ArrowLeft");
  await visitor.types("c5");
  await written(visitor, "e4", "e5", "1... c5", "Nf3");
  await enters(visitor, "Make this the main line");
  await written(visitor, "e4", "c5", "1... e5", "2. Nf3");
  await keyboard.press("ArrowDown");
  await visitor.hears("1... e5");
  await enters(visitor, "Delete from here");
  await written(visitor, "e4", "c5");
  await keyboard.press("Control+z");
  await written(visitor, "e4", "c5", "1... e5", "2. Nf3");
  await visitor.button("Undo").dblclick();
  await written(visitor, "e4", "e5", "1... c5", "Nf3");

  await enters(visitor, "Flip the board");
  const link = await valueOf(visitor, "Link");
  await eventually("the address to follow", () => visitor.page.url() === link);
  const friend = await visitor.opensTab(new URL(link).hash.slice(1));
  await written(friend, "e4", "e5", "1... c5", "Nf3");
  await friend.hears("1... c5");
  assert.equal(await friend.page.getByRole("gridcell").first().getAttribute("data-square"), "h1");
});

test("several games come in with their notes and errors, and go out whole", async (t) => {
  const visitor = await quietBoard(t, PHONE);
  const { page } = visitor;
  const buffer = Buffer.from(GAMES, "latin1");
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "a.pgn", mimeType: "text/plain", buffer });
  await visitor.hears("Loaded game 1 of 3");
  await visitor.reads('<b>Ann</b> "A" Müller – Bob');
  await page.locator("trap-tree").getByText("<img src=x> solid").waitFor();
  await page
    .locator(".notes")
    .getByText(/game 2.*Ke3/i)
    .waitFor();
  const moves = ["d4", "d5", "1... Nf6", "2. c4", "2. Nf3", "c4!"];
  await written(visitor, ...moves);
  const pgn = await visitor.downloads("Download PGN");
  assert.match(pgn, /^\[White "<b>Ann<\/b> \\"A\\" Müller"\]$/m);
  assert.match(pgn, /^1\. d4 \{<img src=x> solid\} 1\.\.\. d5 \( 1\.\.\. Nf6 .*\$1\s1-0\n$/ms);

  await page.getByLabel("Game", { exact: true }).selectOption("2");
  await visitor.isWarned(/game 2.*Ke3/i);
  await written(visitor, ...moves);
  await page.getByLabel("Game", { exact: true }).selectOption("3");
  await visitor.hears("Loaded game 3 of 3");
  await visitor.reads("Ed – Flo · Ordinary chess");
  await visitor.types("dxc6");
  await visitor.sees("c6, black pawn");
  await visitor.hears("4... dxc6");
  await visitor.clicks("e5");
  await visitor.hears("This is ordinary chess");
  assert.deepEqual(await visitor.marks("lock"), []);
  assert.equal(await visitor.button("Play the bot from here").isDisabled(), true);

  await pastes(visitor, pgn);
  await written(visitor, ...moves);
  assert.equal(await valueOf(visitor, "PGN"), pgn);
  await page.goto(`/#analysis?fen=6k1/5ppp/8/8/8/8/5PPP/3R2K1+w+KQkq+-+0+1`);
  await visitor.hears(/with repairs.*castl/is);
  assert.equal(await valueOf(visitor, "FEN"), "6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1");
  await page.goto("/#analysis?pgn=1.+e4+e4");
  await visitor.hears("The link could not be read");
  assert.equal(await valueOf(visitor, "PGN, moves or a FEN"), "1. e4 e4");
});

test("a link that names no rules has the site's, and the board's own links name theirs", async (t) => {
  const site = await otherServer(t, 'rules = "original"', ["--no-bot"]);
  const visitor = await quietBoard(t, PHONE, { site });
  const { page } = visitor;
  const opens = async (address, rules) => {
    await page.goto("/#lobby");
    await visitor.reads("Live games");
    await page.goto(`/#${address}`);
    await visitor.reads(`Analysis board · ${rules} rules`);
  };
  for (const query of [`fen=${MATE_IN_ONE}`, "color=black", "pgn=1.+d4"])
    await opens(`analysis?${query}`, "Original");
  await opens("analysis?pgn=1.+e4&rules=final", "Final");
  await opens(new URL(await valueOf(visitor, "Link")).hash.slice(1), "Final");

  await page.goto("/#review?pgn=1.+e4");
  await visitor.link("Analysis board").click();
  await visitor.reads("Analysis board · Original rules");
});

test("the book's moves are played by key and on a phone, and nothing moves when it runs out", async (t) => {
  const visitor = await quietBoard(t, DESKTOP);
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
  await written(visitor, book[1].san);
  await card.locator(":focus").waitFor();
  await page.keyboard.press("ArrowLeft");
  await visitor.hears("White to move");
  await visitor.isPictured("desktop-book");

  await page.setViewportSize(PHONE.viewport);
  await card.waitFor({ state: "hidden" });
  const places = () =>
    page
      .locator(".stage-intro, .stage-actions, .sheet")
      .evaluateAll((all) => all.map((part) => [part.offsetTop, part.offsetHeight]));
  const before = await places();
  await visitor.press("Opening book");
  await checkLayouts(visitor, "book", ".book button:first-child");
  await rows.first().click();
  await written(visitor, book[1].san, `1. ${book[0].san}`);
  assert.deepEqual(await places(), before);
  await pastes(visitor, "7k/8/8/8/8/8/R7/1R4K1 w - - 0 1");
  await card.getByText("This position is not in the book.").waitFor();
  assert.deepEqual(await places(), before);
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
  await enters(visitor, "Hint");
  await visitor.hears(/Hint: knight to [df]6, checkmate/);
  assert.match((await visitor.marks("hint")).join(), /^e4[df]6$/);
  await checkLayouts(visitor, "analysis", ".engine .line:first-child");
  await best.press("Enter");
  await visitor.hears("White wins by checkmate");
  assert.deepEqual(await visitor.marks("hint"), []);
  assert.match(await valueOf(visitor, "PGN"), /\[FEN "rnbq.*6# 1-0\n$/s);
  await visitor.press("Undo");
  await visitor.button("Play the bot from here").dblclick();
  await visitor.hears("Your move");
  await visitor.sees("e4, white knight");
  const { games } = await (
    await visitor.page.request.get("/api/trap/games", { headers: { "X-Trapchess": "1" } })
  ).json();
  assert.equal(games.length, 1);
});

test("a search stops when the position changes, the tab is hidden or the screen is left", async (t) => {
  const visitor = await quietBoard(t, DESKTOP);
  const { page } = visitor;
  const isSearch = (request) => request.url().endsWith("/lines");
  const hide = (value) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  const causes = (act, ...events) =>
    Promise.all([...events.map((event) => page.waitForEvent(event, isSearch)), act()]);
  const refusal = { status: 429, json: { error: "Too many searches at once" } };
  let refusing = true;
  // Held unanswered, a search cannot end by itself.
  await page.route("**/lines", (route) => refusing && route.fulfill(refusal));
  await page.getByLabel("Engine", { exact: true }).check();
  await visitor.isWarned("Too many searches at once.");
  refusing = false;
  await causes(() => visitor.press("Try again"), "request");
  await causes(() => visitor.types("e4"), "requestfailed", "request");
  await causes(() => hide(true), "requestfailed");
  await causes(() => hide(false), "request");
  await causes(() => visitor.goesTo("Learn"), "requestfailed");
});

test("the editor sets up a position by touch and keys, and says what it lacks", async (t) => {
  const visitor = await quietBoard(t, PHONE);
  const { page } = visitor;
  await visitor.link("Edit the position").click();
  await visitor.hears("The position is ready");
  await checkLayouts(visitor, "editor", ".palette");
  await visitor.press("Clear");
  await visitor.hears(/Not a position yet.*king/s);
  assert.equal(await visitor.link("Analyse").isDisabled(), true);
  await page.getByRole("radio", { name: "White king" }).tap();
  await visitor.square("e1").tap();
  for (const [square, key] of Object.entries({ h8: "k", a2: "R", b2: "p", c2: "q" })) {
    await visitor.square(square).press(key);
  }
  await visitor.square("b2").press("Delete");
  await page.getByRole("radio", { name: "Move pieces" }).tap();
  for (const square of ["a2", "a1"]) await visitor.square(square).press("Enter");
  await visitor.drags("c2", "c7");
  await page.getByLabel("White O-O", { exact: true }).check();
  await visitor.hears(/with repairs.*castl/is);
  await page.getByLabel("To move").selectOption("b");
  await visitor.link("Analyse").click();
  await visitor.hears("Black to move");
  assert.equal(await valueOf(visitor, "FEN"), "7k/2q5/8/8/8/8/8/R3K3 b - - 0 1");
});

test("a win from the tables reads as a result, and not as pawns", () => {
  const scores = [8000, 24990, -24990].map((cp) => ({ cp, chance: cp > 0 ? 100 : 0 }));
  const texts = scores.map((score) => `${scoreText(score)} ${chancesOf(score, "white")}`);
  assert.deepEqual(texts, ["+80.0 99%", "1–0 100%", "0–1 0%"]);
});
