// The form that starts a game against the bot. The level, colour and clock are saved as
// preferences. A custom position or rules apply to one game only.

/** @import { Session, ChallengeParams } from "../../types.js" */
import { playButton } from "../../play-bot.js";
import {
  radioGroup,
  colorRadioGroup,
  field,
  problemLine,
  ratedSwitch,
  select,
} from "../../components/fields.js";
import { moreOptions } from "../../components/more-options.js";
import { html, setText } from "../../dom.js";
import { describeNewGameLimits } from "../../endings.js";
import { errorMessage } from "../../http.js";
import { loadPreference, savePreference } from "../../preferences.js";
import { levelName } from "../../words.js";

const CLOCKS = ["None", "1+0", "3+2", "5+3", "10+5", "30+20"];

/**
 * @param {Session} session
 * @param {URLSearchParams} query Its `fen`, `rules` and `color` set the initial values.
 * @param {(fen: string, rules: string) => Promise<unknown>} preview
 *   Shows a position on the demo board. Resolves to an error if it is invalid.
 * @param {AbortSignal} signal
 */
export function setupForm(session, query, preview, signal) {
  const { bot } = session;
  const level = select(levelOptions(bot), loadPreference("level"), `${bot.level ?? "adaptive"}`);
  const color = colorRadioGroup(query.get("color"), loadPreference("color"));
  const clockLegend = ["Clock ", html("small", {}, "minutes + seconds a move")];
  const clock = radioGroup(
    clockLegend,
    CLOCKS.map((name) => [name, name]),
    loadPreference("clock"),
  );
  const rated = ratedSwitch(
    session.user,
    "rated",
    `up to level ${bot.ratings.length}, from the usual start`,
  );
  const more = moreOptions(session.rules, query, () => showPosition());
  const problem = problemLine();
  const note = html("small");
  const report = (/** @type {string} */ text) => {
    setText(problem, text);
    if (text) problem.scrollIntoView({ block: "nearest" });
  };

  /** @returns {ChallengeParams} */
  const terms = () => {
    const [minutes, seconds] = clock.value().split("+").map(Number);
    return {
      color: color.value(),
      trapLevel: Number(level.value) || null,
      clock: minutes ? { initial: minutes * 60_000, increment: seconds * 1000 } : null,
      rated: rated.value(),
      ...more.value(),
    };
  };
  const play = playButton("Play", terms, report, signal);
  play.classList.add("large");
  play.type = "submit";

  const describeChoices = () => setText(note, describeNewGameLimits(session, terms(), true));
  const showPosition = async () => {
    const { fen } = more;
    const error = await preview(fen.value.trim(), more.value().trapRules);
    if (error) setText(problem, errorMessage(error));
    else if (fen.ariaInvalid) setText(problem, "");
    fen.ariaInvalid = error ? "true" : null;
  };
  level.addEventListener("change", () => savePreference("level", level.value));
  color.element.addEventListener("change", () => savePreference("color", color.value()));
  clock.element.addEventListener("change", () => savePreference("clock", clock.value()));

  const fields = [field("Level", level), color.element, clock.element, rated.element, more.element];
  const title = html("h2", {}, "New game");
  const form = html("form", { class: "card padded setup" }, title, ...fields, play);
  form.append(problem, more.repairs, note);
  form.addEventListener("input", describeChoices);
  form.addEventListener("submit", (event) => event.preventDefault());
  if (!bot.online) setText(problem, `${bot.name} is offline at the moment.`);
  describeChoices();
  void showPosition();
  return form;
}

/** @param {Session["bot"]} bot */
function levelOptions(bot) {
  /** @type {[string, string][]} */
  const options = bot.level === null ? [["adaptive", "Adaptive: follows your results"]] : [];
  for (let level = bot.minLevel; level <= bot.maxLevel; level++) {
    options.push([`${level}`, levelName(level, bot)]);
  }
  return options;
}
