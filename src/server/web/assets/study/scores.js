// Formats engine scores and winning chances.

/** @import { Color } from "../types.js" */
/** @import { Eval } from "./requests.js" */

/**
 * A score of at least this many centipawns means a certain win whose distance to mate is unknown.
 */
const KNOWN_WIN_CP = 20_000;

/**
 * Formats a score from White's side: in pawns ("+0.4"), in moves to mate ("#−3"), or as a certain
 * result ("1–0").
 * @param {Eval} score
 */
export function scoreText({ cp = 0, mate }) {
  if (mate !== undefined) return `#${mate || ""}`.replace("-", "−");
  if (Math.abs(cp) >= KNOWN_WIN_CP) return cp > 0 ? "1–0" : "0–1";
  const tenths = Math.round(Math.abs(cp) / 10);
  return `${tenths === 0 ? "" : cp < 0 ? "−" : "+"}${(tenths / 10).toFixed(1)}`;
}

/**
 * Formats the winning chances of `color` as a percentage. Only a certain result gives 0% or 100%.
 * @param {Eval} score
 * @param {Color} color
 */
export function chancesOf({ chance, cp = 0, mate }, color) {
  const isEstimate = mate === undefined && Math.abs(cp) < KNOWN_WIN_CP;
  const white = isEstimate ? Math.min(99, Math.max(1, Math.round(chance))) : chance;
  return `${Math.round(color === "white" ? white : 100 - white)}%`;
}
