// The button that mutes or blocks another player, and undoes it.

import { call, reason } from "../http.js";
import { capitalised } from "../words.js";
import { button, relabel } from "./buttons.js";

/**
 * @param {"mute" | "block"} relation
 * @param {string} name
 * @param {boolean} holds
 * @param {(sentence: string) => void} tell
 */
export function relationButton(relation, name, holds, tell) {
  const verb = () => `${holds ? "un" : ""}${relation}`;
  const effect =
    relation === "mute"
      ? "You will not see what they write"
      : "They cannot challenge you, and you will not see what they write";
  const toggle = async () => {
    try {
      await call("POST", `api/rel/${verb()}/${encodeURIComponent(name)}`);
    } catch (error) {
      return tell(reason(error));
    }
    holds = !holds;
    relabel(control, capitalised(verb()));
    const state = relation === "mute" ? "muted" : "blocked";
    tell(holds ? `${name} is ${state}. ${effect}.` : `${name} is no longer ${state}.`);
  };
  const control = button(capitalised(verb()), toggle, { class: "relation" });
  return control;
}
