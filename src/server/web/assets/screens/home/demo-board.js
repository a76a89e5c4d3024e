// The home screen's board, on which either side can be moved to see how the rule works.

/** @import { StatusMessage, PositionView } from "../../types.js" */
import { Board } from "../../components/board/board.js";
import { turnOf } from "../../squares.js";
import { button, setAvailable } from "../../components/buttons.js";
import { StatusBox } from "../../components/status-box.js";
import { html } from "../../dom.js";
import { outcomeMessage } from "../../endings.js";
import { withRetries } from "../../connection.js";
import { placeholderView, fetchView } from "../../position-views.js";
import { playMoveSound } from "../../sound.js";
import { capitalised, opposite, spokenMove } from "../../words.js";

/** An opening in which one capture is allowed (on e5) and another is not (on c6). */
const EXAMPLE = ["e4", "e5", "Nf3", "Nc6", "Bb5", "Nf6"];

/** @type {StatusMessage} */
const CAPTION = {
  tone: "escape",
  title: "White may take the pawn, but not the knight",
  text: "e5 is trapped, while c6 can escape along the arrows. Try both.",
};

export class DemoBoard {
  statusBox = new StatusBox();
  board = new Board(this.statusBox, {
    move: ({ san }) => {
      playMoveSound(san);
      void this.#play([...this.#moves, san]);
    },
  });
  #undo = button("Undo", () => this.#play(this.#moves.slice(0, -1)), {
    icon: "undo",
    repeats: true,
  });
  #reset = button("Reset", () => this.#play([]), { icon: "reset" });
  #example = button("Example", () => this.#play(EXAMPLE), { icon: "bulb" });
  actions = html("div", { class: "buttons" }, this.#undo, this.#reset, this.#example);

  /** The starting FEN, or empty for the standard starting position. */
  #fen = "";
  #rules = "final";
  /** @type {string[]} */
  #moves = [];
  #request = new AbortController();
  #signal;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#signal = signal;
  }

  /**
   * Resets the board to `fen`. Resolves to the server's error if the position is invalid.
   * @param {string} fen
   * @param {string} rules
   */
  setUp(fen, rules) {
    this.#fen = fen;
    this.#rules = rules;
    return this.#play([]);
  }

  /**
   * @param {string[]} moves
   * @returns {Promise<unknown>} The error, if the server rejected the starting position.
   */
  async #play(moves) {
    this.#request.abort();
    this.#request = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#request.signal]);
    this.#moves = moves;
    for (const control of [this.#undo, this.#reset]) setAvailable(control, moves.length > 0);
    setAvailable(this.#example, !this.#fen);
    try {
      const view = await withRetries(signal, () =>
        fetchView(this.#fen || "startpos", this.#rules, moves),
      );
      const shownEscapes = moves === EXAMPLE ? view.forbidden : undefined;
      this.board.show(view, { player: view.outcome ? null : "both", shownEscapes });
      this.statusBox.setStatus(moves === EXAMPLE ? CAPTION : commentary(view, this.#fen !== ""));
    } catch (error) {
      if (signal.aborted) return;
      if (moves.length > 0) {
        await this.#play(moves.slice(0, -1));
        return this.statusBox.showError("The move was not played", error);
      }
      this.board.show(placeholderView(""));
      this.statusBox.setStatus({
        tone: "plain",
        title: "No position to show",
        text: "Mend the FEN, or clear it.",
      });
      return error;
    }
  }
}

/**
 * @param {PositionView} view
 * @param {boolean} custom Whether play started from the visitor's own position.
 * @returns {StatusMessage}
 */
function commentary({ fen, san, outcome, notes = [] }, custom) {
  const turn = capitalised(turnOf(fen));
  if (outcome) return outcomeMessage(fen, outcome);
  if (san) {
    const title = `${capitalised(opposite(turnOf(fen)))} played ${spokenMove(san)}`;
    return { tone: "plain", title, text: "Here you move both sides. Press Play for a real game." };
  }
  return custom
    ? {
        tone: "plain",
        title: "Your starting position",
        text: [`${turn} to move.`, ...notes].join(" "),
      }
    : {
        tone: "plain",
        title: "Try the rule here",
        text: "Move both sides, or press Example. A lock marks a trapped piece.",
      };
}
