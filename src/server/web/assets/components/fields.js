// The labelled controls of a form.

/** @import { Attributes, Child } from "../dom.js" */
import { html, setText, svg, uniqueId } from "../dom.js";
import { errorMessage } from "../http.js";
import { loadPreference, savePreference } from "../preferences.js";
import { pieceShape } from "./board/pieces.js";
import { runWithCooldown } from "./buttons.js";

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint] Small text after the label.
 */
export function field(label, control, hint) {
  control.id ||= uniqueId();
  const words = html("label", { for: control.id }, label, hint && html("small", {}, ` ${hint}`));
  return html("div", { class: "field" }, words, control);
}

/**
 * An input without autocompletion or spell checking, for text such as a user name or a FEN.
 * @param {Attributes} attributes
 */
export const codeInput = (attributes = {}) =>
  html("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

/**
 * A drop-down list. Its initial value is the first of `preferred` that is among the options, or
 * else the first option.
 * @param {[value: string, label: string][]} options
 * @param {(string | null)[]} preferred
 */
export function select(options, ...preferred) {
  const element = html("select", {}, ...options.map(([value, label]) => new Option(label, value)));
  element.value = initialValue(options, preferred);
  return element;
}

/**
 * A row of radio buttons. The initial value is chosen as in `select`.
 * @param {Child[]} legend
 * @param {[value: string, ...label: Child[]][]} options
 * @param {(string | null)[]} preferred
 */
export function radioGroup(legend, options, ...preferred) {
  const name = uniqueId();
  const chosen = initialValue(options, preferred);
  const inputs = options.map(([value]) =>
    html("input", { type: "radio", name, value, checked: value === chosen }),
  );
  const labels = options.map(([, ...label], index) => html("label", {}, inputs[index], ...label));
  return {
    element: html("fieldset", { class: "choices" }, html("legend", {}, ...legend), ...labels),
    value: () => inputs.find((input) => input.checked)?.value ?? "",
  };
}

/** @param {(string | null)[]} preferred */
export function colorRadioGroup(...preferred) {
  /** @type {(...shapes: SVGElement[]) => SVGElement} */
  const picture = (...shapes) =>
    svg("svg", { viewBox: "0 0 100 100", "aria-hidden": "true" }, ...shapes);
  /** @param {import("../types.js").Color} color */
  const king = (color) => pieceShape({ color, role: "king" });
  const halved = picture(king("black"), svg("svg", { width: 50 }, king("white")));
  return radioGroup(
    ["Play as"],
    [
      ["white", picture(king("white")), "White"],
      ["random", halved, "Random"],
      ["black", picture(king("black")), "Black"],
    ],
    ...preferred,
  );
}

/**
 * The "Rated" checkbox, which guests do not get. Its state is saved under the preference `key`.
 * @param {import("../types.js").User | null} user
 * @param {string} key
 * @param {string} condition
 */
export function ratedSwitch(user, key, condition) {
  const named = user !== null && user.kind !== "guest";
  const input = html("input", {
    type: "checkbox",
    checked: named && loadPreference(key) === "yes",
  });
  input.addEventListener("change", () => savePreference(key, input.checked ? "yes" : "no"));
  const terms = html("small", {}, condition);
  const element =
    named && html("label", { class: "switch" }, input, html("span", {}, "Rated ", terms));
  return { element, value: () => input.checked };
}

/**
 * A form card with one submit button, which ignores presses while `submit` runs. An error from
 * `submit` is shown under the button.
 * @param {string} title
 * @param {Child[]} fields
 * @param {string} label
 * @param {() => Promise<string | void>} submit May resolve to a success message to show.
 */
export function form(title, fields, label, submit) {
  const send = html("button", { class: "primary large" }, label);
  const problem = problemLine();
  const done = html("p", { class: "done", role: "status" });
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
        setText(problem, errorMessage(error));
        problem.scrollIntoView({ block: "nearest" });
      },
    );
  };
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    runWithCooldown(send, run);
  });
  return element;
}

/** An element for error messages, which screen readers announce. It takes no space while empty. */
export const problemLine = () => html("p", { class: "problem", role: "alert" });

/** @type {(options: [string, ...unknown[]][], wanted: (string | null)[]) => string} */
const initialValue = (options, preferred) =>
  preferred.find((value) => options.some(([offered]) => offered === value)) ?? options[0][0];
