// What a review has found so far. Results come in any order, and a later one replaces an earlier.

/** @import { Note } from "../../study/tree-view.js" */
/** @import { Assessment, Eval, Judgement } from "../../study/requests.js" */
/** @import { Node, Tree } from "../../study/tree.js" */
/** @import { Color } from "../../types.js" */
import { lineThrough } from "../../study/tree.js";

/** @type {Record<Judgement, { symbol: string, one: string, many: string }>} */
export const JUDGEMENTS = {
  inaccuracy: { symbol: "?!", one: "an inaccuracy", many: "inaccuracies" },
  mistake: { symbol: "?", one: "a mistake", many: "mistakes" },
  blunder: { symbol: "??", one: "a blunder", many: "blunders" },
};

export const KINDS = /** @type {Judgement[]} */ (Object.keys(JUDGEMENTS));

export class Findings {
  /** The start, then the position after each move of the game. */
  nodes;
  /** Known once the review is complete. @type {Record<Color, number | null> | null} */
  accuracy = null;
  /** From 0 to 1. */
  progress = 0;
  /** Why the review stopped short, if it did. */
  failure = "";
  /** @type {Map<Node, Assessment>} */
  #assessments = new Map();

  /** @param {Tree} tree */
  constructor(tree) {
    this.nodes = lineThrough(tree.root);
  }

  /** @param {Assessment} assessment */
  learn(assessment) {
    const node = this.nodes[assessment.ply];
    this.#assessments.set(node, assessment);
    return node;
  }

  /**
   * What is known of the move that led to a position.
   * @param {Node} node
   */
  of(node) {
    return this.#assessments.get(node);
  }

  /**
   * @param {Node} node
   * @returns {Note | null}
   */
  note(node) {
    const kind = this.of(node)?.judgement;
    return kind ? { kind, symbol: JUDGEMENTS[kind].symbol } : null;
  }

  /**
   * @param {number} ply
   * @returns {Eval | undefined}
   */
  score(ply) {
    return this.of(this.nodes[ply])?.after ?? this.of(this.nodes[ply + 1])?.before;
  }

  /**
   * The judged moves, in the game's order.
   * @param {Color | null} color Null for both sides'.
   * @param {Judgement} [kind]
   */
  faults(color, kind) {
    return this.nodes.flatMap((node) => {
      const found = this.of(node);
      const wanted = found?.judgement && found.judgement === (kind ?? found.judgement);
      return wanted && found.color === (color ?? found.color) ? [found] : [];
    });
  }
}
