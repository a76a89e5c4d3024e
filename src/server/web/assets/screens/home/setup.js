// The form that starts a game against the bot. It remembers the level, the colour and the clock;
// a position or other rules hold for one game only.

/** @import { Session, Terms } from "../../types.js" */
import { playButton } from "../../challenge.js";
import {
  choices,
  codeInput,
  colorChoices,
  field,
  problemLine,
  rulesSelect,
  select,
} from "../../components/fields.js";
import { html, setText } from "../../dom.js";
import { limitsOf } from "../../endings.js";
import { reason } from "../../http.js";
import { recall, remember } from "../../preferences.js";
import { levelName } from "../../words.js";

const CLOCKS = ["None", "1+0", "3+2", "5+3", "10+5", "30+20"];
const TYPING_PAUSE_MS = 300;

/**
 * @param {Session} session
 * @param {URLSearchParams} query May give `fen`, `rules` and `color`.
 * @param {(fen: string, rules: string) => Promise<unknown>} preview Answers with what is wrong, if anything.
 * @param {AbortSignal} signal
 */
export function setupForm({ bot, limits, rules: usualRules }, query, preview, signal) {
  const level = select(levelOptions(bot), recall("level"), `${bot.level ?? "adaptive"}`);
  const color = colorChoices(query.get("color"), recall("color"));
  const clockLegend = ["Clock ", html("small", {}, "minutes + seconds a move")];
  const clock = choices(
    clockLegend,
    CLOCKS.map((name) => [name, name]),
    recall("clock"),
  );
  const rules = rulesSelect(query.get("rules"), usualRules);
  const fen = codeInput({ placeholder: "The usual start", value: query.get("fen") });
  const unusual = html("b");
  const more = html(
    "details",
    { open: query.has("fen") || query.has("rules") },
    html("summary", {}, "More options", unusual),
    field("Rules", rules),
    field("Starting position", fen, "FEN"),
  );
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
      trapRules: rules.value,
      trapLevel: Number(level.value) || null,
      clock: minutes ? { initial: minutes * 60_000, increment: seconds * 1000 } : null,
      initialFen: fen.value.trim() || "startpos",
    };
  };
  const play = playButton("Play", terms, report, signal);
  play.classList.add("large");
  play.type = "submit";

  const describeChoices = () => {
    const timed = terms().clock !== null;
    const absence = limits?.absence[timed ? "clock" : "noClock"] ?? null;
    setText(note, limitsOf(absence, timed ? null : (limits?.move ?? null), null));
    const changes = [
      fen.value.trim() && "set position",
      rules.value !== usualRules && `${rules.value} rules`,
    ];
    setText(unusual, ["", ...changes.filter(Boolean)].join(" · "));
  };
  const showPosition = async () => {
    const error = await preview(fen.value.trim(), rules.value);
    if (error) setText(problem, reason(error));
    else if (fen.ariaInvalid) setText(problem, "");
    fen.ariaInvalid = error ? "true" : null;
  };
  let typing = 0;
  more.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(showPosition, TYPING_PAUSE_MS);
  });
  level.addEventListener("change", () => remember("level", level.value));
  color.element.addEventListener("change", () => remember("color", color.value()));
  clock.element.addEventListener("change", () => remember("clock", clock.value()));

  const form = html("form", { class: "card padded setup" }, html("h2", {}, "New game"));
  form.append(field("Level", level), color.element, clock.element, more, play, problem, note);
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
