// A read-only field, such as a link to share, with a button that copies it.

import { html } from "../dom.js";
import { button, setLabel } from "./buttons.js";
import { field } from "./fields.js";

/**
 * @param {string} label
 * @param {string} text
 * @param {HTMLInputElement | HTMLTextAreaElement} control
 */
export function shareField(label, text = "", control = html("input")) {
  Object.assign(control, { readOnly: true, value: text });
  control.addEventListener("focus", () => control.select());
  const copy = button("Copy", async () => {
    control.select();
    // `navigator.clipboard` is missing on a site without TLS, such as one on a local network.
    const copied = await navigator.clipboard?.writeText(control.value).then(
      () => true,
      () => false,
    );
    if (copied || document.execCommand("copy")) setLabel(copy, "Copied");
  });
  Object.assign(copy, { ariaLive: "polite", ariaDescription: label });
  const set = (/** @type {string} */ value) => {
    if (value !== control.value) setLabel(copy, "Copy");
    control.value = value;
  };
  return { element: html("div", { class: "share" }, field(label, control), copy), set };
}
