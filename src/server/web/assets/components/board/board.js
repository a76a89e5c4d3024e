// <trap-board>: what is selected, and what a gesture comes to. A screen may hold several.
// It knows no rules. A move is legal or forbidden only because the view lists it so.

/** @import { Color, Forbidden, Move, Placement, Square, View } from "../../types.js" */
/** @import { Coach } from "../coach.js" */
/** @import { Arrow, Mark } from "./picture.js" */
import { bareView } from "../../line.js";
import { ROLES, alternatives, capitalised } from "../../words.js";
import { watchGestures } from "./gestures.js";
import { Grid } from "./grid.js";
import { escapeArrows, mark, positionMarks, selectionMarks, verdict } from "./marks.js";
import { between, named } from "./moves.js";
import { Picture } from "./picture.js";
import { askPromotion } from "./promotion.js";
import { cellOf, destination, origin, placementOf, turnOf } from "../../squares.js";

/**
 * @typedef {object} Listener
 * @property {(move: Move) => void} [move] The screen must then show a new view, or the old one again.
 * @property {(capture: Forbidden) => void} [forbidden]
 */

/**
 * @typedef {object} Editor Takes the gestures as they come, with no regard to moves.
 * @property {(square: Square) => void} tap
 * @property {(from: Square, to: Square | undefined) => void} drop `to` is missing off the board.
 */

/**
 * @typedef {object} Drawings What a screen adds to the board's own marks.
 * @property {Arrow[]} [arrows]
 * @property {Mark[]} [marks]
 */

/**
 * @typedef {object} Mode
 * @property {Color | "both" | null} [player] Whose pieces can be picked up. One colour can also move in advance.
 * @property {Editor} [editor]
 * @property {Forbidden[]} [illustrated] Captures whose escapes are drawn. By default, those that make a mate.
 */

export class Board extends HTMLElement {
  #coach;
  #listener;
  #picture = new Picture();
  #grid = new Grid();
  #view = bareView("");
  /** Runs one move ahead of the view while that move is on its way. @type {Placement} */
  #placement = new Map();
  /** @type {Color} */
  #bottom = "white";
  /** Whose pieces can be picked up. @type {Color | null} */
  #player = null;
  /** @type {Square | null} */
  #selected = null;
  /** A move made in advance, tried when the player's turn comes. @type {[Square, Square] | null} */
  #premove = null;
  /** Captures whose escapes belong to the view, as in a mate. @type {Forbidden[]} */
  #illustrated = [];
  /** The capture just tried, whose escapes show until the next touch. @type {Forbidden | null} */
  #tried = null;
  /** @type {Drawings} */
  #drawings = {};
  /** @type {Editor | undefined} */
  #editor;
  #awaitingView = false;
  #closePromotion = () => {};

