// <trap-board>: an interactive board, which tracks the selected piece and turns gestures into
// moves. A move is legal or forbidden only because the `PositionView` lists it so. A screen may
// hold several boards.

/** @import { Color, ForbiddenCapture, Move, PiecePlacement, Square, PositionView } from "../../types.js" */
/** @import { StatusBox } from "../status-box.js" */
/** @import { Arrow, SquareMark } from "./board-svg.js" */
import { isPositionOrGame } from "../../pasting.js";
import { placeholderView } from "../../position-views.js";
import { ROLES } from "../../words.js";
import { watchGestures } from "./gestures.js";
import { SquareGrid } from "./grid.js";
import { escapeArrows, mark, positionMarks, selectionMarks, trapStatusMessage } from "./marks.js";
import * as messages from "./messages.js";
import { movesBetween, movesMatching } from "./moves.js";
import { BoardSvg } from "./board-svg.js";
import { isCastlingPremove, isPossiblePremove } from "./premoves.js";
import { askPromotion } from "./promotion.js";
import { cellOf, destination, origin, placementOf, turnOf } from "../../squares.js";

/**
 * @typedef {object} BoardListener
 * @property {(move: Move) => void} [move]
 *   Called with a legal move. The screen must then call `show`, with the new position or the old
 *   one.
 * @property {(capture: ForbiddenCapture) => void} [forbidden]
 */

/**
 * @typedef {object} EditorHandlers
 *   The position editor's handlers, which get raw taps and drops in place of moves.
 * @property {(square: Square) => void} tap
 * @property {(from: Square, to: Square | undefined) => void} drop
 *   `to` is undefined if the piece was dropped off the board.
 */

/**
 * @typedef {object} BoardAnnotations Arrows and marks that a screen adds to the board's own marks.
 * @property {Arrow[]} [arrows]
 * @property {SquareMark[]} [marks]
 */

/**
 * @typedef {object} BoardMode
 * @property {Color | "both" | null} [player]
 *   Whose pieces can be picked up. A single colour can also premove.
 * @property {EditorHandlers} [editor]
 * @property {ForbiddenCapture[]} [shownEscapes]
 *   Forbidden captures for which the target piece's escape arrows are drawn. By default these are
 *   drawn only when forbidden captures explain the game's outcome.
 */

export class Board extends HTMLElement {
  #statusBox;
  #listener;
  #svg = new BoardSvg();
  #grid = new SquareGrid();
  #view = placeholderView("");
  /**
   * The pieces as drawn. One move ahead of the server while the player's move is unconfirmed.
   * @type {PiecePlacement}
   */
  #placement = new Map();
  /** @type {Color} */
  #bottom = "white";
  /** Whose pieces can be picked up. @type {Color | null} */
  #player = null;
  #allowsPremoves = false;
  /** @type {Square | null} */
  #selected = null;
  /** The premove, which is tried when the player's turn comes. @type {[Square, Square] | null} */
  #premove = null;
  /**
   * Forbidden captures whose escape arrows stay for as long as this position shows, as in a mate.
   * @type {ForbiddenCapture[]}
   */
  #shownEscapes = [];
  /**
   * The forbidden capture that the player just tried. Its escape arrows show until the next
   * gesture.
   * @type {ForbiddenCapture | null}
   */
  #triedCapture = null;
  /** @type {BoardAnnotations} */
  #annotations = {};
  /** @type {EditorHandlers | undefined} */
  #editor;
  #awaitingView = false;
  #closePromotion = () => {};

