// Buttons, and the guards that keep one gesture from doing two things.

/** @import { IconName } from "./icons.js" */
import { html } from "../dom.js";
import { icon } from "./icons.js";

/** Longer than a double click, and than it takes to notice that a button has changed. */
const REST_MS = 500;

/**
 * @typedef {object} Look
 * @property {IconName} [icon]
 * @property {string} [class] `primary`, `quiet` or `large`.
 * @property {boolean} [bare] Shows the icon alone; the label is then its name and tooltip.
 * @property {boolean} [repeats] May be pressed again at once, as when stepping through moves.
 */

/**
 * Why each control ignores presses just now: it is `unavailable`, its action is `running`, or it has
 * only just `changed`, which stops the pointer but not the keyboard.
 * @type {WeakMap<Element, Set<{ why: "unavailable" | "running" | "changed" }>>}
 */
const holds = new WeakMap();
const UNAVAILABLE = /** @type {const} */ ({ why: "unavailable" });

/**
 * @param {Element} control
 * @param {{ why: "unavailable" | "running" | "changed" }} cause
 * @param {boolean} holding
 */
function hold(control, cause, holding) {
  const causes = holds.get(control) ?? new Set();
  holds.set(control, causes);
  if (holding) causes.add(cause);
  else causes.delete(cause);
  control.setAttribute("aria-disabled", `${causes.size > 0}`);
}

/** @type {(control: Element, byPointer: boolean) => boolean} */
const isHeld = (control, byPointer) =>
  [...(holds.get(control) ?? [])].some(({ why }) => byPointer || why !== "changed");

/**
 * Holds a control until `work` is done and a moment has passed. It looks the same and keeps the focus.
 * @param {Element} control
 * @param {"running" | "changed"} why
 * @param {() => unknown} work
 */
async function rest(control, why, work) {
  const cause = { why };
  hold(control, cause, true);
  try {
    await Promise.all([new Promise((resume) => setTimeout(resume, REST_MS)), work()]);
  } finally {
    hold(control, cause, false);
  }
}

/**
 * Has a control that has just appeared or changed its meaning ignore a click meant for the old one.
 * @param {Element} control
 */
export const settle = (control) => void rest(control, "changed", () => {});

/**
 * Greys a control out. Unlike `disabled`, this does not take the keyboard's place away.
 * @param {Element} control
 * @param {boolean} available
 */
export function setAvailable(control, available) {
  control.classList.toggle("unavailable", !available);
  hold(control, UNAVAILABLE, !available);
}

/**
 * Runs a control's action, during which and for a moment after which the control does nothing.
 * @param {Element} control
 * @param {() => unknown} action
 */
export function once(control, action) {
  if (!isHeld(control, false)) void rest(control, "running", action);
}

/** @type {(label: string, look: Look) => [import("../dom.js").Attributes, ...import("../dom.js").Child[]]} */
const dressed = (label, look) => [
  {
    class: ["button", look.class ?? (look.bare ? "quiet" : "")].join(" ").trim(),
    "aria-label": look.bare && label,
    title: look.bare && label,
    "data-repeats": look.repeats,
  },
  look.icon && icon(look.icon),
  !look.bare && html("span", {}, label),
];

/**
 * @param {string} label
 * @param {() => unknown} action If it returns a promise, the button rests until that settles.
 * @param {Look} look
 */
export function button(label, action, look = {}) {
  const element = html("button", ...dressed(label, look));
  element.type = "button";
  element.addEventListener("click", () => (look.repeats ? action() : once(element, action)));
  return element;
}

/**
 * A link that looks like a button.
 * @param {string} label
 * @param {string} href
 * @param {Look} look
 */
export function linkButton(label, href, look = {}) {
  return Object.assign(html("a", ...dressed(label, look)), { href });
}

/**
 * Changes the words of a button made here.
 * @param {Element} control
 * @param {string} label
 */
export function relabel(control, label) {
  const words = control.querySelector("span");
  if (!words || words.textContent === label) return;
  words.textContent = label;
  settle(control);
}

/**
 * Swallows, on the whole page, the second half of a double click, the repeats of a held Enter, and
 * presses on what is unavailable. Whatever has come under the pointer meanwhile is safe too.
 */
export function guardPresses() {
  /** @type {(event: Event, again: boolean, byPointer: boolean) => void} */
  const guard = (event, again, byPointer) => {
    const control = event.target instanceof Element && event.target.closest("button, a");
    if (!control) return;
    const repeated = again && !control.closest("[data-repeats]");
    if (!repeated && !isHeld(control, byPointer)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => guard(event, event.detail > 1, event.detail > 0), true);
  addEventListener(
    "keydown",
    (event) => event.key === "Enter" && guard(event, event.repeat, false),
    true,
  );
}
