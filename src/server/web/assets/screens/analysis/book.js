// The card of the opening book's moves. Its height is fixed, in the book and out of it.

/** @import { Arrow } from "../../components/board/picture.js" */
/** @import { Explorer } from "../../study/explorer.js" */
/** @import { Node } from "../../study/tree.js" */
/** @import { BookMove } from "../../types.js" */
import { arrow } from "../../components/board/marks.js";
import { button } from "../../components/buttons.js";
import { html, setText } from "../../dom.js";
import { recall, remember } from "../../preferences.js";
import { knock } from "../../sound.js";
import { chancesOf, scoreText } from "../../study/scores.js";
import { plural, spoken } from "../../words.js";

/** The width at which the stage has its third column. */
const WIDE = "(width >= 75rem)";

export class Book {
  /** Swaps the engine's lines and the book, on a screen that has room for only one of them. */
  switch = button("Opening book", () => this.#swap(), { icon: "book", bare: true, repeats: true });
  #card;
  #arrange = () => {};
  #count = html("small");
  #list = html("div", { class: "moves", tabindex: -1 });
  /** @type {Map<HTMLElement, BookMove>} */
  #rows = new Map();
  /** @type {Node["view"] | null} */
  #view = null;
  #explorer;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.#explorer = explorer;
    this.#list.addEventListener("keydown", (event) => this.#step(event));
    for (const type of ["pointerover", "pointerleave", "focusin", "focusout"])
      this.#list.addEventListener(type, () => explorer.refresh());
    this.#card = html(
      "section",
      { class: "card book", "aria-label": "Opening book" },
      html("div", { class: "head" }, "Opening book", this.#count),
      this.#list,
    );
  }

  /**
   * Keeps the card at the head of the third column, or else in turns with the engine's.
   * @param {HTMLElement} column The first card of that column.
   * @param {HTMLElement} engine
   * @param {AbortSignal} signal
   */
  place(column, engine, signal) {
    const wide = matchMedia(WIDE);
    this.#arrange = () => {
      const chosen = recall("book") === "on";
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
   * The move under the mouse, or under the keyboard.
   * @returns {Arrow[]}
   */
  get arrows() {
    const states = [":focus-visible"];
    if (matchMedia("(hover: hover)").matches) states.unshift(":hover");
    const rows = [...this.#rows];
    const [aimed] = states.flatMap((state) => rows.filter(([row]) => row.matches(state)));
    return aimed ? [arrow(aimed[1].uci, "good")] : [];
  }

  /**
   * The keyboard's place stays in the card, so that Enter after Enter follows the best line.
   * @param {Node} node
   */
  show(node) {
    const { view } = node;
    if (view === this.#view) return;
    this.#view = view;
    const [list, moves] = [this.#list, view?.book ?? []];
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
   * @param {Node} node
   * @param {BookMove} move
   * @param {boolean} isFirst Tab stops at that one alone.
   */
  #row(node, move, isFirst) {
    const [score, chances] = [scoreText(move), `White's chances ${chancesOf(move, "white")}`];
    const white = html("span");
    white.style.width = `${move.chance}%`;
    const row = html(
      "button",
      {
        type: "button",
        tabindex: isFirst ? 0 : -1,
        "aria-label": `${move.san} ${score}: ${spoken(move.san)}, ${chances}`,
      },
      html("b", {}, move.san),
      " ",
      html("span", {}, score),
      html("span", { class: "gauge", title: chances }, white),
    );
    row.addEventListener("click", () => {
      knock(move.san);
      this.#explorer.play(node, [move]);
    });
    return row;
  }

  #swap() {
    remember("book", this.switch.ariaPressed === "true" ? "off" : "on");
    this.#arrange();
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const rows = [...this.#rows.keys()];
    if (!offset || rows.length === 0) return;
    event.preventDefault();
    const index = rows.findIndex((row) => row === event.target);
    rows.at((index + offset) % rows.length)?.focus();
  }
}

/** @param {Node} node */
function whyEmpty({ view, rules }) {
  if (view?.book === null) return "The book is closed while you are playing this position.";
  if (rules !== "final") return "The book is for the final rules.";
  return "This position is not in the book.";
}
