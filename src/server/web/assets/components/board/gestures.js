// Turns mouse, touch and key presses on the grid into taps and drags.

/** @import { Square } from "../../types.js" */
/** @import { Point } from "./picture.js" */
import { squareOf } from "./grid.js";
import { SQUARE } from "./picture.js";

/**
 * @typedef {object} Gestures
 * @property {(square: Square) => void} tap
 * @property {(square: Square) => boolean} grasp Answers whether the square's piece may be dragged.
 * @property {(square: Square, again: boolean) => void} release Follows a grasp that did not become a drag.
 * @property {(square: Square, point: Point) => void} carry
 * @property {(from: Square, to: Square | undefined) => void} drop
 * @property {() => void} cancel
 */

/** A press that strays less than this is still a tap. */
const SLACK_PIXELS = 4;

/**
 * Taps are `click` events, so that keys and screen readers produce them too. A mouse taps as soon
 * as it is pressed, which is quicker and forgives a slip before the release.
 * @param {HTMLElement} grid
 * @param {Gestures} gestures
 */
export function watchGestures(grid, gestures) {
  /** @type {{ square: Square, start: PointerEvent, wasSelected: boolean, dragging: boolean } | null} */
  let held = null;
  let clickIsSpent = false;

  grid.addEventListener("pointerdown", (start) => {
    const square = squareOf(start.target);
    if (!square || !start.isPrimary || start.button !== 0) return;
    const wasSelected =
      /** @type {Element} */ (start.target).getAttribute("aria-selected") === "true";
    held = gestures.grasp(square) ? { square, start, wasSelected, dragging: false } : null;
    clickIsSpent = held !== null || start.pointerType === "mouse";
    if (held) grid.setPointerCapture(start.pointerId);
    else if (clickIsSpent) gestures.tap(square);
  });

  grid.addEventListener("pointermove", (event) => {
    if (held?.start.pointerId !== event.pointerId) return;
    const strayed = Math.hypot(
      event.clientX - held.start.clientX,
      event.clientY - held.start.clientY,
    );
    held.dragging ||= strayed > SLACK_PIXELS;
    if (!held.dragging) return;
    grid.classList.add("dragging");
    const { left, top, width } = grid.getBoundingClientRect();
    const scale = (8 * SQUARE) / width;
    gestures.carry(held.square, {
      x: (event.clientX - left) * scale,
      y: (event.clientY - top) * scale,
    });
  });

  grid.addEventListener("pointerup", (event) => {
    if (held?.start.pointerId !== event.pointerId) return;
    const { square, dragging, wasSelected } = held;
    letGo();
    if (dragging)
      gestures.drop(square, squareOf(document.elementFromPoint(event.clientX, event.clientY)));
    else gestures.release(square, wasSelected);
  });

  grid.addEventListener("click", (event) => {
    const square = squareOf(event.target);
    // A click with no count comes from a key or a screen reader, with no press before it.
    if (square && (!clickIsSpent || event.detail === 0)) gestures.tap(square);
    clickIsSpent = false;
  });

  const letGo = () => {
    held = null;
    grid.classList.remove("dragging");
  };
  const cancel = () => {
    letGo();
    gestures.cancel();
  };
  grid.addEventListener("pointercancel", () => held && cancel());
  grid.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
  grid.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    // A finger resting on a piece raises this event too, and is not a request to put it back.
    if (held?.start.pointerType !== "touch") cancel();
  });
}
