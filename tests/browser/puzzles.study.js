// Puzzles. The tests take their solutions from the server.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { useSite } from "./fixtures.js";
import { checkLayouts, pressEnterOn, valueOf, waitForTreeMoves } from "./study-helpers.js";
import { DESKTOP, PHONE } from "./visitor.js";

const { visit, server } = useSite();

const COLLECTION = new URL("../../src/analysis/puzzle/puzzles.txt", import.meta.url);

/** A mate in two whose first wrong move has a long explanation. */
const LONG_EXPLANATION_PUZZLE = "WSvZw";

const fetchJson = async (path, options) =>
  (await fetch(`${server.url}/api/${path}`, options)).json();

/** The puzzle on a visitor's screen. */
async function shownPuzzle(visitor) {
  await visitor.waitForStatus("Your move, as");
  const id = (await valueOf(visitor, "Link to this puzzle")).split("/").at(-1);
  return (await fetchJson(`puzzle/${id}`)).puzzle;
}

const ratingOf = ({ page }) => page.locator(".solver").innerText();

test("a theme is chosen, a wrong try explained, and the whole line played by keyboard", async (t) => {
  const visitor = await visit(t, PHONE, { address: "learn" });
  const { page } = visitor;
  await visitor.followHeaderLink("Puzzles");
  await page.getByText("starts as the engine's estimate").waitFor();
  await page.getByLabel("Theme", { exact: true }).selectOption("mateIn2");
  await pressEnterOn(visitor, "New puzzle");
  await page.waitForURL(/#puzzles\/\w{5}\?theme=mateIn2$/);
  await visitor.waitForStatus("mates in 2");
  await page.goto(`/#puzzles/${LONG_EXPLANATION_PUZZLE}?theme=mateIn2`);
  await visitor.waitForHeading(`Puzzle ${LONG_EXPLANATION_PUZZLE}`);
  const { fen, line, id } = await shownPuzzle(visitor);

  const { shown } = await fetchJson("trap/position", {
    method: "POST",
    body: new URLSearchParams({ fen }),
  });
  const wrong = shown.legal.find(({ uci }) => uci !== line[0].uci);
  const boardTop = () =>
    page.locator("trap-board").evaluate((board) => board.getBoundingClientRect().top + scrollY);
  const top = await boardTop();
  await visitor.typeText(wrong.uci);
  await visitor.waitForStatus(/Try again\s+\S.*\./);
  assert.match(await ratingOf(visitor), /^Your rating \d+\? −\d+$/);
  assert.equal(await boardTop(), top);
  const rating = await ratingOf(visitor);
  await checkLayouts(visitor, "puzzle", ".solver");
  await visitor.typeText(line[0].uci);
  await visitor.waitForStatus("Keep going");
  await visitor.typeText(line[2].uci);
  await visitor.waitForStatus("Solved, after a wrong try");
  await waitForTreeMoves(visitor, ...line.map(({ san }) => san));
  assert.equal(await ratingOf(visitor), rating);
  await visitor.screenshot("phone-solved");

  await visitor.button("Next puzzle").dblclick();
  assert.notEqual((await shownPuzzle(visitor)).id, id);
  await visitor.waitForStatus("mates in 2");
  await page.goBack();
  await visitor.waitForHeading(`Puzzle ${id}`);
});

test("an answer as good as the solution's is accepted, and wins points", async (t) => {
  // In puzzles.txt, a line has a sixth field only if the puzzle has an alternative solution.
  const [, id] = /^(\w{5})(?: \S+){5}/m.exec(await readFile(COLLECTION, "utf8"));
  const visitor = await visit(t, DESKTOP, { address: `puzzles/${id}` });
  const { alternatives, line } = await shownPuzzle(visitor);
  for (const { uci } of line.slice(0, -1).filter((_, ply) => ply % 2 === 0))
    await visitor.typeText(uci);
  await visitor.typeText(alternatives[0]);
  await visitor.waitForStatus(`is as good as ${line.at(-1).san}`);
  assert.match(await ratingOf(visitor), /\+\d+$/);
});

test("a hint is not given before the server knows of it, and outlasts a reload", async (t) => {
  const visitor = await visit(t, PHONE, { address: `puzzles/${LONG_EXPLANATION_PUZZLE}` });
  const { page } = visitor;
  const { line } = await shownPuzzle(visitor);
  await page.route("**/api/puzzle/batch/*", (route) => route.abort(), { times: 1 });
  await pressEnterOn(visitor, "Hint");
  await visitor.waitForStatus("No hint");
  assert.deepEqual(await visitor.marks("hint"), []);
  await pressEnterOn(visitor, "Hint");
  await visitor.waitForStatus("no longer counts for your rating");

  await page.reload();
  await visitor.waitForStatus("Your move, as");
  const rating = await ratingOf(visitor);
  assert.match(rating, /^Your rating \d+\?$/);
  for (const { uci } of [line[0], line[2]]) await visitor.typeText(uci);
  await visitor.waitForStatus("Solved");
  assert.equal(await ratingOf(visitor), rating);
});

test("the daily puzzle: a hint wins no points, and the solution shows the whole line", async (t) => {
  const visitor = await visit(t, DESKTOP, { address: "puzzles/daily" });
  const { id, line } = await shownPuzzle(visitor);
  assert.equal(id, (await fetchJson("puzzle/daily")).puzzle.id);
  for (const [index, { uci }] of line.entries()) {
    if (index % 2 === 1) continue;
    await pressEnterOn(visitor, "Hint");
    await visitor.waitForStatus("Move the");
    assert.deepEqual(await visitor.marks("hint"), [uci.slice(0, 2)]);
    await visitor.typeText(uci);
    await visitor.waitForStatus(index + 1 < line.length ? "Keep going" : "Solved, with a hint");
  }
  assert.doesNotMatch(await ratingOf(visitor), /\+/);

  await visitor.page.reload();
  await pressEnterOn(visitor, "Solution");
  await visitor.waitForStatus("The solution");
  await waitForTreeMoves(visitor, ...line.map(({ san }) => san));
  await visitor.link("Analyse").click();
  await visitor.waitForHeading("Analysis board");
  await waitForTreeMoves(visitor, ...line.map(({ san }) => san));
});
