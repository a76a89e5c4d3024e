// The status message, arrows and marks that a review shows for each position of the game.

/** @import { PositionDisplay } from "../../study/analysis-board.js" */
/** @import { MoveAssessment } from "../../study/requests.js" */
/** @import { TreeNode } from "../../study/tree.js" */
/** @import { Color, StatusMessage } from "../../types.js" */
/** @import { ReviewResults } from "./results.js" */
import { arrow, mark } from "../../components/board/marks.js";
import { numberedSan } from "../../study/tree.js";
import { chancesOf } from "../../study/scores.js";
import { defaultMessage } from "../../study/wording.js";
import { capitalised } from "../../words.js";
import { JUDGEMENTS, KINDS } from "./results.js";

/** The most characters that fit in the status box on a phone. */
const MAX_TEXT_LENGTH = 140;

/**
 * Adds what the better move does, if there is room.
 * @param {string} text
 * @param {{ better: string | null }} reason
 */
export function withBetterMove(text, { better }) {
  return better && text.length + better.length < MAX_TEXT_LENGTH ? `${text} ${better}` : text;
}

/** @param {MoveAssessment} assessment */
export function describeChanceChange({ color, before, after }) {
  const from = chancesOf(before, color);
  const to = chancesOf(after, color);
  return `${capitalised(color)}'s chances ${from === to ? `stay at ${to}` : `go from ${from} to ${to}`}.`;
}

/**
 * @param {ReviewResults} results
 * @param {TreeNode} node
 * @param {Color | null} me
 * @returns {PositionDisplay}
 */
export function displayAt(results, node, me) {
  const { notes, nodes, failure } = results;
  if (!node.parent) {
    const message = overview(results, me);
    return { message: notes && !failure ? { ...message, tone: "escape", text: notes } : message };
  }
  const display = moveDisplay(results, node);
  if (!notes || node !== nodes.at(-1)) return display;
  return { ...display, message: { ...display.message, text: `${display.message.text} ${notes}` } };
}

/**
 * @param {ReviewResults} results
 * @param {TreeNode} node
 * @returns {PositionDisplay & { message: StatusMessage }}
 */
function moveDisplay(results, node) {
  const found = results.assessmentOf(node);
  if (!found || (node.view?.outcome && !found.judgement)) return { message: defaultMessage(node) };
  const { judgement, best, bestSan, reason, uci } = found;
  const marks = mark("hint", ...(reason?.squares ?? []));
  if (!judgement) {
    const opinion = best === uci ? "It is the engine's choice." : `The engine prefers ${bestSan}.`;
    const text = reason?.text ?? `${describeChanceChange(found)} ${best ? opinion : ""}`;
    return {
      message: { tone: reason ? "escape" : "plain", title: numberedSan(node), text },
      marks,
    };
  }
  const title = `${numberedSan(node)} is ${JUDGEMENTS[judgement].one}. ${bestSan} was better`;
  const text = reason ? withBetterMove(reason.text, reason) : describeChanceChange(found);
  return {
    message: { tone: "problem", title, text },
    arrows: [arrow(uci, "bad"), ...(best ? [arrow(best, "good")] : [])],
    marks,
  };
}

/**
 * @param {ReviewResults} results
 * @param {Color | null} me
 * @returns {StatusMessage}
 */
function overview(results, me) {
  const { accuracy, failure } = results;
  if (failure) return { tone: "problem", title: "The review stopped", text: failure };
  if (!accuracy) {
    const text = "It starts from the end. You can step through the moves meanwhile.";
    return { tone: "plain", title: "Reviewing the game…", text };
  }
  const counts = KINDS.toReversed().flatMap((kind) => {
    const { length } = results.mistakes(me, kind);
    return length > 0 ? [`${length} ${length === 1 ? kind : JUDGEMENTS[kind].many}`] : [];
  });
  if (counts.length === 0) {
    const title = `The engine found no mistake${me ? " of yours" : ""}`;
    return {
      tone: "success",
      title,
      text: "Step through the game, or try other moves on the board.",
    };
  }
  const title = `${me ? "You made" : "The game has"} ${new Intl.ListFormat("en-GB").format(counts)}`;
  return {
    tone: "turn",
    title,
    text: "Next mistake explains each. Retry lets you look for a better move.",
  };
}
