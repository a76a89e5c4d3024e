// The review screen, for a game played on this site or a PGN in the URL. This file reads the
// server's stream of results; review.js displays them.

/** @import { ScreenContext } from "../../router.js" */
/** @import { MoveAssessment, LineMove } from "../../study/requests.js" */
/** @import { Color } from "../../types.js" */
import { PermanentHttpError, errorMessage } from "../../http.js";
import { currentSession } from "../../session.js";
import { treeFromQuery } from "../../study/fragment.js";
import { pgnOf } from "../../study/pgn.js";
import { streamResults } from "../../study/requests.js";
import { treeOf } from "../../study/tree.js";
import { rulesNotes } from "../../study/wording.js";
import { ReviewView } from "./review.js";

/**
 * @typedef {{ type: "start", fen: string, rules: string, result: string, moves: LineMove[], notes: string[] } & Record<Color, string | null>} ReviewStartEvent
 * @typedef {{ type: "done" } & Record<Color, { accuracy: number | null }>} ReviewDoneEvent
 * @typedef {ReviewStartEvent | ReviewDoneEvent | MoveAssessment & { type: "ply", progress: number }} ReviewEvent
 */

/** @param {ScreenContext} context */
export async function show({ params, query, signal, mount }) {
  const { user, bot, rules: usualRules } = await currentSession(signal);
  const { id } = params;
  const imported = id ? null : await treeFromQuery(query, usualRules, signal);
  const pasted = imported?.tree;
  const importNotes = imported ? [...rulesNotes(imported.tree), ...imported.notes] : [];
  const [path, body] = pasted
    ? ["api/trap/review", { moves: pgnOf(pasted) }]
    : [`api/trap/review/${encodeURIComponent(id)}`];
  /** @type {ReviewView | undefined} */
  let review;

  /** @param {ReviewStartEvent} start */
  const open = ({ fen, rules, moves, white, black, result, notes }) => {
    if (moves.length === 0)
      throw new PermanentHttpError(["There is no move to review.", ...notes].join(" "), 400);
    const tags = { White: white ?? "?", Black: black ?? "?", Result: result };
    const tree = pasted ?? treeOf(fen, rules, moves, tags);
    const seat = user?.name === white ? "white" : user?.name === black ? "black" : null;
    const me = id ? seat : null;
    const options = { id, bot, query, notes, importNotes, resume };
    const opened = new ReviewView(tree, { ...options, me }, signal);
    mount(opened.element);
    opened.start();
    return opened;
  };
  const follow = async () => {
    /** @type {AsyncGenerator<ReviewEvent>} */
    const stream = streamResults(path, body, signal);
    for await (const result of stream) {
      if (result.type === "start") review ??= open(result);
      else if (result.type === "ply") review?.addAssessment(result, result.progress);
      else review?.finish({ white: result.white.accuracy, black: result.black.accuracy });
    }
  };
  /** @returns {Promise<void>} */
  const resume = () =>
    follow().catch((error) => {
      if (!review) throw error;
      if (!signal.aborted) review.stop(errorMessage(error));
    });
  await resume();
}
