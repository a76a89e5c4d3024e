// Password fields, with the `autocomplete` values that password managers recognise.

import { field } from "../../components/fields.js";
import { html } from "../../dom.js";

/** @param {string} label */
export function currentPasswordField(label = "Password") {
  const input = html("input", {
    type: "password",
    autocomplete: "current-password",
    required: true,
  });
  return { input, element: field(label, input) };
}

/**
 * A field for a new password, with a "Show it" checkbox, because a mistyped password cannot be
 * recovered by e-mail.
 * @param {string} label
 */
export function newPasswordField(label) {
  const input = html("input", {
    type: "password",
    autocomplete: "new-password",
    required: true,
    minlength: 8,
  });
  const reveal = html("input", { type: "checkbox" });
  reveal.addEventListener("change", () => (input.type = reveal.checked ? "text" : "password"));
  const toggle = html("label", { class: "switch" }, reveal, "Show it");
  return {
    input,
    element: html("div", { class: "column" }, field(label, input, "8 characters or more"), toggle),
  };
}
