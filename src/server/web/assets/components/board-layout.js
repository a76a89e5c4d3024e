// The layout of a screen with a board: one column on a phone, two on a tablet or a phone in
// landscape, three on a desktop. Each keeps the board, the status box and the buttons visible
// together.

/** @import { Child } from "../dom.js" */
import { html, withoutEmpty } from "../dom.js";

/**
 * @typedef {object} LayoutParts
 * @property {HTMLElement} board
 * @property {HTMLElement} [statusBox]
 * @property {Child} [intro] Shown above the board on a phone, otherwise above the status box.
 * @property {Child} [top] A bar above the board, with the height of a player bar.
 * @property {Child} [bottom] A bar of the same height below the board.
 * @property {Child} [actions] One row of buttons.
 * @property {Child[]} [panel]
 *   Cards beside the board, which together have its height. A card of class `grows` takes the spare
 *   height.
 * @property {Child[]} [aside] Cards for the third column, which come last on a small screen.
 */

/**
 * @param {string} name The screen's CSS class.
 * @param {LayoutParts} parts
 */
export function boardLayout(
  name,
  { board, statusBox, intro, top, bottom, actions, panel = [], aside = [] },
) {
  const slot = (/** @type {string} */ kind, /** @type {Child[]} */ ...children) =>
    withoutEmpty(children).length > 0 && html("div", { class: `layout-${kind}` }, ...children);
  return html(
    "div",
    { class: `layout ${name}` },
    slot("centre", slot("top", top), slot("board", board), slot("bottom", bottom)),
    slot(
      "side",
      slot("intro", intro),
      slot("status", statusBox),
      slot("panel", ...panel),
      slot("actions", actions),
    ),
    slot("aside", ...aside),
  );
}
