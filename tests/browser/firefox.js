// The main path in an ordinary Firefox, driven over WebDriver BiDi: the rule, a game against the
// bot, a second tab, a reload and the review.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { otherServer } from "./fixtures.js";
import { PAGE_FOLDER, FaultProxy } from "./proxy.js";
import { TIMEOUT_MS, eventually } from "./server.js";
import { DESKTOP, executable } from "./visitor.js";

const LADDER = "7k/8/8/8/8/8/R7/1R4K1 w - - 0 1";

const waitForText = (page, selector, text) =>
  eventually(`${selector} to say "${text}"`, async () => {
    const texts = await page.$$eval(selector, (all) => all.map((part) => part.textContent));
    return texts.some((said) => said.includes(text));
  });
const waitForStatus = (page, text) => waitForText(page, "trap-status-box", text);
const click = (page, selector) => page.locator(`${selector}:not([aria-disabled=true])`).click();
const square = (name) => `[role=gridcell][data-square=${name}]`;

test("in Firefox, a visitor learns, plays to mate, finds the game again and reviews it", async (t) => {
  const server = await otherServer(t);
  const proxy = PAGE_FOLDER && (await FaultProxy.start(server));
  t.after(() => proxy && proxy.close());
  const executablePath = executable("firefox-esr", "FIREFOX");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    defaultViewport: DESKTOP.viewport,
  });
  t.after(() => browser.close());
  const errors = [];
  const open = async (address) => {
    const tab = await browser.newPage();
    tab.setDefaultTimeout(TIMEOUT_MS);
    tab.on("pageerror", (error) => errors.push(error.message));
    await tab.goto(`${(proxy || server).url}/${address}`);
    return tab;
  };

  const page = await open("#learn");
  await waitForStatus(page, "Your move");
  await page.hover(square("d1"));
  await page.mouse.down();
  await page.hover(square("d5"));
  await page.mouse.up();
  await waitForStatus(page, "the arrows are its escapes");

  await page.evaluate((fen) => (location.hash = `?fen=${fen}`), LADDER);
  await waitForStatus(page, "Your starting position");
  await click(page, ".setup .primary");
  await waitForStatus(page, "You play White");
  const tab = await open(await page.evaluate(() => location.hash));
  await waitForStatus(tab, "You play White");
  await tab.type("[aria-label='Type a move']", "Ra7");
  await tab.keyboard.press("Enter");
  await waitForStatus(page, "TrapBot played king to g8");

  await page.bringToFront();
  await page.reload();
  await click(page, "trap-row-switcher .tools .button:first-child");
  await waitForStatus(page, "Hint: rook to b8");
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, "firefox.png") });
  for (const name of ["b1", "b8"]) await click(page, square(name));
  await waitForStatus(tab, "You win by checkmate");
  await click(page, "trap-row-switcher a[href='#']");
  await waitForText(page, "trap-games", "Won by checkmate");

  await tab.bringToFront();
  await click(tab, "a[href^='#review/']");
  await waitForText(tab, ".tally", "100%");
  assert.deepEqual(errors, []);
});
