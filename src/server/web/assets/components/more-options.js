// The collapsed "More options" part of a new-game form: the rules and the starting position. Its
// summary line shows any non-default choice. These choices are not saved as preferences.

import { html, setText } from "../dom.js";
import { replaceWithPastedFen } from "../pasting.js";
import { fetchView } from "../position-views.js";
import { codeInput, field, select } from "./fields.js";

const TYPING_PAUSE_MS = 300;

/**
 * Builds the options. The returned `repairs` element says what the server would correct in the FEN.
 * Put it under the form's button, where its text cannot shift any control.
 * @param {string} usualRules
 * @param {URLSearchParams} query Its `fen` and `rules` set the initial values.
 * @param {() => unknown} [changed] Called after an edit, once the visitor stops typing.
 */
export function moreOptions(usualRules, query, changed) {
  const rules = select(
    [
      ["final", "Final"],
      ["original", "Original: no royal exception"],
    ],
    query.get("rules"),
    usualRules,
  );
  const fen = codeInput({ placeholder: "The usual start", value: query.get("fen") });
  replaceWithPastedFen(fen);
  const summary = html("b");
  const element = html(
    "details",
    { open: query.has("fen") || query.has("rules") },
    html("summary", {}, "More options", summary),
    field("Rules", rules),
    field("Starting position", fen, "FEN"),
  );
  const summarise = () => {
    const changes = [
      fen.value.trim() && "set position",
      rules.value !== usualRules && `${rules.value} rules`,
    ];
    setText(summary, ["", ...changes.filter(Boolean)].join(" · "));
  };
  const repairs = html("p", { class: "repairs", role: "status" });
  const showRepairs = async () => {
    const text = fen.value.trim();
    // The form reports an invalid FEN, so the error is ignored here.
    const view = text ? await fetchView(text, rules.value).catch(() => null) : null;
    if (text === fen.value.trim()) setText(repairs, view?.notes?.join(" ") ?? "");
  };
  let typing = 0;
  element.addEventListener("input", () => {
    summarise();
    clearTimeout(typing);
    typing = setTimeout(() => Promise.all([showRepairs(), changed?.()]), TYPING_PAUSE_MS);
  });
  summarise();
  void showRepairs();
  return {
    element,
    fen,
    repairs,
    value: () => ({ trapRules: rules.value, initialFen: fen.value.trim() || "startpos" }),
  };
}
