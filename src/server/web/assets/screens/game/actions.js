// A player's buttons during a game: hint, takeback, draw and resign. A yes/no prompt replaces them
// while an offer or a confirmation is pending.

/** @import { StatusBox } from "../../components/status-box.js" */
/** @import { Color, GameStateFields } from "../../types.js" */
/** @import { GameSnapshot } from "./status.js" */
import * as api from "../../api.js";
import { turnOf } from "../../squares.js";
import { button, setLabel, setAvailable, ignoreClicksBriefly } from "../../components/buttons.js";
import { RowSwitcher } from "../../components/row-switcher.js";
import { html, setText } from "../../dom.js";
import { isRunning } from "../../endings.js";
import { HttpError } from "../../http.js";
import { opposite, plural } from "../../words.js";
import { hasBegun } from "./status.js";

/**
 * @typedef {"draw" | "takeback"} OfferKind
 * @typedef {[label: string, action?: () => unknown]} PromptButton
 * @typedef {{ text: string, yes: PromptButton, no: PromptButton }} YesNoPrompt
 */

/** @type {OfferKind[]} */
const OFFERS = ["draw", "takeback"];

/** @type {(state: GameStateFields, color: Color, offer: OfferKind) => boolean} */
const isOffering = (state, color, offer) =>
  state[`${color === "white" ? "w" : "b"}${offer}`] === true;

