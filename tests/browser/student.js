// What the tests of the analysis board, the review and the puzzles share.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { eventually } from "./server.js";
import { DESKTOP, PHONE, SIDEWAYS } from "./visitor.js";

/** Waits until the tree shows exactly these moves. */
export async function written({ page }, ...wanted) {
  const shown = () => page.locator("trap-tree button").allTextContents();
  await eventually("the moves", async () => isDeepStrictEqual(await shown(), wanted)).catch(
    async () => assert.deepEqual(await shown(), wanted),
  );
}

export const valueOf = ({ page }, label) => page.getByLabel(label, { exact: true }).inputValue();

/** Presses Enter on the button of this name. */
export const enters = (visitor, name) => visitor.enters(visitor.button(name));

/** At each size, the board, the coach, the buttons and `part` are in view together. */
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
    await visitor.isPictured(`${name}-${screen}`, name !== "desktop");
    await visitor.hasInView("trap-board", "trap-coach > p", ".stage-actions", part);
    if (!theme) continue;
    await page.evaluate((wanted) => (document.documentElement.dataset.theme = wanted), theme);
    await visitor.findsItAccessible();
  }
  await page.setViewportSize(before);
}
