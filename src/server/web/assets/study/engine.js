// The card that shows the engine's best lines. The server searches only while the result is
// visible: changing the position, hiding the tab or leaving the screen cancels the search.

/** @import { Arrow } from "../components/board/board-svg.js" */
/** @import { EngineLines, LineMove } from "./requests.js" */
/** @import { TreeNode } from "./tree.js" */
import { arrow } from "../components/board/marks.js";
import { button } from "../components/buttons.js";
import { html, setText } from "../dom.js";
import { errorMessage } from "../http.js";
import { loadPreference, savePreference } from "../preferences.js";
import { VariationRow } from "./variation-row.js";
import { streamLines } from "./requests.js";
import { positionOf } from "./tree.js";
import { chancesOf, scoreText } from "./scores.js";

/** The delay before a search starts, so that stepping quickly through positions starts none. */
const SEARCH_DELAY_MS = 250;
/**
 * The lines do not update for this long after the pointer moves over them, so that the user can
 * click a move.
 */
const FREEZE_MS = 700;

export class EngineLinesCard {
  element;
  #switch = html("input", { type: "checkbox" });
  #status = html("small");
  #gauge = html("div");
  #rows = [new VariationRow(), new VariationRow(), new VariationRow()];
  #offHint = html("small", { class: "placeholder" }, "Switch it on to see the three best lines.");
  #errorText = html("span", { role: "alert" });
  #failure = html(
    "p",
    { class: "placeholder failure", hidden: true },
    this.#errorText,
    button("Try again", () => this.#restart()),
  );
  /** @type {TreeNode | null} */
  #node = null;
  /** @type {WeakMap<TreeNode, EngineLines & { done?: boolean }>} */
  #results = new WeakMap();
  #search = new AbortController();
  #freezeTimer = 0;
  #host;
  #signal;

  /**
   * @param {{ preference: string, on: boolean }} start
   *   The on/off switch is saved under `preference`, and defaults to `on`.
   * @param {{ play: (from: TreeNode, steps: LineMove[]) => void, refresh: () => void }} host
   * @param {AbortSignal} signal
   */
  constructor({ preference, on }, host, signal) {
    this.#host = host;
    this.#signal = signal;
    this.#switch.checked = (loadPreference(preference) ?? (on ? "on" : "off")) === "on";
    this.#switch.addEventListener("change", () => {
      savePreference(preference, this.#switch.checked ? "on" : "off");
      this.#restart();
      host.refresh();
    });
    document.addEventListener("visibilitychange", () => this.#restart(), { signal });

    const label = html("label", { class: "switch" }, this.#switch, "Engine");
    const list = html("div", { class: "lines" }, ...this.#rows.map((row) => row.element));
    for (const type of ["pointermove", "pointerdown"])
      list.addEventListener(type, () => this.#freeze());
    this.element = html(
      "section",
      { class: "card engine", "aria-label": "Engine lines" },
      html("div", { class: "head" }, label, this.#status),
      html("div", { class: "gauge" }, this.#gauge),
      list,
      this.#offHint,
      this.#failure,
    );
  }

  /** @param {TreeNode | null} node Null hides the engine's lines, as during a retry. */
  setPosition(node) {
    if (node === this.#node && !node?.view?.outcome) return;
    this.#node = node;
    this.#restart();
  }

  /** @returns {Arrow[]} */
  get arrows() {
    const best = this.#shown?.pvs[0]?.line[0];
    return best ? [arrow(best.uci, "faint")] : [];
  }

  get #nodeToSearch() {
    return this.#switch.checked && !this.#node?.view?.outcome ? this.#node : null;
  }

  get #shown() {
    const node = this.#nodeToSearch;
    return node ? this.#results.get(node) : undefined;
  }

  #restart() {
    this.#search.abort();
    this.#failure.hidden = true;
    this.#unfreeze();
    const node = this.#nodeToSearch;
    if (!node || this.#shown?.done || document.hidden) return;
    this.#search = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#search.signal]);
    setTimeout(() => {
      if (!signal.aborted) void this.#run(node, signal);
    }, SEARCH_DELAY_MS);
  }

  /**
   * @param {TreeNode} node
   * @param {AbortSignal} signal
   */
  async #run(node, signal) {
    try {
      for await (const result of streamLines(positionOf(node), signal)) {
        const known = this.#results.get(node) ?? { depth: 0, pvs: [] };
        if (result.type === "done") this.#results.set(node, { ...known, done: true });
        else if (result.depth >= known.depth) this.#results.set(node, result);
        if (!this.#freezeTimer || known.depth === 0) this.#draw();
        this.#host.refresh();
      }
    } catch (error) {
      if (signal.aborted) return;
      this.#failure.hidden = false;
      setText(this.#errorText, errorMessage(error));
      this.#draw();
    }
  }

  #freeze() {
    clearTimeout(this.#freezeTimer);
    this.#freezeTimer = setTimeout(() => this.#unfreeze(), FREEZE_MS);
  }

  #unfreeze() {
    clearTimeout(this.#freezeTimer);
    this.#freezeTimer = 0;
    this.#draw();
  }

  #draw() {
    const node = this.#nodeToSearch;
    const shown = this.#shown;
    const best = shown?.pvs[0];
    const thinking = node !== null && !shown?.done && Boolean(this.#failure.hidden);
    const status = best && `White ${chancesOf(best, "white")} · depth ${shown.depth}`;
    setText(this.#status, status ?? (thinking ? "Thinking…" : this.#switch.checked ? "" : "Off"));
    this.element.classList.toggle("thinking", thinking);
    this.element.classList.toggle("blank", !best);
    this.#offHint.hidden = this.#switch.checked;
    if (best) this.#gauge.style.width = `${best.chance}%`;
    this.#rows.forEach((row, index) => {
      const pv = this.#failure.hidden && shown?.pvs[index];
      if (!node || !pv) return row.clear();
      const choose = (/** @type {number} */ last) =>
        this.#host.play(node, pv.line.slice(0, last + 1));
      row.show(scoreText(pv), node.fen, pv.line, choose);
    });
  }
}
