// <trap-coach>: the box beside a board that says what is happening. Screen readers hear each
// change. Its height is fixed, so that nothing moves when it speaks.

/** @import { Message } from "../types.js" */
import { reason } from "../http.js";
import { fill, html, setText } from "../dom.js";

export class Coach extends HTMLElement {
  #title = html("strong");
  #text = html("span");
  #words = html("p", { role: "status" }, this.#title, " ", this.#text);
  #announcements = html("div", { class: "unseen", role: "log" });
  /** @type {Message} */
  #standing = { tone: "plain", title: "", text: "" };

  constructor() {
    super();
    fill(this, {}, this.#words, this.#announcements);
    new ResizeObserver(() => this.#fit()).observe(this);
  }

  /**
   * Says how things stand; remarks give way to this again.
   * @param {Message} message
   */
  state(message) {
    this.#standing = message;
    this.remark(message);
  }

  /**
   * Says something until the player next touches the board.
   * @param {Message} message
   */
  remark({ tone, title, text }) {
    this.dataset.tone = tone;
    if (title === this.#title.textContent && text === this.#text.textContent) return;
    setText(this.#title, title);
    setText(this.#text, text);
    this.#fit();
  }

  /** A long message is set smaller, then run on from its title, and scrolls if that is not enough. */
  #fit() {
    const overflows = () => this.#words.scrollHeight > this.#words.clientHeight + 1;
    this.classList.remove("crowded", "packed");
    this.classList.toggle("crowded", overflows());
    this.classList.toggle("packed", overflows());
    if (overflows()) this.#words.tabIndex = 0;
    else this.#words.removeAttribute("tabindex");
  }

  dropRemark() {
    this.remark(this.#standing);
  }

  /**
   * @param {string} what
   * @param {unknown} error
   */
  complain(what, error) {
    this.remark({ tone: "problem", title: what, text: reason(error) });
  }

  /**
   * Tells a screen reader something that others can see on the board.
   * @param {string} sentence
   */
  announce(sentence) {
    this.#announcements.replaceChildren(html("p", {}, sentence));
  }
}

customElements.define("trap-coach", Coach);
