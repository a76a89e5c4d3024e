// The table of each player's faults. A count goes to the next move that it counts.

/** @import { Assessment } from "../../study/requests.js" */
/** @import { Color } from "../../types.js" */
/** @import { Findings } from "./findings.js" */
import { button, setAvailable } from "../../components/buttons.js";
import { html, setText } from "../../dom.js";
import { capitalised } from "../../words.js";
import { JUDGEMENTS, KINDS } from "./findings.js";

/** @type {Color[]} */
const COLORS = ["white", "black"];

/**
 * @param {Findings} findings
 * @param {Record<Color, string>} names
 * @param {(among: Assessment[]) => void} goToNext
 */
export function summary(findings, names, goToNext) {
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
      const count = button("0", () => goToNext(findings.faults(color, kind)), { repeats: true });
      updates.push(() => {
        const { length } = findings.faults(color, kind);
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
      const known = findings.accuracy?.[color] ?? null;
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
