// Computes the marks, arrows and messages that show on the board which pieces are trapped.

/** @import { ForbiddenCapture, StatusMessage, Piece, Square, PositionView } from "../../types.js" */
/** @import { Arrow, SquareMark, MarkKind } from "./board-svg.js" */
import { destination, origin, placementOf } from "../../squares.js";

/** @type {(kind: MarkKind, ...squares: (Square | null)[]) => SquareMark[]} */
export const mark = (kind, ...squares) =>
  [...new Set(squares)].filter((square) => square !== null).map((square) => ({ square, kind }));

/**
 * The squares of the pieces that the side to move can capture.
 * @param {PositionView} view
 */
export function capturableSquares({ fen, legal }) {
  const placement = placementOf(fen);
  const captures = legal.filter((move) => move.san.includes("x"));
  // A capture that lands on an empty square is en passant: the captured pawn is beside the origin
  // square.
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
 * Marks for the last move, a king in check, and the lock icons on trapped pieces.
 * @param {PositionView} view
 */
export function positionMarks(view) {
  const { uci, check, trapped } = view;
  const threatened = capturableSquares(view);
  return [
    ...lastMoveMarks(uci),
    ...mark("check", check),
    ...trapped.flatMap((square) =>
      mark(threatened.includes(square) ? "threatened" : "trapped", square),
    ),
  ];
}

/**
 * Marks for the selected piece on `from`: its legal destinations and its forbidden captures.
 * @param {PositionView} view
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
 * For each forbidden capture, arrows from the target piece to each square it can escape to.
 * @param {ForbiddenCapture[]} captures
 * @returns {Arrow[]}
 */
export function escapeArrows(captures) {
  const escapesOf = new Map(captures.map(({ victim, escapes }) => [victim, escapes]));
  return [...escapesOf].flatMap(([from, escapes]) =>
    escapes.map((to) => ({ from, to, kind: "escape" })),
  );
}

/**
 * The message that says whether the piece on `square` is trapped or free. Used when no forbidden
 * capture targets the piece.
 * @param {PositionView} view
 * @param {Square} square
 * @param {Piece} piece
 * @returns {StatusMessage}
 */
export function trapStatusMessage(view, square, { role }) {
  if (view.ordinary) {
    const text = "No piece has to be trapped before it is taken.";
    return { tone: "plain", title: "This is ordinary chess", text };
  }
  const trapped = view.trapped.includes(square);
  const now = capturableSquares(view).includes(square);
  const text = trapped
    ? `It has no safe move${now ? ", so it can be taken now" : ". While that lasts, the rule does not protect it"}.`
    : `It has a safe move${now ? ", but the royal exception lets it be taken" : ""}.`;
  return {
    tone: "plain",
    title: `The ${role} on ${square} is ${trapped ? "trapped" : "free"}`,
    text,
  };
}
