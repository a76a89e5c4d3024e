// The review of a game of this site, or of one that the address holds. This file follows the
// server's stream; review.js is what the player sees.

/** @import { Visit } from "../../router.js" */
/** @import { Assessment, Step } from "../../study/requests.js" */
/** @import { Color } from "../../types.js" */
import { Refusal, reason } from "../../http.js";
import { currentSession } from "../../session.js";
import { treeIn } from "../../study/address.js";
import { pgnOf } from "../../study/pgn.js";
import { results } from "../../study/requests.js";
import { treeOf } from "../../study/tree.js";
import { Review } from "./review.js";

/**
 * @typedef {{ type: "start", fen: string, rules: string, result: string, moves: Step[] } & Record<Color, string | null>} Start
 * @typedef {{ type: "done" } & Record<Color, { accuracy: number | null }>} Done
 * @typedef {Start | Done | Assessment & { type: "ply", progress: number }} Result
 */

/** @param {Visit} visit */
export async function show({ params, query, signal, mount }) {
  const { user, bot, rules: usualRules } = await currentSession(signal);
  const { id } = params;
  const pasted = id ? null : (await treeIn(query, usualRules, signal)).tree;
  const [path, body] = pasted
    ? ["api/trap/review", { moves: pgnOf(pasted) }]
    : [`api/trap/review/${encodeURIComponent(id)}`];
  /** @type {Review | undefined} */
  let review;

  /** @param {Start} start */
  const open = ({ fen, rules, moves, white, black, result }) => {
    if (moves.length === 0) throw new Refusal("There is no move to review.", 400);
    const tags = { White: white ?? "?", Black: black ?? "?", Result: result };
    const tree = pasted ?? treeOf(fen, rules, moves, tags);
    const seat = user?.name === white ? "white" : user?.name === black ? "black" : null;
    const opened = new Review(tree, { id, me: id ? seat : null, bot, query, resume }, signal);
    mount(opened.element);
    opened.start();
    return opened;
  };
  const follow = async () => {
    /** @type {AsyncGenerator<Result>} */
    const stream = results(path, body, signal);
    for await (const result of stream) {
      if (result.type === "start") review ??= open(result);
      else if (result.type === "ply") review?.learn(result, result.progress);
      else review?.finish({ white: result.white.accuracy, black: result.black.accuracy });
    }
  };
  /** @returns {Promise<void>} */
  const resume = () =>
    follow().catch((error) => {
      if (!review) throw error;
      if (!signal.aborted) review.stop(reason(error));
    });
  await resume();
}
