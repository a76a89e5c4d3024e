// Puts scores into words.

/** @import { Color } from "../types.js" */
/** @import { Eval } from "./requests.js" */

/** From this many centipawns, a score stands for a certain win whose length is not known. */
const WON = 20_000;

/**
 * From White's side, in pawns, in moves to mate or as a certain result: "+0.4", "#−3", "1–0".
 * @param {Eval} score
 */
export function scoreText({ cp = 0, mate }) {
  if (mate !== undefined) return `#${mate || ""}`.replace("-", "−");
  if (Math.abs(cp) >= WON) return cp > 0 ? "1–0" : "0–1";
  const tenths = Math.round(Math.abs(cp) / 10);
  return `${tenths === 0 ? "" : cp < 0 ? "−" : "+"}${(tenths / 10).toFixed(1)}`;
}

/**
 * One side's chances. Only a certain win makes them 0% or 100%.
 * @param {Eval} score
 * @param {Color} color
 */
export function chancesOf({ chance, cp = 0, mate }, color) {
  const isEstimate = mate === undefined && Math.abs(cp) < WON;
  const white = isEstimate ? Math.min(99, Math.max(1, Math.round(chance))) : chance;
  return `${Math.round(color === "white" ? white : 100 - white)}%`;
}
