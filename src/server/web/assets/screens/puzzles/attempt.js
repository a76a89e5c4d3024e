// The visitor's attempt at one puzzle. The server judges each move and updates the ratings.

/** @import { PositionDisplay } from "../../study/analysis-board.js" */
/** @import { TreeNode } from "../../study/tree.js" */
/** @import { Move } from "../../types.js" */
/** @import { Puzzle, PuzzleVerdict } from "./requests.js" */
import { arrow, mark } from "../../components/board/marks.js";
import { PermanentHttpError } from "../../http.js";
import { origin, placementOf } from "../../squares.js";
import { ensureAccount } from "../../session.js";
import { playMoveSound } from "../../sound.js";
import { AnalysisBoard } from "../../study/analysis-board.js";
import { getOrAddChild, pathTo, treeOf } from "../../study/tree.js";
import { defaultMessage } from "../../study/wording.js";
import { capitalised, opposite, spokenMove } from "../../words.js";
import { submit, waiveRating } from "./requests.js";

/** The pause before the opponent's reply, so that the solver sees their own move first. */
const REPLY_DELAY_MS = 350;

export class PuzzleAttempt {
  analysisBoard;
  isOver = false;
  #puzzle;
  /** The node at which the solver is to move, or at which the puzzle ended. */
  #current;
  /** The message, arrows and marks to show at `#current`. @type {PositionDisplay} */
  #display;
  #hinted = false;
  #missed = false;
  /** Whether a request for a move, a hint or giving up is in flight. */
  #busy = false;
  /** @type {Promise<unknown> | undefined} */
  #account;
  #listener;
  #signal;

  /**
   * @param {Puzzle} puzzle
   * @param {{ changed: () => void, rated: (verdict: PuzzleVerdict) => void }} listener
   * @param {AbortSignal} signal
   */
  constructor(puzzle, listener, signal) {
    this.#puzzle = puzzle;
    this.#listener = listener;
    this.#signal = signal;
    const tree = treeOf(puzzle.fen, puzzle.trapRules);
    this.#current = tree.root;
    tree.root.uci = puzzle.lastMove;
    const title = `Your move, as ${capitalised(puzzle.color)}`;
    this.#display = { message: { tone: "turn", title, text: puzzle.goal } };
    const hooks = {
      display: (/** @type {TreeNode} */ node) => this.#displayAt(node),
      onPositionShown: listener.changed,
      attempt: (/** @type {Move} */ move) =>
        this.isOver ? null : this.#whileBusy(() => this.#attempt(move)),
    };
    this.analysisBoard = new AnalysisBoard(tree, hooks, signal);
  }

