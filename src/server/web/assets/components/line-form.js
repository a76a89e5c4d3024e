// A form with a single text input, for a typed move or a chat message.

import { html } from "../dom.js";
import { icon } from "./icons.js";

/**
 * Passes each submitted line to `accept`, and clears the input. If `accept` returns false, the line
 * is put back, so that nothing typed is lost.
 * @param {{ label: string, send: string, placeholder: string, maxlength: number }} labels
 * @param {(line: string) => boolean | Promise<boolean>} accept
 */
export function lineForm({ label, send, ...rest }, accept) {
  const input = html("input", { "aria-label": label, autocomplete: "off", ...rest });
  const submit = html("button", { class: "quiet", "aria-label": send }, icon("send"));
  const form = html("form", { class: "line-form" }, input, submit);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const line = input.value.trim();
    input.value = "";
    if (line === "" || (await accept(line)) || input.value !== "") return;
    input.value = line;
    input.select();
  });
  return form;
}

/** @param {{ type: (text: string) => boolean | Promise<boolean> }} board */
export function moveForm(board) {
  const labels = { label: "Type a move", send: "Play the typed move", maxlength: 100 };
  const form = lineForm({ ...labels, placeholder: "Type a move: Nf3" }, (text) => board.type(text));
  form.spellcheck = false;
  form.autocapitalize = "off";
  return form;
}
