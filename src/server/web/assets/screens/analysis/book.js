// The card that lists the opening book's moves. Its height is fixed, even when the position is not
// in the book.

/** @import { Arrow } from "../../components/board/board-svg.js" */
/** @import { AnalysisBoard } from "../../study/analysis-board.js" */
/** @import { TreeNode } from "../../study/tree.js" */
/** @import { BookMove } from "../../types.js" */
import { arrow } from "../../components/board/marks.js";
import { button } from "../../components/buttons.js";
import { html, setText } from "../../dom.js";
import { loadPreference, savePreference } from "../../preferences.js";
import { playMoveSound } from "../../sound.js";
import { chancesOf, scoreText } from "../../study/scores.js";
import { plural, spokenMove } from "../../words.js";

/** The width from which the board layout has a third column. */
const WIDE = "(width >= 75rem)";

export class OpeningBookCard {
  /** Switches between the engine's card and the book's, on a screen with room for only one. */
  switch = button("Opening book", () => this.#toggle(), {
    icon: "book",
    iconOnly: true,
    repeats: true,
  });
  #card;
  #arrange = () => {};
  #count = html("small");
  #list = html("div", { class: "moves", tabindex: -1 });
  /** @type {Map<HTMLElement, BookMove>} */
  #rows = new Map();
  /** @type {TreeNode["view"] | null} */
  #view = null;
  #analysisBoard;

  /** @param {AnalysisBoard} analysisBoard */
  constructor(analysisBoard) {
    this.#analysisBoard = analysisBoard;
    this.#list.addEventListener("keydown", (event) => this.#onArrowKey(event));
    for (const type of ["pointerover", "pointerleave", "focusin", "focusout"])
      this.#list.addEventListener(type, () => analysisBoard.refresh());
    this.#card = html(
      "section",
      { class: "card book", "aria-label": "Opening book" },
      html("div", { class: "head" }, "Opening book", this.#count),
      this.#list,
    );
  }

  /**
   * On a wide screen, puts the book's card at the top of the third column. Otherwise the book and
   * the engine's card share one place, and `switch` chooses between them.
   * @param {HTMLElement} column The first card of the third column.
   * @param {HTMLElement} engine
   * @param {AbortSignal} signal
   */
  place(column, engine, signal) {
    const wide = matchMedia(WIDE);
    this.#arrange = () => {
      const chosen = loadPreference("book") === "on";
      (wide.matches ? column : engine).before(this.#card);
      engine.hidden = !wide.matches && chosen;
      this.#card.hidden = !wide.matches && !chosen;
      this.switch.hidden = wide.matches;
      this.switch.ariaPressed = `${chosen}`;
    };
    wide.addEventListener("change", this.#arrange, { signal });
    this.#arrange();
  }

  /**
   * An arrow for the book move that is hovered or has the keyboard focus.
   * @returns {Arrow[]}
   */
  get arrows() {
    const states = [":focus-visible"];
    if (matchMedia("(hover: hover)").matches) states.unshift(":hover");
    const rows = [...this.#rows];
    const [highlighted] = states.flatMap((state) => rows.filter(([row]) => row.matches(state)));
    return highlighted ? [arrow(highlighted[1].uci, "good")] : [];
  }

  /**
   * Lists the book moves of `node`. If the list had the focus, its first move gets it, so that
   * pressing Enter repeatedly follows the best line.
   * @param {TreeNode} node
   */
  show(node) {
    const { view } = node;
    if (view === this.#view) return;
    this.#view = view;
    const list = this.#list;
    const moves = view?.book ?? [];
    const hadFocus = list.contains(document.activeElement);
    const rows = moves.map((move, index) => this.#row(node, move, index === 0));
    this.#rows = new Map(rows.map((row, index) => [row, moves[index]]));
    list.replaceChildren(
      ...(view && rows.length === 0 ? [html("small", {}, whyEmpty(node))] : rows),
    );
    list.scrollTop = 0;
    setText(this.#count, rows.length > 0 ? plural(rows.length, "move") : "");
    if (hadFocus) (rows[0] ?? list).focus({ preventScroll: true });
  }

  /**
   * @param {TreeNode} node
   * @param {BookMove} move
   * @param {boolean} isFirst Only the first row is in the tab order.
   */
  #row(node, move, isFirst) {
    const score = scoreText(move);
    const chances = `White's chances ${chancesOf(move, "white")}`;
    const white = html("span");
    white.style.width = `${move.chance}%`;
    const row = html(
      "button",
      {
        type: "button",
        tabindex: isFirst ? 0 : -1,
        "aria-label": `${move.san} ${score}: ${spokenMove(move.san)}, ${chances}`,
      },
      html("b", {}, move.san),
      " ",
      html("span", {}, score),
      html("span", { class: "gauge", title: chances }, white),
    );
    row.addEventListener("click", () => {
      playMoveSound(move.san);
      this.#analysisBoard.play(node, [move]);
    });
    return row;
  }

  #toggle() {
    savePreference("book", this.switch.ariaPressed === "true" ? "off" : "on");
    this.#arrange();
  }

  /** @param {KeyboardEvent} event */
  #onArrowKey(event) {
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const rows = [...this.#rows.keys()];
    if (!offset || rows.length === 0) return;
    event.preventDefault();
    const index = rows.findIndex((row) => row === event.target);
    rows.at((index + offset) % rows.length)?.focus();
  }
}

/** @param {TreeNode} node */
function whyEmpty({ view, rules }) {
  if (view?.book === null) return "The book is closed while you are playing this position.";
  if (rules !== "final") return "The book is for the final rules.";
  return "This position is not in the book.";
}
