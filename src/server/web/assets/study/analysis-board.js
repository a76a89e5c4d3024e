// A board, move tree and stepper for browsing and editing a game with variations. The analysis,
// review and puzzle screens share it, and each supplies the message and arrows for a position.

/** @import { BoardAnnotations } from "../components/board/board.js" */
/** @import { StatusMessage, Move } from "../types.js" */
/** @import { LineMove } from "./requests.js" */
/** @import { MoveAnnotation } from "./tree-view.js" */
/** @import { TreeNode, GameTree } from "./tree.js" */
import { Board } from "../components/board/board.js";
import { button } from "../components/buttons.js";
import { StatusBox } from "../components/status-box.js";
import { moveForm } from "../components/line-form.js";
import { MoveStepper } from "../components/stepper.js";
import { withRetries } from "../connection.js";
import { onKey } from "../dom.js";
import { isPositionOrGame } from "../pasting.js";
import { placeholderView, fetchView } from "../position-views.js";
import { playMoveSound } from "../sound.js";
import { opposite } from "../words.js";
import { MoveTreeView } from "./tree-view.js";
import { getOrAddChild, findChild, lineThrough, pathTo, positionOf } from "./tree.js";

/** @typedef {BoardAnnotations & { message: StatusMessage, locked?: boolean }} PositionDisplay The message, arrows and marks for a position. With `locked`, no move can be made. */

/**
 * @typedef {object} AnalysisBoardHooks
 * @property {(node: TreeNode) => PositionDisplay} display
 * @property {(node: TreeNode, edited: boolean) => void} onPositionShown
 *   Called on going to a node, and again when its view arrives from the server.
 * @property {(move: Move) => Promise<unknown> | null} [attempt]
 *   Returns a promise to handle the player's move itself, and must then call `go`. Returns null to
 *   let the move be added to the tree.
 * @property {(node: TreeNode) => MoveAnnotation | null} [note]
 * @property {(text: string) => unknown} [load] Loads a position or a game from the move field.
 * @property {() => void} [onFlip]
 */

/**
 * How long a position must stay on the board before its view is fetched, so that fast stepping
 * sends no requests.
 */
const FETCH_DELAY_MS = 60;
const UNDO_DEPTH = 200;

