// The position editor. The server says whether the position can be played, and what it would repair.

/** @import { Visit } from "../../router.js" */
/** @import { Bot, Piece, Square, View } from "../../types.js" */
/** @import { Draft } from "./draft.js" */
import { Board } from "../../components/board/board.js";
import { squareOf } from "../../components/board/grid.js";
import { mark } from "../../components/board/marks.js";
import { button, linkButton, setAvailable } from "../../components/buttons.js";
import { Coach } from "../../components/coach.js";
import { codeInput, field, select } from "../../components/fields.js";
import { stage } from "../../components/stage.js";
import { persist } from "../../connection.js";
import { html } from "../../dom.js";
import { positionEnding } from "../../endings.js";
import { reason } from "../../http.js";
import { bareView, describe } from "../../line.js";
import { currentSession } from "../../session.js";
import { addressKeeper } from "../../study/address.js";
import { START_FEN, addressOf } from "../../study/pgn.js";
import { read } from "../../study/requests.js";
import { isPlayable, versusButton } from "../../study/versus.js";
import { RULE_NAMES } from "../../study/wording.js";
import { opposite } from "../../words.js";
import { NO_PAST, draftOf, fenOf, letterOf } from "./draft.js";
import { PIECES, palette } from "./palette.js";

const EMPTY_FEN = "8/8/8/8/8/8/8/8 w - - 0 1";
const PAUSE_MS = 250;
const CASTLING = { K: "White O-O", Q: "White O-O-O", k: "Black O-O", q: "Black O-O-O" };

/** @param {Visit} visit */
export async function show({ query, signal, mount }) {
  const { bot, rules } = await currentSession(signal);
  const editor = new Editor(query.get("rules") || rules, bot, signal);
  mount(editor.element);
  editor.board.orient(query.get("color") === "black" ? "black" : "white");
  editor.enter(query.get("fen") || START_FEN);
}

