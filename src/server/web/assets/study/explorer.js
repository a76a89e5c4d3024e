// A board on which to walk through a tree and add to it. What is said of a position, and drawn on
// it, is left to the screen that hosts it.

/** @import { Drawings } from "../components/board/board.js" */
/** @import { Message, Move } from "../types.js" */
/** @import { Step } from "./requests.js" */
/** @import { Note } from "./tree-view.js" */
/** @import { Node, Tree } from "./tree.js" */
import { Board } from "../components/board/board.js";
import { button } from "../components/buttons.js";
import { Coach } from "../components/coach.js";
import { moveEntry } from "../components/entry.js";
import { Stepper } from "../components/stepper.js";
import { persist } from "../connection.js";
import { onKey } from "../dom.js";
import { bareView, describe } from "../line.js";
import { knock } from "../sound.js";
import { opposite } from "../words.js";
import { TreeView } from "./tree-view.js";
import { childFor, knownChild, lineThrough, pathTo, positionOf } from "./tree.js";

/** @typedef {Drawings & { message: Message, locked?: boolean }} Scene `locked` allows no move. */

/**
 * @typedef {object} Host
 * @property {(node: Node) => Scene} scene
 * @property {(node: Node, edited: boolean) => void} arrived Also called when the position has been described.
 * @property {(move: Move) => Promise<unknown> | null} [attempt] May take a move over, and must then `go` somewhere.
 * @property {(node: Node) => Note | null} [note]
 * @property {() => void} [flipped]
 */

/** Stepping faster than this passes positions by without asking the server about them. */
const LINGER_MS = 60;
const UNDO_DEPTH = 200;

