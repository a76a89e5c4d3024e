// The labelled controls of a form.

/** @import { Attributes, Child } from "../dom.js" */
import { html, setText, svg, uniqueId } from "../dom.js";
import { reason } from "../http.js";
import { recall, remember } from "../preferences.js";
import { pieceShape } from "./board/pieces.js";
import { once } from "./buttons.js";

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

/**
 * The choice of a rated game, which only a named account is offered. It is remembered.
 * @param {import("../types.js").User | null} user
 * @param {string} key
 * @param {string} proviso
 */
export function ratedSwitch(user, key, proviso) {
  const named = user !== null && user.kind !== "guest";
  const input = html("input", { type: "checkbox", checked: named && recall(key) === "yes" });
  input.addEventListener("change", () => remember(key, input.checked ? "yes" : "no"));
  const terms = html("small", {}, proviso);
  const element =
    named && html("label", { class: "switch" }, input, html("span", {}, "Rated ", terms));
  return { element, value: () => input.checked };
}

/**
 * A card with one button, which rests while `submit` runs. What that throws is shown under it.
 * @param {string} title
 * @param {Child[]} fields
 * @param {string} label
 * @param {() => Promise<string | void>} submit May answer with a sentence that says what was done.
 */
export function form(title, fields, label, submit) {
  const send = html("button", { class: "primary large" }, label);
  const [problem, done] = [problemLine(), html("p", { class: "done", role: "status" })];
  const element = html(
    "form",
    { class: "card padded" },
    html("h2", {}, title),
    ...fields,
    send,
    problem,
    done,
  );
  const run = async () => {
    for (const line of [problem, done]) setText(line, "");
    await submit().then(
      (sentence) => setText(done, sentence ?? ""),
      (error) => {
        setText(problem, reason(error));
        problem.scrollIntoView({ block: "nearest" });
      },
    );
  };
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    once(send, run);
  });
  return element;
}

/** A place for what went wrong, which screen readers hear. It takes no room while it is empty. */
export const problemLine = () => html("p", { class: "problem", role: "alert" });

/** @type {(options: [string, ...unknown[]][], wanted: (string | null)[]) => string} */
const firstOffered = (options, wanted) =>
  wanted.find((value) => options.some(([offered]) => offered === value)) ?? options[0][0];
