// The table that counts each player's inaccuracies, mistakes and blunders. Clicking a count goes to
// the next such move.

/** @import { MoveAssessment } from "../../study/requests.js" */
/** @import { Color } from "../../types.js" */
/** @import { ReviewResults } from "./results.js" */
import { button, setAvailable } from "../../components/buttons.js";
import { html, setText } from "../../dom.js";
import { capitalised } from "../../words.js";
import { JUDGEMENTS, KINDS } from "./results.js";

/** @type {Color[]} */
const COLORS = ["white", "black"];

/**
 * @param {ReviewResults} results
 * @param {Record<Color, string>} names
 * @param {(among: MoveAssessment[]) => void} goToNext
 */
export function summary(results, names, goToNext) {
  /** @type {(() => void)[]} */
  const updates = [];
  const row = (/** @type {Node[]} */ label, /** @type {(color: Color) => Node} */ cell) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, ...label),
      ...COLORS.map((color) => html("td", {}, cell(color))),
    );
  const counts = KINDS.map((kind) => {
    const { symbol, many } = JUDGEMENTS[kind];
    const label = [
      html("b", { class: kind, "aria-hidden": "true" }, symbol),
      new Text(capitalised(many)),
    ];
    return row(label, (color) => {
      const count = button("0", () => goToNext(results.mistakes(color, kind)), { repeats: true });
      updates.push(() => {
        const { length } = results.mistakes(color, kind);
        setText(count.children[0], `${length}`);
        count.ariaLabel = `${capitalised(color)}'s ${many}: ${length}`;
        setAvailable(count, length > 0);
      });
      return count;
    });
  });
  const accuracy = row([new Text("Accuracy")], (color) => {
    const figure = html("b");
    updates.push(() => {
      const known = results.accuracy?.[color] ?? null;
      setText(figure, known === null ? "–" : `${known}%`);
    });
    return figure;
  });
  const heads = COLORS.map((color) =>
    html(
      "th",
      { scope: "col" },
      names[color] !== capitalised(color) && html("small", {}, capitalised(color)),
      names[color],
    ),
  );
  const element = html(
    "table",
    { class: "tally" },
    html("thead", {}, html("tr", {}, html("td"), ...heads)),
    html("tbody", {}, ...counts, accuracy),
  );
  return { element, draw: () => updates.forEach((update) => update()) };
}
