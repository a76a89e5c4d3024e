// The labelled controls of a form.

/** @import { Attributes, Child } from "../dom.js" */
import { html, svg, uniqueId } from "../dom.js";
import { pieceShape } from "./board/pieces.js";

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [aside] A few more words after the label.
 */
export function field(label, control, aside) {
  control.id ||= uniqueId();
  const words = html("label", { for: control.id }, label, aside && html("small", {}, ` ${aside}`));
  return html("div", { class: "field" }, words, control);
}

/**
 * A field for text that is not prose: a name, a FEN.
 * @param {Attributes} attributes
 */
export const codeInput = (attributes = {}) =>
  html("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/**
 * Starts on the first of `wanted` that it offers, or else on its first option.
 * @param {[value: string, label: string][]} options
 * @param {(string | null)[]} wanted
 */
export function select(options, ...wanted) {
  const element = html("select", {}, ...options.map(([value, label]) => new Option(label, value)));
  element.value = firstOffered(options, wanted);
  return element;
}

/**
 * A row of radio buttons, started as `select` is.
 * @param {Child[]} legend
 * @param {[value: string, ...label: Child[]][]} options
 * @param {(string | null)[]} wanted
 */
export function choices(legend, options, ...wanted) {
  const [name, chosen] = [uniqueId(), firstOffered(options, wanted)];
  const inputs = options.map(([value]) =>
    html("input", { type: "radio", name, value, checked: value === chosen }),
  );
  const labels = options.map(([, ...label], index) => html("label", {}, inputs[index], ...label));
  return {
    element: html("fieldset", { class: "choices" }, html("legend", {}, ...legend), ...labels),
    value: () => inputs.find((input) => input.checked)?.value ?? "",
  };
}

/** @param {(string | null)[]} wanted */
export function colorChoices(...wanted) {
  /** @type {(...shapes: SVGElement[]) => SVGElement} */
  const picture = (...shapes) =>
    svg("svg", { viewBox: "0 0 100 100", "aria-hidden": "true" }, ...shapes);
  /** @param {import("../types.js").Color} color */
  const king = (color) => pieceShape({ color, role: "king" });
  const halved = picture(king("black"), svg("svg", { width: 50 }, king("white")));
  return choices(
    ["Play as"],
    [
      ["white", picture(king("white")), "White"],
      ["random", halved, "Random"],
      ["black", picture(king("black")), "Black"],
    ],
    ...wanted,
  );
}

/** @param {(string | null)[]} wanted */
export const rulesSelect = (...wanted) =>
  select(
    [
      ["final", "Final"],
      ["original", "Original: no royal exception"],
    ],
    ...wanted,
  );

/** A place for what went wrong, which screen readers hear. It takes no room while it is empty. */
export const problemLine = () => html("p", { class: "problem", role: "alert" });

/** @type {(options: [string, ...unknown[]][], wanted: (string | null)[]) => string} */
const firstOffered = (options, wanted) =>
  wanted.find((value) => options.some(([offered]) => offered === value)) ?? options[0][0];
