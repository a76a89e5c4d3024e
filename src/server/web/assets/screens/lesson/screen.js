// The lesson screen. Each step has one position, with one move to find.

/** @import { ScreenContext } from "../../router.js" */
/** @import { Move } from "../../types.js" */
import { Board } from "../../components/board/board.js";
import { arrow } from "../../components/board/marks.js";
import { destination, origin } from "../../squares.js";
import { button } from "../../components/buttons.js";
import { StatusBox } from "../../components/status-box.js";
import { moveForm } from "../../components/line-form.js";
import { RuleCard } from "../../components/rule-card.js";
import { boardLayout } from "../../components/board-layout.js";
import { withRetries } from "../../connection.js";
import { html } from "../../dom.js";
import { fetchView } from "../../position-views.js";
import { savePreference } from "../../preferences.js";
import { navigate } from "../../router.js";
import { playMoveSound } from "../../sound.js";
import { STEPS, mateIn } from "./steps.js";

/** @param {ScreenContext} context */
export async function show({ params, signal, mount }) {
  const number = STEPS[Number(params.step) - 1] ? Number(params.step) : 1;
  const step = STEPS[number - 1];
  const start = await withRetries(signal, () => fetchView(step.fen, "final"));
  savePreference("lesson", "seen");

  const statusBox = new StatusBox();
  const board = new Board(statusBox, {
    move: (move) =>
      judge(move).catch((error) => {
        if (!signal.aborted) fail(error);
      }),
    forbidden: (capture) => capture.uci === step.answer && succeed(capture.text),
  });
  const isLast = number === STEPS.length;
  const next = button(isLast ? "Play a game" : "Next", () =>
    navigate(isLast ? "" : `learn/${number + 1}`),
  );

  const setUp = () => {
    const text = "Drag a piece, or select it and then its target.";
    const title = start.check ? "You are in check" : "Your move, as White";
    statusBox.setStatus({ tone: start.check ? "problem" : "turn", title, text });
    board.show(start, { player: "white" });
  };
  const succeed = (/** @type {string} */ explanation) => {
    statusBox.setStatus({
      tone: "success",
      title: step.successTitle,
      text: step.successText ?? explanation,
    });
    next.classList.add("primary");
  };
  const fail = (/** @type {unknown} */ error) => {
    setUp();
    statusBox.showError("The move was not played", error);
  };
  const judge = async (/** @type {Move} */ move) => {
    playMoveSound(move.san);
    const after = await withRetries(signal, () => fetchView(step.fen, "final", [move.uci]));
    const whyWrong = step.whyWrong(move, after);
    if (whyWrong === null) {
      board.show(after);
      return succeed(after.outcome?.explanation ?? "");
    }
    setUp();
    const mate = mateIn(after);
    board.annotate({
      arrows: [arrow(move.uci, "faint"), ...(mate ? [arrow(mate.uci, "bad")] : [])],
    });
    statusBox.showNotice({ tone: "problem", title: `Not ${move.san}. Try again`, text: whyWrong });
  };
  const hint = button("Show me", () => {
    const answer = { uci: step.answer };
    setUp();
    board.annotate({ arrows: [arrow(step.answer, "hint")] });
    const text = `Move from ${origin(answer)} to ${destination(answer)}.`;
    statusBox.showNotice({ tone: "turn", title: "Hint", text });
  });

  const links = STEPS.map((_, index) => stepLink(index + 1, number));
  mount(
    boardLayout("lesson", {
      intro: html("div", { class: "task" }, html("h2", {}, step.title), html("p", {}, step.text)),
      board,
      statusBox,
      actions: html("div", { class: "buttons even" }, hint, next),
      panel: [
        html(
          "div",
          { class: "card" },
          html("ol", { class: "steps", "aria-label": "Lesson steps" }, ...links),
          moveForm(board),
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
