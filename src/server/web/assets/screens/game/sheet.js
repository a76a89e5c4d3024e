// The card beside the board: the game's terms and limits, its moves, and the means to step through them.

/** @import { Board } from "../../components/board/board.js" */
/** @import { Coach } from "../../components/coach.js" */
/** @import { GameFull, Ply } from "../../types.js" */
/** @import { Standing } from "./status.js" */
import { button } from "../../components/buttons.js";
import { download } from "../../components/download.js";
import { moveEntry } from "../../components/entry.js";
import { MoveList } from "../../components/move-list.js";
import { Stepper } from "../../components/stepper.js";
import { html, setText } from "../../dom.js";
import { isRunning, limitsOf } from "../../endings.js";
import { conditions, opposite } from "../../words.js";
import { hasBegun } from "./status.js";

export class Sheet {
  element;
  #heading = html("h2");
  #limits = html("small", { class: "limits" });
  #moves;
  #stepper;
  #entry;
  #full;

  /**
   * @param {GameFull} full
   * @param {{ board: Board, coach: Coach, look: (ply: number) => void, flip: () => void }} game
   * @param {AbortSignal} signal
   */
  constructor(full, { board, coach, look, flip }, signal) {
    this.#full = full;
    this.#moves = new MoveList(look);
    this.#stepper = new Stepper(look, signal);
    this.#entry = full.you && moveEntry(board);
    const save = () =>
      download(`game/export/${full.id}`, `${full.id}.pgn`).catch((error) =>
        coach.complain("The game was not downloaded", error),
      );
    this.#stepper.prepend(button("Flip the board", flip, { icon: "flip", bare: true }));
    this.#stepper.append(button("Download PGN", save, { icon: "save", bare: true }));
    const head = html("div", { class: "card-head" }, this.#heading);
    this.element = html(
      "section",
      { class: "card sheet grows" },
      head,
      this.#moves,
      this.#limits,
      this.#stepper,
      this.#entry,
    );
  }

  /** @param {Standing} standing */
  update(standing) {
    const { me, state, trap } = standing;
    const full = this.#full;
    const who = me
      ? `Game with ${full[opposite(me)].name}`
      : `${full.white.name} – ${full.black.name}`;
    setText(this.#heading, `${who} · ${conditions({ ...full, rated: trap.rated })}`);
    const { absence, move } = trap.limits;
    const [later, first] = hasBegun(standing) ? [move, null] : [null, move];
    const playing = me !== null && isRunning(state.status);
    setText(this.#limits, playing ? limitsOf(absence[me], later, first) : "");
    if (this.#entry) this.#entry.inert = !playing;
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
