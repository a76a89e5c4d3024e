// The lesson: one position a step, each with one move to find.

/** @import { Visit } from "../../router.js" */
/** @import { Move } from "../../types.js" */
import { Board } from "../../components/board/board.js";
import { arrow } from "../../components/board/marks.js";
import { destination, origin } from "../../squares.js";
import { button } from "../../components/buttons.js";
import { Coach } from "../../components/coach.js";
import { moveEntry } from "../../components/entry.js";
import { RuleCard } from "../../components/rule-card.js";
import { stage } from "../../components/stage.js";
import { persist } from "../../connection.js";
import { html } from "../../dom.js";
import { describe } from "../../line.js";
import { remember } from "../../preferences.js";
import { go } from "../../router.js";
import { knock } from "../../sound.js";
import { STEPS, mateIn } from "./steps.js";

/** @param {Visit} visit */
export async function show({ params, signal, mount }) {
  const number = STEPS[Number(params.step) - 1] ? Number(params.step) : 1;
  const step = STEPS[number - 1];
  const start = await persist(signal, () => describe(step.fen, "final"));
  remember("lesson", "seen");

  const coach = new Coach();
  const board = new Board(coach, {
    move: (move) => judge(move).catch((error) => signal.aborted || fail(error)),
    forbidden: (capture) => capture.uci === step.answer && succeed(capture.text),
  });
  const isLast = number === STEPS.length;
  const next = button(isLast ? "Play a game" : "Next", () =>
    go(isLast ? "" : `learn/${number + 1}`),
  );

  const setUp = () => {
    const text = "Drag a piece, or select it and then its target.";
    coach.state({ tone: "turn", title: "Your move, as White", text });
    board.show(start, { player: "white" });
  };
  const succeed = (/** @type {string} */ explanation) => {
    coach.state({ tone: "success", title: step.praise, text: step.moral ?? explanation });
    next.classList.add("primary");
  };
  const fail = (/** @type {unknown} */ error) => {
    setUp();
    coach.complain("The move was not played", error);
  };
  const judge = async (/** @type {Move} */ move) => {
    knock(move.san);
    const after = await persist(signal, () => describe(step.fen, "final", [move.uci]));
    const fault = step.fault(move, after);
    if (fault === null) {
      board.show(after);
      return succeed(after.outcome?.explanation ?? "");
    }
    setUp();
    const mate = mateIn(after);
    board.annotate({
      arrows: [arrow(move.uci, "faint"), ...(mate ? [arrow(mate.uci, "bad")] : [])],
    });
    coach.remark({ tone: "problem", title: `Not ${move.san}. Try again`, text: fault });
  };
  const hint = button("Show me", () => {
    const answer = { uci: step.answer };
    setUp();
    board.annotate({ arrows: [arrow(step.answer, "hint")] });
    const text = `Move from ${origin(answer)} to ${destination(answer)}.`;
    coach.remark({ tone: "turn", title: "Hint", text });
  });

  const links = STEPS.map((_, index) => stepLink(index + 1, number));
  mount(
    stage("lesson", {
      intro: html("div", { class: "task" }, html("h2", {}, step.title), html("p", {}, step.text)),
      board,
      coach,
      actions: html("div", { class: "buttons even" }, hint, next),
      panel: [
        html(
          "div",
          { class: "card" },
          html("ol", { class: "steps", "aria-label": "Lesson steps" }, ...links),
          moveEntry(board),
        ),
      ],
      aside: [new RuleCard("final")],
    }),
  );
  setUp();
}

/**
 * @param {number} number
 * @param {number} current
 */
function stepLink(number, current) {
  const attributes = {
    href: `#learn/${number}`,
    "aria-label": `Step ${number}: ${STEPS[number - 1].title}`,
    "aria-current": number === current && "step",
  };
  return html("li", {}, html("a", attributes, `${number}`));
}
