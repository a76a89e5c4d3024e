// Helpers for the tests of the analysis, review and puzzle screens.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { eventually } from "./server.js";
import { DESKTOP, PHONE, SIDEWAYS } from "./visitor.js";

/** Waits until the move tree shows exactly the moves `wanted`. */
export async function waitForTreeMoves({ page }, ...wanted) {
  const shown = () => page.locator("trap-tree button").allTextContents();
  await eventually("the moves", async () => isDeepStrictEqual(await shown(), wanted)).catch(
    async () => assert.deepEqual(await shown(), wanted),
  );
}

export const valueOf = ({ page }, label) => page.getByLabel(label, { exact: true }).inputValue();

/** Presses Enter on the button of this name. */
export const pressEnterOn = (visitor, name) => visitor.pressEnter(visitor.button(name));

/**
 * Asserts that at each screen size the board, the status box, the buttons and the selector `part`
 * are visible together.
 */
export async function checkLayouts(visitor, screen, part) {
  const { page } = visitor;
  const before = page.viewportSize();
  const sizes = [
    ["desktop", DESKTOP, "light"],
    ["phone", PHONE, "dark"],
    ["sideways", SIDEWAYS],
  ];
  for (const [name, { viewport }, theme] of sizes) {
    await page.setViewportSize(viewport);
    await page.evaluate(() => scrollTo(0, 0));
    await visitor.screenshot(`${name}-${screen}`, name !== "desktop");
    await visitor.assertInView("trap-board", "trap-status-box > p", ".layout-actions", part);
    if (!theme) continue;
    await page.evaluate((wanted) => (document.documentElement.dataset.theme = wanted), theme);
    await visitor.assertAccessible();
  }
  await page.setViewportSize(before);
}
