// The piece set, drawn on a square of 100 units. The style sheet supplies the colours.

/** @import { Piece, Role } from "../../types.js" */
import { svg } from "../../dom.js";

/**
 * @typedef {object} PieceDrawing
 * @property {string[]} shapes Filled and outlined paths, from back to front.
 * @property {string} [lines] An SVG path of detail lines, stroked on top of the piece.
 * @property {string} [spots] An SVG path of small details, filled on top of the piece.
 */

/** @type {(x: number, y: number, radius: number) => string} */
const ball = (x, y, radius) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0Z`;

/** @type {(top: number, width: number) => string} */
const collar = (top, width) =>
  `M${53.5 - width / 2} ${top}h${width - 7}a3.5 3.5 0 0 1 0 7h${7 - width}a3.5 3.5 0 0 1 0-7Z`;

/** @type {(width: number) => string} */
const foot = (width) => `M${50 - width / 2} 89v-3.5q0-7.5 8-7.5h${width - 16}q8 0 8 7.5v3.5Z`;

/** @type {Record<Role, PieceDrawing>} */
const DRAWINGS = {
  pawn: {
    shapes: [
      "M42.5 49C42.5 62 39 71 32 79H68C61 71 57.5 62 57.5 49Z",
      ball(50, 32, 12.5),
      collar(43, 31),
      foot(49),
    ],
  },
  knight: {
    shapes: [
      "M44 21 49.5 9.5 56 22Z",
      "M32 79C30.5 67 39 61.5 45 54.5C47.5 51.5 48.5 48.5 48 45.5C44 49.5 39 50.5 35 51.5C31.5 53.5 30.5 58.5 26.5 60C24 61 22 60 21.5 58C17 58.5 13 54.5 14.5 49.5C16 45 22 38.5 24.5 32.5C26.5 27.5 30 23.5 34.5 21.5L35 9.5 45 18.5C69 17 83 42 75 79Z",
      foot(58),
    ],
    lines: "M53 26.5C66 32 71.5 50 68.5 72M23 56 26 52.5M49 43Q50.5 41 50.5 38",
    spots: "M30 35.5Q31.5 29.5 38 29.5Q37.5 36 30 35.5Z" + ball(20.5, 49, 1.7),
  },
  bishop: {
    shapes: [
      "M42 64C42 71 38 75.5 32 79H68C62 75.5 58 71 58 64Z",
      "M50 17.5C61 25.5 69 35 69 45C69 52 65 57 60 60H40C35 57 31 52 31 45C31 35 39 25.5 50 17.5Z",
      ball(50, 13.5, 5),
      collar(58.5, 34),
      foot(56),
    ],
    spots: "M58.5 26.5 62 30.5 51.5 46.5Q49.5 48.5 47.7 47Q46.5 45.5 47.7 43.5Z",
  },
  rook: {
    shapes: [
      "M35.5 39H64.5Q64.5 57 68 72H32Q35.5 57 35.5 39Z",
      "M26.5 16H37V24.5H44.5V16H55.5V24.5H63V16H73.5V33.5L65.5 41H34.5L26.5 33.5Z",
      collar(71, 46),
      foot(58),
    ],
    lines: "M33 33H67",
  },
  queen: {
    shapes: [
      "M31 72C29 60 21 47 14.5 31L33.5 51 31 20 44 47.5 50 15.5 56 47.5 69 20 66.5 51 85.5 31C79 47 71 60 69 72Z",
      ball(13.5, 28.5, 5),
      ball(30.5, 18, 5),
      ball(50, 13.5, 5),
      ball(69.5, 18, 5),
      ball(86.5, 28.5, 5),
      collar(71, 46),
      foot(60),
    ],
    lines: "M34.5 63.5Q50 58.5 65.5 63.5",
  },
  king: {
    shapes: [
      "M47 6H53V12H59.5V18H53V29H47V18H40.5V12H47Z",
      "M50 25.5C57 25.5 60.5 31 59.5 37L50 60 40.5 37C39.5 31 43 25.5 50 25.5Z",
      "M31 72C29 63 14.5 58 14.5 45.5C14.5 31 40 26.5 50 51C60 26.5 85.5 31 85.5 45.5C85.5 58 71 63 69 72Z",
      collar(71, 46),
      foot(60),
    ],
    lines: "M34.5 63.5Q50 58.5 65.5 63.5",
  },
};

/**
 * SVG definitions of all pieces. Add them to the page once; then `<use href="#knight"
 * class="white">` works anywhere.
 */
export function pieceDefinitions() {
  const pieces = Object.entries(DRAWINGS).map(([role, { shapes, lines, spots }]) => {
    const paths = shapes.map((d) => svg("path", { class: "solid", d }));
    if (lines) paths.push(svg("path", { class: "engraved-line", d: lines }));
    if (spots) paths.push(svg("path", { class: "engraved-spot", d: spots }));
    return svg("g", { id: role }, ...paths);
  });
  return svg("svg", { class: "definitions", "aria-hidden": "true" }, svg("defs", {}, ...pieces));
}

/** @param {Piece} piece */
export const pieceShape = ({ color, role }) => svg("use", { href: `#${role}`, class: color });

/** @param {Piece} piece */
export const pieceIcon = (piece) =>
  svg("svg", { viewBox: "0 0 100 100", "aria-hidden": "true" }, pieceShape(piece));