class Editor {
  element;
  #coach = new Coach();
  board = new Board(this.#coach);
  #tools = palette();
  #turn = select([
    ["w", "White"],
    ["b", "Black"],
  ]);
  #castling = Object.keys(CASTLING).map((value) => html("input", { type: "checkbox", value }));
  #rules;
  #fen = codeInput();
  #analyse = linkButton("Analyse", "#analysis");
  #versus;
  /** @type {Draft} */
  #draft = { placement: new Map(), turn: "w", castling: "", rest: NO_PAST };
  /** The position as the server has accepted it. @type {View | null} */
  #accepted = null;
  /** The piece picked up by a tap or a key. @type {Square | null} */
  #held = null;
  #checking = new AbortController();
  #keepAddress;
  #signal;

  /**
   * @param {string} rules
   * @param {Bot} bot
   * @param {AbortSignal} signal
   */
  constructor(rules, bot, signal) {
    const [board, coach] = [this.board, this.#coach];
    this.#signal = signal;
    this.#rules = select(Object.entries(RULE_NAMES), rules);
    this.#keepAddress = addressKeeper(() => this.#address("editor", this.#fen.value), signal);
    const position = () => ({ fen: this.#accepted?.fen ?? "", rules: this.#rules.value });
    this.#versus = versusButton("Play the bot", position, { bot, coach }, signal);
    this.#fen.addEventListener("input", () => this.enter(this.#fen.value));
    this.#rules.addEventListener("change", () => this.enter(this.#fen.value));
    for (const input of [this.#turn, ...this.#castling]) {
      input.addEventListener("change", () => this.#changed());
    }
    this.#tools.element.addEventListener("change", () => this.#hold(null));
    board.addEventListener("keydown", (event) => this.#press(event));

    const flip = () => {
      board.orient(opposite(board.bottom));
      this.enter(this.#fen.value);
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
        button("Start", () => this.enter(START_FEN), { icon: "reset" }),
        button("Clear", () => this.enter(EMPTY_FEN), { icon: "bin" }),
        button("Flip", flip, { icon: "flip" }),
      ),
    );
    this.element = stage("editor", {
      intro: this.#tools.element,
      board,
      coach,
      actions: html("div", { class: "buttons even" }, this.#analyse, this.#versus),
      panel: [settings],
    });
  }

  /**
   * Takes a whole position, in any form that the server reads.
   * @param {string} text
   */
  enter(text) {
    if (this.#fen.value !== text) this.#fen.value = text;
    this.#adopt(text);
    this.#accept(null);
    this.#keepAddress();
    this.#checking.abort();
    const signal = AbortSignal.any([this.#signal, (this.#checking = new AbortController()).signal]);
    this.#coach.state({ tone: "plain", title: "Checking the position…", text: "" });
    setTimeout(() => this.#check(text, signal), PAUSE_MS);
  }

  /** @param {string} fen */
  #adopt(fen) {
    const { turn, castling } = (this.#draft = draftOf(fen) ?? this.#draft);
    this.#turn.value = turn;
    for (const box of this.#castling) box.checked = castling.includes(box.value);
  }

  #changed() {
    const castling = this.#castling.map((box) => (box.checked ? box.value : "")).join("");
    this.#held = null;
    this.enter(fenOf({ ...this.#draft, turn: this.#turn.value, castling, rest: NO_PAST }));
  }

  /**
   * @param {string} text
   * @param {AbortSignal} signal
   */
  async #check(text, signal) {
    const rules = this.#rules.value;
    try {
      const { nodes, notes } = (await persist(signal, () => read(text.trim() || EMPTY_FEN, rules)))
        .game;
      const view = await persist(signal, () => describe(nodes[0].fen, rules));
      if (!draftOf(text)) this.#adopt(view.fen);
      this.#accept(view);
      const [title, advice] = [
        "The position is ready",
        "Choose a tool, then a square. Drag a piece off the board to remove it.",
      ];
      if (view.outcome) this.#coach.state(positionEnding(view.fen, view.outcome));
      else if (notes.length === 0) this.#coach.state({ tone: "turn", title, text: advice });
      else
        this.#coach.state({ tone: "escape", title: "Ready, with repairs", text: notes.join(" ") });
    } catch (error) {
      if (signal.aborted) return;
      this.#coach.state({ tone: "problem", title: "Not a position yet", text: reason(error) });
    }
  }

  /** @param {View | null} view */
  #accept(view) {
    this.#accepted = view;
    this.#analyse.href = `#${this.#address("analysis", view?.fen ?? this.#fen.value)}`;
    setAvailable(this.#analyse, view !== null);
    setAvailable(this.#versus, view !== null && isPlayable({ rules: this.#rules.value, view }));
    this.#hold(this.#held);
  }

  /**
   * @param {string} path
   * @param {string} fen
   */
  #address(path, fen) {
    const color = this.board.bottom === "black" && "black";
    return addressOf(path, { fen, rules: this.#rules.value, color });
  }

  /** @param {Square | null} square */
  #hold(square) {
    this.#held = square;
    this.board.show(this.#accepted ?? bareView(fenOf(this.#draft)), {
      editor: { tap: (at) => this.#tap(at), drop: (from, to) => this.#carry(from, to) },
      marks: mark("selected", square),
    });
  }

  /** @param {Square} square */
  #tap(square) {
    const [tool, there] = [this.#tools.value(), this.#draft.placement.get(square)];
    if (tool !== "move") {
      this.#put(square, there && letterOf(there) === tool ? undefined : PIECES.get(tool));
    } else if (this.#held && this.#held !== square) this.#carry(this.#held, square);
    else this.#hold(there && !this.#held ? square : null);
  }

  /**
   * @param {Square} from
   * @param {Square | undefined} to
   */
  #carry(from, to) {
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
    this.#coach.announce(`${square}, ${piece ? `${piece.color} ${piece.role}` : "empty"}`);
  }

  /**
   * A piece's letter puts it on the focused square, as in a FEN; Delete empties the square.
   * @param {KeyboardEvent} event
   */
  #press({ key, target, ctrlKey, altKey, metaKey }) {
    const square = squareOf(target);
    if (!square || ctrlKey || altKey || metaKey) return;
    if (key === "Escape") this.#hold(null);
    else if (PIECES.has(key) || key === "Delete" || key === "Backspace") {
      this.#put(square, PIECES.get(key));
    }
  }
}
