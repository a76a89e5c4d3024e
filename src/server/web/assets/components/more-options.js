// The folded part of a form for a game: the rules and the starting position. Whatever is unusual in
// it shows while it is folded, and nothing in it is remembered.

import { html, setText } from "../dom.js";
import { describe } from "../line.js";
import { codeInput, field, select } from "./fields.js";

const TYPING_PAUSE_MS = 300;

/**
 * `repairs` says what the server would change in the FEN. It belongs under the form's button, where
 * it moves nothing.
 * @param {string} usualRules
 * @param {URLSearchParams} query May give `fen` and `rules`.
 * @param {() => unknown} [changed] Called when the visitor pauses.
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
  const unusual = html("b");
  const element = html(
    "details",
    { open: query.has("fen") || query.has("rules") },
    html("summary", {}, "More options", unusual),
    field("Rules", rules),
    field("Starting position", fen, "FEN"),
  );
  const summarise = () => {
    const changes = [
      fen.value.trim() && "set position",
      rules.value !== usualRules && `${rules.value} rules`,
    ];
    setText(unusual, ["", ...changes.filter(Boolean)].join(" · "));
  };
  const repairs = html("p", { class: "repairs", role: "status" });
  const tellRepairs = async () => {
    const text = fen.value.trim();
    // A FEN that cannot be read is the form's to report.
    const view = text ? await describe(text, rules.value).catch(() => null) : null;
    if (text === fen.value.trim()) setText(repairs, view?.notes?.join(" ") ?? "");
  };
  let typing = 0;
  element.addEventListener("input", () => {
    summarise();
    clearTimeout(typing);
    typing = setTimeout(() => Promise.all([tellRepairs(), changed?.()]), TYPING_PAUSE_MS);
  });
  summarise();
  void tellRepairs();
  return {
    element,
    fen,
    repairs,
    value: () => ({ trapRules: rules.value, initialFen: fen.value.trim() || "startpos" }),
  };
}
