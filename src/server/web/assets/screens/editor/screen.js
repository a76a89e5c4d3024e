// The position editor. The server validates the position, and reports what it would correct.

/** @import { ScreenContext } from "../../router.js" */
/** @import { BotInfo, Piece, Square, PositionView } from "../../types.js" */
/** @import { DraftPosition } from "./draft.js" */
import { Board } from "../../components/board/board.js";
import { squareOf } from "../../components/board/grid.js";
import { mark } from "../../components/board/marks.js";
import { button, linkButton, setAvailable } from "../../components/buttons.js";
import { StatusBox } from "../../components/status-box.js";
import { codeInput, field, select } from "../../components/fields.js";
import { boardLayout } from "../../components/board-layout.js";
import { withRetries } from "../../connection.js";
import { html } from "../../dom.js";
import { outcomeMessage } from "../../endings.js";
import { errorMessage } from "../../http.js";
import { holdsFen, replaceWithPastedFen } from "../../pasting.js";
import { placeholderView, fetchView } from "../../position-views.js";
import { currentSession } from "../../session.js";
import { fragmentSync } from "../../study/fragment.js";
import { START_FEN, buildFragment } from "../../study/pgn.js";
import { playFromPositionButton, updatePlayButton } from "../../study/play-from-position.js";
import { RULE_NAMES } from "../../study/wording.js";
import { opposite } from "../../words.js";
import { NO_HISTORY, draftOf, fenOf, letterOf, withoutStaleEnPassant } from "./draft.js";
import { PIECES, palette } from "./palette.js";

const EMPTY_FEN = "8/8/8/8/8/8/8/8 w - - 0 1";
const VALIDATE_DELAY_MS = 250;
const CASTLING = { K: "White O-O", Q: "White O-O-O", k: "Black O-O", q: "Black O-O-O" };

/** @param {ScreenContext} context */
export async function show({ query, signal, mount }) {
  const { bot, rules } = await currentSession(signal);
  const editor = new PositionEditor(query.get("rules") || rules, bot, signal);
  mount(editor.element);
  editor.board.orient(query.get("color") === "black" ? "black" : "white");
  editor.setPosition(query.get("fen") || START_FEN);
}

