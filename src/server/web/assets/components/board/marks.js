// Works out the marks, arrows and sentences that show the rule on the board.

/** @import { Forbidden, Message, Piece, Square, View } from "../../types.js" */
/** @import { Arrow, Mark, MarkKind } from "./picture.js" */
import { destination, origin, placementOf } from "../../squares.js";

/** @type {(kind: MarkKind, ...squares: (Square | null)[]) => Mark[]} */
export const mark = (kind, ...squares) =>
  [...new Set(squares)].filter((square) => square !== null).map((square) => ({ square, kind }));

/**
 * The squares of the pieces that the side to move can capture.
 * @param {View} view
 */
export function victims({ fen, legal }) {
  const placement = placementOf(fen);
  const captures = legal.filter((move) => move.san.includes("x"));
  // A capture that lands on an empty square is en passant, and takes the pawn beside its origin.
  const squares = captures.map((move) =>
    placement.has(destination(move)) ? destination(move) : destination(move)[0] + origin(move)[1],
  );
  return [...new Set(squares)];
}

/** @param {string | null} uci */
export const lastMoveMarks = (uci) =>
  uci ? mark("last-move", origin({ uci }), destination({ uci })) : [];

/** @type {(uci: string, kind: Arrow["kind"]) => Arrow} */
export const arrow = (uci, kind) => ({ from: origin({ uci }), to: destination({ uci }), kind });

/**
 * The last move, check and the locks.
 * @param {View} view
 */
export function positionMarks(view) {
  const { uci, check, trapped } = view;
  const threatened = victims(view);
  return [
    ...lastMoveMarks(uci),
    ...mark("check", check),
    ...trapped.flatMap((square) =>
      mark(threatened.includes(square) ? "threatened" : "trapped", square),
    ),
  ];
}

/**
 * Where the piece on `from` may go, and which captures it may not make.
 * @param {View} view
 * @param {Square} from
 */
export function selectionMarks({ fen, legal, forbidden }, from) {
  const placement = placementOf(fen);
  const targets = legal.filter((move) => origin(move) === from).map(destination);
  return [
    ...mark("selected", from),
    ...mark("destination", ...targets.filter((square) => !placement.has(square))),
    ...mark("capture", ...targets.filter((square) => placement.has(square))),
    ...mark("forbidden", ...forbidden.filter((move) => origin(move) === from).map(destination)),
  ];
}

/**
 * An arrow from each victim to each of its escapes.
 * @param {Forbidden[]} captures
 * @returns {Arrow[]}
 */
export function escapeArrows(captures) {
  const escapesOf = new Map(captures.map(({ victim, escapes }) => [victim, escapes]));
  return [...escapesOf].flatMap(([from, escapes]) =>
    escapes.map((to) => ({ from, to, kind: "escape" })),
  );
}

/**
 * What to tell a player who asks about a piece that no forbidden capture explains.
 * @param {View} view
 * @param {Square} square
 * @param {Piece} piece
 * @returns {Message}
 */
export function verdict(view, square, { role }) {
  if (view.ordinary) {
    const text = "No piece has to be trapped before it is taken.";
    return { tone: "plain", title: "This is ordinary chess", text };
  }
  const trapped = view.trapped.includes(square);
  const now = victims(view).includes(square);
  const text = trapped
    ? `It has no safe move${now ? ", so it can be taken now" : ". While that lasts, the rule does not protect it"}.`
    : `It has a safe move${now ? ", but the royal exception lets it be taken" : ""}.`;
  return {
    tone: "plain",
    title: `The ${role} on ${square} is ${trapped ? "trapped" : "free"}`,
    text,
  };
}
