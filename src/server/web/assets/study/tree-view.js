// <trap-tree>: a game's moves, two to a row, with comments and variations between the rows.

/** @import { Node as Position } from "./tree.js" */
import { moveNumberOf, turnOf } from "../squares.js";
import { fill, html, setText } from "../dom.js";
import { spoken } from "../words.js";
import { glyphOf, lineThrough, numberBefore, variationsOf, written } from "./tree.js";

/** @typedef {{ symbol: string, kind: string }} Note Such as "??" and "blunder", which is also its class. */

/**
 * A comment without the commands, such as `[%clk 0:03:00]`, that programs leave in it.
 * @param {Position} node
 */
export const remarkOf = ({ comment }) => comment.replace(/\[%[^\]]*\]/g, "").trim();

export class TreeView extends HTMLElement {
  #list = html("ol", { "aria-label": "Moves", "data-repeats": true });
  /** @type {Map<Position, { button: HTMLButtonElement, number: string }>} */
  #moves = new Map();
  /** @type {HTMLButtonElement | undefined} */
  #stop;
  #hadFocus = false;
  #go;

  /** @param {(node: Position) => void} go */
  constructor(go) {
    super();
    this.#go = go;
    fill(this, {}, this.#list);
  }

  /** @param {Position} root */
  write(root) {
    this.#hadFocus = this.contains(document.activeElement);
    this.#moves.clear();
    /** @type {HTMLElement[]} */
    const rows = [];
    const interrupt = (/** @type {(Node | string)[]} */ parts) =>
      rows.push(html("li", { class: "between" }, html("p", {}, ...parts)));
    /** @type {(node: Position, opens: boolean) => (Node | string)[]} */
    const inline = (node, opens) => [
      this.#button(node, numberBefore(node.parent?.fen ?? "", opens)),
      ...(remarkOf(node) ? [html("i", {}, remarkOf(node))] : []),
    ];
    for (const node of lineThrough(root)) {
      const before = node.parent?.fen;
      if (before && (turnOf(before) === "white" || rows.at(-1)?.className !== "")) {
        rows.push(html("li", {}, html("span", {}, `${moveNumberOf(before)}`)));
      }
      if (before) rows.at(-1)?.append(this.#button(node, ""));
      if (remarkOf(node)) interrupt([html("i", {}, remarkOf(node))]);
      for (const other of variationsOf(node)) {
        interrupt(written(other, inline, (parts) => [" (", ...parts, ") "]));
      }
    }
    this.#list.replaceChildren(...rows);
  }

  /**
   * Writes a move's judgement in place, so that a click on it is not lost.
   * @param {Position} node
   * @param {Note | null} note
   */
  annotate(node, note) {
    const move = this.#moves.get(node);
    if (!move) return;
    const [color, san] = [turnOf(node.parent?.fen ?? ""), node.san ?? ""];
    const text = `${move.number}${san}${note?.symbol ?? glyphOf(node)}`;
    setText(move.button, text);
    move.button.className = `by-${color} ${note?.kind ?? ""}`;
    move.button.ariaLabel = `${text}: ${color} ${spoken(san)}${note ? `, ${note.kind}` : ""}`;
  }

  /** @param {Position} node */
  select(node) {
    const list = this.#list;
    const hadFocus = this.#hadFocus || this.contains(document.activeElement);
    this.#hadFocus = false;
    this.#stop?.removeAttribute("aria-current");
    this.#stop?.setAttribute("tabindex", "-1");
    const stop = (this.#stop = this.#moves.get(node.parent ? node : node.children[0])?.button);
    if (!stop) return;
    // One stop in the tab order, however long the game; the arrow keys do the rest.
    fill(stop, { tabindex: 0, "aria-current": node.parent && "true" });
    const lowest = stop.offsetTop + stop.offsetHeight - list.clientHeight;
    list.scrollTop = node.parent ? Math.min(stop.offsetTop, Math.max(list.scrollTop, lowest)) : 0;
    if (hadFocus) stop.focus({ preventScroll: true });
  }

  /**
   * @param {Position} node
   * @param {string} number
   */
  #button(node, number) {
    const button = html("button", { type: "button", tabindex: -1 });
    button.addEventListener("click", () => this.#go(node));
    this.#moves.set(node, { button, number });
    this.annotate(node, null);
    return button;
  }
}

customElements.define("trap-tree", TreeView);
