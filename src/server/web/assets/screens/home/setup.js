// The form that starts a game against the bot. It remembers the level, the colour and the clock;
// a position or other rules hold for one game only.

/** @import { Session, Terms } from "../../types.js" */
import { playButton } from "../../challenge.js";
import {
  choices,
  colorChoices,
  field,
  problemLine,
  ratedSwitch,
  select,
} from "../../components/fields.js";
import { moreOptions } from "../../components/more-options.js";
import { html, setText } from "../../dom.js";
import { limitsBefore } from "../../endings.js";
import { reason } from "../../http.js";
import { recall, remember } from "../../preferences.js";
import { levelName } from "../../words.js";

const CLOCKS = ["None", "1+0", "3+2", "5+3", "10+5", "30+20"];

/**
 * @param {Session} session
 * @param {URLSearchParams} query May give `fen`, `rules` and `color`.
 * @param {(fen: string, rules: string) => Promise<unknown>} preview Answers with what is wrong, if anything.
 * @param {AbortSignal} signal
 */
export function setupForm(session, query, preview, signal) {
  const { bot } = session;
  const level = select(levelOptions(bot), recall("level"), `${bot.level ?? "adaptive"}`);
  const color = colorChoices(query.get("color"), recall("color"));
  const clockLegend = ["Clock ", html("small", {}, "minutes + seconds a move")];
  const clock = choices(
    clockLegend,
    CLOCKS.map((name) => [name, name]),
    recall("clock"),
  );
  const rated = ratedSwitch(
    session.user,
    "rated",
    `up to level ${bot.ratings.length}, from the usual start`,
  );
  const more = moreOptions(session.rules, query, () => showPosition());
  const [problem, note] = [problemLine(), html("small")];
  const report = (/** @type {string} */ text) => {
    setText(problem, text);
    if (text) problem.scrollIntoView({ block: "nearest" });
  };

  /** @returns {Terms} */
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

  const describeChoices = () => setText(note, limitsBefore(session, terms(), true));
  const showPosition = async () => {
    const { fen } = more;
    const error = await preview(fen.value.trim(), more.value().trapRules);
    if (error) setText(problem, reason(error));
    else if (fen.ariaInvalid) setText(problem, "");
    fen.ariaInvalid = error ? "true" : null;
  };
  level.addEventListener("change", () => remember("level", level.value));
  color.element.addEventListener("change", () => remember("color", color.value()));
  clock.element.addEventListener("change", () => remember("clock", clock.value()));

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
