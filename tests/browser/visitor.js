// The page object for the tests: one visitor, in a browser profile of their own.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { TIMEOUT_MS } from "./server.js";

export const DESKTOP = { viewport: { width: 1280, height: 760 } };
export const PHONE = { viewport: { width: 360, height: 560 }, hasTouch: true, isMobile: true };
export const LARGE_PHONE = { ...PHONE, viewport: { width: 390, height: 844 } };
export const SIDEWAYS = { ...PHONE, viewport: { width: 844, height: 390 } };

/** The path of a browser: the value of the environment `variable`, or else `name` found on PATH. */
export function executable(name, variable) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert.ok(path, `install ${name}, or set ${variable} to the browser's path`);
  return path;
}

/** Launches Chromium's headless shell, which draws no window and so uses a third less CPU. */
export const launchChromium = () =>
  chromium.launch({
    executablePath: executable("chromium-headless-shell", "CHROMIUM"),
    args: ["--disable-gpu", "--disable-quic"],
  });

export class Visitor {
  /** Uncaught errors, breaches of the content security policy, and requests to other hosts. */
  errors = [];

  static async open(browser, url, device = DESKTOP, address = "") {
    const context = await browser.newContext({ ...device, baseURL: url });
    context.setDefaultTimeout(TIMEOUT_MS);
    return new Visitor().#open(context, url, address);
  }

  /** Opens another tab in the same browser profile. */
  openTab(address) {
    const tab = Object.assign(new Visitor(), { errors: this.errors });
    return tab.#open(this.page.context(), this.url, address);
  }

