// The view of one game. It updates the board, clocks, moves, buttons and chat from the game's
// events.

/** @import { BotInfo, Color, GameEvent, GameFull, StatusMessage, GameExtras, GameStateFields } from "../../types.js" */
/** @import { GameSnapshot } from "./status.js" */
import { Board } from "../../components/board/board.js";
import { arrow } from "../../components/board/marks.js";
import { placementOf } from "../../squares.js";
import { linkButton } from "../../components/buttons.js";
import { StatusBox } from "../../components/status-box.js";
import { RowSwitcher } from "../../components/row-switcher.js";
import { boardLayout } from "../../components/board-layout.js";
import { isAborted, isRunning } from "../../endings.js";
import { PositionHistory } from "../../position-views.js";
import { playMoveSound } from "../../sound.js";
import { setTitle } from "../../title.js";
import { opposite } from "../../words.js";
import { GameActions } from "./actions.js";
import { postGameRow } from "./post-game.js";
import { MoveSender } from "./move-sender.js";
import { giveHint } from "./hint.js";
import { PlayerBars, isDeleted } from "./player-bars.js";
import { MovesCard } from "./moves-card.js";
import { earlierPositionMessage, statusOf } from "./status.js";
import { playersChat } from "./chat.js";

/**
 * How long a position must stay on the board before its view is fetched, so that fast stepping
 * sends no requests.
 */
const FETCH_DELAY_MS = 80;

export class GameView {
  element;
  /** @readonly @type {Color | null} */
  me;
  /** @type {GameSnapshot | null} */
  #snapshot = null;
  /**
   * The ply of the earlier position on the board, or null while the board shows the current
   * position.
   * @type {number | null}
   */
  #viewedPly = null;
  #fetchTimer = 0;
  #statusBox = new StatusBox();
  #board = new Board(this.#statusBox, { move: (move) => this.#send(move) });
  #full;
  #againstBot;
  #botLimits;
  #history;
  #moveSender;
  #playerBars;
  #movesCard;
  #actions;
  /** A spectator's buttons, which are shown only once the game is over. */
  #spectatorButtons;
  #review;
  #chat;
  #signal;

