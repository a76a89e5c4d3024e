// <trap-stepper>: the buttons and keyboard shortcuts that step through a game's moves. A screen may
// add more buttons.

import { fill, onKey } from "../dom.js";
import { button, setAvailable } from "./buttons.js";

/** @type {{ label: string, icon: import("./icons.js").IconName, key: string, step: number }[]} */
const STEPS = [
  { label: "First position", icon: "first", key: "Home", step: -Infinity },
  { label: "Previous move", icon: "previous", key: "ArrowLeft", step: -1 },
  { label: "Next move", icon: "next", key: "ArrowRight", step: 1 },
  { label: "Latest position", icon: "last", key: "End", step: Infinity },
];

export class MoveStepper extends HTMLElement {
  #buttons;
  #current = 0;
  #length = 0;

  /**
   * @param {(ply: number) => void} onSelect
   * @param {AbortSignal} signal Removes the keyboard shortcuts when it aborts.
   */
  constructor(onSelect, signal) {
    super();
    this.#buttons = STEPS.map(({ label, icon, key, step }) => {
      const take = () => this.#target(step) !== this.#current && onSelect(this.#target(step));
      onKey(key, signal, take);
      return button(label, take, { icon, iconOnly: true, repeats: true });
    });
    fill(this, { role: "group", "aria-label": "Step through the game" }, ...this.#buttons);
  }

  /**
   * @param {number} current
   * @param {number} length
   */
  show(current, length) {
    this.#current = current;
    this.#length = length;
    STEPS.forEach(({ step }, index) =>
      setAvailable(this.#buttons[index], this.#target(step) !== current),
    );
    this.#buttons.at(-1)?.classList.toggle("behind", current < length);
  }

  /** @param {number} step */
  #target(step) {
    return Math.max(0, Math.min(this.#length, this.#current + step));
  }
}

customElements.define("trap-stepper", MoveStepper);
