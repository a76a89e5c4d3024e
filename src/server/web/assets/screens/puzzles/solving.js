// One puzzle being solved. The server judges each move, and keeps the ratings.

/** @import { Scene } from "../../study/explorer.js" */
/** @import { Node } from "../../study/tree.js" */
/** @import { Move } from "../../types.js" */
/** @import { Puzzle, Verdict } from "./requests.js" */
import { arrow, mark } from "../../components/board/marks.js";
import { Refusal } from "../../http.js";
import { origin, placementOf } from "../../squares.js";
import { ensureAccount } from "../../session.js";
import { knock } from "../../sound.js";
import { Explorer } from "../../study/explorer.js";
import { childFor, pathTo, treeOf } from "../../study/tree.js";
import { plainMessage } from "../../study/wording.js";
import { capitalised, opposite, spoken } from "../../words.js";
import { submit, waiveRating } from "./requests.js";

/** Long enough to see one's own move before the reply. */
const REPLY_MS = 350;

export class Solving {
  explorer;
  isOver = false;
  #puzzle;
  /** Where the solver is to move, or where the puzzle ended. */
  #tip;
  /** What is said there. @type {Scene} */
  #scene;
  #hinted = false;
  #missed = false;
  /** The server is being told of a move, a hint or a surrender. */
  #busy = false;
  /** @type {Promise<unknown> | undefined} */
  #account;
  #listener;
  #signal;

  /**
   * @param {Puzzle} puzzle
   * @param {{ changed: () => void, rated: (verdict: Verdict) => void }} listener
   * @param {AbortSignal} signal
   */
  constructor(puzzle, listener, signal) {
    this.#puzzle = puzzle;
    this.#listener = listener;
    this.#signal = signal;
    const tree = treeOf(puzzle.fen, puzzle.trapRules);
    this.#tip = tree.root;
    tree.root.uci = puzzle.lastMove;
    const title = `Your move, as ${capitalised(puzzle.color)}`;
    this.#scene = { message: { tone: "turn", title, text: puzzle.goal } };
    const host = {
      scene: (/** @type {Node} */ node) => this.#sceneAt(node),
      arrived: listener.changed,
      attempt: (/** @type {Move} */ move) =>
        this.isOver ? null : this.#exclusively(() => this.#attempt(move)),
    };
    this.explorer = new Explorer(tree, host, signal);
  }

  /** Marks the piece to move, once the server knows that the puzzle no longer counts. */
  async hint() {
    if (this.isOver || this.#busy) return;
    if (!this.#hinted && !(await this.#tell(() => this.#waive(), "No hint"))) return;
    const square = origin(this.#puzzle.line[this.#played.length]);
    const role = placementOf(this.#tip.fen).get(square)?.role;
    const text = `Move the ${role} on ${square}. This puzzle no longer counts for your rating.`;
    this.#show({ message: { tone: "turn", title: "Hint", text }, marks: mark("hint", square) });
  }

  async giveUp() {
    if (this.isOver || this.#busy) return;
    const { line, explanation } = this.#puzzle;
    if (!(await this.#tell(() => this.#submit({ giveUp: true }), "No solution yet"))) return;
    const rest = line.slice(this.#played.length);
    rest.reduce(childFor, this.#tip);
    this.isOver = true;
    const verb = rest.length < line.length ? "goes on with" : rest[1] ? "starts with" : "is";
    const title = `The solution ${verb} ${rest[0].san}`;
    const arrows = [arrow(rest[0].uci, "good")];
    this.#show({ message: { tone: "plain", title, text: explanation }, arrows });
  }

  /** The moves so far, both sides'. */
  get #played() {
    return pathTo(this.#tip)
      .slice(1)
      .map(({ uci }) => uci);
  }

  /**
   * @param {Node} node
   * @returns {Scene}
   */
  #sceneAt(node) {
    if (node === this.#tip) return { locked: this.#busy, ...this.#scene };
    if (this.isOver) return { message: plainMessage(node) };
    const text = "Go to the latest position to carry on.";
    return { message: { tone: "plain", title: "An earlier position", text }, locked: true };
  }

  /** @param {() => Promise<unknown>} work */
  async #exclusively(work) {
    this.#busy = true;
    try {
      await work();
    } finally {
      this.#busy = false;
    }
    this.#show(this.#scene);
  }

  /**
   * Says whether the server took the news; if not, the coach says why.
   * @param {() => Promise<unknown>} request
   * @param {string} otherwise
   */
  async #tell(request, otherwise) {
    try {
      await this.#exclusively(request);
      return true;
    } catch (error) {
      this.explorer.go(this.#tip);
      this.explorer.coach.complain(otherwise, error);
      return false;
    }
  }

  /** @param {Move} move */
  async #attempt(move) {
    const { line, color } = this.#puzzle;
    const played = this.#played;
    const isMain = move.uci === line[played.length].uci;
    const view = await this.explorer.after(move);
    const moves = [...played, move.uci].join(" ");
    const { verdict, reply, text, squares } = await this.#submit({ moves });
    if (verdict !== "right" && verdict !== "solved") {
      this.#missed = true;
      this.#scene = {
        message: { tone: "problem", title: `Not ${move.san}. Try again`, text },
        arrows: [arrow(move.uci, "faint"), ...(reply ? [arrow(reply.uci, "bad")] : [])],
        marks: mark("hint", ...squares),
      };
      return;
    }
    const before = this.#tip;
    this.#tip = Object.assign(childFor(before, view), { view });
    if (reply) {
      this.#show({ message: { tone: "success", title: `${move.san} is right`, text: "" } });
      await new Promise((resume) => setTimeout(resume, REPLY_MS));
      if (!this.#signal.aborted) knock(reply.san);
      this.#tip = childFor(this.#tip, reply);
      const news = `${capitalised(opposite(color))} answers ${spoken(reply.san)}. Keep going.`;
      this.#scene = { message: { tone: "turn", title: `${move.san} is right`, text: news } };
      return;
    }
    this.isOver = true;
    const main = isMain ? null : childFor(before, line[played.length]);
    const how = this.#hinted ? ", with a hint" : this.#missed ? ", after a wrong try" : "";
    const equal = main ? `${move.san} is as good as ${main.san}. ` : "";
    this.#scene = { message: { tone: "success", title: `Solved${how}`, text: `${equal}${text}` } };
  }

  /** A visitor who cannot have an account can still solve, without a rating. */
  #enrol() {
    return (this.#account ??= ensureAccount().catch(() => (this.#account = undefined)));
  }

  async #waive() {
    await this.#enrol();
    await waiveRating(this.#puzzle.id).catch((error) => {
      const hasNoRating = error instanceof Refusal && [401, 403].includes(error.status);
      if (!hasNoRating) throw error;
    });
    this.#hinted = true;
  }

  /** @param {{ moves: string } | { giveUp: true }} answer */
  async #submit(answer) {
    await this.#enrol();
    const verdict = await submit(this.#puzzle.id, answer, this.#signal);
    this.#listener.rated(verdict);
    return verdict;
  }

  /** @param {Scene} scene */
  #show(scene) {
    this.#scene = scene;
    this.explorer.go(this.#tip, true);
  }
}
