// <trap-status-box>: the box beside a board that says what is happening. Screen readers announce
// each change. Its height is fixed, so that a new message does not shift the layout.

/** @import { StatusMessage } from "../types.js" */
import { errorMessage } from "../http.js";
import { fill, html, setText } from "../dom.js";

export class StatusBox extends HTMLElement {
  #title = html("strong");
  #text = html("span");
  #paragraph = html("p", { role: "status" }, this.#title, " ", this.#text);
  #announcements = html("div", { class: "visually-hidden", role: "log" });
  /** @type {StatusMessage} */
  #status = { tone: "plain", title: "", text: "" };

  constructor() {
    super();
    fill(this, {}, this.#paragraph, this.#announcements);
    new ResizeObserver(() => this.#fitText()).observe(this);
  }

  /**
   * Shows the lasting status message. `clearNotice` returns to this message.
   * @param {StatusMessage} message
   */
  setStatus(message) {
    this.#status = message;
    this.showNotice(message);
  }

  /**
   * Shows a temporary message, until the player next touches the board or the status changes.
   * @param {StatusMessage} message
   */
  showNotice({ tone, title, text }) {
    this.dataset.tone = tone;
    if (title === this.#title.textContent && text === this.#text.textContent) return;
    setText(this.#title, title);
    setText(this.#text, text);
    this.#fitText();
  }

  /**
   * Fits a long message: first with a smaller font, then with the title on the same line, and
   * finally by scrolling.
   */
  #fitText() {
    const overflows = () => this.#paragraph.scrollHeight > this.#paragraph.clientHeight + 1;
    this.classList.remove("small-text", "inline-title");
    this.classList.toggle("small-text", overflows());
    this.classList.toggle("inline-title", overflows());
    if (overflows()) this.#paragraph.tabIndex = 0;
    else this.#paragraph.removeAttribute("tabindex");
  }

  clearNotice() {
    this.showNotice(this.#status);
  }

  /**
   * @param {string} what
   * @param {unknown} error
   */
  showError(what, error) {
    this.showNotice({ tone: "problem", title: what, text: errorMessage(error) });
  }

  /**
   * Announces, to screen readers only, something that sighted users see on the board.
   * @param {string} sentence
   */
  announce(sentence) {
    this.#announcements.replaceChildren(html("p", {}, sentence));
  }
}

customElements.define("trap-status-box", StatusBox);
