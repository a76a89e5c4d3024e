// The position editor's tools: one for placing each piece, an eraser, and one for moving pieces.

/** @import { Color, Piece } from "../../types.js" */
import { pieceIcon } from "../../components/board/pieces.js";
import { radioGroup } from "../../components/fields.js";
import { icon } from "../../components/icons.js";
import { html } from "../../dom.js";
import { ROLES, capitalised } from "../../words.js";
import { letterOf } from "./draft.js";

/** @type {(color: Color) => Piece[]} */
const piecesOf = (color) => Object.values(ROLES).map((role) => ({ color, role }));

/** Each piece by its letter in a FEN. */
export const PIECES = new Map(
  [...piecesOf("white"), ...piecesOf("black")].map((piece) => [letterOf(piece), piece]),
);

/** Radio buttons for the tools. The value is "move", "erase" or a piece's FEN letter. */
export function palette() {
  /** @type {(value: string, picture: Element, name: string) => [string, Element, Element]} */
  const tool = (value, picture, name) => [
    value,
    picture,
    html("span", { class: "visually-hidden" }, name),
  ];
  const pieces = (/** @type {Color} */ color) =>
    piecesOf(color).map((piece) =>
      tool(letterOf(piece), pieceIcon(piece), `${capitalised(color)} ${piece.role}`),
    );
  const tools = radioGroup(
    ["Tool"],
    [
      tool("move", icon("move"), "Move pieces"),
      ...pieces("white"),
      tool("erase", icon("bin"), "Erase"),
      ...pieces("black"),
    ],
  );
  tools.element.classList.add("palette");
  for (const label of tools.element.querySelectorAll("label")) label.title = label.textContent;
  return tools;
}
