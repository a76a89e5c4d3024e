// The move assessments that a review has delivered so far. They arrive in any order, and a later
// assessment of a move replaces an earlier one.

/** @import { MoveAnnotation } from "../../study/tree-view.js" */
/** @import { MoveAssessment, Eval, Judgement } from "../../study/requests.js" */
/** @import { TreeNode, GameTree } from "../../study/tree.js" */
/** @import { Color } from "../../types.js" */
import { lineThrough } from "../../study/tree.js";

/** @type {Record<Judgement, { symbol: string, one: string, many: string }>} */
export const JUDGEMENTS = {
  inaccuracy: { symbol: "?!", one: "an inaccuracy", many: "inaccuracies" },
  mistake: { symbol: "?", one: "a mistake", many: "mistakes" },
  blunder: { symbol: "??", one: "a blunder", many: "blunders" },
};

export const KINDS = /** @type {Judgement[]} */ (Object.keys(JUDGEMENTS));

export class ReviewResults {
  /** The starting position, then the position after each move of the game. */
  nodes;
  /**
   * Each player's accuracy in percent. Null until the review is complete.
   * @type {Record<Color, number | null> | null}
   */
  accuracy = null;
  /** The fraction of the review that is done, from 0 to 1. */
  progress = 0;
  /** The error that stopped the review, or empty. */
  failure = "";
  /** What the review leaves out of the game, or empty. */
  notes = "";
  /** @type {Map<TreeNode, MoveAssessment>} */
  #assessments = new Map();

  /** @param {GameTree} tree */
  constructor(tree) {
    this.nodes = lineThrough(tree.root);
  }

  /** @param {MoveAssessment} assessment */
  addAssessment(assessment) {
    const node = this.nodes[assessment.ply];
    this.#assessments.set(node, assessment);
    return node;
  }

  /**
   * The assessment of the move that led to `node`, if it has arrived.
   * @param {TreeNode} node
   */
  assessmentOf(node) {
    return this.#assessments.get(node);
  }

  /**
   * @param {TreeNode} node
   * @returns {MoveAnnotation | null}
   */
  note(node) {
    const kind = this.assessmentOf(node)?.judgement;
    return kind ? { kind, symbol: JUDGEMENTS[kind].symbol } : null;
  }

  /**
   * @param {number} ply
   * @returns {Eval | undefined}
   */
  score(ply) {
    return (
      this.assessmentOf(this.nodes[ply])?.after ?? this.assessmentOf(this.nodes[ply + 1])?.before
    );
  }

  /**
   * The inaccuracies, mistakes and blunders, in game order. `kind` selects one of the three.
   * @param {Color | null} color Null selects both sides.
   * @param {Judgement} [kind]
   */
  mistakes(color, kind) {
    return this.nodes.flatMap((node) => {
      const found = this.assessmentOf(node);
      const wanted = found?.judgement && found.judgement === (kind ?? found.judgement);
      return wanted && found.color === (color ?? found.color) ? [found] : [];
    });
  }
}
