// Lets the player retry a mistake: shows the position before it, and has the engine judge each move
// tried.

/** @import { AnalysisBoard, PositionDisplay } from "../../study/analysis-board.js" */
/** @import { MoveAssessment } from "../../study/requests.js" */
/** @import { TreeNode } from "../../study/tree.js" */
/** @import { Move } from "../../types.js" */
import { arrow } from "../../components/board/marks.js";
import { assess } from "../../study/requests.js";
import { getOrAddChild, findChild, positionOf } from "../../study/tree.js";
import { capitalised } from "../../words.js";
import { JUDGEMENTS } from "./results.js";
import { describeChanceChange, withBetterMove } from "./commentary.js";

/**
 * The kinds of explanation that say only what a bad move allows. The other kinds name the better
 * move, and would give away the answer.
 */
const REASONS_SAFE_TO_SHOW = [
  "allowsMate",
  "uncapturableCheck",
  "lastEscape",
  "losesPiece",
  "allowsTrap",
  "losesMaterial",
  "badTrade",
  "allowsPromotion",
  "allowsThreat",
  "allowsOutpost",
  "yieldsSquare",
  "passedPawn",
  "cornersPiece",
  "exposesKing",
  "stalemate",
  "draw",
];

export class MistakeRetry {
  mistake;
  /** The position before the mistake. */
  start;
  /** The node on the board. Moving to any other node ends the retry. */
  node;
  /** @type {PositionDisplay} */
  display;
  #analysisBoard;

  /**
   * @param {AnalysisBoard} analysisBoard
   * @param {TreeNode} start
   * @param {MoveAssessment} mistake
   */
  constructor(analysisBoard, start, mistake) {
    this.#analysisBoard = analysisBoard;
    this.start = start;
    this.node = start;
    this.mistake = mistake;
    const title = `Find a better move for ${capitalised(mistake.color)}`;
    const text = `${mistake.san} was ${JUDGEMENTS[mistake.judgement ?? "mistake"].one}. Try one here, or play on against the bot.`;
    this.display = { message: { tone: "turn", title, text }, arrows: [arrow(mistake.uci, "bad")] };
  }

  /** @param {Move} move */
  async attempt(move) {
    const analysisBoard = this.#analysisBoard;
    const { mistake, start } = this;
    const { positionSignal } = analysisBoard;
    analysisBoard.statusBox.showNotice({ tone: "plain", title: `Weighing ${move.san}…`, text: "" });
    // For the played move and the best move, reuse the review's verdict, because a second search
    // might disagree with it.
    const isKnown = move.uci === mistake.uci || move.uci === mistake.best;
    const verdict = isKnown ? mistake : await assess(positionOf(start), move.uci, positionSignal);
    if (move.uci !== mistake.best && verdict.judgement) return this.#fail(verdict);
    const view = await analysisBoard.fetchViewAfter(move);
    const text =
      move.uci === mistake.best
        ? "It is the engine's choice."
        : `${describeChanceChange(verdict)} The review chose ${mistake.bestSan}.`;
    const message = { title: `${move.san} is ${isKnown ? "right" : "good too"}`, text };
    this.display = { message: { tone: "success", ...message }, locked: true };
    const isNew = !findChild(start, move.uci);
    this.node = Object.assign(getOrAddChild(start, view), { view });
    analysisBoard.go(this.node, isNew);
  }

  reveal() {
    const { uci, best, bestSan, reason } = this.mistake;
    const text = reason ? withBetterMove(`As for ${this.mistake.san}: ${reason.text}`, reason) : "";
    const arrows = [arrow(uci, "bad"), ...(best ? [arrow(best, "good")] : [])];
    this.#backToStart({ message: { tone: "turn", title: `${bestSan} was better`, text }, arrows });
  }

  /** @param {MoveAssessment} verdict */
  #fail(verdict) {
    const { uci, san, reason, refutation } = verdict;
    const revealsAnswer = !reason || !REASONS_SAFE_TO_SHOW.includes(reason.kind);
    const text = revealsAnswer
      ? `There is a stronger move. ${describeChanceChange(verdict)}`
      : reason.text;
    const reply = revealsAnswer ? [] : refutation.slice(0, 1).map((step) => arrow(step.uci, "bad"));
    this.#backToStart({
      message: { tone: "problem", title: `Not ${san}. Try again`, text },
      arrows: [arrow(uci, "faint"), ...reply],
    });
  }

  /** @param {PositionDisplay} display */
  #backToStart(display) {
    this.display = display;
    this.node = this.start;
    this.#analysisBoard.go(this.start);
  }
}