class PositionEditor {
  element;
  #statusBox = new StatusBox();
  board = new Board(this.#statusBox);
  #tools = palette();
  #turn = select([
    ["w", "White"],
    ["b", "Black"],
  ]);
  #castling = Object.keys(CASTLING).map((value) => html("input", { type: "checkbox", value }));
  #rules;
  #fen = codeInput();
  #analyse = linkButton("Analyse", "#analysis");
  #playBot;
  /** @type {DraftPosition} */
  #draft = { placement: new Map(), turn: "w", castling: "", ...NO_HISTORY };
  /**
   * The position as validated by the server. Null while it is unchecked or invalid.
   * @type {PositionView | null}
   */
  #validated = null;
  /** The square of the piece that was selected by a tap or a key. @type {Square | null} */
  #selected = null;
  #validation = new AbortController();
  #syncFragment;
  #signal;

  /**
   * @param {string} rules
   * @param {BotInfo} bot
   * @param {AbortSignal} signal
   */
  constructor(rules, bot, signal) {
    const board = this.board;
    const statusBox = this.#statusBox;
    this.#signal = signal;
    this.#rules = select(Object.entries(RULE_NAMES), rules);
    this.#syncFragment = fragmentSync(() => this.#address("editor", this.#fen.value), signal);
    const position = () => ({ fen: this.#validated?.fen ?? "", rules: this.#rules.value });
    this.#playBot = playFromPositionButton("Play the bot", position, { bot, statusBox }, signal);
    this.#fen.addEventListener("input", () => this.setPosition(this.#fen.value));
    replaceWithPastedFen(this.#fen);
    addEventListener("paste", (event) => this.#paste(event), { signal });
    this.#rules.addEventListener("change", () => this.setPosition(this.#fen.value));
    for (const input of [this.#turn, ...this.#castling]) {
      input.addEventListener("change", () => this.#changed());
    }
    this.#tools.element.addEventListener("change", () => this.#select(null));
    board.addEventListener("keydown", (event) => this.#onKey(event));

    const flip = () => {
      board.orient(opposite(board.bottom));
      this.setPosition(this.#fen.value);
    };
    const rights = Object.values(CASTLING).map((name, index) =>
      html("label", { class: "switch" }, this.#castling[index], name),
    );
    const settings = html(
      "section",
      { class: "card padded" },
      html("h2", {}, "Position editor"),
      html("div", { class: "pair" }, field("To move", this.#turn), field("Rules", this.#rules)),
      html("fieldset", { class: "pair" }, html("legend", {}, "Castling"), ...rights),
      field("FEN", this.#fen),
      html(
        "div",
        { class: "buttons even" },
        button("Start", () => this.setPosition(START_FEN), { icon: "reset" }),
        button("Clear", () => this.setPosition(EMPTY_FEN), { icon: "bin" }),
        button("Flip", flip, { icon: "flip", repeats: true }),
      ),
    );
    this.element = boardLayout("editor", {
      intro: this.#tools.element,
      board,
      statusBox,
      actions: html("div", { class: "buttons even" }, this.#analyse, this.#playBot),
      panel: [settings],
    });
  }

  /**
   * Replaces the whole position with `text`, which may be a FEN, EPD, a FEN tag or a link.
   * @param {string} text
   */
  setPosition(text) {
    if (this.#fen.value !== text) this.#fen.value = text;
    this.#loadDraft(text);
    this.#setValidated(null);
    this.#syncFragment();
    this.#validation.abort();
    this.#validation = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#validation.signal]);
    this.#statusBox.setStatus({ tone: "plain", title: "Checking the position…", text: "" });
    setTimeout(() => this.#validate(text, signal), VALIDATE_DELAY_MS);
  }

  /**
   * Loads a FEN that is pasted outside the FEN box.
   * @param {ClipboardEvent} event
   */
  #paste({ target, clipboardData }) {
    const text = clipboardData?.getData("text") ?? "";
    if (target !== this.#fen && holdsFen(text)) this.setPosition(text.trim());
  }

  /** @param {string} fen */
  #loadDraft(fen) {
    this.#draft = draftOf(fen) ?? this.#draft;
    const { turn, castling } = this.#draft;
    this.#turn.value = turn;
    for (const box of this.#castling) box.checked = castling.includes(box.value);
  }

  #changed() {
    const castling = this.#castling.map((box) => (box.checked ? box.value : "")).join("");
    this.#selected = null;
    const edited = { ...this.#draft, turn: this.#turn.value, castling };
    this.setPosition(fenOf(withoutStaleEnPassant(edited)));
  }

  /**
   * @param {string} text
   * @param {AbortSignal} signal
   */
  async #validate(text, signal) {
    const rules = this.#rules.value;
    try {
      const view = await withRetries(signal, () => fetchView(text.trim() || EMPTY_FEN, rules));
      const { notes = [] } = view;
      if (!draftOf(text)) this.#loadDraft(view.fen);
      this.#setValidated(view);
      const [title, advice] = [
        "The position is ready",
        "Choose a tool, then a square. Drag a piece off the board to remove it.",
      ];
      if (view.outcome) this.#statusBox.setStatus(outcomeMessage(view.fen, view.outcome));
      else if (notes.length === 0) this.#statusBox.setStatus({ tone: "turn", title, text: advice });
      else
        this.#statusBox.setStatus({
          tone: "escape",
          title: "Ready, with repairs",
          text: notes.join(" "),
        });
    } catch (error) {
      if (signal.aborted) return;
      this.#statusBox.setStatus({
        tone: "problem",
        title: "Not a position yet",
        text: errorMessage(error),
      });
    }
  }

  /** @param {PositionView | null} view */
  #setValidated(view) {
    this.#validated = view;
    this.#analyse.href = `#${this.#address("analysis", view?.fen ?? this.#fen.value)}`;
    setAvailable(this.#analyse, view !== null);
    updatePlayButton(this.#playBot, view && { rules: this.#rules.value, view }, this.#statusBox);
    this.#select(this.#selected);
  }

  /**
   * @param {string} path
   * @param {string} fen
   */
  #address(path, fen) {
    const color = this.board.bottom === "black" && "black";
    return buildFragment(path, { fen, rules: this.#rules.value, color });
  }

  /** @param {Square | null} square */
  #select(square) {
    this.#selected = square;
    this.board.show(this.#validated ?? placeholderView(fenOf(this.#draft)), {
      editor: { tap: (at) => this.#tap(at), drop: (from, to) => this.#movePiece(from, to) },
      marks: mark("selected", square),
    });
  }

  /** @param {Square} square */
  #tap(square) {
    const tool = this.#tools.value();
    const there = this.#draft.placement.get(square);
    if (tool !== "move") {
      this.#put(square, there && letterOf(there) === tool ? undefined : PIECES.get(tool));
    } else if (this.#selected && this.#selected !== square) this.#movePiece(this.#selected, square);
    else this.#select(there && !this.#selected ? square : null);
  }

  /**
   * @param {Square} from
   * @param {Square | undefined} to
   */
  #movePiece(from, to) {
    const piece = this.#draft.placement.get(from);
    this.#draft.placement.delete(from);
    if (to && piece) this.#put(to, piece);
    else this.#changed();
  }

  /**
   * @param {Square} square
   * @param {Piece | undefined} piece
   */
  #put(square, piece) {
    if (piece) this.#draft.placement.set(square, piece);
    else this.#draft.placement.delete(square);
    this.#changed();
    this.#statusBox.announce(`${square}, ${piece ? `${piece.color} ${piece.role}` : "empty"}`);
  }

  /**
   * Typing a FEN letter puts that piece on the focused square. Delete empties the square.
   * @param {KeyboardEvent} event
   */
  #onKey({ key, target, ctrlKey, altKey, metaKey }) {
    const square = squareOf(target);
    if (!square || ctrlKey || altKey || metaKey) return;
    if (key === "Escape") this.#select(null);
    else if (PIECES.has(key) || key === "Delete" || key === "Backspace") {
      this.#put(square, PIECES.get(key));
    }
  }
}
