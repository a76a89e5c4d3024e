// The card beside the board with the game's settings and time limits, the move list, and the
// buttons that step through the moves.

/** @import { Board } from "../../components/board/board.js" */
/** @import { StatusBox } from "../../components/status-box.js" */
/** @import { GameFull, Ply } from "../../types.js" */
/** @import { GameSnapshot } from "./status.js" */
import { button } from "../../components/buttons.js";
import { download } from "../../components/download.js";
import { moveForm } from "../../components/line-form.js";
import { MoveList } from "../../components/move-list.js";
import { MoveStepper } from "../../components/stepper.js";
import { html, setText } from "../../dom.js";
import { isRunning, describeLimits, withBotLimits } from "../../endings.js";
import { describeSettings, opposite } from "../../words.js";
import { hasBegun } from "./status.js";

export class MovesCard {
  element;
  #heading = html("h2");
  #limits = html("small", { class: "limits" });
  #moves;
  #stepper;
  #moveForm;
  #full;

  /**
   * @param {GameFull} full
   * @param {{ board: Board, statusBox: StatusBox, goToPly: (ply: number) => void, flip: () => void }} game
   * @param {AbortSignal} signal
   */
  constructor(full, { board, statusBox, goToPly, flip }, signal) {
    this.#full = full;
    this.#moves = new MoveList(goToPly);
    this.#stepper = new MoveStepper(goToPly, signal);
    this.#moveForm = full.you && moveForm(board);
    const save = () =>
      download(`game/export/${full.id}`, `${full.id}.pgn`).catch((error) =>
        statusBox.showError("The game was not downloaded", error),
      );
    this.#stepper.prepend(
      button("Flip the board", flip, { icon: "flip", iconOnly: true, repeats: true }),
    );
    this.#stepper.append(button("Download PGN", save, { icon: "save", iconOnly: true }));
    const head = html("div", { class: "card-head" }, this.#heading);
    this.element = html(
      "section",
      { class: "card moves-card grows" },
      head,
      this.#moves,
      this.#limits,
      this.#stepper,
      this.#moveForm,
    );
  }

  /** @param {GameSnapshot} snapshot */
  update(snapshot) {
    const { me, state, trap } = snapshot;
    const full = this.#full;
    const who = me
      ? `Game with ${full[opposite(me)].name}`
      : `${full.white.name} – ${full.black.name}`;
    setText(this.#heading, `${who} · ${describeSettings({ ...full, rated: trap.rated })}`);
    const { absence, move } = trap.limits;
    const [later, first] = hasBegun(snapshot) ? [move, null] : [null, move];
    const site = { firstMove: first, move: later, absence: me && absence[me] };
    const limits = withBotLimits(site, snapshot.botLimits, full);
    const playing = me !== null && isRunning(state.status);
    setText(this.#limits, playing ? describeLimits(limits) : "");
    if (this.#moveForm) this.#moveForm.inert = !playing;
  }

  /**
   * @param {Ply[]} plies
   * @param {number} current
   */
  show(plies, current) {
    this.#moves.show(plies, current);
    this.#stepper.show(current, plies.length - 1);
  }
}