  /**
   * @param {GameFull} full
   * @param {BotInfo} bot
   * @param {AbortSignal} signal
   */
  constructor(full, bot, signal) {
    const me = full.you;
    const board = this.#board;
    const statusBox = this.#statusBox;
    this.me = me;
    this.#full = full;
    this.#signal = signal;
    this.#review = linkButton("Review", `#review/${full.id}`);
    this.#againstBot = me !== null && full[opposite(me)].name === bot.name;
    this.#botLimits = this.#againstBot ? bot.limits : null;
    this.#history = new PositionHistory(full.trapRules);
    this.#playerBars = new PlayerBars(full, bot);
    const rejected = (/** @type {unknown} */ error) => {
      board.dropPremove();
      this.#draw();
      statusBox.showError("Your move was refused", error);
    };
    this.#moveSender = new MoveSender(full.id, { late: () => this.#draw(), rejected }, signal);
    const goToPly = (/** @type {number} */ ply) => this.#goToPly(ply);
    const flip = () => this.#orient(opposite(board.bottom));
    this.#movesCard = new MovesCard(full, { board, statusBox, goToPly, flip }, signal);

    const after = postGameRow(
      full,
      () => this.#snapshot?.trap ?? full.trap,
      this.#againstBot,
      statusBox,
      signal,
    );
    after.lastChild?.before(this.#review);
    const hint = this.#againstBot ? () => this.#hint() : null;
    this.#actions = me && new GameActions(full.id, me, statusBox, { hint, after });
    this.#spectatorButtons = me ? null : { rowSwitcher: new RowSwitcher(after), after };
    const hasChat = me !== null && !isDeleted(full[opposite(me)]);
    this.#chat = hasChat ? playersChat(full, me, this.#againstBot) : null;
    const { top, bottom } = this.#playerBars;
    const actions = (this.#actions ?? this.#spectatorButtons)?.rowSwitcher;
    this.element = boardLayout("game", {
      top,
      board,
      bottom,
      statusBox,
      actions,
      panel: [this.#movesCard.element],
      aside: [this.#chat],
    });
    this.#orient(me ?? "white");
  }

  /** @param {GameEvent} event */
  handle(event) {
    if (event.type === "gameFull") {
      // Assume that the opponent is present. If not, the server sends `opponentGone` right after
      // `gameFull`.
      this.handle({ type: "opponentGone", gone: false });
      this.#chat?.syncHistory(event.chat ?? []);
      this.#update(event.state, event.trap);
    } else if (event.type === "gameState") {
      this.#update(event, event.trap);
    } else if (event.type === "chatLine") {
      this.#chat?.add({ user: event.username, text: event.text });
    } else if (event.type === "opponentGone" && this.#snapshot) {
      this.#actions?.allowClaim(event.gone && event.claimWinInSeconds === 0);
      this.#applySnapshot({ ...this.#snapshot, opponentGone: event.gone });
    }
  }

  /**
   * @param {GameStateFields} state
   * @param {GameExtras} trap
   */
  #update(state, trap) {
    const history = this.#history;
    const moved = state.moves !== this.#snapshot?.state.moves;
    if (moved || state.status !== this.#snapshot?.state.status) {
      history.set([...history.plies.slice(0, trap.from), ...trap.plies], trap.shown);
    }
    const { me } = this;
    /** @type {GameSnapshot} */
    const snapshot = {
      state,
      trap,
      view: history.view(history.length),
      plies: history.length,
      me,
      name: (color) => (color === me ? "You" : this.#full[color].name),
      againstBot: this.#againstBot,
      botLimits: this.#botLimits,
      opponentGone: this.#snapshot?.opponentGone ?? false,
    };
    this.#playerBars.update(snapshot);
    this.#applySnapshot(snapshot);
  }

  /** @param {GameSnapshot} now */
  #applySnapshot(now) {
    const before = this.#snapshot;
    this.#snapshot = now;
    this.#movesCard.update(now);
    if (now.view !== before?.view) {
      if (before && now.plies > before.plies && !this.#moveSender.move)
        playMoveSound(now.view.san ?? "");
      if (before && now.plies < before.plies) this.#board.dropPremove();
      this.#moveSender.clear();
      // A player jumps to the new position. A spectator who is viewing an earlier position stays
      // there.
      if (this.me || (this.#viewedPly ?? 0) >= now.plies) this.#viewedPly = null;
      this.#draw();
    } else if (statusOf(now).title !== statusOf(before).title) {
      // Update only the status. Redrawing the board would close an open promotion dialog.
      this.#showStatus(now);
    }
    this.#review.hidden = now.plies === 0 || isAborted(now.state.status);
    this.#actions?.update(now);
    if (!isRunning(now.state.status))
      this.#spectatorButtons?.rowSwitcher.show(this.#spectatorButtons.after);
  }

  #draw() {
    const snapshot = this.#snapshot;
    if (!snapshot || this.#signal.aborted) return;
    const ply = this.#viewedPly ?? snapshot.plies;
    const view = this.#history.view(ply);
    const pending = this.#viewedPly === null && this.#moveSender.move;
    this.#showStatus(snapshot);
    this.#movesCard.show(this.#history.plies, ply);
    this.#playerBars.showMaterial(placementOf(view.fen));
    const playing = this.#viewedPly === null && isRunning(snapshot.state.status) && !pending;
    this.#board.show(view, {
      player: playing ? this.me : null,
      arrows: pending ? [arrow(pending.uci, "faint")] : [],
    });
  }

  /** @param {GameSnapshot} snapshot */
  #showStatus(snapshot) {
    const { move, late } = this.#moveSender;
    const text = `The server has not confirmed ${move?.san}. It is sent again until it does.`;
    /** @type {StatusMessage} */
    const status = late
      ? { tone: "problem", title: "Sending your move", text }
      : statusOf(snapshot);
    const playing = this.me !== null && isRunning(snapshot.state.status);
    setTitle(status.title);
    this.#statusBox.setStatus(
      this.#viewedPly === null
        ? status
        : earlierPositionMessage(this.#history.plies, this.#viewedPly, playing),
    );
  }

  /** @param {number} ply */
  #goToPly(ply) {
    this.#viewedPly = ply < this.#history.length ? ply : null;
    this.#draw();
    clearTimeout(this.#fetchTimer);
    this.#fetchTimer = setTimeout(async () => {
      // Ignore a failure: the position still shows, only without its lock icons.
      const loaded = await this.#history.loadView(ply).catch(() => false);
      if (loaded && this.#viewedPly === ply) this.#draw();
    }, FETCH_DELAY_MS);
  }

  /** @param {import("../../types.js").Move} move */
  #send(move) {
    playMoveSound(move.san);
    void this.#moveSender.send(move, this.#history.length);
  }

  #hint() {
    if (this.#viewedPly !== null) this.#goToPly(this.#history.length);
    const fenToMove = () =>
      (this.#viewedPly === null && !this.#moveSender.move && this.#snapshot?.view.fen) || null;
    return giveHint(this.#full.id, this.#board, this.#statusBox, fenToMove, this.#signal);
  }

  /** @param {Color} bottom */
  #orient(bottom) {
    this.#board.orient(bottom);
    this.#playerBars.orient(bottom);
  }
}
