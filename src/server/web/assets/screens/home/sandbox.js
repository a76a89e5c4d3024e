// The home screen's board, on which either side can be moved to see how the rule works.

/** @import { Message, View } from "../../types.js" */
import { Board } from "../../components/board/board.js";
import { turnOf } from "../../squares.js";
import { button, setAvailable } from "../../components/buttons.js";
import { Coach } from "../../components/coach.js";
import { html } from "../../dom.js";
import { positionEnding } from "../../endings.js";
import { persist } from "../../connection.js";
import { bareView, describe } from "../../line.js";
import { knock } from "../../sound.js";
import { capitalised, opposite, spoken } from "../../words.js";

/** An opening in which one capture is allowed (on e5) and another is not (on c6). */
const EXAMPLE = ["e4", "e5", "Nf3", "Nc6", "Bb5", "Nf6"];

/** @type {Message} */
const CAPTION = {
  tone: "escape",
  title: "White may take the pawn, but not the knight",
  text: "e5 is trapped, while c6 can escape along the arrows. Try both.",
};

export class Sandbox {
  coach = new Coach();
  board = new Board(this.coach, {
    move: ({ san }) => {
      knock(san);
      void this.#play([...this.#moves, san]);
    },
  });
  #undo = button("Undo", () => this.#play(this.#moves.slice(0, -1)), { icon: "undo" });
  #reset = button("Reset", () => this.#play([]), { icon: "reset" });
  #example = button("Example", () => this.#play(EXAMPLE), { icon: "bulb" });
  actions = html("div", { class: "buttons" }, this.#undo, this.#reset, this.#example);

  /** Empty for the usual start. */
  #fen = "";
  #rules = "final";
  /** @type {string[]} */
  #moves = [];
  #asking = new AbortController();
  #signal;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#signal = signal;
  }

  /**
   * Starts from another position, and says what is wrong with it, if anything.
   * @param {string} fen
   * @param {string} rules
   */
  setUp(fen, rules) {
    [this.#fen, this.#rules] = [fen, rules];
    return this.#play([]);
  }

  /**
   * @param {string[]} moves
   * @returns {Promise<unknown>} The server's refusal, if it refused.
   */
  async #play(moves) {
    this.#asking.abort();
    const signal = AbortSignal.any([this.#signal, (this.#asking = new AbortController()).signal]);
    this.#moves = moves;
    for (const control of [this.#undo, this.#reset]) setAvailable(control, moves.length > 0);
    setAvailable(this.#example, !this.#fen);
    try {
      const view = await persist(signal, () =>
        describe(this.#fen || "startpos", this.#rules, moves),
      );
      const illustrated = moves === EXAMPLE ? view.forbidden : undefined;
      this.board.show(view, { player: view.outcome ? null : "both", illustrated });
      this.coach.state(moves === EXAMPLE ? CAPTION : commentary(view, this.#fen !== ""));
    } catch (error) {
      if (signal.aborted) return;
      if (moves.length > 0) {
        await this.#play(moves.slice(0, -1));
        return this.coach.complain("The move was not played", error);
      }
      this.board.show(bareView(""));
      this.coach.state({
        tone: "plain",
        title: "No position to show",
        text: "Mend the FEN, or clear it.",
      });
      return error;
    }
  }
}

/**
 * @param {View} view
 * @param {boolean} custom Whether play started from the visitor's own position.
 * @returns {Message}
 */
function commentary({ fen, san, outcome, notes = [] }, custom) {
  const turn = capitalised(turnOf(fen));
  if (outcome) return positionEnding(fen, outcome);
  if (san) {
    const title = `${capitalised(opposite(turnOf(fen)))} played ${spoken(san)}`;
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
