// <trap-chat>: a game's chat. Each connection brings the whole history, so no line is lost or doubled.

/** @import { ChatLine } from "../types.js" */
import { fill, html } from "../dom.js";
import { entry } from "./entry.js";

export class Chat extends HTMLElement {
  /** @type {ChatLine[]} */
  #shown = [];
  #log = html("div", { class: "lines", role: "log", "aria-label": "Chat", tabindex: 0 });
  /** Has room for a button. */
  head = html("div", { class: "card-head" }, html("h3", {}, "Chat"));
  #myName;

  /**
   * @param {string} myName
   * @param {string} placeholder
   * @param {(text: string) => Promise<boolean>} send Says whether the line was taken.
   */
  constructor(myName, placeholder, send) {
    super();
    this.#myName = myName;
    const form = entry({ label: "Chat message", send: "Send", placeholder, maxlength: 140 }, send);
    fill(this, { class: "card" }, this.head, this.#log, form);
  }

  /** @param {ChatLine[]} history */
  catchUp(history) {
    const fresh = history.slice(overlap(this.#shown, history));
    this.#shown = [...history];
    this.#write(fresh.map((line) => this.#bubble(line)));
  }

  /** @param {ChatLine} line */
  add(line) {
    this.#shown.push(line);
    this.#write([this.#bubble(line)]);
  }

  /**
   * Shows a line that is the page's own, and no part of the history.
   * @param {string} text
   */
  note(text) {
    this.#write([html("p", { class: "system" }, text)]);
  }

  /** @param {HTMLElement[]} lines */
  #write(lines) {
    this.#log.append(...lines);
    if (lines.length > 0) this.#log.scrollTop = this.#log.scrollHeight;
  }

  /** @param {ChatLine} line */
  #bubble({ user, text }) {
    const mine = user === this.#myName;
    const speaker = html("b", { class: mine && "unseen" }, `${mine ? "You" : user} `);
    return html("p", { class: mine && "mine" }, speaker, html("bdi", {}, text));
  }
}

/**
 * How many of `history` are already shown. It may lack lines that were only passed on, not stored.
 * @param {ChatLine[]} shown
 * @param {ChatLine[]} history
 */
function overlap(shown, history) {
  let count = 0;
  for (const { user, text } of shown) {
    if (user === history[count]?.user && text === history[count].text) count++;
  }
  return count;
}

customElements.define("trap-chat", Chat);
