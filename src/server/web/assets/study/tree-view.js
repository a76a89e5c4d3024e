// <trap-tree>: a game's moves, two to a row, with comments and variations between the rows.

/** @import { TreeNode } from "./tree.js" */
import { moveNumberOf, turnOf } from "../squares.js";
import { fill, html, setText } from "../dom.js";
import { spokenMove } from "../words.js";
import { glyphOf, lineThrough, moveNumberPrefix, variationsOf, flattenLine } from "./tree.js";

/** @typedef {{ symbol: string, kind: string }} MoveAnnotation For example, symbol "??" and kind "blunder". `kind` is also a CSS class. */

/**
 * A node's PGN comment, without embedded commands such as `[%clk 0:03:00]`.
 * @param {TreeNode} node
 */
export const visibleComment = ({ comment }) => comment.replace(/\[%[^\]]*\]/g, "").trim();

export class MoveTreeView extends HTMLElement {
  #list = html("ol", { "aria-label": "Moves", "data-repeats": true });
  /** @type {Map<TreeNode, { button: HTMLButtonElement, number: string }>} */
  #moves = new Map();
  /** @type {HTMLButtonElement | undefined} */
  #tabStop;
  #hadFocus = false;
  #onSelect;

  /** @param {(node: TreeNode) => void} onSelect */
  constructor(onSelect) {
    super();
    this.#onSelect = onSelect;
    fill(this, {}, this.#list);
  }

  /** @param {TreeNode} root */
  render(root) {
    this.#hadFocus = this.contains(document.activeElement);
    this.#moves.clear();
    /** @type {HTMLElement[]} */
    const rows = [];
    const addFullRow = (/** @type {(Node | string)[]} */ parts) =>
      rows.push(html("li", { class: "between" }, html("p", {}, ...parts)));
    /** @type {(node: TreeNode, opens: boolean) => (Node | string)[]} */
    const inline = (node, opens) => [
      this.#button(node, moveNumberPrefix(node.parent?.fen ?? "", opens)),
      ...(visibleComment(node) ? [html("i", {}, visibleComment(node))] : []),
    ];
    for (const node of lineThrough(root)) {
      const before = node.parent?.fen;
      if (before && (turnOf(before) === "white" || rows.at(-1)?.className !== "")) {
        rows.push(html("li", {}, html("span", {}, `${moveNumberOf(before)}`)));
      }
      if (before) rows.at(-1)?.append(this.#button(node, ""));
      if (visibleComment(node)) addFullRow([html("i", {}, visibleComment(node))]);
      for (const other of variationsOf(node)) {
        addFullRow(flattenLine(other, inline, (parts) => [" (", ...parts, ") "]));
      }
    }
    this.#list.replaceChildren(...rows);
  }

  /**
   * Updates a move's annotation without replacing its button, so that a click in progress is not
   * lost.
   * @param {TreeNode} node
   * @param {MoveAnnotation | null} note
   */
  annotate(node, note) {
    const move = this.#moves.get(node);
    if (!move) return;
    const color = turnOf(node.parent?.fen ?? "");
    const san = node.san ?? "";
    const text = `${move.number}${san}${note?.symbol ?? glyphOf(node)}`;
    setText(move.button, text);
    move.button.className = `by-${color} ${note?.kind ?? ""}`;
    move.button.ariaLabel = `${text}: ${color} ${spokenMove(san)}${note ? `, ${note.kind}` : ""}`;
  }

  /** @param {TreeNode} node */
  select(node) {
    const list = this.#list;
    const hadFocus = this.#hadFocus || this.contains(document.activeElement);
    this.#hadFocus = false;
    this.#tabStop?.removeAttribute("aria-current");
    this.#tabStop?.setAttribute("tabindex", "-1");
    const tabStop = this.#moves.get(node.parent ? node : node.children[0])?.button;
    this.#tabStop = tabStop;
    if (!tabStop) return;
    // Only the current move is in the tab order. The arrow keys reach the other moves.
    fill(tabStop, { tabindex: 0, "aria-current": node.parent && "true" });
    const lowest = tabStop.offsetTop + tabStop.offsetHeight - list.clientHeight;
    list.scrollTop = node.parent
      ? Math.min(tabStop.offsetTop, Math.max(list.scrollTop, lowest))
      : 0;
    if (hadFocus) tabStop.focus({ preventScroll: true });
  }

  /**
   * @param {TreeNode} node
   * @param {string} number
   */
  #button(node, number) {
    const button = html("button", { type: "button", tabindex: -1 });
    button.addEventListener("click", () => this.#onSelect(node));
    this.#moves.set(node, { button, number });
    this.annotate(node, null);
    return button;
  }
}

customElements.define("trap-tree", MoveTreeView);
