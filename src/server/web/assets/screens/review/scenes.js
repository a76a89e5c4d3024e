// What a review says of a position of the game, and draws on it.

/** @import { Scene } from "../../study/explorer.js" */
/** @import { Assessment } from "../../study/requests.js" */
/** @import { Node } from "../../study/tree.js" */
/** @import { Color, Message } from "../../types.js" */
/** @import { Findings } from "./findings.js" */
import { arrow, mark } from "../../components/board/marks.js";
import { numbered } from "../../study/tree.js";
import { chancesOf } from "../../study/scores.js";
import { plainMessage } from "../../study/wording.js";
import { capitalised } from "../../words.js";
import { JUDGEMENTS, KINDS } from "./findings.js";

/** @param {Assessment} assessment */
export function swing({ color, before, after }) {
  const [from, to] = [chancesOf(before, color), chancesOf(after, color)];
  return `${capitalised(color)}'s chances ${from === to ? `stay at ${to}` : `go from ${from} to ${to}`}.`;
}

/**
 * @param {Findings} findings
 * @param {Node} node
 * @param {Color | null} me
 * @returns {Scene}
 */
export function sceneAt(findings, node, me) {
  if (!node.parent) return { message: overview(findings, me) };
  const found = findings.of(node);
  if (!found || (node.view?.outcome && !found.judgement)) return { message: plainMessage(node) };
  const { judgement, best, bestSan, reason, uci } = found;
  const marks = mark("hint", ...(reason?.squares ?? []));
  if (!judgement) {
    const opinion = best === uci ? "It is the engine's choice." : `The engine prefers ${bestSan}.`;
    const text = reason?.text ?? `${swing(found)} ${best ? opinion : ""}`;
    return { message: { tone: reason ? "escape" : "plain", title: numbered(node), text }, marks };
  }
  const title = `${numbered(node)} is ${JUDGEMENTS[judgement].one}. ${bestSan} was better`;
  return {
    message: { tone: "problem", title, text: reason?.text ?? swing(found) },
    arrows: [arrow(uci, "bad"), ...(best ? [arrow(best, "good")] : [])],
    marks,
  };
}

/**
 * @param {Findings} findings
 * @param {Color | null} me
 * @returns {Message}
 */
function overview(findings, me) {
  const { accuracy, failure } = findings;
  if (failure) return { tone: "problem", title: "The review stopped", text: failure };
  if (!accuracy) {
    const text = "It starts from the end. You can step through the moves meanwhile.";
    return { tone: "plain", title: "Reviewing the game…", text };
  }
  const counts = KINDS.toReversed().flatMap((kind) => {
    const { length } = findings.faults(me, kind);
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