export class AnalysisBoard {
  statusBox = new StatusBox();
  board = new Board(this.statusBox, { move: (move) => this.#trackPending(this.#move(move)) });
  moves = new MoveTreeView((node) => this.go(node));
  moveForm = moveForm({ type: (text) => this.#type(text) });
  flip = button("Flip the board", () => this.#flip(), {
    icon: "flip",
    iconOnly: true,
    repeats: true,
  });
  stepper;
  tree;
  node;

  /**
   * The state before each edit, oldest first.
   * @type {{ tree: GameTree, node: TreeNode, branches: [TreeNode, TreeNode[]][] }[]}
   */
  #undoStack = [];
  #positionLifetime = new AbortController();
  /**
   * Resolves when no move or view request is in flight, so that the board can take a move.
   * @type {Promise<unknown>}
   */
  #pending = Promise.resolve();
  #moving = false;
  #shownMessage = "";
  #hooks;
  #signal;

  /**
   * Shows nothing until `load` is called.
   * @param {GameTree} tree
   * @param {AnalysisBoardHooks} hooks
   * @param {AbortSignal} signal
   */
  constructor(tree, hooks, signal) {
    this.tree = tree;
    this.node = tree.root;
    this.#hooks = hooks;
    this.#signal = signal;
    this.stepper = new MoveStepper((ply) => this.go(lineThrough(this.node)[ply]), signal);
    signal.addEventListener("abort", () => this.#positionLifetime.abort());
  }

  /** A signal that aborts when the board leaves the current position. */
  get positionSignal() {
    return this.#positionLifetime.signal;
  }

  get canUndo() {
    return this.#undoStack.length > 0;
  }

  /**
   * @param {GameTree} tree
   * @param {TreeNode} node
   */
  load(tree, node) {
    if (tree !== this.tree) this.#saveUndo(this.tree.root);
    this.tree = tree;
    this.go(node, true);
  }

  /**
   * @param {TreeNode} node
   * @param {boolean} edited
   */
  go(node, edited = false) {
    if (this.#signal.aborted) return;
    this.#positionLifetime.abort();
    this.#positionLifetime = new AbortController();
    this.node = node;
    if (edited) this.#renderTree();
    this.moves.select(node);
    this.stepper.show(pathTo(node).length - 1, lineThrough(node).length - 1);
    this.#bindVariationKeys();
    this.#moving = false;
    this.#shownMessage = "";
    this.#show(edited);
    if (!node.view) this.#trackPending(this.#loadView(node));
  }

  /**
   * Adds the moves `steps` to the tree after `from`, and goes to the move at index `shown`.
   * @param {TreeNode} from
   * @param {LineMove[]} steps
   * @param {number} shown
   */
  play(from, steps, shown = steps.length - 1) {
    let node = from;
    let edited = false;
    const nodes = steps.map((step) => {
      if (!edited && !findChild(node, step.uci)) {
        this.#saveUndo(node);
        edited = true;
      }
      node = getOrAddChild(node, step);
      return node;
    });
    this.go(nodes[shown] ?? from, edited);
  }

  /**
   * Fetches the view of the position that results from playing `move` in the current position.
   * @param {Move} move
   */
  async fetchViewAfter(move) {
    const { fen, rules, moves } = positionOf(this.node);
    const view = await withRetries(this.positionSignal, () =>
      fetchView(fen, rules, [...moves, move.uci]),
    );
    return { ...view, ...move };
  }

  /** Deletes the current move, and all the moves after it. */
  prune() {
    const { node } = this;
    if (!node.parent) return;
    this.#saveUndo(node);
    node.parent.children = node.parent.children.filter((child) => child !== node);
    this.go(node.parent, true);
  }

  /** Promotes the current variation to the main line. */
  promote() {
    this.#saveUndo(this.node);
    for (const node of pathTo(this.node)) {
      const { parent } = node;
      if (parent) parent.children = [node, ...parent.children.filter((child) => child !== node)];
    }
    this.go(this.node, true);
  }

  undo() {
    // A move that is still on its way is not on the stack yet.
    if (this.#moving) return this.go(this.node);
    const before = this.#undoStack.pop();
    if (!before) return;
    for (const [node, children] of before.branches) node.children = children;
    this.tree = before.tree;
    this.go(before.node, true);
  }

  /**
   * Redraws the message, arrows and marks. A selected piece stays selected, and a temporary notice
   * stays unless the message has changed.
   */
  refresh() {
    if (this.#moving || this.#signal.aborted) return;
    const { message, arrows = [], marks = [] } = this.#hooks.display(this.node);
    this.board.annotate({ arrows, marks });
    this.#showMessage(message);
  }

  /** @param {boolean} edited */
  #show(edited) {
    const { node } = this;
    this.#hooks.onPositionShown(node, edited);
    const { message, locked, ...annotations } = this.#hooks.display(node);
    const view = node.view ?? placeholderView({ ...node, check: null });
    this.board.show(view, { player: locked || view.outcome ? null : "both", ...annotations });
    this.#showMessage(message);
  }

  /** @param {StatusMessage} message */
  #showMessage(message) {
    const json = JSON.stringify(message);
    if (json === this.#shownMessage) return;
    this.#shownMessage = json;
    this.statusBox.setStatus(message);
  }

  #renderTree() {
    this.moves.render(this.tree.root);
    const { note } = this.#hooks;
    if (note) for (const node of lineThrough(this.tree.root)) this.moves.annotate(node, note(node));
  }

  /** @param {TreeNode} node The edit may change the children of this node and of its ancestors. */
  #saveUndo(node) {
    /** @type {[TreeNode, TreeNode[]][]} */
    const branches = pathTo(node).map((step) => [step, [...step.children]]);
    this.#undoStack = this.#undoStack.slice(-UNDO_DEPTH);
    this.#undoStack.push({ tree: this.tree, node: this.node, branches });
  }

  /** @param {TreeNode} node */
  async #loadView(node) {
    const { positionSignal } = this;
    const { fen, rules, moves } = positionOf(node);
    try {
      await new Promise((resume) => setTimeout(resume, FETCH_DELAY_MS));
      const view = await withRetries(positionSignal, () => fetchView(fen, rules, moves));
      node.view = { ...view, uci: node.uci, san: node.san };
      this.#show(false);
    } catch (error) {
      if (!positionSignal.aborted) this.statusBox.showError("No move can be made here", error);
    }
  }

  /** @param {Move} move */
  async #move(move) {
    const { node, positionSignal } = this;
    playMoveSound(move.san);
    this.#moving = true;
    try {
      const taken = this.#hooks.attempt?.(move);
      if (taken) return await taken;
      const known = findChild(node, move.uci);
      if (known) return this.go(known);
      const view = await this.fetchViewAfter(move);
      this.#saveUndo(node);
      this.go(Object.assign(getOrAddChild(node, view), { view }), true);
    } catch (error) {
      if (positionSignal.aborted) return;
      this.go(node);
      this.statusBox.showError("The move was not played", error);
    }
  }

  /** @param {Promise<unknown>} work */
  #trackPending(work) {
    this.#pending = Promise.all([this.#pending, work]).then(() => {});
  }

  /**
   * Plays a typed move once pending requests are done, so that a fast typist's move applies to the
   * right position.
   * @param {string} text
   */
  async #type(text) {
    if (this.#hooks.load && isPositionOrGame(text)) {
      await this.#hooks.load(text);
      return true;
    }
    let awaited;
    while (awaited !== this.#pending) {
      awaited = this.#pending;
      await awaited;
    }
    return !this.#signal.aborted && this.board.type(text);
  }

  /**
   * Makes the Up and Down keys cycle through the current move's alternatives. Without alternatives,
   * the keys scroll as usual.
   */
  #bindVariationKeys() {
    const siblings = this.node.parent?.children ?? [];
    if (siblings.length < 2) return;
    const index = siblings.indexOf(this.node);
    onKey("ArrowDown", this.positionSignal, () => this.go(siblings[(index + 1) % siblings.length]));
    onKey("ArrowUp", this.positionSignal, () => this.go(siblings.at(index - 1) ?? this.node));
  }

  #flip() {
    this.board.orient(opposite(this.board.bottom));
    this.#hooks.onFlip?.();
  }
}
