// The graph of White's winning chances over a game. Clicking or dragging on it goes to that move.

/** @import { ReviewResults } from "./results.js" */
import { fill, html, setText, svg } from "../../dom.js";
import { numberedSan } from "../../study/tree.js";
import { chancesOf } from "../../study/scores.js";

export class WinChanceGraph {
  element;
  #plot = svg("g");
  #cursor = svg("path", { class: "cursor" });
  #dots = svg("g");
  #slider;
  #reading = html("span");
  #progress = html("span");
  #results;
  #ply = 0;

  /**
   * @param {ReviewResults} results
   * @param {(ply: number) => void} go
   */
  constructor(results, go) {
    const last = results.nodes.length - 1;
    this.#results = results;
    const picture = svg(
      "svg",
      { viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
      this.#plot,
      svg("path", { class: "level", d: `M0 50H${last}` }),
      this.#cursor,
      this.#dots,
    );
    const range = { "aria-valuemin": 0, "aria-valuemax": last };
    const slider = html(
      "div",
      { role: "slider", tabindex: 0, "aria-label": "Winning chances, move by move", ...range },
      picture,
    );
    this.#slider = slider;
    const plyAt = (/** @type {MouseEvent} */ { clientX }) => {
      const { left, width } = picture.getBoundingClientRect();
      return Math.max(0, Math.min(last, Math.round(((clientX - left) / width) * last)));
    };
    slider.addEventListener("click", (event) => go(plyAt(event)));
    slider.addEventListener("pointermove", (event) => {
      if (event.buttons === 1 && plyAt(event) !== this.#ply) go(plyAt(event));
    });
    const caption = html("small", {}, this.#reading, this.#progress);
    this.element = html("div", { class: "card chances" }, slider, caption);
  }

  /** @param {number} ply The ply on the board or, in a variation, the ply at which it left the game. */
  draw(ply = this.#ply) {
    const results = this.#results;
    const { nodes, accuracy, progress, failure } = results;
    const heights = nodes.map((_, index) => 100 - (results.score(index)?.chance ?? NaN));
    // Leave a gap for a move unless the positions before and after it both have a score.
    const known = [...heights.keys()].filter((x) => !isNaN(heights[x] + heights[x - 1]));
    const area = (/** @type {string} */ side, /** @type {number} */ edge) => {
      const strip = (/** @type {number} */ x) =>
        `M${x - 1} ${edge}V${heights[x - 1]}L${x} ${heights[x]}V${edge}Z`;
      return svg("path", { class: side, d: known.map(strip).join("") });
    };
    this.#plot.replaceChildren(area("white-area", 100), area("black-area", 0));
    this.#dots.replaceChildren(
      ...results
        .mistakes(null)
        .flatMap(({ ply: x, judgement }) =>
          ["halo", `dot ${judgement}`].map((kind) =>
            svg("path", { class: kind, d: `M${x} ${heights[x]}h0` }),
          ),
        ),
    );

    this.#ply = ply;
    const score = results.score(ply);
    const reading = score ? `White's chances ${chancesOf(score, "white")}` : "White's chances";
    const place = ply > 0 ? `after ${numberedSan(nodes[ply])}` : "at the start";
    const words = `${reading} ${place}${score ? "" : ": not known yet"}`;
    fill(this.#cursor, { d: `M${ply} 0V100` });
    fill(this.#slider, { "aria-valuenow": ply, "aria-valuetext": words });
    setText(this.#reading, score ? words : "");
    const working = failure ? "Stopped" : `Reviewing ${Math.floor(progress * 100)}%`;
    setText(this.#progress, accuracy ? "" : working);
  }
}