  /**
   * @param {StatusBox} statusBox
   *   Explains why a capture is forbidden, or why a typed move was not played.
   * @param {BoardListener} listener
   */
  constructor(statusBox, listener = {}) {
    super();
    this.#statusBox = statusBox;
    this.#listener = listener;
    this.append(this.#svg.element, this.#grid.element);
    this.orient("white");
    watchGestures(this.#grid.element, {
      tap: (square) => (this.#editor ? this.#editor.tap(square) : this.#tap(square)),
      release: (square, wasSelected) => this.#release(square, wasSelected),
      pickUp: (square) => this.#pickUp(square),
      drag: (square, point) => square === this.#selected && this.#svg.drag(square, point),
      drop: (from, to) => this.#drop(from, to),
      cancel: () => this.#select(null),
    });
  }

  get bottom() {
    return this.#bottom;
  }

  /** @param {Color} bottom */
  orient(bottom) {
    this.#closePromotion();
    this.#bottom = bottom;
    this.#svg.orient(bottom);
    this.#svg.place(this.#placement, false);
    this.#draw();
  }

  /**
   * Shows a position. A selected or dragged piece stays selected, and a pending premove is tried.
   * @param {PositionView} view
   * @param {BoardMode & BoardAnnotations} options
   */
  show(view, { player = null, editor, shownEscapes, ...annotations } = {}) {
    this.#closePromotion();
    this.#view = view;
    this.#placement = placementOf(view.fen);
    this.#player = player === "both" ? turnOf(view.fen) : player;
    this.#editor = editor;
    this.#shownEscapes = shownEscapes ?? (view.outcome?.explanation ? view.forbidden : []);
    this.#triedCapture = null;
    this.#annotations = annotations;
    this.#awaitingView = false;
    if (this.#selected && !this.#isMine(this.#selected)) this.#selected = null;
    this.#allowsPremoves = player !== null && player !== "both";
    if (!this.#allowsPremoves) this.#premove = null;
    this.#svg.place(this.#placement, true);
    this.#draw();
    if (this.#premove && this.#isMyTurn) this.#playPremove(...this.#premove);
  }

  /** @type {(from: Square, to: Square) => void} */
  #playPremove(from, to) {
    this.#premove = null;
    const moves = movesBetween(this.#candidates, from, to);
    const unambiguous = moves.filter((move) => (move.uci[4] ?? "q") === "q");
    if (this.#tryMove(unambiguous, true)) return;
    this.#draw();
    this.#statusBox.showNotice(messages.droppedPremove(from, to, this.#view));
  }

  dropPremove() {
    this.#premove = null;
  }

  /**
   * Replaces the screen's arrows and marks. They last until the next `show` or move.
   * @param {BoardAnnotations} annotations
   */
  annotate(annotations) {
    this.#annotations = annotations;
    this.#draw();
  }

  /**
   * Plays a typed move. Returns false, and shows the reason, if the text does not identify a move
   * that the player can try.
   * @param {string} text
   */
  type(text) {
    const found = movesMatching(this.#candidates, text);
    const legal = found.filter((move) => !("victim" in move));
    const moves = legal.length > 0 ? legal : found;
    const refuse = (/** @type {string} */ why) => {
      this.#statusBox.showError(`“${text}” was not played`, why);
      return false;
    };
    if (isPositionOrGame(text)) {
      this.#statusBox.showNotice(messages.NOT_A_MOVE);
      return false;
    }
    if (this.#view.outcome) return refuse("The game is over in this position.");
    if (this.#awaitingView) return refuse("The last move is still on its way.");
    if (!this.#player) return refuse("No move can be made here.");
    if (!this.#isMyTurn) return refuse("It is not your move in this position.");
    if (new Set(moves.map(origin)).size !== 1)
      return refuse(messages.whyNotOneMove(moves, this.#view));
    this.#select(null);
    return this.#tryMove(moves, true);
  }

  get #isMyTurn() {
    return this.#player === turnOf(this.#view.fen) && !this.#awaitingView;
  }

  /** @returns {(Move | ForbiddenCapture)[]} */
  get #candidates() {
    return [...this.#view.legal, ...this.#view.forbidden];
  }

  /** @param {Square} square */
  #isMine(square) {
    const piece = this.#placement.get(square);
    return piece !== undefined && (this.#editor !== undefined || piece.color === this.#player);
  }

  /** @param {Square} square */
  #pickUp(square) {
    if (!this.#isMine(square) || this.#castlesWith(square)) return false;
    this.#select(square);
    return true;
  }

  /**
   * Whether the selected piece is a king that castles, now or as a premove, with the own piece on
   * `square`.
   * @param {Square} square
   */
  #castlesWith(square) {
    const from = this.#selected;
    if (!from) return false;
    if (this.#isMyTurn) return movesBetween(this.#view.legal, from, square).length > 0;
    return this.#allowsPremoves && isCastlingPremove(this.#placement, this.#view.fen, from, square);
  }

  /** @param {Square} square */
  #tap(square) {
    const from = this.#selected;
    if (square === from) this.#select(null);
    else if (this.#pickUp(square)) this.#announceMoves(square);
    else if (!from) this.#inspect(square);
    else if (this.#move(from, square, true)) return;
    else if (this.#placement.has(square)) this.#inspect(square);
    else this.#explainNoMove(from, square);
  }

  /**
   * Handles a piece that was pressed and released without being dragged.
   * @param {Square} square
   * @param {boolean} wasSelected Whether the piece was already selected before the press.
   */
  #release(square, wasSelected) {
    if (wasSelected || this.#editor) this.#select(null);
    this.#editor?.tap(square);
  }

  /**
   * @param {Square} from
   * @param {Square | undefined} to
   */
  #drop(from, to) {
    this.#svg.endDrag();
    if (from !== this.#selected || to === from) return;
    if (this.#editor) {
      this.#select(null);
      this.#editor.drop(from, to);
    } else if (!to) this.#select(null);
    else if (!this.#move(from, to, false)) this.#explainNoMove(from, to);
  }

  /** @type {(from: Square, to: Square) => void} */
  #explainNoMove(from, to) {
    const role = this.#placement.get(from)?.role;
    if (!role) return;
    if (this.#isMyTurn && this.#view.check)
      this.#statusBox.showNotice(messages.ignoresCheck(role, from, to));
    else if (!this.#isMyTurn && this.#allowsPremoves)
      this.#statusBox.showNotice(messages.impossiblePremove(role, from, to));
  }

  /**
   * Tries the move, or stores it as a premove. Returns false if no legal or forbidden move connects
   * the squares, or if none could after the opponent's move.
   * @param {Square} from
   * @param {Square} to
   * @param {boolean} slide
   */
  #move(from, to, slide) {
    this.#select(null);
    if (this.#isMyTurn) return this.#tryMove(movesBetween(this.#candidates, from, to), slide);
    if (!this.#allowsPremoves || !isPossiblePremove(this.#placement, this.#view.fen, from, to))
      return false;
    this.#premove = [from, to];
    this.#draw();
    return true;
  }

  /**
   * @param {(Move | ForbiddenCapture)[]} moves
   *   Moves with the same origin and destination: several only for a promotion.
   * @param {boolean} slide
   */
  #tryMove(moves, slide) {
    const [move] = moves;
    if (!move || !this.#player) return false;
    if ("victim" in move) {
      this.#explain(move, "That capture is not allowed");
      this.#listener.forbidden?.(move);
    } else if (moves.length > 1) {
      const cell = cellOf(destination(move), this.#bottom);
      const answer = (/** @type {Move | undefined} */ chosen) => chosen && this.#play(chosen, true);
      this.#closePromotion = askPromotion(this, this.#player, cell, moves, answer);
    } else {
      this.#play(move, slide);
    }
    return true;
  }

  /**
   * Moves the piece without waiting for the server. The next `show` moves a castling rook or
   * removes a pawn taken en passant.
   * @param {Move} move
   * @param {boolean} slide
   */
  #play(move, slide) {
    const piece = this.#placement.get(origin(move));
    if (!piece) return;
    this.#placement = new Map(this.#placement);
    this.#placement.delete(origin(move));
    this.#placement.set(destination(move), { ...piece, role: ROLES[move.uci[4]] ?? piece.role });
    const trapped = this.#view.trapped.filter(
      (square) => ![origin(move), destination(move)].includes(square),
    );
    this.#view = { ...this.#view, ...move, check: null, legal: [], forbidden: [], trapped };
    this.#awaitingView = true;
    this.#annotations = {};
    this.#shownEscapes = [];
    this.#svg.place(this.#placement, slide);
    this.#draw();
    this.#listener.move?.(move);
  }

  /**
   * Explains why a piece that the player cannot move is trapped or free.
   * @param {Square} square
   */
  #inspect(square) {
    this.#select(null);
    const piece = this.#placement.get(square);
    // With neither legal moves nor an outcome, the view is a placeholder that the server has not
    // filled in yet.
    if (this.#view.legal.length === 0 && !this.#view.outcome) return;
    const capture = this.#view.forbidden.find(({ victim }) => victim === square);
    if (capture) this.#explain(capture, `The ${piece?.role} on ${square} is free`);
    else if (piece && piece.role !== "king")
      this.#statusBox.showNotice(trapStatusMessage(this.#view, square, piece));
  }

  /**
   * @param {ForbiddenCapture} capture
   * @param {string} title
   */
  #explain(capture, title) {
    this.#triedCapture = capture;
    this.#draw();
    this.#statusBox.showNotice({ tone: "escape", title, text: capture.text });
  }

  /** @param {Square | null} square */
  #select(square) {
    this.#closePromotion();
    this.#selected = square;
    this.#premove = this.#triedCapture = null;
    this.#statusBox.clearNotice();
    this.#draw();
  }

  /** @param {Square} square */
  #announceMoves(square) {
    this.#statusBox.announce(
      messages.pickedUp(this.#placement.get(square)?.role ?? "", square, this.#view),
    );
  }

  #draw() {
    const explained = this.#triedCapture ? [this.#triedCapture] : this.#shownEscapes;
    const marks = [
      ...positionMarks(this.#view),
      ...mark("free", ...explained.map(({ victim }) => victim)),
      ...(this.#annotations.marks ?? []),
      ...mark("premove", ...(this.#premove ?? [])),
      ...(this.#selected ? selectionMarks(this.#view, this.#selected) : []),
    ];
    if (!this.#selected) this.#svg.endDrag();
    this.#svg.annotate(marks, [...escapeArrows(explained), ...(this.#annotations.arrows ?? [])]);
    this.#grid.label(this.#bottom, this.#placement, marks, (square) => this.#isMine(square));
  }
}

customElements.define("trap-board", Board);
