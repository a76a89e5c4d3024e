// The graph of White's chances over a game. It is also a slider that goes to a move.

/** @import { Findings } from "./findings.js" */
import { fill, html, setText, svg } from "../../dom.js";
import { numbered } from "../../study/tree.js";
import { chancesOf } from "../../study/scores.js";

export class Graph {
  element;
  #plot = svg("g");
  #cursor = svg("path", { class: "cursor" });
  #dots = svg("g");
  #slider;
  #reading = html("span");
  #progress = html("span");
  #findings;
  #ply = 0;

  /**
   * @param {Findings} findings
   * @param {(ply: number) => void} go
   */
  constructor(findings, go) {
    const last = findings.nodes.length - 1;
    this.#findings = findings;
    const picture = svg(
      "svg",
      { viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
      this.#plot,
      svg("path", { class: "level", d: `M0 50H${last}` }),
      this.#cursor,
      this.#dots,
    );
    const range = { "aria-valuemin": 0, "aria-valuemax": last };
    const slider = (this.#slider = html(
      "div",
      { role: "slider", tabindex: 0, "aria-label": "Winning chances, move by move", ...range },
      picture,
    ));
    const point = (/** @type {MouseEvent} */ { clientX }) => {
      const { left, width } = picture.getBoundingClientRect();
      return Math.max(0, Math.min(last, Math.round(((clientX - left) / width) * last)));
    };
    slider.addEventListener("click", (event) => go(point(event)));
    slider.addEventListener("pointermove", (event) => {
      if (event.buttons === 1 && point(event) !== this.#ply) go(point(event));
    });
    const caption = html("small", {}, this.#reading, this.#progress);
    this.element = html("div", { class: "card chances" }, slider, caption);
  }

  /** @param {number} ply The move of the game at which the board stands, or left it. */
  draw(ply = this.#ply) {
    const findings = this.#findings;
    const { nodes, accuracy, progress, failure } = findings;
    const heights = nodes.map((_, index) => 100 - (findings.score(index)?.chance ?? NaN));
    // A move whose ends are not both known yet leaves a gap.
    const known = [...heights.keys()].filter((x) => !isNaN(heights[x] + heights[x - 1]));
    const area = (/** @type {string} */ side, /** @type {number} */ edge) => {
      const strip = (/** @type {number} */ x) =>
        `M${x - 1} ${edge}V${heights[x - 1]}L${x} ${heights[x]}V${edge}Z`;
      return svg("path", { class: side, d: known.map(strip).join("") });
    };
    this.#plot.replaceChildren(area("white-area", 100), area("black-area", 0));
    this.#dots.replaceChildren(
      ...findings
        .faults(null)
        .flatMap(({ ply: x, judgement }) =>
          ["halo", `dot ${judgement}`].map((kind) =>
            svg("path", { class: kind, d: `M${x} ${heights[x]}h0` }),
          ),
        ),
    );

    this.#ply = ply;
    const score = findings.score(ply);
    const reading = score ? `White's chances ${chancesOf(score, "white")}` : "White's chances";
    const place = ply > 0 ? `after ${numbered(nodes[ply])}` : "at the start";
    const words = `${reading} ${place}${score ? "" : ": not known yet"}`;
    fill(this.#cursor, { d: `M${ply} 0V100` });
    fill(this.#slider, { "aria-valuenow": ply, "aria-valuetext": words });
    setText(this.#reading, score ? words : "");
    const working = failure ? "Stopped" : `Reviewing ${Math.floor(progress * 100)}%`;
    setText(this.#progress, accuracy ? "" : working);
  }
}
