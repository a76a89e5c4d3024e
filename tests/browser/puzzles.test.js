// Puzzles. The tests take their solutions from the server.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { useSite } from "./fixtures.js";
import { checkLayouts, enters, valueOf, written } from "./student.js";
import { DESKTOP, PHONE } from "./visitor.js";

const { visit, server } = useSite();

const COLLECTION = new URL("../../src/analysis/puzzle/puzzles.txt", import.meta.url);

/** A mate in two whose first wrong move has a long explanation. */
const WORDY = "WSvZw";

const ask = async (path, options) => (await fetch(`${server.url}/api/${path}`, options)).json();

/** The puzzle on a visitor's screen. */
async function shownTo(visitor) {
  await visitor.hears("Your move, as");
  const id = (await valueOf(visitor, "Link to this puzzle")).split("/").at(-1);
  return (await ask(`puzzle/${id}`)).puzzle;
}

const ratingOf = ({ page }) => page.locator(".solver").innerText();

test("a theme is chosen, a wrong try explained, and the whole line played by keyboard", async (t) => {
  const visitor = await visit(t, PHONE, { address: "learn" });
  const { page } = visitor;
  await visitor.goesTo("Puzzles");
  await page.getByText("starts as the engine's estimate").waitFor();
  await page.getByLabel("Theme", { exact: true }).selectOption("mateIn2");
  await enters(visitor, "New puzzle");
  await page.waitForURL(/#puzzles\/\w{5}\?theme=mateIn2$/);
  await visitor.hears("mates in 2");
  await page.goto(`/#puzzles/${WORDY}?theme=mateIn2`);
  await visitor.reads(`Puzzle ${WORDY}`);
  const { fen, line, id } = await shownTo(visitor);

  const { shown } = await ask("trap/position", {
    method: "POST",
    body: new URLSearchParams({ fen }),
  });
  const wrong = shown.legal.find(({ uci }) => uci !== line[0].uci);
  const boardTop = () =>
    page.locator("trap-board").evaluate((board) => board.getBoundingClientRect().top + scrollY);
  const top = await boardTop();
  await visitor.types(wrong.uci);
  await visitor.hears(/Try again\s+\S.*\./);
  assert.match(await ratingOf(visitor), /^Your rating \d+\? −\d+$/);
  assert.equal(await boardTop(), top);
  const rating = await ratingOf(visitor);
  await checkLayouts(visitor, "puzzle", ".solver");
  await visitor.types(line[0].uci);
  await visitor.hears("Keep going");
  await visitor.types(line[2].uci);
  await visitor.hears("Solved, after a wrong try");
  await written(visitor, ...line.map(({ san }) => san));
  assert.equal(await ratingOf(visitor), rating);
  await visitor.isPictured("phone-solved");

  await visitor.button("Next puzzle").dblclick();
  assert.notEqual((await shownTo(visitor)).id, id);
  await visitor.hears("mates in 2");
  await page.goBack();
  await visitor.reads(`Puzzle ${id}`);
});

test("an answer as good as the solution's is accepted, and wins points", async (t) => {
  // In the collection's file, a sixth word is an alternative.
  const [, id] = /^(\w{5})(?: \S+){5}/m.exec(await readFile(COLLECTION, "utf8"));
  const visitor = await visit(t, DESKTOP, { address: `puzzles/${id}` });
  const { alternatives, line } = await shownTo(visitor);
  for (const { uci } of line.slice(0, -1).filter((_, ply) => ply % 2 === 0))
    await visitor.types(uci);
  await visitor.types(alternatives[0]);
  await visitor.hears(`is as good as ${line.at(-1).san}`);
  assert.match(await ratingOf(visitor), /\+\d+$/);
});

test("a hint is not given before the server knows of it, and outlasts a reload", async (t) => {
  const visitor = await visit(t, PHONE, { address: `puzzles/${WORDY}` });
  const { page } = visitor;
  const { line } = await shownTo(visitor);
  await page.route("**/api/puzzle/batch/*", (route) => route.abort(), { times: 1 });
  await enters(visitor, "Hint");
  await visitor.hears("No hint");
  assert.deepEqual(await visitor.marks("hint"), []);
  await enters(visitor, "Hint");
  await visitor.hears("no longer counts for your rating");

  await page.reload();
  await visitor.hears("Your move, as");
  const rating = await ratingOf(visitor);
  assert.match(rating, /^Your rating \d+\?$/);
  for (const { uci } of [line[0], line[2]]) await visitor.types(uci);
  await visitor.hears("Solved");
  assert.equal(await ratingOf(visitor), rating);
});

test("the daily puzzle: a hint wins no points, and the solution shows the whole line", async (t) => {
  const visitor = await visit(t, DESKTOP, { address: "puzzles/daily" });
  const { id, line } = await shownTo(visitor);
  assert.equal(id, (await ask("puzzle/daily")).puzzle.id);
  for (const [index, { uci }] of line.entries()) {
    if (index % 2 === 1) continue;
    await enters(visitor, "Hint");
    await visitor.hears("Move the");
    assert.deepEqual(await visitor.marks("hint"), [uci.slice(0, 2)]);
    await visitor.types(uci);
    await visitor.hears(index + 1 < line.length ? "Keep going" : "Solved, with a hint");
  }
  assert.doesNotMatch(await ratingOf(visitor), /\+/);

  await visitor.page.reload();
  await enters(visitor, "Solution");
  await visitor.hears("The solution");
  await written(visitor, ...line.map(({ san }) => san));
  await visitor.link("Analyse").click();
  await visitor.reads("Analysis board");
  await written(visitor, ...line.map(({ san }) => san));
});
