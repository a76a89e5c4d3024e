// Asks which piece a pawn becomes, in a column of buttons over the promotion square.

/** @import { Color, Move } from "../../types.js" */
/** @import { Cell } from "../../squares.js" */
import { html } from "../../dom.js";
import { ROLES, capitalised } from "../../words.js";
import { pieceIcon } from "./pieces.js";

/** Likeliest first. */
const LETTERS = ["q", "n", "r", "b"];

/**
 * @param {HTMLElement} board
 * @param {Color} color
 * @param {Cell} cell
 * @param {Move[]} moves One for each piece.
 * @param {(move: Move | undefined) => void} answer Is given nothing if the player backs out.
 * @returns {() => void} Closes the choice without an answer.
 */
export function askPromotion(board, color, cell, moves, answer) {
  const focusedBefore = document.activeElement;
  const close = () => {
    const hadFocus = dialog.contains(document.activeElement);
    dialog.remove();
    if (hadFocus && focusedBefore instanceof HTMLElement)
      focusedBefore.focus({ preventScroll: true });
  };
  const choose = (/** @type {string} */ letter) => {
    close();
    answer(moves.find((move) => move.uci[4] === letter));
  };

  const buttons = LETTERS.map((letter) => {
    const role = ROLES[letter];
    const attributes = { type: "button", value: letter, "aria-label": capitalised(role) };
    return html("button", attributes, pieceIcon({ color, role }));
  });
  const column = html("div", { class: cell.row === 0 ? "downwards" : "upwards" }, ...buttons);
  column.style.setProperty("--column", `${cell.column}`);
  const dialog = html(
    "div",
    { class: "promotion", role: "dialog", "aria-label": "Promote to" },
    column,
  );

  dialog.addEventListener("click", ({ target }) => {
    choose(
      buttons.find((button) => target instanceof Node && button.contains(target))?.value ?? "",
    );
  });
  dialog.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const focused = buttons.findIndex((button) => button === document.activeElement);
    if (step) buttons[(focused + (cell.row === 0 ? step : -step) + 4) % 4].focus();
    else if (event.key === "Escape" || LETTERS.includes(event.key)) choose(event.key);
    else return;
    event.preventDefault();
  });
  board.append(dialog);
  // The press that opened the choice has yet to focus its own square.
  setTimeout(() => buttons[0].focus({ preventScroll: true }));
  return close;
}
