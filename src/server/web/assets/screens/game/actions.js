// A player's buttons: hint, takeback, draw and resign, and in their place any question that needs a
// yes or a no.

/** @import { Coach } from "../../components/coach.js" */
/** @import { Color, State } from "../../types.js" */
/** @import { Standing } from "./status.js" */
import * as api from "../../api.js";
import { turnOf } from "../../squares.js";
import { button, relabel, setAvailable, settle } from "../../components/buttons.js";
import { Deck } from "../../components/deck.js";
import { html, setText } from "../../dom.js";
import { isRunning } from "../../endings.js";
import { Rejection } from "../../http.js";
import { opposite } from "../../words.js";
import { hasBegun } from "./status.js";

/**
 * @typedef {"draw" | "takeback"} Offer
 * @typedef {[label: string, action?: () => unknown]} Answer
 * @typedef {{ text: string, yes: Answer, no: Answer }} Question
 */

/** @type {Offer[]} */
const OFFERS = ["draw", "takeback"];

/** @type {(state: State, color: Color, offer: Offer) => boolean} */
const isOffering = (state, color, offer) =>
  state[`${color === "white" ? "w" : "b"}${offer}`] === true;

export class Actions {
  deck;
  #buttons = {
    hint: button("Hint", () => this.#unlessRated(this.#hint), { icon: "bulb" }),
    takeback: button("Takeback", () => this.#unlessRated(() => this.#send("takeback/yes")), {
      icon: "undo",
    }),
    draw: button("Draw", () => this.#send("draw/yes"), { icon: "equal" }),
    resign: button("Resign", () => this.#resign(), { icon: "flag" }),
  };
  #text = html("p");
  #yes = button("Yes", () => this.#answer(this.#question?.yes), { class: "primary" });
  #no = button("No", () => this.#answer(this.#question?.no));
  #playing = html("div", { class: "buttons even tools" }, ...Object.values(this.#buttons));
  #asking = html(
    "div",
    { class: "question", role: "group", "aria-label": "Question" },
    this.#text,
    this.#yes,
    this.#no,
  );

  /** @type {Standing | null} */
  #standing = null;
  /** @type {Question | null} */
  #question = null;
  /** The player's own second thought, which stays until they answer it. @type {Question | null} */
  #doubt = null;
  #claimable = false;
  #gameId;
  #me;
  #coach;
  #hint;
  #after;

  /**
   * @param {string} gameId
   * @param {Color} me
   * @param {Coach} coach
   * @param {{ hint: (() => unknown) | null, after: HTMLElement }} parts `after` is the row for a finished game.
   */
  constructor(gameId, me, coach, { hint, after }) {
    this.#gameId = gameId;
    this.#me = me;
    this.#coach = coach;
    this.#hint = hint ?? (() => {});
    this.#buttons.hint.hidden = !hint;
    this.#after = after;
    this.deck = new Deck(this.#playing, this.#asking, after);
  }

  /** @param {Standing} standing */
  update(standing) {
    const before = this.#standing;
    this.#standing = standing;
    this.#draw();
    if (before && isRunning(standing.state.status)) this.#tellNews(before, standing);
  }

  /** @param {boolean} claimable Whether the opponent has been away long enough to lose by it. */
  allowClaim(claimable) {
    this.#claimable = claimable;
    this.#draw();
  }

  /**
   * @param {Standing} before
   * @param {Standing} now
   */
  #tellNews(before, now) {
    const opponent = now.name(opposite(this.#me));
    const tell = (/** @type {string} */ title, /** @type {string} */ text) =>
      this.#coach.remark({ tone: "plain", title, text });
    if (now.plies < before.plies) {
      return tell(
        "Move taken back",
        `${turnOf(now.view.fen) === this.#me ? "You are" : `${opponent} is`} to move.`,
      );
    }
    // An offer that lapses with a move needs no word: the move is the news.
    if (now.state.moves !== before.state.moves) return;
    for (const offer of OFFERS) {
      const [asked, asks] = [before, now].map(({ state }) =>
        isOffering(state, opposite(this.#me), offer),
      );
      const cost = offer === "takeback" && now.trap.rated ? " A yes makes the game unrated." : "";
      if (asks && !asked)
        tell(`${opponent} asks for a ${offer}`, `Answer below. A move declines it.${cost}`);
      if (asked && !asks) this.#coach.dropRemark();
      const [was, is] = [before, now].map(({ state }) => isOffering(state, this.#me, offer));
      if (is && !was) tell(`You asked for a ${offer}`, `Waiting for ${opponent} to answer.`);
      if (was && !is) tell(`${opponent} declined the ${offer}`, "The game goes on.");
    }
  }

  #draw() {
    const standing = this.#standing;
    if (!standing) return;
    const { state, view, trap } = standing;
    for (const offer of OFFERS) {
      setAvailable(this.#buttons[offer], hasBegun(standing) && !isOffering(state, this.#me, offer));
    }
    setAvailable(this.#buttons.hint, trap.hint && turnOf(view.fen) === this.#me);
    relabel(this.#buttons.resign, hasBegun(standing) ? "Resign" : "Abort");

    const question = isRunning(state.status)
      ? (this.#doubt ?? this.#opponentsQuestion(state))
      : null;
    if (question && question.text !== this.#question?.text) {
      this.#coach.announce(question.text);
      setText(this.#text, question.text);
      relabel(this.#yes, question.yes[0]);
      relabel(this.#no, question.no[0]);
      for (const control of [this.#yes, this.#no]) settle(control);
    }
    this.#question = question;
    this.deck.show(question ? this.#asking : isRunning(state.status) ? this.#playing : this.#after);
  }

  /**
   * @param {State} state
   * @returns {Question | null}
   */
  #opponentsQuestion(state) {
    /** @type {(label: string, action: string) => Answer} */
    const answer = (label, action) => [label, () => this.#send(action)];
    if (this.#claimable) {
      const [yes, no] = [answer("Claim the win", "claim-victory"), answer("Draw", "claim-draw")];
      return { text: "Your opponent has left.", yes, no };
    }
    const offer = OFFERS.find((kind) => isOffering(state, opposite(this.#me), kind));
    if (!offer) return null;
    const [yes, no] = [answer("Accept", `${offer}/yes`), answer("Decline", `${offer}/no`)];
    return { text: offer === "draw" ? "Agree to a draw?" : "Allow a takeback?", yes, no };
  }

  #resign() {
    if (this.#standing && !hasBegun(this.#standing)) return this.#send("abort");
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
    if (!this.#standing?.trap.rated) return action();
    this.#ask({ text: "Make this game unrated?", yes: ["Go on", action], no: ["Cancel"] });
  }

  /** @param {Question} question */
  #ask(question) {
    this.#doubt = question;
    this.#draw();
  }

  /** @param {Answer | undefined} answer */
  #answer(answer) {
    this.#doubt = null;
    this.#draw();
    return answer?.[1]?.();
  }

  /** @param {string} action */
  async #send(action) {
    const before = this.#standing;
    try {
      const { ignored } = await api.command(this.#gameId, action);
      if (ignored && isRunning(this.#standing?.state.status ?? ""))
        this.#coach.complain("Not just now", ignored);
    } catch (error) {
      if (!isRunning(this.#standing?.state.status ?? "")) return;
      if (error instanceof Rejection) this.#coach.complain("That was refused", error);
      // With no answer it may yet have arrived, and then the stream says so.
      else if (this.#standing === before) this.#coach.complain("No answer to that", error);
    }
  }
}