  /**
   * @param {Coach} coach Says why a capture is forbidden, or a typed move not understood.
   * @param {Listener} listener
   */
  constructor(coach, listener = {}) {
    super();
    this.#coach = coach;
    this.#listener = listener;
    this.append(this.#picture.element, this.#grid.element);
    this.orient("white");
    watchGestures(this.#grid.element, {
      tap: (square) => (this.#editor ? this.#editor.tap(square) : this.#tap(square)),
      release: (square, again) => this.#release(square, again),
      grasp: (square) => this.#grasp(square),
      carry: (square, point) => square === this.#selected && this.#picture.carry(square, point),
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
    this.#picture.orient(bottom);
    this.#picture.place(this.#placement, false);
    this.#draw();
  }

  /**
   * Shows a position. A piece in the player's hand stays there, and a move made in advance is tried.
   * @param {View} view
   * @param {Mode & Drawings} options
   */
  show(view, { player = null, editor, illustrated, ...drawings } = {}) {
    this.#closePromotion();
    this.#view = view;
    this.#placement = placementOf(view.fen);
    this.#player = player === "both" ? turnOf(view.fen) : player;
    this.#editor = editor;
    this.#illustrated = illustrated ?? (view.outcome?.explanation ? view.forbidden : []);
    this.#tried = null;
    this.#drawings = drawings;
    this.#awaitingView = false;
    if (this.#selected && !this.#isMine(this.#selected)) this.#selected = null;
    if (!player || player === "both") this.#premove = null;
    this.#picture.place(this.#placement, true);
    this.#draw();
    if (this.#premove && this.#isMyTurn) {
      const moves = between(this.#candidates, ...this.#premove);
      this.#premove = null;
      const unambiguous = moves.filter((move) => (move.uci[4] ?? "q") === "q");
      if (!this.#attempt(unambiguous, true)) this.#draw();
    }
  }

  dropPremove() {
    this.#premove = null;
  }

  /**
   * Replaces the screen's arrows and marks, which last until the next view or move.
   * @param {Drawings} drawings
   */
  annotate(drawings) {
    this.#drawings = drawings;
    this.#draw();
  }

  /**
   * Plays a typed move, and says whether it was understood.
   * @param {string} text
   */
  type(text) {
    const found = named(this.#candidates, text);
    const legal = found.filter((move) => !("victim" in move));
    const moves = legal.length > 0 ? legal : found;
    const refuse = (/** @type {string} */ why) => {
      this.#coach.complain(`“${text}” was not played`, why);
      return false;
    };
    if (this.#view.outcome) return refuse("The game is over in this position.");
    if (this.#awaitingView) return refuse("The last move is still on its way.");
    if (!this.#player) return refuse("No move can be made here.");
    if (!this.#isMyTurn) return refuse("It is not your move in this position.");
    if (moves.length === 0)
      return refuse("No legal move is written so. Type one like Nf3, g1f3 or O-O.");
    if (new Set(moves.map(origin)).size > 1) {
      return refuse(`It could mean ${alternatives(moves.map((move) => move.san))}.`);
    }
    this.#select(null);
    return this.#attempt(moves, true);
  }

  get #isMyTurn() {
    return this.#player === turnOf(this.#view.fen) && !this.#awaitingView;
  }

  /** @returns {(Move | Forbidden)[]} */
  get #candidates() {
    return [...this.#view.legal, ...this.#view.forbidden];
  }

  /** @param {Square} square */
  #isMine(square) {
    const piece = this.#placement.get(square);
    return piece !== undefined && (this.#editor !== undefined || piece.color === this.#player);
  }

  /** @param {Square} square */
  #grasp(square) {
    const castles =
      this.#selected && this.#isMyTurn && between(this.#view.legal, this.#selected, square)[0];
    if (castles || !this.#isMine(square)) return false;
    this.#select(square);
    return true;
  }

  /** @param {Square} square */
  #tap(square) {
    const from = this.#selected;
    if (square === from) this.#select(null);
    else if (this.#grasp(square)) this.#announceMoves(square);
    else if (!from || !this.#move(from, square, true)) this.#inspect(square);
  }

  /**
   * A piece was pressed and let go where it stood.
   * @param {Square} square
   * @param {boolean} again Whether it was selected before.
   */
  #release(square, again) {
    if (again || this.#editor) this.#select(null);
    this.#editor?.tap(square);
  }

  /**
   * @param {Square} from
   * @param {Square | undefined} to
   */
  #drop(from, to) {
    this.#picture.emptyHand();
    if (from !== this.#selected || to === from) return;
    if (this.#editor) {
      this.#select(null);
      this.#editor.drop(from, to);
    } else if (to) this.#move(from, to, false);
    else this.#select(null);
  }

  /**
   * Says whether anything came of the move.
   * @param {Square} from
   * @param {Square} to
   * @param {boolean} slide
   */
  #move(from, to, slide) {
    this.#select(null);
    if (this.#isMyTurn) return this.#attempt(between(this.#candidates, from, to), slide);
    this.#premove = [from, to];
    this.#draw();
    return true;
  }

  /**
   * @param {(Move | Forbidden)[]} moves All between the same two squares.
   * @param {boolean} slide
   */
  #attempt(moves, slide) {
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
   * Moves the piece at once. The next view adds the rest: a castling rook, a pawn taken en passant.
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
    this.#drawings = {};
    this.#illustrated = [];
    this.#picture.place(this.#placement, slide);
    this.#draw();
    this.#listener.move?.(move);
  }

  /**
   * Says why a piece that the player cannot move is trapped or free.
   * @param {Square} square
   */
  #inspect(square) {
    this.#select(null);
    const piece = this.#placement.get(square);
    // A view with neither moves nor an outcome is still waiting for its marks.
    if (this.#view.legal.length === 0 && !this.#view.outcome) return;
    const capture = this.#view.forbidden.find(({ victim }) => victim === square);
    if (capture) this.#explain(capture, `The ${piece?.role} on ${square} is free`);
    else if (piece && piece.role !== "king") this.#coach.remark(verdict(this.#view, square, piece));
  }

  /**
   * @param {Forbidden} capture
   * @param {string} title
   */
  #explain(capture, title) {
    this.#tried = capture;
    this.#draw();
    this.#coach.remark({ tone: "escape", title, text: capture.text });
  }

  /** @param {Square | null} square */
  #select(square) {
    this.#closePromotion();
    this.#selected = square;
    this.#premove = this.#tried = null;
    this.#coach.dropRemark();
    this.#draw();
  }

  /** @param {Square} square */
  #announceMoves(square) {
    const targets = new Set(
      this.#view.legal.filter((move) => origin(move) === square).map(destination),
    );
    const choice =
      targets.size > 0 ? `It can go to ${alternatives([...targets])}.` : "It cannot move now.";
    this.#coach.announce(
      `${capitalised(this.#placement.get(square)?.role ?? "")} picked up. ${choice}`,
    );
  }

  #draw() {
    const explained = this.#tried ? [this.#tried] : this.#illustrated;
    const marks = [
      ...positionMarks(this.#view),
      ...mark("free", ...explained.map(({ victim }) => victim)),
      ...(this.#drawings.marks ?? []),
      ...mark("premove", ...(this.#premove ?? [])),
      ...(this.#selected ? selectionMarks(this.#view, this.#selected) : []),
    ];
    if (!this.#selected) this.#picture.emptyHand();
    this.#picture.annotate(marks, [...escapeArrows(explained), ...(this.#drawings.arrows ?? [])]);
    this.#grid.label(this.#bottom, this.#placement, marks, (square) => this.#isMine(square));
  }
}

customElements.define("trap-board", Board);
