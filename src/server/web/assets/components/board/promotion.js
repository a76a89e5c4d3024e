// Asks which piece a pawn becomes, in a column of buttons over the promotion square.

/** @import { Color, Move } from "../../types.js" */
/** @import { ScreenCell } from "../../squares.js" */
import { html } from "../../dom.js";
import { ROLES, capitalised } from "../../words.js";
import { pieceIcon } from "./pieces.js";

/** The promotion pieces, most common first. */
const LETTERS = ["q", "n", "r", "b"];

/**
 * @param {HTMLElement} board
 * @param {Color} color
 * @param {ScreenCell} cell
 * @param {Move[]} moves One move for each promotion piece.
 * @param {(move: Move | undefined) => void} onChoice Gets undefined if the player cancels.
 * @returns {() => void} Closes the dialog without calling `onChoice`.
 */
export function askPromotion(board, color, cell, moves, onChoice) {
  const focusedBefore = document.activeElement;
  const close = () => {
    const hadFocus = dialog.contains(document.activeElement);
    dialog.remove();
    if (hadFocus && focusedBefore instanceof HTMLElement)
      focusedBefore.focus({ preventScroll: true });
  };
  const choose = (/** @type {string} */ letter) => {
    close();
    onChoice(moves.find((move) => move.uci[4] === letter));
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
  // Deferred, because the press that opened the dialog is about to focus its own square.
  setTimeout(() => buttons[0].focus({ preventScroll: true }));
  return close;
}