  async #open(context, url, address) {
    const page = (this.page = await context.newPage());
    const recordError = (text) => this.errors.push(text);
    this.url = url;
    page.on("pageerror", (error) => recordError(error.stack));
    page.on(
      "console",
      (line) => /Content.Security.Policy/.test(line.text()) && recordError(line.text()),
    );
    page.on("request", (request) => request.url().includes(url) || recordError(request.url()));
    await page.goto(`/#${address}`);
    await page.locator("main h2").first().waitFor();
    return this;
  }

  /** The URL fragment, without the `#`. */
  get address() {
    return new URL(this.page.url()).hash.slice(1);
  }

  async close() {
    await this.page.context().close();
    assert.deepEqual(this.errors, []);
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  link(name) {
    return this.page.getByRole("link", { name, exact: true });
  }

  press(name) {
    return this.button(name).click();
  }

  /** Presses Enter on a button or link, after waiting for its cooldown to end. */
  async pressEnter(control) {
    await control.and(this.page.locator(":not([aria-disabled=true])")).press("Enter");
  }

  /** Clicks a link in the header, opening the menu first on a narrow screen. */
  async followHeaderLink(name) {
    if (await this.button("Menu").isVisible()) await this.press("Menu");
    await this.page.getByRole("banner").getByRole("link", { name, exact: true }).click();
  }

  /** Waits until an element with the role `alert` contains `text`. */
  waitForAlert(text) {
    return this.page.getByRole("alert").filter({ hasText: text }).waitFor();
  }

  /** Saves a screenshot in each theme to the folder $SCREENSHOTS, if that is set. */
  async screenshot(name, fullPage = false) {
    const folder = process.env.SCREENSHOTS;
    for (const theme of folder ? ["light", "dark"] : []) {
      await this.page.evaluate(
        (wanted) => (document.documentElement.dataset.theme = wanted),
        theme,
      );
      await this.page.screenshot({ path: join(folder, `${name}-${theme}.png`), fullPage });
    }
  }

  /** Saves screenshots at the sizes of a small and a large phone, with `part` in view. */
  async phoneScreenshots(name, part) {
    const before = this.page.viewportSize();
    for (const { viewport } of process.env.SCREENSHOTS ? [PHONE, LARGE_PHONE] : []) {
      await this.page.setViewportSize(viewport);
      await part?.scrollIntoViewIfNeeded();
      await this.screenshot(`${name}-${viewport.width}`);
    }
    await this.page.setViewportSize(before);
  }

  /** Fills in the home screen's form and presses Play. */
  async requestBotGame({ level = "1", color = "White", clock = "None", rules, fen } = {}) {
    const { page } = this;
    await page.getByLabel("Level", { exact: true }).selectOption(level);
    await page.getByRole("radio", { name: color }).check();
    await page.getByRole("radio", { name: clock, exact: true }).check();
    if (rules || fen) await page.getByText("More options").click();
    if (rules) await page.getByLabel("Rules").selectOption(rules);
    if (fen) await page.getByLabel("Starting position").fill(fen);
    await this.press("Play");
  }

  async startBotGame(choices) {
    await this.requestBotGame(choices);
    await this.waitForStatus("Your move");
  }

  /**
   * Challenges an account that the test controls, as White, and has it accept. Returns the game's
   * id.
   */
  async challenge(name, account, terms = {}) {
    const ask = async ([opponent, fields]) => {
      const post = { method: "POST", headers: { "X-Trapchess": "1" } };
      await fetch("api/trap/guest", post);
      const body = new URLSearchParams({ color: "white", ...fields });
      return (await (await fetch(`api/challenge/${opponent}`, { ...post, body })).json()).id;
    };
    const id = await this.page.evaluate(ask, [name, terms]);
    await account(`challenge/${id}/accept`);
    return id;
  }

  /**
   * Starts a game as `challenge` does, and opens it. Returns a function that sends game commands as
   * the opponent.
   */
  async playAgainst(name, account, terms) {
    const id = await this.challenge(name, account, terms);
    await this.page.goto(`/#${id}`);
    await this.waitForStatus("Your move");
    return (action, fields) => account(`board/game/${id}/${action}`, fields);
  }

  /** Fills in fields by their labels, and presses Enter in the last field. */
  async submitForm(fields) {
    const entries = Object.entries(fields).map(([label, text]) => [
      this.page.getByLabel(new RegExp(`^${label}`)),
      text,
    ]);
    for (const [field, text] of entries) await field.fill(text);
    await this.page.locator("form [aria-disabled=true]").waitFor({ state: "detached" });
    await entries.at(-1)[0].press("Enter");
  }

  waitForHeading(heading) {
    return this.page.getByRole("heading", { name: heading }).waitFor();
  }

  square(name) {
    return this.page.locator(`[role=gridcell][data-square=${name}]`);
  }

  async clickSquares(...squares) {
    for (const square of squares) await this.square(square).click();
  }

  async drag(from, to) {
    await this.square(from).hover();
    await this.page.mouse.down();
    await this.square(to).hover();
    await this.page.mouse.up();
  }

  async typeText(text, field = "Type a move") {
    const input = this.page.getByRole("textbox", { name: field });
    await input.fill(text);
    await input.press("Enter");
  }

  /** Puts `text` on the clipboard, and pastes it into `target` at the cursor. */
  async paste(text, target) {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await target.press("Control+v");
  }

  /** Waits until the chat has a line that contains `text` and is not the visitor's own. */
  waitForChat(text) {
    return this.page.locator("trap-chat p:not(.mine)", { hasText: text }).first().waitFor();
  }

  /** Presses a button that saves a file, and returns the file's text. */
  async download(name) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.press(name)]);
    return readFile(await file.path(), "utf8");
  }

  /** Waits until the status box contains `text`. */
  async waitForStatus(text) {
    const statusBox = this.page.locator("trap-status-box > p");
    await statusBox
      .filter({ hasText: text })
      .waitFor()
      .catch(async () => assert.fail(`expected "${text}", heard "${await statusBox.innerText()}"`));
  }

  /** Waits until a square's accessible name starts with `label`, such as "e4, white pawn". */
  waitForSquare(label) {
    return this.page.getByRole("gridcell", { name: new RegExp(`^${label}`) }).waitFor();
  }

  /** Waits until the move list has exactly `count` moves, and returns them. */
  async waitForMoves(count) {
    const listed = (wanted) => document.querySelectorAll("trap-moves button").length === wanted;
    await this.page.waitForFunction(listed, count);
    return this.page.locator("trap-moves button").allTextContents();
  }

  /**
   * The squares that have a mark of this `kind`, or the moves of the arrows of this `kind`, sorted.
   */
  marks(kind) {
    const positions = (shapes) =>
      shapes.map(({ dataset }) => dataset.square ?? dataset.move).sort();
    return this.page.locator(`trap-board .${kind}`).evaluateAll(positions);
  }

  /**
   * Asserts that each selector's element is fully visible without scrolling, with no text cut off.
   */
  async assertInView(...selectors) {
    const { page } = this;
    await page.evaluate(() => scrollTo(0, 0));
    for (const selector of selectors) {
      const found = await page.locator(selector).evaluate((element) => {
        const { top, bottom, left, right } = element.getBoundingClientRect();
        const inside = top >= 0 && left >= 0 && bottom <= innerHeight + 0.5 && right <= innerWidth;
        return { inside, cut: element.scrollHeight > element.clientHeight + 1 };
      });
      assert.deepEqual(found, { inside: true, cut: false }, selector);
    }
  }

  /** Asserts that axe-core finds no accessibility violations, and that nothing overflows. */
  async assertAccessible() {
    if (!(await this.page.evaluate(() => "axe" in window))) await this.page.evaluate(axe.source);
    const { violations } = await this.page.evaluate(() =>
      window.axe.run({ resultTypes: ["violations"] }),
    );
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`);
    assert.deepEqual(found, []);
    await this.assertNoOverflow();
  }

  /** Asserts that nothing overflows the page or a card horizontally. */
  async assertNoOverflow() {
    const width = await this.page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(width, this.page.viewportSize().width);
    const overfull = (cards) =>
      cards.filter((card) => card.scrollWidth > card.clientWidth).map((card) => card.className);
    assert.deepEqual(await this.page.locator(".card").evaluateAll(overfull), []);
  }
}
