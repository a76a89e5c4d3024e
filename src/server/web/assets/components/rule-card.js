// <trap-rule>: a card that summarises the Trap Chess rule, for the final or the original rules.

/** @import { Child } from "../dom.js" */
import { fill, html, svg } from "../dom.js";

/** @type {(look: string, symbol: string, ...words: Child[]) => HTMLElement} */
const bullet = (className, symbol, ...words) =>
  html(
    "li",
    {},
    svg(
      "svg",
      { class: `key ${className}`, viewBox: "0 0 100 100", "aria-hidden": "true" },
      svg("use", { href: `#${symbol}` }),
    ),
    html("p", {}, ...words),
  );

/** @param {string} text */
const term = (text) => html("b", {}, text);

export class RuleCard extends HTMLElement {
  /** @param {string} rules */
  constructor(rules) {
    super();
    fill(this, { class: "card padded" });
    this.show(rules);
  }

  /** @param {string} rules */
  show(rules) {
    const royalty =
      rules === "original"
        ? [
            term("Original rules"),
            ": there is no royal exception. A free queen is safe, and a king takes only trapped pieces.",
          ]
        : [
            "The ",
            term("royal exception"),
            ": a king may take any undefended piece, and anything may take a queen.",
          ];
    this.replaceChildren(
      html("h3", {}, "Chess, with one new rule"),
      html(
        "p",
        { class: "lead" },
        "You may capture a piece only when it is ",
        html("em", {}, "trapped"),
        ".",
      ),
      html(
        "ul",
        {},
        bullet(
          "escape",
          "escape",
          "An ",
          term("escape"),
          " is a legal move to a square that no enemy attacks. One is enough to be free.",
        ),
        bullet(
          "lock",
          "lock",
          "A piece with no escape is ",
          term("trapped"),
          ", and wears a lock.",
        ),
        bullet("lock threatened", "lock", "The lock turns red when the piece can be taken now."),
        bullet("white", "queen", ...royalty),
      ),
      html("small", {}, "Invented by Ralph Betza, 2001."),
    );
  }
}

customElements.define("trap-rule", RuleCard);