export class Explorer {
  coach = new Coach();
  board = new Board(this.coach, { move: (move) => this.#wait(this.#move(move)) });
  moves = new TreeView((node) => this.go(node));
  entry = moveEntry({ type: (text) => this.#type(text) });
  flip = button("Flip the board", () => this.#flip(), { icon: "flip", bare: true });
  stepper;
  tree;
  node;

  /** What each edit replaced. @type {{ tree: Tree, node: Node, branches: [Node, Node[]][] }[]} */
  #history = [];
  #stay = new AbortController();
  /** Settles once the board can take a move. @type {Promise<unknown>} */
  #settled = Promise.resolve();
  #moving = false;
  #said = "";
  #host;
  #signal;

  /**
   * Shows nothing until `load` is called.
   * @param {Tree} tree
   * @param {Host} host
   * @param {AbortSignal} signal
   */
  constructor(tree, host, signal) {
    this.tree = tree;
    this.node = tree.root;
    this.#host = host;
    this.#signal = signal;
    this.stepper = new Stepper((ply) => this.go(lineThrough(this.node)[ply]), signal);
    signal.addEventListener("abort", () => this.#stay.abort());
  }

  /** Aborts when the board leaves the position that it now shows. */
  get stay() {
    return this.#stay.signal;
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /**
   * @param {Tree} tree
   * @param {Node} node
   */
  load(tree, node) {
    if (tree !== this.tree) this.#remember(this.tree.root);
    this.tree = tree;
    this.go(node, true);
  }

  /**
   * @param {Node} node
   * @param {boolean} edited
   */
  go(node, edited = false) {
    if (this.#signal.aborted) return;
    this.#stay.abort();
    this.#stay = new AbortController();
    this.node = node;
    if (edited) this.#write();
    this.moves.select(node);
    this.stepper.show(pathTo(node).length - 1, lineThrough(node).length - 1);
    this.#offerSiblings();
    this.#moving = false;
    this.#said = "";
    this.#show(edited);
    if (!node.view) this.#wait(this.#describe(node));
  }

  /**
   * Adds a line to the tree, and goes to one of its moves.
   * @param {Node} from
   * @param {Step[]} steps
   * @param {number} shown
   */
  play(from, steps, shown = steps.length - 1) {
    let [node, edited] = [from, false];
    const nodes = steps.map((step) => {
      if (!edited && !knownChild(node, step.uci)) edited = this.#remember(node);
      return (node = childFor(node, step));
    });
    this.go(nodes[shown] ?? from, edited);
  }

  /**
   * Asks the server for the position after a move from the one shown.
   * @param {Move} move
   */
  async after(move) {
    const { fen, rules, moves } = positionOf(this.node);
    const view = await persist(this.stay, () => describe(fen, rules, [...moves, move.uci]));
    return { ...view, ...move };
  }

  /** Deletes the move shown, and all that follows it. */
  prune() {
    const { node } = this;
    if (!node.parent) return;
    this.#remember(node);
    node.parent.children = node.parent.children.filter((child) => child !== node);
    this.go(node.parent, true);
  }

  /** Makes the line shown the main line. */
  promote() {
    this.#remember(this.node);
    for (const node of pathTo(this.node)) {
      const { parent } = node;
      if (parent) parent.children = [node, ...parent.children.filter((child) => child !== node)];
    }
    this.go(this.node, true);
  }

  undo() {
    const before = this.#history.pop();
    if (!before) return;
    for (const [node, children] of before.branches) node.children = children;
    this.tree = before.tree;
    this.go(before.node, true);
  }

  /** Brings the words and arrows up to date, and leaves the player's hand and any remark alone. */
  refresh() {
    if (this.#moving || this.#signal.aborted) return;
    const { message, arrows = [], marks = [] } = this.#host.scene(this.node);
    this.board.annotate({ arrows, marks });
    this.#say(message);
  }

  /** @param {boolean} edited */
  #show(edited) {
    const { node } = this;
    this.#host.arrived(node, edited);
    const { message, locked, ...drawings } = this.#host.scene(node);
    const view = node.view ?? bareView({ ...node, check: null });
    this.board.show(view, { player: locked || view.outcome ? null : "both", ...drawings });
    this.#say(message);
  }

  /** @param {Message} message */
  #say(message) {
    if (this.#said !== (this.#said = JSON.stringify(message))) this.coach.state(message);
  }

  #write() {
    this.moves.write(this.tree.root);
    const { note } = this.#host;
    if (note) for (const node of lineThrough(this.tree.root)) this.moves.annotate(node, note(node));
  }

  /** @param {Node} node Its own children may change, and those of the nodes before it. */
  #remember(node) {
    /** @type {[Node, Node[]][]} */
    const branches = pathTo(node).map((step) => [step, [...step.children]]);
    this.#history = this.#history.slice(-UNDO_DEPTH);
    this.#history.push({ tree: this.tree, node: this.node, branches });
    return true;
  }

  /** @param {Node} node */
  async #describe(node) {
    const { stay } = this;
    const { fen, rules, moves } = positionOf(node);
    try {
      await new Promise((resume) => setTimeout(resume, LINGER_MS));
      const view = await persist(stay, () => describe(fen, rules, moves));
      node.view = { ...view, uci: node.uci, san: node.san };
      this.#show(false);
    } catch (error) {
      if (!stay.aborted) this.coach.complain("No move can be made here", error);
    }
  }

  /** @param {Move} move */
  async #move(move) {
    const { node, stay } = this;
    knock(move.san);
    this.#moving = true;
    try {
      const taken = this.#host.attempt?.(move);
      if (taken) return await taken;
      const known = knownChild(node, move.uci);
      if (known) return this.go(known);
      const view = await this.after(move);
      this.#remember(node);
      this.go(Object.assign(childFor(node, view), { view }), true);
    } catch (error) {
      if (stay.aborted) return;
      this.go(node);
      this.coach.complain("The move was not played", error);
    }
  }

  /** @param {Promise<unknown>} work */
  #wait(work) {
    this.#settled = Promise.all([this.#settled, work]).then(() => {});
  }

  /**
   * A move that is typed ahead waits for the position that it is meant for.
   * @param {string} text
   */
  async #type(text) {
    for (let awaited; awaited !== this.#settled;) await (awaited = this.#settled);
    return !this.#signal.aborted && this.board.type(text);
  }

  /** Up and Down go between a move and those that replace it; elsewhere they scroll. */
  #offerSiblings() {
    const siblings = this.node.parent?.children ?? [];
    if (siblings.length < 2) return;
    const index = siblings.indexOf(this.node);
    onKey("ArrowDown", this.stay, () => this.go(siblings[(index + 1) % siblings.length]));
    onKey("ArrowUp", this.stay, () => this.go(siblings.at(index - 1) ?? this.node));
  }

  #flip() {
    this.board.orient(opposite(this.board.bottom));
    this.#host.flipped?.();
  }
}
