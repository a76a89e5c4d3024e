// Turns mouse, touch and key presses on the grid into taps and drags.

/** @import { Square } from "../../types.js" */
/** @import { Point } from "./board-svg.js" */
import { squareOf } from "./grid.js";
import { SQUARE_SIZE } from "./board-svg.js";

/**
 * @typedef {object} GestureHandlers
 * @property {(square: Square) => void} tap
 * @property {(square: Square) => boolean} pickUp Returns whether the square's piece may be dragged.
 * @property {(square: Square, again: boolean) => void} release
 *   Called after a `pickUp` that did not become a drag.
 * @property {(square: Square, point: Point) => void} drag
 * @property {(from: Square, to: Square | undefined) => void} drop
 * @property {() => void} cancel
 */

/** A press during which the pointer moves no more than this is a tap, not a drag. */
const DRAG_THRESHOLD_PIXELS = 4;

/**
 * Calls the handlers for gestures on `grid`. Taps come from `click` events, so that keys and screen
 * readers produce them too. A mouse taps on `pointerdown` instead, which is quicker and tolerates a
 * slip before the button is released.
 * @param {HTMLElement} grid
 * @param {GestureHandlers} gestures
 */
export function watchGestures(grid, gestures) {
  /** @type {{ square: Square, start: PointerEvent, wasSelected: boolean, dragging: boolean } | null} */
  let held = null;
  let ignoreNextClick = false;

  grid.addEventListener("pointerdown", (start) => {
    const square = squareOf(start.target);
    if (!square || !start.isPrimary || start.button !== 0) return;
    const wasSelected =
      /** @type {Element} */ (start.target).getAttribute("aria-selected") === "true";
    held = gestures.pickUp(square) ? { square, start, wasSelected, dragging: false } : null;
    ignoreNextClick = held !== null || start.pointerType === "mouse";
    if (held) grid.setPointerCapture(start.pointerId);
    else if (ignoreNextClick) gestures.tap(square);
  });

  grid.addEventListener("pointermove", (event) => {
    if (held?.start.pointerId !== event.pointerId) return;
    const distance = Math.hypot(
      event.clientX - held.start.clientX,
      event.clientY - held.start.clientY,
    );
    held.dragging ||= distance > DRAG_THRESHOLD_PIXELS;
    if (!held.dragging) return;
    grid.classList.add("dragging");
    const { left, top, width } = grid.getBoundingClientRect();
    const scale = (8 * SQUARE_SIZE) / width;
    gestures.drag(held.square, {
      x: (event.clientX - left) * scale,
      y: (event.clientY - top) * scale,
    });
  });

  grid.addEventListener("pointerup", (event) => {
    if (held?.start.pointerId !== event.pointerId) return;
    const { square, dragging, wasSelected } = held;
    endPress();
    if (dragging)
      gestures.drop(square, squareOf(document.elementFromPoint(event.clientX, event.clientY)));
    else gestures.release(square, wasSelected);
  });

  grid.addEventListener("click", (event) => {
    const square = squareOf(event.target);
    // A click with `detail` 0 comes from a key or a screen reader, so no `pointerdown` has handled
    // it.
    if (square && (!ignoreNextClick || event.detail === 0)) gestures.tap(square);
    ignoreNextClick = false;
  });

  const endPress = () => {
    held = null;
    grid.classList.remove("dragging");
  };
  const cancel = () => {
    endPress();
    gestures.cancel();
  };
  grid.addEventListener("pointercancel", () => held && cancel());
  grid.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
  grid.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    // A long touch on a piece also fires `contextmenu`, and must not deselect the piece.
    if (held?.start.pointerType !== "touch") cancel();
  });
}
