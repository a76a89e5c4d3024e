// The form that offers a game to a person: by a link, by name, or to whoever is in the lobby.

/** @import { Visit } from "../../router.js" */
/** @import { Terms } from "../../types.js" */
import * as api from "../../api.js";
import {
  choices,
  codeInput,
  colorChoices,
  field,
  form,
  ratedSwitch,
} from "../../components/fields.js";
import { moreOptions } from "../../components/more-options.js";
import { html, setText } from "../../dom.js";
import { limitsBefore } from "../../endings.js";
import { recall, remember } from "../../preferences.js";
import { go } from "../../router.js";
import { currentSession, ensureAccount } from "../../session.js";

/** @param {Visit} visit */
export async function show({ query, signal, mount }) {
  const session = await currentSession(signal);
  const to = choices(
    ["Opponent"],
    [
      ["link", "By link"],
      ["name", "By name"],
      ["anyone", "Anyone"],
    ],
    query.has("user") ? "name" : query.get("to"),
  );
  const name = codeInput({ value: query.get("user"), required: true, maxlength: 30 });
  const whom = variants(to, {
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
  const color = colorChoices(query.get("color"), recall("people.color"), "random");
  const rated = ratedSwitch(session.user, "people.rated", "with a member, from the usual start");
  const more = moreOptions(session.rules, query);
  const note = html("small");

  const create = async () => {
    /** @type {Terms} */
    const terms = { color: color.value(), ...clock.value(), ...more.value(), rated: rated.value() };
    remember("people.color", terms.color);
    await ensureAccount();
    const paths = {
      link: "challenge/open",
      anyone: "board/seek",
      name: api.challengePath(name.value.trim()),
    };
    const { id } = await api.offer(paths[/** @type {keyof typeof paths} */ (to.value())], terms);
    if (!signal.aborted) go(id);
  };
  const fields = [to.element, whom, ...clock.elements, color.element, rated.element, more.element];
  const card = form("Play a person", fields, "Offer the game", create);
  const describe = () => setText(note, limitsBefore(session, clock.value(), false));
  card.append(more.repairs, note);
  card.addEventListener("input", describe);
  describe();
  mount(html("div", { class: "page narrow" }, card));
}

/**
 * Shows the part that goes with a choice. All lie in one place, so that nothing below them moves.
 * @param {ReturnType<typeof choices>} choice
 * @param {Record<string, HTMLElement>} parts
 */
function variants(choice, parts) {
  const sets = Object.entries(parts).map(([value, part]) =>
    html("fieldset", { name: value }, part),
  );
  const follow = () => {
    for (const set of sets) set.disabled = set.name !== choice.value();
  };
  choice.element.addEventListener("input", follow);
  follow();
  return html("div", { class: "variants" }, ...sets);
}

function clockFields() {
  /** @type {(key: string, usual: number, range: import("../../dom.js").Attributes) => HTMLInputElement} */
  const number = (key, usual, range) => {
    const input = html("input", {
      type: "number",
      required: true,
      value: recall(key) ?? usual,
      ...range,
    });
    input.addEventListener("change", () => input.validity.valid && remember(key, input.value));
    return input;
  };
  const minutes = number("people.minutes", 10, { min: 0, max: 180, step: 0.25 });
  const seconds = number("people.increment", 5, { min: 0, max: 180 });
  const days = number("people.days", 3, { min: 1, max: 14 });
  const kind = choices(
    ["Clock"],
    [
      ["clock", "Minutes"],
      ["days", "Days"],
      ["none", "None"],
    ],
    recall("people.clock"),
  );
  kind.element.addEventListener("change", () => remember("people.clock", kind.value()));
  const details = variants(kind, {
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
