// A form of one line: a typed move, or a chat message.

import { html } from "../dom.js";
import { icon } from "./icons.js";

/**
 * Hands each line to `accept`, and clears the field. A line that is not accepted is put back, so
 * nothing typed is lost.
 * @param {{ label: string, send: string, placeholder: string, maxlength: number }} words
 * @param {(line: string) => boolean | Promise<boolean>} accept
 */
export function entry({ label, send, ...rest }, accept) {
  const input = html("input", { "aria-label": label, autocomplete: "off", ...rest });
  const submit = html("button", { class: "quiet", "aria-label": send }, icon("send"));
  const form = html("form", { class: "entry" }, input, submit);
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
export function moveEntry(board) {
  const words = { label: "Type a move", send: "Play the typed move", maxlength: 16 };
  const form = entry({ ...words, placeholder: "Type a move: Nf3" }, (text) => board.type(text));
  form.spellcheck = false;
  form.autocapitalize = "off";
  return form;
}
