// The fields for passwords, named so that a password manager knows them.

import { field } from "../../components/fields.js";
import { html } from "../../dom.js";

/** @param {string} label */
export function knownPassword(label = "Password") {
  const input = html("input", {
    type: "password",
    autocomplete: "current-password",
    required: true,
  });
  return { input, element: field(label, input) };
}

/**
 * There is no e-mail to recover a mistyped one by, so it can be looked at.
 * @param {string} label
 */
export function newPassword(label) {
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
