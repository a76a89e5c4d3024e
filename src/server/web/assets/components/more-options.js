// The folded part of a form for a game: the rules and the starting position. Whatever is unusual in
// it shows while it is folded, and nothing in it is remembered.

import { html, setText } from "../dom.js";
import { codeInput, field, select } from "./fields.js";

/**
 * @param {string} usualRules
 * @param {URLSearchParams} query May give `fen` and `rules`.
 */
export function moreOptions(usualRules, query) {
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
  element.addEventListener("input", summarise);
  summarise();
  return {
    element,
    fen,
    value: () => ({ trapRules: rules.value, initialFen: fen.value.trim() || "startpos" }),
  };
}
