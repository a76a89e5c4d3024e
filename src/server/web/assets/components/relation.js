// The button that toggles muting or blocking another player.

import { call, errorMessage } from "../http.js";
import { capitalised } from "../words.js";
import { button, setLabel } from "./buttons.js";

/**
 * @param {"mute" | "block"} relation
 * @param {{ name: string, id?: string }} player With an `id`, the button outlasts a change of name.
 * @param {boolean} active
 * @param {(sentence: string) => void} report
 */
export function relationButton(relation, { name, id = name }, active, report) {
  const verb = () => `${active ? "un" : ""}${relation}`;
  const effect =
    relation === "mute"
      ? "You will not see what they write"
      : "They cannot challenge you, and you will not see what they write";
  const toggle = async () => {
    try {
      await call("POST", `api/rel/${verb()}/${encodeURIComponent(id)}`);
    } catch (error) {
      return report(errorMessage(error));
    }
    active = !active;
    setLabel(control, capitalised(verb()));
    const state = relation === "mute" ? "muted" : "blocked";
    report(active ? `${name} is ${state}. ${effect}.` : `${name} is no longer ${state}.`);
  };
  const control = button(capitalised(verb()), toggle, { class: "relation" });
  return control;
}
