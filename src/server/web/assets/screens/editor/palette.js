// The editor's tools: a piece to put down, the eraser, or the hand that moves pieces.

/** @import { Color, Piece } from "../../types.js" */
import { pieceIcon } from "../../components/board/pieces.js";
import { choices } from "../../components/fields.js";
import { icon } from "../../components/icons.js";
import { html } from "../../dom.js";
import { ROLES, capitalised } from "../../words.js";
import { letterOf } from "./draft.js";

/** @type {(color: Color) => Piece[]} */
const army = (color) => Object.values(ROLES).map((role) => ({ color, role }));

/** Each piece by its letter in a FEN. */
export const PIECES = new Map(
  [...army("white"), ...army("black")].map((piece) => [letterOf(piece), piece]),
);

/** Its value is "move", "erase" or a piece's letter. */
export function palette() {
  /** @type {(value: string, picture: Element, name: string) => [string, Element, Element]} */
  const tool = (value, picture, name) => [value, picture, html("span", { class: "unseen" }, name)];
  const pieces = (/** @type {Color} */ color) =>
    army(color).map((piece) =>
      tool(letterOf(piece), pieceIcon(piece), `${capitalised(color)} ${piece.role}`),
    );
  const tools = choices(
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
