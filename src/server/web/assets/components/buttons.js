// Buttons, and the guards that keep a double click or a held key from acting twice.

/** @import { IconName } from "./icons.js" */
import { html } from "../dom.js";
import { icon } from "./icons.js";

/**
 * How long a button ignores presses after it acts or changes. Longer than a double click, and long
 * enough for the user to notice the change.
 */
const COOLDOWN_MS = 500;

/**
 * @typedef {object} ButtonOptions
 * @property {IconName} [icon]
 * @property {string} [class] `primary`, `quiet` or `large`.
 * @property {boolean} [iconOnly]
 *   Shows only the icon. The label becomes the accessible name and the tooltip.
 * @property {boolean} [repeats] Has no cooldown, as for stepping through moves.
 */

/**
 * The reasons for which each control now ignores presses: it is `unavailable`, its action is
 * `running`, or it has just `changed`. `changed` blocks the pointer but not the keyboard.
 * @type {WeakMap<Element, Set<{ why: "unavailable" | "running" | "changed" }>>}
 */
const blockers = new WeakMap();
const UNAVAILABLE = /** @type {const} */ ({ why: "unavailable" });

/**
 * @param {Element} control
 * @param {{ why: "unavailable" | "running" | "changed" }} cause
 * @param {boolean} blocked
 */
function setBlocked(control, cause, blocked) {
  const causes = blockers.get(control) ?? new Set();
  blockers.set(control, causes);
  if (blocked) causes.add(cause);
  else causes.delete(cause);
  control.setAttribute("aria-disabled", `${causes.size > 0}`);
}

/** @type {(control: Element, byPointer: boolean) => boolean} */
const isBlocked = (control, byPointer) =>
  [...(blockers.get(control) ?? [])].some(({ why }) => byPointer || why !== "changed");

/**
 * Makes `control` ignore presses until `work` is done and `COOLDOWN_MS` has passed. The control
 * looks the same and keeps the focus.
 * @param {Element} control
 * @param {"running" | "changed"} why
 * @param {() => unknown} work
 */
async function blockDuring(control, why, work) {
  const cause = { why };
  setBlocked(control, cause, true);
  try {
    await Promise.all([new Promise((resume) => setTimeout(resume, COOLDOWN_MS)), work()]);
  } finally {
    setBlocked(control, cause, false);
  }
}

/**
 * Makes a control that has just appeared or changed its meaning ignore clicks for `COOLDOWN_MS`,
 * since they were aimed at what was there before.
 * @param {Element} control
 */
export const ignoreClicksBriefly = (control) => void blockDuring(control, "changed", () => {});

/**
 * What each greyed-out control does instead of its action when it is pressed.
 * @type {WeakMap<Element, () => void>}
 */
const explanations = new WeakMap();

/**
 * Enables or greys out a control. Unlike with `disabled`, the control keeps the keyboard focus.
 * @param {Element} control
 * @param {boolean} available
 * @param {() => void} [explain] Tells a visitor who presses the greyed-out control why it is so.
 */
export function setAvailable(control, available, explain) {
  if (!available && explain) explanations.set(control, explain);
  else explanations.delete(control);
  control.classList.toggle("unavailable", !available);
  setBlocked(control, UNAVAILABLE, !available);
}

/**
 * Runs `action` unless `control` is blocked. The control then ignores presses until the action is
 * done and `COOLDOWN_MS` has passed.
 * @param {Element} control
 * @param {() => unknown} action
 */
export function runWithCooldown(control, action) {
  if (!isBlocked(control, false)) void blockDuring(control, "running", action);
}

/** @type {(label: string, look: ButtonOptions) => [import("../dom.js").Attributes, ...import("../dom.js").Child[]]} */
const buttonContent = (label, options) => [
  {
    class: ["button", options.class ?? (options.iconOnly ? "quiet" : "")].join(" ").trim(),
    "aria-label": options.iconOnly && label,
    title: options.iconOnly && label,
    "data-repeats": options.repeats,
  },
  options.icon && icon(options.icon),
  !options.iconOnly && html("span", {}, label),
];

/**
 * @param {string} label
 * @param {() => unknown} action
 *   If this returns a promise, the button ignores presses until it settles.
 * @param {ButtonOptions} options
 */
export function button(label, action, options = {}) {
  const element = html("button", ...buttonContent(label, options));
  element.type = "button";
  element.addEventListener("click", () =>
    options.repeats ? action() : runWithCooldown(element, action),
  );
  return element;
}

/**
 * A link that looks like a button.
 * @param {string} label
 * @param {string} href
 * @param {ButtonOptions} options
 */
export function linkButton(label, href, options = {}) {
  return Object.assign(html("a", ...buttonContent(label, options)), { href });
}

/**
 * Changes the label of a button made by `button` or `linkButton`, and briefly ignores clicks on it.
 * @param {Element} control
 * @param {string} label
 */
export function setLabel(control, label) {
  const words = control.querySelector("span");
  if (!words || words.textContent === label) return;
  words.textContent = label;
  ignoreClicksBriefly(control);
}

/**
 * Installs page-wide handlers that discard the second click of a double click, the repeats of a
 * held Enter, and presses on blocked controls. This also protects a control that appears under the
 * pointer between the two clicks.
 */
export function guardPresses() {
  /** @type {(event: Event, again: boolean, byPointer: boolean) => void} */
  const guard = (event, again, byPointer) => {
    const control = event.target instanceof Element && event.target.closest("button, a");
    if (!control) return;
    const repeated = again && !control.closest("[data-repeats]");
    if (!repeated && !isBlocked(control, byPointer)) return;
    event.preventDefault();
    event.stopPropagation();
    explanations.get(control)?.();
  };
  addEventListener("click", (event) => guard(event, event.detail > 1, event.detail > 0), true);
  addEventListener(
    "keydown",
    (event) => event.key === "Enter" && guard(event, event.repeat, false),
    true,
  );
}
