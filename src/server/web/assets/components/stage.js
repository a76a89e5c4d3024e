// The layout of a screen around a board: one column on a phone, two on a tablet or a phone on its
// side, three on a desktop. The board, the coach and the actions are in view together in each.

/** @import { Child } from "../dom.js" */
import { html, present } from "../dom.js";

/**
 * @typedef {object} Parts
 * @property {HTMLElement} board
 * @property {HTMLElement} [coach]
 * @property {Child} [intro] Read first: over the board on a phone, otherwise over the coach.
 * @property {Child} [top] A bar over the board, as high as a player's.
 * @property {Child} [bottom] The same under it.
 * @property {Child} [actions] One row of buttons.
 * @property {Child[]} [panel] Cards beside the board, as high as it is. A card of class `grows` takes the spare height.
 * @property {Child[]} [aside] Cards for the third column, which come last on a small screen.
 */

/**
 * @param {string} name The screen's class, for its style sheet.
 * @param {Parts} parts
 */
export function stage(name, { board, coach, intro, top, bottom, actions, panel = [], aside = [] }) {
  const slot = (/** @type {string} */ kind, /** @type {Child[]} */ ...children) =>
    present(children).length > 0 && html("div", { class: `stage-${kind}` }, ...children);
  return html(
    "div",
    { class: `stage ${name}` },
    slot("centre", slot("top", top), slot("board", board), slot("bottom", bottom)),
    slot(
      "side",
      slot("intro", intro),
      slot("coach", coach),
      slot("panel", ...panel),
      slot("actions", actions),
    ),
    slot("aside", ...aside),
  );
}
