// Pasting a position or a game: into the analysis board, the editor, a form or the move field.

import assert from "node:assert/strict";
import { test } from "node:test";
import { isPositionOrGame } from "../../src/server/web/assets/pasting.js";
import { useSite } from "./fixtures.js";
import { pressEnterOn, valueOf, waitForTreeMoves } from "./study-helpers.js";
import { PHONE } from "./visitor.js";

const { visit } = useSite();

const ROOKS = "7k/8/8/8/8/8/R7/1R4K1 w - - 0 1";
const PASSED = "r3k3/8/8/3pP3/8/8/8/4K2R w Kq d6 0 12";
const CHESS = "1. e4 e5 2. Nf3 Nc6 3. Bb5 Nf6 4. Bxc6 dxc6";

const openAnalysis = (t) =>
  visit(t, PHONE, { address: "analysis", preferences: { analysisEngine: "off" } });
const moveField = ({ page }) => page.getByRole("textbox", { name: "Type a move" });

test("one move is told from a position or a game", () => {
  for (const move of ["e4", "1. e4", "Ng1-f3", "g1 f3", "exd6 e.p.", "O-O-O", "e8 = Q"])
    assert.equal(isPositionOrGame(move), false, move);
  for (const text of [ROOKS, `FEN: ${PASSED}`, "1. e4 e5", "e4 e5 Nf3", '[White "Ann"]'])
    assert.equal(isPositionOrGame(text), true, text);
});

test("the analysis board loads what is pasted into its move field or its FEN box", async (t) => {
  const visitor = await openAnalysis(t);
  const box = visitor.page.getByLabel("FEN", { exact: true });
  await visitor.paste(ROOKS, moveField(visitor));
  await visitor.waitForSquare("a2, white rook");
  assert.equal(await moveField(visitor).inputValue(), "");
  await visitor.paste("Ra7", moveField(visitor));
  await moveField(visitor).press("Enter");
  await waitForTreeMoves(visitor, "Ra7");

  await visitor.paste(PASSED, box);
  await visitor.waitForSquare("e5, white pawn");
  assert.equal(await valueOf(visitor, "FEN"), PASSED);
  await box.fill(ROOKS);
  await box.press("Enter");
  await visitor.waitForSquare("a2, white rook");
  await box.fill("half an edit");
  await box.blur();
  assert.equal(await valueOf(visitor, "FEN"), ROOKS);

  await visitor.typeText("1. d4 d5");
  await waitForTreeMoves(visitor, "d4", "d5");
  await visitor.paste("8/8/8/8/8/8/8/8 w - - 0 1", box);
  await visitor.waitForStatus(/Nothing was loaded (?!Game 1).*king/s);
});

test("elsewhere the move field says where a position belongs, and a form takes it whole", async (t) => {
  const visitor = await visit(t, PHONE, { address: "learn" });
  await visitor.paste(ROOKS, moveField(visitor));
  await moveField(visitor).press("Enter");
  await visitor.waitForStatus("Paste a position or a game on the Analysis screen");

  await visitor.page.goto(`/#?${new URLSearchParams({ fen: PASSED })}`);
  const field = visitor.page.getByLabel("Starting position");
  await visitor.paste(ROOKS, field);
  assert.equal(await field.inputValue(), ROOKS);
});

test("a game of ordinary chess comes with a note, and the bot's button says why it is off", async (t) => {
  const visitor = await openAnalysis(t);
  const { page } = visitor;
  const note = "4. Bxc6 takes a piece that is not trapped, so the rest is ordinary chess";
  await visitor.paste(CHESS, moveField(visitor));
  await visitor.waitForStatus(note);
  await visitor.phoneScreenshots("pasted-chess", page.locator("trap-board"));
  const play = visitor.button("Play the bot from here");
  assert.equal(await play.isDisabled(), true);
  await play.click({ force: true });
  await visitor.waitForStatus(/bot plays only Trap Chess here. Step back/);
  await visitor.phoneScreenshots("pasted-no-bot", play);
  await pressEnterOn(visitor, "Nf6: black knight to f6");
  await play.click({ trial: true });

  await page.goto(`/#review?${new URLSearchParams({ pgn: CHESS })}`);
  await page.locator(".review").getByText(note).waitFor();
  await visitor.phoneScreenshots("pasted-review", page.locator(".tally"));
  await page.goto(`/#analysis?${new URLSearchParams({ pgn: CHESS })}`);
  await visitor.waitForStatus(note);

  await page.goto("/#editor?rules=orthodox");
  await visitor.waitForStatus("The position is ready");
  await visitor.button("Play the bot").press("Enter");
  await visitor.waitForStatus("Choose the final or the original rules");
});

test("the editor takes a pasted FEN whole, and keeps its en passant square while it holds", async (t) => {
  const visitor = await visit(t, PHONE, { address: "editor" });
  const { page } = visitor;
  const box = page.getByLabel("FEN", { exact: true });
  await visitor.paste(ROOKS, visitor.square("e4"));
  await visitor.waitForSquare("a2, white rook");
  await visitor.paste(PASSED, box);
  assert.equal(await box.inputValue(), PASSED);
  await page.getByLabel("Black O-O-O").uncheck();
  await visitor.square("a2").press("P");
  const edited = "r3k3/8/8/3pP3/8/8/P7/4K2R w K d6 0 12";
  assert.equal(await box.inputValue(), edited);
  await visitor.link("Analyse").click();
  await visitor.waitForStatus("White to move");
  assert.equal(await valueOf(visitor, "FEN"), edited);

  await visitor.link("Edit the position").click();
  await visitor.waitForStatus("The position is ready");
  await visitor.square("d5").press("Delete");
  assert.equal(await box.inputValue(), "r3k3/8/8/4P3/8/8/P7/4K2R w K - 0 12");

  for (const [text, cause] of [
    ["8/8/8/8/8/8/8/K7 w", "king"],
    ["hello", "hello"],
    ["8/8/8 w", "3 ranks"],
  ]) {
    await box.fill(text);
    await visitor.waitForStatus(new RegExp(`^Not a position yet (?!Game).*${cause}`, "s"));
  }
  await visitor.phoneScreenshots("pasted-editor", page.locator("trap-board"));
});
