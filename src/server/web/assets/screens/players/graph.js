// The graph of a player's rating after each rated game.

import { html, svg } from "../../dom.js";
import { plural } from "../../words.js";

/** The distance between grid lines is a multiple of this many rating points. */
const GRID_STEP = 50;
const MAX_GRID_LINES = 5;

const dates = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });

/** @param {{ at: number, rating: number }[]} points Oldest first; at least one. */
export function ratingGraph(points) {
  const ratings = points.map(({ rating }) => rating);
  const least = Math.min(...ratings);
  const most = Math.max(...ratings);
  const step = GRID_STEP * Math.ceil((most - least + 1) / GRID_STEP / (MAX_GRID_LINES - 1));
  const low = Math.floor((least - 1) / step) * step;
  const high = Math.ceil((most + 1) / step) * step;
  // Coordinates are percentages, so that the graph stretches without distorting its text or
  // strokes.
  const x = (/** @type {number} */ index) =>
    `${points.length > 1 ? (100 * index) / (points.length - 1) : 50}%`;
  const y = (/** @type {number} */ rating) => `${(100 * (high - rating)) / (high - low)}%`;

  const levels = Array.from({ length: (high - low) / step + 1 }, (_, index) => low + index * step);
  const grid = levels.flatMap((level) => [
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: y(level), y2: y(level) }),
    svg("text", { x: -8, y: y(level) }, `${level}`),
  ]);
  const segments = ratings
    .slice(1)
    .map((rating, index) =>
      svg("line", { x1: x(index), y1: y(ratings[index]), x2: x(index + 1), y2: y(rating) }),
    );
  const dots = points.map(({ at, rating }, index) =>
    svg(
      "circle",
      { cx: x(index), cy: y(rating), r: points.length > 40 ? 1 : 3.5 },
      svg("title", {}, `${rating}, ${dates.format(at)}`),
    ),
  );
  const summary = `Rating over ${plural(points.length, "game")}: from ${ratings[0]} to ${ratings.at(-1)}, at best ${most}`;
  const span = dates.formatRange(points[0].at, points[points.length - 1].at);
  return html(
    "figure",
    { class: "rating-graph" },
    svg("svg", { role: "img", "aria-label": summary }, ...grid, ...segments, ...dots),
    html(
      "figcaption",
      {},
      html("small", {}, `After each rated game, ${span}. Ratings are this site's own.`),
    ),
  );
}