export class GameActions {
  rowSwitcher;
  #buttons = {
    hint: button("Hint", () => this.#unlessRated(this.#hint), { icon: "bulb" }),
    takeback: button("Takeback", () => this.#askTakeback(), { icon: "undo" }),
    draw: button("Draw", () => this.#send("draw/yes"), { icon: "equal" }),
    resign: button("Resign", () => this.#resign(), { icon: "flag" }),
  };
  #text = html("p");
  #yes = button("Yes", () => this.#answer(this.#question?.yes), { class: "primary" });
  #no = button("No", () => this.#answer(this.#question?.no));
  #playingRow = html("div", { class: "buttons even tools" }, ...Object.values(this.#buttons));
  #questionRow = html(
    "div",
    { class: "question", role: "group", "aria-label": "Question" },
    this.#text,
    this.#yes,
    this.#no,
  );

  /** @type {GameSnapshot | null} */
  #snapshot = null;
  /** @type {YesNoPrompt | null} */
  #question = null;
  /**
   * A pending confirmation of the player's own action, such as resigning. It stays until answered.
   * @type {YesNoPrompt | null}
   */
  #confirmation = null;
  #claimable = false;
  #gameId;
  #me;
  #statusBox;
  #hint;
  #postGameRow;

  /**
   * @param {string} gameId
   * @param {Color} me
   * @param {StatusBox} statusBox
   * @param {{ hint: (() => unknown) | null, after: HTMLElement }} parts `after` is the row for a finished game.
   */
  constructor(gameId, me, statusBox, { hint, after }) {
    this.#gameId = gameId;
    this.#me = me;
    this.#statusBox = statusBox;
    this.#hint = hint ?? (() => {});
    this.#buttons.hint.hidden = !hint;
    this.#postGameRow = after;
    this.rowSwitcher = new RowSwitcher(this.#playingRow, this.#questionRow, after);
  }

  /** @param {GameSnapshot} snapshot */
  update(snapshot) {
    const before = this.#snapshot;
    this.#snapshot = snapshot;
    this.#draw();
    if (before && isRunning(snapshot.state.status)) this.#announceChanges(before, snapshot);
  }

  /** @param {boolean} claimable Whether the opponent has been away long enough for the player to claim the win. */
  allowClaim(claimable) {
    this.#claimable = claimable;
    this.#draw();
  }

  /**
   * @param {GameSnapshot} before
   * @param {GameSnapshot} now
   */
  #announceChanges(before, now) {
    const opponent = now.name(opposite(this.#me));
    const notify = (/** @type {string} */ title, /** @type {string} */ text) =>
      this.#statusBox.showNotice({ tone: "plain", title, text });
    if (now.plies < before.plies) {
      return notify(
        "Move taken back",
        `${turnOf(now.view.fen) === this.#me ? "You are" : `${opponent} is`} to move.`,
      );
    }
    // A move cancels open offers. Do not report that as a refusal.
    if (now.state.moves !== before.state.moves) return;
    for (const offer of OFFERS) {
      const [asked, asks] = [before, now].map(({ state }) =>
        isOffering(state, opposite(this.#me), offer),
      );
      const cost = offer === "takeback" && now.trap.rated ? " A yes makes the game unrated." : "";
      if (asks && !asked)
        notify(`${opponent} asks for a ${offer}`, `Answer below. A move declines it.${cost}`);
      if (asked && !asks) this.#statusBox.clearNotice();
      const [was, is] = [before, now].map(({ state }) => isOffering(state, this.#me, offer));
      if (is && !was) notify(`You asked for a ${offer}`, `Waiting for ${opponent} to answer.`);
      if (was && !is) notify(`${opponent} declined the ${offer}`, "The game goes on.");
    }
  }

  #draw() {
    const snapshot = this.#snapshot;
    if (!snapshot) return;
    const { state, view, trap } = snapshot;
    for (const offer of OFFERS) {
      setAvailable(this.#buttons[offer], hasBegun(snapshot) && !isOffering(state, this.#me, offer));
    }
    setAvailable(this.#buttons.hint, trap.hint && turnOf(view.fen) === this.#me);
    setLabel(this.#buttons.resign, hasBegun(snapshot) ? "Resign" : "Abort");

    const question = isRunning(state.status)
      ? (this.#confirmation ?? this.#opponentsQuestion(state))
      : null;
    if (question && question.text !== this.#question?.text) {
      this.#statusBox.announce(question.text);
      setText(this.#text, question.text);
      setLabel(this.#yes, question.yes[0]);
      setLabel(this.#no, question.no[0]);
      for (const control of [this.#yes, this.#no]) ignoreClicksBriefly(control);
    }
    this.#question = question;
    this.rowSwitcher.show(
      question ? this.#questionRow : isRunning(state.status) ? this.#playingRow : this.#postGameRow,
    );
  }

  /**
   * @param {GameStateFields} state
   * @returns {YesNoPrompt | null}
   */
  #opponentsQuestion(state) {
    /** @type {(label: string, action: string) => PromptButton} */
    const answer = (label, action) => [label, () => this.#send(action)];
    if (this.#claimable) {
      const yes = answer("Claim the win", "claim-victory");
      const no = answer("Draw", "claim-draw");
      return { text: "Your opponent has left.", yes, no };
    }
    const offer = OFFERS.find((kind) => isOffering(state, opposite(this.#me), kind));
    if (!offer) return null;
    const yes = answer("Accept", `${offer}/yes`);
    const no = answer("Decline", `${offer}/no`);
    return { text: offer === "draw" ? "Agree to a draw?" : "Allow a takeback?", yes, no };
  }

  #askTakeback() {
    if (!this.#snapshot) return;
    const { botLimits, trap, name } = this.#snapshot;
    if (!botLimits || trap.takebacks[this.#me] < botLimits.takebacks)
      return this.#unlessRated(() => this.#send("takeback/yes"));
    const allowed = botLimits.takebacks > 0 ? plural(botLimits.takebacks, "takeback") : "none";
    const text = `${name(opposite(this.#me))} allows ${allowed} in a game.`;
    this.#statusBox.showNotice({ tone: "problem", title: "No takebacks left", text });
  }

  #resign() {
    if (this.#snapshot && !hasBegun(this.#snapshot)) return this.#send("abort");
    this.#ask({
      text: "Resign this game?",
      yes: ["Yes, resign", () => this.#send("resign")],
      no: ["Play on"],
    });
  }

  /**
   * @param {() => unknown} action
   */
  #unlessRated(action) {
    if (!this.#snapshot?.trap.rated) return action();
    this.#ask({ text: "Make this game unrated?", yes: ["Go on", action], no: ["Cancel"] });
  }

  /** @param {YesNoPrompt} question */
  #ask(question) {
    this.#confirmation = question;
    this.#draw();
  }

  /** @param {PromptButton | undefined} answer */
  #answer(answer) {
    this.#confirmation = null;
    this.#draw();
    return answer?.[1]?.();
  }

  /** @param {string} action */
  async #send(action) {
    const before = this.#snapshot;
    try {
      const { ignored } = await api.gameCommand(this.#gameId, action);
      if (ignored && isRunning(this.#snapshot?.state.status ?? ""))
        this.#statusBox.showError("Not just now", ignored);
    } catch (error) {
      if (!isRunning(this.#snapshot?.state.status ?? "")) return;
      if (error instanceof HttpError) this.#statusBox.showError("That was refused", error);
      // The request got no response, but may have arrived. Show an error only if the stream has
      // reported no change since.
      else if (this.#snapshot === before) this.#statusBox.showError("No answer to that", error);
    }
  }
}
