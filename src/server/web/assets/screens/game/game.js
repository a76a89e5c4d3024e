// One game on the screen: keeps the board, the clocks and the other parts in step with the stream.

/** @import { Bot, Color, GameEvent, GameFull, Message, Push, State } from "../../types.js" */
/** @import { Standing } from "./status.js" */
import { Board } from "../../components/board/board.js";
import { arrow } from "../../components/board/marks.js";
import { placementOf } from "../../squares.js";
import { linkButton } from "../../components/buttons.js";
import { Coach } from "../../components/coach.js";
import { Deck } from "../../components/deck.js";
import { stage } from "../../components/stage.js";
import { isAborted, isRunning } from "../../endings.js";
import { Line } from "../../line.js";
import { knock } from "../../sound.js";
import { setTitle } from "../../title.js";
import { opposite } from "../../words.js";
import { Actions } from "./actions.js";
import { afterRow } from "./after.js";
import { Courier } from "./courier.js";
import { giveHint } from "./hint.js";
import { Seats, isDeleted } from "./seats.js";
import { Sheet } from "./sheet.js";
import { lookingBack, statusOf } from "./status.js";
import { playersChat } from "./talk.js";

/** Stepping faster than this passes positions by without asking the server about them. */
const LINGER_MS = 80;

export class Game {
  element;
  /** @readonly @type {Color | null} */
  me;
  /** @type {Standing | null} */
  #standing = null;
  /** The earlier position being looked at, or null to follow the game. @type {number | null} */
  #reviewed = null;
  #lingering = 0;
  #coach = new Coach();
  #board = new Board(this.#coach, { move: (move) => this.#send(move) });
  #full;
  #againstBot;
  #line;
  #courier;
  #seats;
  #sheet;
  #actions;
  /** A spectator gets the buttons only once the game is over. */
  #gallery;
  #review;
  #chat;
  #signal;

