// <trap-chat>: a game's chat. Each reconnection delivers the whole history, which is merged with
// the lines shown, so that none is lost or duplicated.

/** @import { ChatLine } from "../types.js" */
import { fill, html } from "../dom.js";
import { lineForm } from "./line-form.js";

export class Chat extends HTMLElement {
  /** @type {ChatLine[]} */
  #shown = [];
  #log = html("div", { class: "lines", role: "log", "aria-label": "Chat", tabindex: 0 });
  /** The chat's heading row, to which a screen may append a button. */
  head = html("div", { class: "card-head" }, html("h3", {}, "Chat"));
  #myName;

  /**
   * @param {string} myName
   * @param {string} placeholder
   * @param {(text: string) => Promise<boolean>} send
   *   Resolves to whether the server accepted the line.
   */
  constructor(myName, placeholder, send) {
    super();
    this.#myName = myName;
    const form = lineForm(
      { label: "Chat message", send: "Send", placeholder, maxlength: 140 },
      send,
    );
    fill(this, { class: "card" }, this.head, this.#log, form);
  }

  /** @param {ChatLine[]} history */
  syncHistory(history) {
    const fresh = history.slice(countAlreadyShown(this.#shown, history));
    this.#shown = [...history];
    this.#appendLines(fresh.map((line) => this.#bubble(line)));
  }

  /** @param {ChatLine} line */
  add(line) {
    this.#shown.push(line);
    this.#appendLines([this.#bubble(line)]);
  }

  /**
   * Shows a notice from the page itself, which is not part of the chat history.
   * @param {string} text
   */
  addSystemLine(text) {
    this.#appendLines([html("p", { class: "system" }, text)]);
  }

  /** @param {HTMLElement[]} lines */
  #appendLines(lines) {
    this.#log.append(...lines);
    if (lines.length > 0) this.#log.scrollTop = this.#log.scrollHeight;
  }

  /** @param {ChatLine} line */
  #bubble({ user, text }) {
    const mine = user === this.#myName;
    const speaker = html("b", { class: mine && "visually-hidden" }, `${mine ? "You" : user} `);
    return html("p", { class: mine && "mine" }, speaker, html("bdi", {}, text));
  }
}

/**
 * How many lines at the start of `history` are already shown. `history` may lack shown lines that
 * the server forwarded without storing.
 * @param {ChatLine[]} shown
 * @param {ChatLine[]} history
 */
function countAlreadyShown(shown, history) {
  let count = 0;
  for (const { user, text } of shown) {
    if (user === history[count]?.user && text === history[count].text) count++;
  }
  return count;
}

customElements.define("trap-chat", Chat);
