// A person at the page, in a browser profile of their own.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { PATIENCE_MS } from "./server.js";

export const DESKTOP = { viewport: { width: 1280, height: 760 } };
export const PHONE = { viewport: { width: 360, height: 560 }, hasTouch: true, isMobile: true };
export const SIDEWAYS = { ...PHONE, viewport: { width: 844, height: 390 } };

/** The browser named by an environment variable, or else found on the path. */
export function executable(name, variable) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert.ok(path, `install ${name}, or set ${variable} to the browser's path`);
  return path;
}

/** The headless shell draws no window of its own, which saves a third of the processor time. */
export const launchChromium = () =>
  chromium.launch({
    executablePath: executable("chromium-headless-shell", "CHROMIUM"),
    args: ["--disable-gpu", "--disable-quic"],
  });

export class Visitor {
  /** Uncaught errors, breaches of the content security policy, and requests to other hosts. */
  faults = [];

  static async arrive(browser, url, device = DESKTOP, address = "") {
    const context = await browser.newContext({ ...device, baseURL: url });
    context.setDefaultTimeout(PATIENCE_MS);
    return new Visitor().#open(context, url, address);
  }

  /** The same person in another tab. */
  opensTab(address) {
    const tab = Object.assign(new Visitor(), { faults: this.faults });
    return tab.#open(this.page.context(), this.url, address);
  }

  async #open(context, url, address) {
    const page = (this.page = await context.newPage());
    const fault = (text) => this.faults.push(text);
    this.url = url;
    page.on("pageerror", (error) => fault(error.stack));
    page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && fault(line.text()));
    page.on("request", (request) => request.url().includes(url) || fault(request.url()));
    await page.goto(`/#${address}`);
    await page.locator("main h2").first().waitFor();
    return this;
  }

  /** What follows the `#`. */
  get address() {
    return new URL(this.page.url()).hash.slice(1);
  }

  async leave() {
    await this.page.context().close();
    assert.deepEqual(this.faults, []);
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

  /** Presses Enter on a button or link, once it has rested. */
  async enters(control) {
    await control.and(this.page.locator(":not([aria-disabled=true])")).press("Enter");
  }

  /** Follows a link of the masthead, through its menu if it has folded. */
  async goesTo(name) {
    if (await this.button("Menu").isVisible()) await this.press("Menu");
    await this.page.getByRole("banner").getByRole("link", { name, exact: true }).click();
  }

  /** Waits until an alert says this. */
  isWarned(text) {
    return this.page.getByRole("alert").filter({ hasText: text }).waitFor();
  }

  /** Saves a picture of each theme in the folder $SCREENSHOTS, if that is set. */
  async isPictured(name, fullPage = false) {
    const folder = process.env.SCREENSHOTS;
    for (const theme of folder ? ["light", "dark"] : []) {
      await this.page.evaluate(
        (wanted) => (document.documentElement.dataset.theme = wanted),
        theme,
      );
      await this.page.screenshot({ path: join(folder, `${name}-${theme}.png`), fullPage });
    }
  }

  /** Fills in the home screen's form and presses Play. */
  async asksForGame({ level = "1", color = "White", clock = "None", rules, fen } = {}) {
    const { page } = this;
    await page.getByLabel("Level", { exact: true }).selectOption(level);
    await page.getByRole("radio", { name: color }).check();
    await page.getByRole("radio", { name: clock, exact: true }).check();
    if (rules || fen) await page.getByText("More options").click();
    if (rules) await page.getByLabel("Rules").selectOption(rules);
    if (fen) await page.getByLabel("Starting position").fill(fen);
    await this.press("Play");
  }

  async startsGame(choices) {
    await this.asksForGame(choices);
    await this.hears("Your move");
  }

  /** Starts a game, as White, against an account that the test plays, and returns its id. */
  async challenges(name, account, terms = {}) {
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

  /** Starts such a game and opens it; returns the account's way to act in it. */
  async playsAgainst(name, account, terms) {
    const id = await this.challenges(name, account, terms);
    await this.page.goto(`/#${id}`);
    await this.hears("Your move");
    return (action, fields) => account(`board/game/${id}/${action}`, fields);
  }

  /** Fills in fields by their labels, and presses Enter in the last. */
  async fillsIn(fields) {
    const entries = Object.entries(fields).map(([label, text]) => [
      this.page.getByLabel(new RegExp(`^${label}`)),
      text,
    ]);
    for (const [field, text] of entries) await field.fill(text);
    await this.page.locator("form [aria-disabled=true]").waitFor({ state: "detached" });
    await entries.at(-1)[0].press("Enter");
  }

  reads(heading) {
    return this.page.getByRole("heading", { name: heading }).waitFor();
  }

  square(name) {
    return this.page.locator(`[role=gridcell][data-square=${name}]`);
  }

  async clicks(...squares) {
    for (const square of squares) await this.square(square).click();
  }

  async drags(from, to) {
    await this.square(from).hover();
    await this.page.mouse.down();
    await this.square(to).hover();
    await this.page.mouse.up();
  }

  async types(text, field = "Type a move") {
    const input = this.page.getByRole("textbox", { name: field });
    await input.fill(text);
    await input.press("Enter");
  }

  /** Waits until the chat has a line that says this, and that is not the visitor's own. */
  isTold(text) {
    return this.page.locator("trap-chat p:not(.mine)", { hasText: text }).first().waitFor();
  }

  /** Presses a button that saves a file, and returns the file's text. */
  async downloads(name) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.press(name)]);
    return readFile(await file.path(), "utf8");
  }

  /** Waits until the coach says this. */
  async hears(text) {
    const coach = this.page.locator("trap-coach > p");
    await coach
      .filter({ hasText: text })
      .waitFor()
      .catch(async () => assert.fail(`expected "${text}", heard "${await coach.innerText()}"`));
  }

  /** Waits until a square's accessible name starts with this, such as "e4, white pawn". */
  sees(label) {
    return this.page.getByRole("gridcell", { name: new RegExp(`^${label}`) }).waitFor();
  }

  /** Waits until the move list has exactly `count` moves, and returns them. */
  async moves(count) {
    const listed = (wanted) => document.querySelectorAll("trap-moves button").length === wanted;
    await this.page.waitForFunction(listed, count);
    return this.page.locator("trap-moves button").allTextContents();
  }

  /** The squares of the board's marks of one kind, or the moves of its arrows, sorted. */
  marks(kind) {
    const places = (shapes) => shapes.map(({ dataset }) => dataset.square ?? dataset.move).sort();
    return this.page.locator(`trap-board .${kind}`).evaluateAll(places);
  }

  /** Fails unless each is whole on the screen without scrolling, and none of its text is cut off. */
  async hasInView(...selectors) {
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

  /** Fails if axe-core finds fault with the page, or it does not fit. */
  async findsItAccessible() {
    if (!(await this.page.evaluate(() => "axe" in window))) await this.page.evaluate(axe.source);
    const { violations } = await this.page.evaluate(() =>
      window.axe.run({ resultTypes: ["violations"] }),
    );
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`);
    assert.deepEqual(found, []);
    await this.findsItFits();
  }

  /** Fails if anything sticks out of the page or of a card. */
  async findsItFits() {
    const width = await this.page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(width, this.page.viewportSize().width);
    const overfull = (cards) =>
      cards.filter((card) => card.scrollWidth > card.clientWidth).map((card) => card.className);
    assert.deepEqual(await this.page.locator(".card").evaluateAll(overfull), []);
  }
}