  /**
   * @param {GameFull} full
   * @param {Bot} bot
   * @param {AbortSignal} signal
   */
  constructor(full, bot, signal) {
    const [me, board, coach] = [(this.me = full.you), this.#board, this.#coach];
    this.#full = full;
    this.#signal = signal;
    this.#review = linkButton("Review", `#review/${full.id}`);
    this.#againstBot = me !== null && full[opposite(me)].name === bot.name;
    this.#line = new Line(full.trapRules);
    this.#seats = new Seats(full, bot);
    const rejected = (/** @type {unknown} */ error) => {
      board.dropPremove();
      this.#draw();
      coach.complain("Your move was refused", error);
    };
    this.#courier = new Courier(full.id, { late: () => this.#draw(), rejected }, signal);
    const look = (/** @type {number} */ ply) => this.#look(ply);
    const flip = () => this.#orient(opposite(board.bottom));
    this.#sheet = new Sheet(full, { board, coach, look, flip }, signal);

    const after = afterRow(
      full,
      () => this.#standing?.trap ?? full.trap,
      this.#againstBot,
      coach,
      signal,
    );
    after.lastChild?.before(this.#review);
    const hint = this.#againstBot ? () => this.#hint() : null;
    this.#actions = me && new Actions(full.id, me, coach, { hint, after });
    this.#gallery = me ? null : { deck: new Deck(after), after };
    const hasChat = me !== null && !isDeleted(full[opposite(me)]);
    this.#chat = hasChat ? playersChat(full, me, this.#againstBot) : null;
    const { top, bottom } = this.#seats;
    const actions = (this.#actions ?? this.#gallery)?.deck;
    this.element = stage("game", {
      top,
      board,
      bottom,
      coach,
      actions,
      panel: [this.#sheet.element],
      aside: [this.#chat],
    });
    this.#orient(me ?? "white");
  }

  /** @param {GameEvent} event */
  handle(event) {
    if (event.type === "gameFull") {
      // If the opponent is still away, a new connection says so next.
      this.handle({ type: "opponentGone", gone: false });
      this.#chat?.catchUp(event.chat ?? []);
      this.#update(event.state, event.trap);
    } else if (event.type === "gameState") {
      this.#update(event, event.trap);
    } else if (event.type === "chatLine") {
      this.#chat?.add({ user: event.username, text: event.text });
    } else if (event.type === "opponentGone" && this.#standing) {
      this.#actions?.allowClaim(event.gone && event.claimWinInSeconds === 0);
      this.#stand({ ...this.#standing, opponentGone: event.gone });
    }
  }

  /**
   * @param {State} state
   * @param {Push} trap
   */
  #update(state, trap) {
    const line = this.#line;
    const moved = state.moves !== this.#standing?.state.moves;
    if (moved || state.status !== this.#standing?.state.status) {
      line.set([...line.plies.slice(0, trap.from), ...trap.plies], trap.shown);
    }
    const { me } = this;
    /** @type {Standing} */
    const standing = {
      state,
      trap,
      view: line.view(line.length),
      plies: line.length,
      me,
      name: (color) => (color === me ? "You" : this.#full[color].name),
      againstBot: this.#againstBot,
      opponentGone: this.#standing?.opponentGone ?? false,
    };
    this.#seats.update(standing);
    this.#stand(standing);
  }

  /** @param {Standing} now */
  #stand(now) {
    const before = this.#standing;
    this.#standing = now;
    this.#sheet.update(now);
    if (now.view !== before?.view) {
      if (before && now.plies > before.plies && !this.#courier.move) knock(now.view.san ?? "");
      if (before && now.plies < before.plies) this.#board.dropPremove();
      this.#courier.forget();
      // A spectator who is looking back stays there; a player is brought to the new position.
      if (this.me || (this.#reviewed ?? 0) >= now.plies) this.#reviewed = null;
      this.#draw();
    } else if (statusOf(now).title !== statusOf(before).title) {
      // The board is left be: the player may be choosing a promotion.
      this.#tell(now);
    }
    this.#review.hidden = now.plies === 0 || isAborted(now.state.status);
    this.#actions?.update(now);
    if (!isRunning(now.state.status)) this.#gallery?.deck.show(this.#gallery.after);
  }

  #draw() {
    const standing = this.#standing;
    if (!standing || this.#signal.aborted) return;
    const ply = this.#reviewed ?? standing.plies;
    const view = this.#line.view(ply);
    const pending = this.#reviewed === null && this.#courier.move;
    this.#tell(standing);
    this.#sheet.show(this.#line.plies, ply);
    this.#seats.showMaterial(placementOf(view.fen));
    const playing = this.#reviewed === null && isRunning(standing.state.status) && !pending;
    this.#board.show(view, {
      player: playing ? this.me : null,
      arrows: pending ? [arrow(pending.uci, "faint")] : [],
    });
  }

  /** @param {Standing} standing */
  #tell(standing) {
    const { move, late } = this.#courier;
    const text = `The server has not confirmed ${move?.san}. It is sent again until it does.`;
    /** @type {Message} */
    const status = late
      ? { tone: "problem", title: "Sending your move", text }
      : statusOf(standing);
    const playing = this.me !== null && isRunning(standing.state.status);
    setTitle(status.title);
    this.#coach.state(
      this.#reviewed === null ? status : lookingBack(this.#line.plies, this.#reviewed, playing),
    );
  }

  /** @param {number} ply */
  #look(ply) {
    this.#reviewed = ply < this.#line.length ? ply : null;
    this.#draw();
    clearTimeout(this.#lingering);
    this.#lingering = setTimeout(async () => {
      // Without its marks the position still shows, so a failure needs no word.
      const learnt = await this.#line.analyse(ply).catch(() => false);
      if (learnt && this.#reviewed === ply) this.#draw();
    }, LINGER_MS);
  }

  /** @param {import("../../types.js").Move} move */
  #send(move) {
    knock(move.san);
    void this.#courier.send(move, this.#line.length);
  }

  #hint() {
    if (this.#reviewed !== null) this.#look(this.#line.length);
    const fenToMove = () =>
      (this.#reviewed === null && !this.#courier.move && this.#standing?.view.fen) || null;
    return giveHint(this.#full.id, this.#board, this.#coach, fenToMove);
  }

  /** @param {Color} bottom */
  #orient(bottom) {
    this.#board.orient(bottom);
    this.#seats.orient(bottom);
  }
}
