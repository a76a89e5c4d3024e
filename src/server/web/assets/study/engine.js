// The card of the engine's lines. The server searches only while somebody can be looking: another
// position, a hidden tab or the end of the visit hangs up.

/** @import { Arrow } from "../components/board/picture.js" */
/** @import { Lines, Step } from "./requests.js" */
/** @import { Node } from "./tree.js" */
import { arrow } from "../components/board/marks.js";
import { button } from "../components/buttons.js";
import { html, setText } from "../dom.js";
import { reason } from "../http.js";
import { recall, remember } from "../preferences.js";
import { LineRow } from "./line-row.js";
import { lines } from "./requests.js";
import { positionOf } from "./tree.js";
import { chancesOf, scoreText } from "./scores.js";

/** A position that is only passed through costs no search. */
const LINGER_MS = 250;
/** The lines hold still for this long after the pointer has moved over them. */
const AIMING_MS = 700;

export class Engine {
  element;
  #switch = html("input", { type: "checkbox" });
  #status = html("small");
  #gauge = html("div");
  #rows = [new LineRow(), new LineRow(), new LineRow()];
  #invitation = html("small", { class: "instead" }, "Switch it on to see the three best lines.");
  #why = html("span", { role: "alert" });
  #failure = html(
    "p",
    { class: "instead failure", hidden: true },
    this.#why,
    button("Try again", () => this.#restart()),
  );
  /** @type {Node | null} */
  #node = null;
  /** @type {WeakMap<Node, Lines & { done?: boolean }>} */
  #found = new WeakMap();
  #search = new AbortController();
  #aiming = 0;
  #host;
  #signal;

  /**
   * @param {{ preference: string, on: boolean }} start The switch is remembered under `preference`.
   * @param {{ play: (from: Node, steps: Step[]) => void, refresh: () => void }} host
   * @param {AbortSignal} signal
   */
  constructor({ preference, on }, host, signal) {
    this.#host = host;
    this.#signal = signal;
    this.#switch.checked = (recall(preference) ?? (on ? "on" : "off")) === "on";
    this.#switch.addEventListener("change", () => {
      remember(preference, this.#switch.checked ? "on" : "off");
      this.#restart();
      host.refresh();
    });
    document.addEventListener("visibilitychange", () => this.#restart(), { signal });

    const label = html("label", { class: "switch" }, this.#switch, "Engine");
    const list = html("div", { class: "lines" }, ...this.#rows.map((row) => row.element));
    for (const type of ["pointermove", "pointerdown"])
      list.addEventListener(type, () => this.#aim());
    this.element = html(
      "section",
      { class: "card engine", "aria-label": "Engine lines" },
      html("div", { class: "head" }, label, this.#status),
      html("div", { class: "gauge" }, this.#gauge),
      list,
      this.#invitation,
      this.#failure,
    );
  }

  /** @param {Node | null} node With none, the card gives nothing away. */
  study(node) {
    if (node === this.#node && !node?.view?.outcome) return;
    this.#node = node;
    this.#restart();
  }

  /** @returns {Arrow[]} */
  get arrows() {
    const best = this.#shown?.pvs[0]?.line[0];
    return best ? [arrow(best.uci, "faint")] : [];
  }

  get #wanted() {
    return this.#switch.checked && !this.#node?.view?.outcome ? this.#node : null;
  }

  get #shown() {
    const node = this.#wanted;
    return node ? this.#found.get(node) : undefined;
  }

  #restart() {
    this.#search.abort();
    this.#failure.hidden = true;
    this.#stopAiming();
    const node = this.#wanted;
    if (!node || this.#shown?.done || document.hidden) return;
    const signal = AbortSignal.any([this.#signal, (this.#search = new AbortController()).signal]);
    setTimeout(() => signal.aborted || this.#run(node, signal), LINGER_MS);
  }

  /**
   * @param {Node} node
   * @param {AbortSignal} signal
   */
  async #run(node, signal) {
    try {
      for await (const result of lines(positionOf(node), signal)) {
        const known = this.#found.get(node) ?? { depth: 0, pvs: [] };
        if (result.type === "done") this.#found.set(node, { ...known, done: true });
        else if (result.depth >= known.depth) this.#found.set(node, result);
        if (!this.#aiming || known.depth === 0) this.#draw();
        this.#host.refresh();
      }
    } catch (error) {
      if (signal.aborted) return;
      this.#failure.hidden = false;
      setText(this.#why, reason(error));
      this.#draw();
    }
  }

  #aim() {
    clearTimeout(this.#aiming);
    this.#aiming = setTimeout(() => this.#stopAiming(), AIMING_MS);
  }

  #stopAiming() {
    clearTimeout(this.#aiming);
    this.#aiming = 0;
    this.#draw();
  }

  #draw() {
    const [node, shown] = [this.#wanted, this.#shown];
    const best = shown?.pvs[0];
    const thinking = node !== null && !shown?.done && Boolean(this.#failure.hidden);
    const status = best && `White ${chancesOf(best, "white")} · depth ${shown.depth}`;
    setText(this.#status, status ?? (thinking ? "Thinking…" : this.#switch.checked ? "" : "Off"));
    this.element.classList.toggle("thinking", thinking);
    this.element.classList.toggle("blank", !best);
    this.#invitation.hidden = this.#switch.checked;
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