  /**
   * Highlights the piece to move, after telling the server that this attempt is no longer rated.
   */
  async hint() {
    if (this.isOver || this.#busy) return;
    if (!this.#hinted && !(await this.#tryRequest(() => this.#waive(), "No hint"))) return;
    const square = origin(this.#puzzle.line[this.#played.length]);
    const role = placementOf(this.#current.fen).get(square)?.role;
    const text = `Move the ${role} on ${square}. This puzzle no longer counts for your rating.`;
    this.#show({ message: { tone: "turn", title: "Hint", text }, marks: mark("hint", square) });
  }

  async giveUp() {
    if (this.isOver || this.#busy) return;
    const { line, explanation } = this.#puzzle;
    if (!(await this.#tryRequest(() => this.#submit({ giveUp: true }), "No solution yet"))) return;
    const rest = line.slice(this.#played.length);
    rest.reduce(getOrAddChild, this.#current);
    this.isOver = true;
    const verb = rest.length < line.length ? "goes on with" : rest[1] ? "starts with" : "is";
    const title = `The solution ${verb} ${rest[0].san}`;
    const arrows = [arrow(rest[0].uci, "good")];
    this.#show({ message: { tone: "plain", title, text: explanation }, arrows });
  }

  /** The moves played so far by both sides, in UCI. */
  get #played() {
    return pathTo(this.#current)
      .slice(1)
      .map(({ uci }) => uci);
  }

  /**
   * @param {TreeNode} node
   * @returns {PositionDisplay}
   */
  #displayAt(node) {
    if (node === this.#current) return { locked: this.#busy, ...this.#display };
    if (this.isOver) return { message: defaultMessage(node) };
    const text = "Go to the latest position to carry on.";
    return { message: { tone: "plain", title: "An earlier position", text }, locked: true };
  }

  /** @param {() => Promise<unknown>} work */
  async #whileBusy(work) {
    this.#busy = true;
    try {
      await work();
    } finally {
      this.#busy = false;
    }
    this.#show(this.#display);
  }

  /**
   * Runs `request`, and returns whether it succeeded. A failure is shown in the status box.
   * @param {() => Promise<unknown>} request
   * @param {string} errorTitle
   */
  async #tryRequest(request, errorTitle) {
    try {
      await this.#whileBusy(request);
      return true;
    } catch (error) {
      this.analysisBoard.go(this.#current);
      this.analysisBoard.statusBox.showError(errorTitle, error);
      return false;
    }
  }

  /** @param {Move} move */
  async #attempt(move) {
    const { line, color } = this.#puzzle;
    const played = this.#played;
    const isMain = move.uci === line[played.length].uci;
    const view = await this.analysisBoard.fetchViewAfter(move);
    const moves = [...played, move.uci].join(" ");
    const { verdict, reply, text, squares } = await this.#submit({ moves });
    if (verdict !== "right" && verdict !== "solved") {
      this.#missed = true;
      this.#display = {
        message: { tone: "problem", title: `Not ${move.san}. Try again`, text },
        arrows: [arrow(move.uci, "faint"), ...(reply ? [arrow(reply.uci, "bad")] : [])],
        marks: mark("hint", ...squares),
      };
      return;
    }
    const before = this.#current;
    this.#current = Object.assign(getOrAddChild(before, view), { view });
    if (reply) {
      this.#show({ message: { tone: "success", title: `${move.san} is right`, text: "" } });
      await new Promise((resume) => setTimeout(resume, REPLY_DELAY_MS));
      if (!this.#signal.aborted) playMoveSound(reply.san);
      this.#current = getOrAddChild(this.#current, reply);
      const news = `${capitalised(opposite(color))} answers ${spokenMove(reply.san)}. Keep going.`;
      this.#display = { message: { tone: "turn", title: `${move.san} is right`, text: news } };
      return;
    }
    this.isOver = true;
    const main = isMain ? null : getOrAddChild(before, line[played.length]);
    const how = this.#hinted ? ", with a hint" : this.#missed ? ", after a wrong try" : "";
    const equal = main ? `${move.san} is as good as ${main.san}. ` : "";
    this.#display = {
      message: { tone: "success", title: `Solved${how}`, text: `${equal}${text}` },
    };
  }

  /**
   * Creates a guest account if needed. A failure is ignored: the visitor can still solve, unrated.
   */
  #tryEnsureAccount() {
    return (this.#account ??= ensureAccount().catch(() => (this.#account = undefined)));
  }

  async #waive() {
    await this.#tryEnsureAccount();
    await waiveRating(this.#puzzle.id).catch((error) => {
      const hasNoRating = error instanceof PermanentHttpError && [401, 403].includes(error.status);
      if (!hasNoRating) throw error;
    });
    this.#hinted = true;
  }

  /** @param {{ moves: string } | { giveUp: true }} answer */
  async #submit(answer) {
    await this.#tryEnsureAccount();
    const verdict = await submit(this.#puzzle.id, answer, this.#signal);
    this.#listener.rated(verdict);
    return verdict;
  }

  /** @param {PositionDisplay} display */
  #show(display) {
    this.#display = display;
    this.analysisBoard.go(this.#current, true);
  }
}
