// Draws the board, pieces, marks and arrows as SVG. It has no game logic.

/** @import { Color, Piece, PiecePlacement, Square } from "../../types.js" */
import { svg } from "../../dom.js";
import { pieceShape } from "./pieces.js";
import { CELLS, cellOf, squareAt } from "../../squares.js";

/**
 * @typedef {"last-move" | "selected" | "premove" | "free" | "check" | "destination" | "capture" | "forbidden" | "trapped" | "threatened" | "good" | "bad" | "hint"} MarkKind
 * @typedef {{ square: Square, kind: MarkKind }} SquareMark
 * @typedef {{ from: Square, to: Square, kind: "escape" | "hint" | "good" | "bad" | "faint" }} Arrow
 * @typedef {{ x: number, y: number }} Point In SVG units.
 */

/** The side of a square, in SVG units. */
export const SQUARE_SIZE = 100;
const SLIDE_MS = 180;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {(point: Point) => string} */
const translation = ({ x, y }) => `translate(${x}px, ${y}px)`;

export class BoardSvg {
  #squares = svg("g");
  #underPieces = svg("g");
  #pieces = svg("g");
  #arrows = svg("g", { class: "arrows" });
  #overPieces = svg("g");
  #dragLayer = svg("g");
  /** @type {PiecePlacement} */
  #placement = new Map();
  /** @type {Color} */
  #bottom = "white";

  element = svg(
    "svg",
    { viewBox: `0 0 ${8 * SQUARE_SIZE} ${8 * SQUARE_SIZE}`, "aria-hidden": "true" },
    ...[
      this.#squares,
      this.#underPieces,
      this.#pieces,
      this.#arrows,
      this.#overPieces,
      this.#dragLayer,
    ],
  );

