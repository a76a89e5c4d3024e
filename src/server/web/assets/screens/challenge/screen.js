// The form that challenges a person: by an invitation link, by name, or by a seek in the lobby.

/** @import { ScreenContext } from "../../router.js" */
/** @import { ChallengeParams } from "../../types.js" */
import * as api from "../../api.js";
import {
  radioGroup,
  codeInput,
  colorRadioGroup,
  field,
  form,
  ratedSwitch,
} from "../../components/fields.js";
import { moreOptions } from "../../components/more-options.js";
import { html, setText } from "../../dom.js";
import { describeNewGameLimits } from "../../endings.js";
import { loadPreference, savePreference } from "../../preferences.js";
import { navigate } from "../../router.js";
import { currentSession, ensureAccount } from "../../session.js";

/** @param {ScreenContext} context */
export async function show({ query, signal, mount }) {
  const session = await currentSession(signal);
  const to = radioGroup(
    ["Opponent"],
    [
      ["link", "By link"],
      ["name", "By name"],
      ["anyone", "Anyone"],
    ],
    query.has("user") ? "name" : query.get("to"),
  );
  const name = codeInput({ value: query.get("user"), required: true, maxlength: 30 });
  const opponentPanels = panelsFor(to, {
    link: html(
      "p",
      { class: "empty" },
      "You get a link to send, good for a day. The first to accept it plays you.",
    ),
    name: field("Their name", name),
    anyone: html(
      "p",
      { class: "empty" },
      "Your game is listed in the lobby while you are here; one of days, for a day.",
    ),
  });
  const clock = clockFields();
  const color = colorRadioGroup(query.get("color"), loadPreference("people.color"), "random");
  const rated = ratedSwitch(session.user, "people.rated", "with a member, from the usual start");
  const more = moreOptions(session.rules, query);
  const note = html("small");

  const create = async () => {
    /** @type {ChallengeParams} */
    const terms = { color: color.value(), ...clock.value(), ...more.value(), rated: rated.value() };
    savePreference("people.color", terms.color);
    await ensureAccount();
    const paths = {
      link: "challenge/open",
      anyone: "board/seek",
      name: api.challengePath(name.value.trim()),
    };
    const { id } = await api.createChallenge(
      paths[/** @type {keyof typeof paths} */ (to.value())],
      terms,
    );
    if (!signal.aborted) navigate(id);
  };
  const fields = [
    to.element,
    opponentPanels,
    ...clock.elements,
    color.element,
    rated.element,
    more.element,
  ];
  const card = form("Play a person", fields, "Offer the game", create);
  const describe = () => setText(note, describeNewGameLimits(session, clock.value(), false));
  card.append(more.repairs, note);
  card.addEventListener("input", describe);
  describe();
  mount(html("div", { class: "page narrow" }, card));
}

/**
 * Shows the panel that belongs to the selected radio button. The panels overlap, so that switching
 * does not shift the fields below.
 * @param {ReturnType<typeof radioGroup>} choice
 * @param {Record<string, HTMLElement>} parts
 */
function panelsFor(choice, parts) {
  const sets = Object.entries(parts).map(([value, part]) =>
    html("fieldset", { name: value }, part),
  );
  const follow = () => {
    for (const set of sets) set.disabled = set.name !== choice.value();
  };
  choice.element.addEventListener("input", follow);
  follow();
  return html("div", { class: "choice-panels" }, ...sets);
}

function clockFields() {
  /** @type {(key: string, usual: number, range: import("../../dom.js").Attributes) => HTMLInputElement} */
  const number = (key, usual, range) => {
    const input = html("input", {
      type: "number",
      required: true,
      value: loadPreference(key) ?? usual,
      ...range,
    });
    input.addEventListener(
      "change",
      () => input.validity.valid && savePreference(key, input.value),
    );
    return input;
  };
  const minutes = number("people.minutes", 10, { min: 0, max: 180, step: 0.25 });
  const seconds = number("people.increment", 5, { min: 0, max: 180 });
  const days = number("people.days", 3, { min: 1, max: 14 });
  const kind = radioGroup(
    ["Clock"],
    [
      ["clock", "Minutes"],
      ["days", "Days"],
      ["none", "None"],
    ],
    loadPreference("people.clock"),
  );
  kind.element.addEventListener("change", () => savePreference("people.clock", kind.value()));
  const details = panelsFor(kind, {
    clock: html(
      "div",
      { class: "pair" },
      field("Minutes each", minutes),
      field("Extra seconds", seconds),
    ),
    days: field("Days a move", days),
    none: html("p", { class: "empty" }, "Each of you moves when it suits."),
  });
  const value = () => ({
    clock:
      kind.value() === "clock"
        ? { initial: minutes.valueAsNumber * 60_000, increment: seconds.valueAsNumber * 1000 }
        : null,
    daysPerTurn: kind.value() === "days" ? days.valueAsNumber : null,
  });
  return { elements: [kind.element, details], value };
}
