// Another go at a faulty move: the position before it, and the engine's verdict on each try.

/** @import { Explorer, Scene } from "../../study/explorer.js" */
/** @import { Assessment } from "../../study/requests.js" */
/** @import { Node } from "../../study/tree.js" */
/** @import { Move } from "../../types.js" */
import { arrow } from "../../components/board/marks.js";
import { assess } from "../../study/requests.js";
import { childFor, knownChild, positionOf } from "../../study/tree.js";
import { capitalised } from "../../words.js";
import { JUDGEMENTS } from "./findings.js";
import { swing } from "./scenes.js";

/** The reasons that say what a move allows. The others name the better move, which is the answer. */
const HARMS = [
  "allowsMate",
  "uncapturableCheck",
  "lastEscape",
  "losesPiece",
  "allowsTrap",
  "stalemate",
];

export class Retry {
  fault;
  /** The position before the fault. */
  start;
  /** Where the board stands for as long as the retry lasts. */
  node;
  /** @type {Scene} */
  scene;
  #explorer;

  /**
   * @param {Explorer} explorer
   * @param {Node} start
   * @param {Assessment} fault
   */
  constructor(explorer, start, fault) {
    this.#explorer = explorer;
    this.start = start;
    this.node = start;
    this.fault = fault;
    const title = `Find a better move for ${capitalised(fault.color)}`;
    const text = `${fault.san} was ${JUDGEMENTS[fault.judgement ?? "mistake"].one}. Try one here, or play on against the bot.`;
    this.scene = { message: { tone: "turn", title, text }, arrows: [arrow(fault.uci, "bad")] };
  }

  /** @param {Move} move */
  async attempt(move) {
    const [explorer, { fault, start }] = [this.#explorer, this];
    const { stay } = explorer;
    explorer.coach.remark({ tone: "plain", title: `Weighing ${move.san}…`, text: "" });
    // The review's own verdicts stand, since a second search might not agree with them.
    const isKnown = move.uci === fault.uci || move.uci === fault.best;
    const verdict = isKnown ? fault : await assess(positionOf(start), move.uci, stay);
    if (move.uci !== fault.best && verdict.judgement) return this.#fail(verdict);
    const view = await explorer.after(move);
    const text =
      move.uci === fault.best
        ? "It is the engine's choice."
        : `${swing(verdict)} The review chose ${fault.bestSan}.`;
    const message = { title: `${move.san} is ${isKnown ? "right" : "good too"}`, text };
    this.scene = { message: { tone: "success", ...message }, locked: true };
    const isNew = !knownChild(start, move.uci);
    this.node = Object.assign(childFor(start, view), { view });
    explorer.go(this.node, isNew);
  }

  reveal() {
    const { uci, best, bestSan, reason } = this.fault;
    const text = reason ? `As for ${this.fault.san}: ${reason.text}` : "";
    const arrows = [arrow(uci, "bad"), ...(best ? [arrow(best, "good")] : [])];
    this.#return({ message: { tone: "turn", title: `${bestSan} was better`, text }, arrows });
  }

  /** @param {Assessment} verdict */
  #fail(verdict) {
    const { uci, san, reason, refutation } = verdict;
    const spoils = !reason || !HARMS.includes(reason.kind);
    const text = spoils ? `There is a stronger move. ${swing(verdict)}` : reason.text;
    const reply = spoils ? [] : refutation.slice(0, 1).map((step) => arrow(step.uci, "bad"));
    this.#return({
      message: { tone: "problem", title: `Not ${san}. Try again`, text },
      arrows: [arrow(uci, "faint"), ...reply],
    });
  }

  /** @param {Scene} scene */
  #return(scene) {
    this.scene = scene;
    this.#explorer.go((this.node = this.start));
  }
}