  /**
   * Draws an empty board with the colour `bottom` at the bottom.
   * @param {Color} bottom
   * @param {boolean} coordinates
   */
  orient(bottom, coordinates = true) {
    this.#bottom = bottom;
    this.#placement = new Map();
    this.#squares.replaceChildren();
    this.#pieces.replaceChildren();
    for (const cell of CELLS) {
      const [file, rank] = squareAt(cell, bottom);
      const { x, y } = this.#corner(file + rank);
      const dark = (cell.column + cell.row) % 2 === 1;
      const label = { class: dark ? "coordinate on-dark" : "coordinate" };
      if (dark)
        this.#squares.append(
          svg("rect", { class: "dark-square", x, y, width: SQUARE_SIZE, height: SQUARE_SIZE }),
        );
      if (coordinates && cell.column === 0)
        this.#squares.append(svg("text", { ...label, x: x + 4, y: y + 19 }, rank));
      if (coordinates && cell.row === 7)
        this.#squares.append(svg("text", { ...label, x: x + 86, y: y + 95 }, file));
    }
  }

  /**
   * Shows the pieces. With `slide`, a piece on a new square is animated from the square that an
   * identical piece has just left.
   * @param {PiecePlacement} placement
   * @param {boolean} slide
   */
  place(placement, slide) {
    const departures = changes(this.#placement, placement);
    const arrivals = changes(placement, this.#placement);
    this.#placement = placement;
    for (const [square] of departures) this.#pieceOn(square)?.remove();
    for (const [square, piece] of arrivals) {
      const shape = pieceShape(piece);
      shape.dataset.square = square;
      shape.style.transform = translation(this.#corner(square));
      this.#pieces.append(shape);
      // No move puts more than two pieces on new squares (castling), so more than two are not
      // animated.
      const source = arrivals.length <= 2 && departures.find(([, left]) => samePiece(left, piece));
      if (!source || !slide || reducedMotion.matches) continue;
      const transform = [translation(this.#corner(source[0])), shape.style.transform];
      shape.animate({ transform }, { duration: SLIDE_MS, easing: "ease-out" });
    }
  }

  /**
   * @param {SquareMark[]} marks
   * @param {Arrow[]} arrows
   */
  annotate(marks, arrows) {
    this.#underPieces.replaceChildren();
    this.#overPieces.replaceChildren();
    for (const { square, kind } of marks) {
      const shape = markShape(kind, this.#corner(square));
      shape.dataset.square = square;
      (shape.matches(".lock") ? this.#overPieces : this.#underPieces).append(shape);
    }
    this.#arrows.replaceChildren(...arrows.map((arrow) => this.#arrowShape(arrow)));
  }

  /**
   * Draws the piece from `square` under the pointer during a drag, and outlines the square beneath
   * it.
   * @param {Square} square
   * @param {Point} point
   */
  drag(square, point) {
    const piece = this.#placement.get(square);
    if (!piece) return;
    this.#pieceOn(square)?.classList.add("lifted");
    const shape = pieceShape(piece);
    shape.style.transform = `${translation(point)} scale(1.12) translate(-50px, -50px)`;
    const [x, y] = [point.x, point.y].map(
      (along) => Math.floor(along / SQUARE_SIZE) * SQUARE_SIZE + 3,
    );
    this.#dragLayer.replaceChildren(
      svg("rect", { class: "hovered", x, y, width: 94, height: 94 }),
      shape,
    );
  }

  endDrag() {
    this.#dragLayer.replaceChildren();
    this.#pieces.querySelector(".lifted")?.classList.remove("lifted");
  }

  /** @param {Square} square */
  #pieceOn(square) {
    return this.#pieces.querySelector(`[data-square=${square}]`);
  }

  /** @param {Square} square */
  #corner(square) {
    const { column, row } = cellOf(square, this.#bottom);
    return { x: column * SQUARE_SIZE, y: row * SQUARE_SIZE };
  }

  /** @param {Arrow} arrow */
  #arrowShape({ from, to, kind }) {
    const start = this.#corner(from);
    const end = this.#corner(to);
    const tip = Math.hypot(end.x - start.x, end.y - start.y) + 4;
    const degrees = (Math.atan2(end.y - start.y, end.x - start.x) * 180) / Math.PI;
    return svg("path", {
      class: `arrow ${kind}`,
      "data-move": from + to,
      d: `M36-6.5H${tip - 34}V-20L${tip} 0 ${tip - 34} 20V6.5H36a6.5 6.5 0 0 1 0-13Z`,
      transform: `translate(${start.x + SQUARE_SIZE / 2} ${start.y + SQUARE_SIZE / 2}) rotate(${degrees})`,
    });
  }
}

/** @type {(one: Piece, other: Piece | undefined) => boolean} */
const samePiece = (one, other) => one.color === other?.color && one.role === other.role;

/** @type {(placement: PiecePlacement, other: PiecePlacement) => [Square, Piece][]} */
const changes = (placement, other) =>
  [...placement].filter(([square, piece]) => !samePiece(piece, other.get(square)));

/**
 * @param {MarkKind} kind
 * @param {Point} corner
 * @returns {SVGElement}
 */
function markShape(kind, { x, y }) {
  const circle = (/** @type {number} */ r) =>
    svg("circle", { class: kind, cx: x + 50, cy: y + 50, r });
  // The lock icon's origin is the square's top right corner, so that CSS can scale it in place.
  const lock = (/** @type {number} */ size) =>
    svg(
      "g",
      { class: `lock ${kind}`, transform: `translate(${x + 98} ${y + 2})` },
      svg("use", { href: "#lock", x: -size, width: size, height: size }),
    );
  switch (kind) {
    case "trapped":
      return lock(27);
    case "threatened":
      return lock(34);
    case "destination":
      return circle(14);
    case "capture":
    case "forbidden":
      return circle(45.5);
    case "check":
      return circle(58);
    default:
      return svg("rect", { class: kind, x, y, width: SQUARE_SIZE, height: SQUARE_SIZE });
  }
}
