// The lesson's steps, under the final rules. A step judges the visitor's move by the server's view
// of the resulting position. The browser tests play through every step.

/** @import { Move, PositionView } from "../../types.js" */

/**
 * @typedef {object} LessonStep
 * @property {string} title
 * @property {string} text
 * @property {string} fen
 * @property {string} answer
 *   The move that "Show me" shows, in UCI. It may be a forbidden capture for the visitor to try.
 * @property {(move: Move, after: PositionView) => string | null} whyWrong
 *   Returns why a legal move is wrong, or null if it solves the step.
 * @property {string} successTitle
 * @property {string} [successText]
 *   Defaults to the server's explanation of the forbidden capture or the mate.
 */

/** @param {PositionView} view */
export const mateIn = (view) => view.legal.find((move) => move.san.endsWith("#"));

/** @type {(view: PositionView, count: number) => string} */
const replies = (view, count) =>
  view.legal
    .slice(0, count)
    .map((move) => move.san)
    .join(" or ");

/** @type {LessonStep[]} */
export const STEPS = [
  {
    title: "A free piece is safe",
    text: "In chess your rook would simply take the knight. Try it, and see what happens here.",
    fen: "6k1/5ppp/8/3n4/8/8/5PPP/3R2K1 w - - 0 1",
    answer: "d1d5",
    whyWrong: () =>
      "It is legal, but does not put the rule to the test. Move the rook onto the knight.",
    successTitle: "Not allowed: the arrows are its escapes",
  },
  {
    title: "A trapped piece can be taken",
    text: "You attack both knights. One has no safe square, so it wears a lock. Take that one.",
    fen: "n7/5pkp/6p1/2P5/7n/6B1/5PPP/R5K1 w - - 0 1",
    answer: "a1a8",
    whyWrong: ({ uci }, { trapped }) => {
      if (uci === "a1a8") return null;
      return trapped.includes("a8")
        ? "It takes nothing. The knight with the red lock is yours for the taking."
        : "It takes nothing, and gives the knight on a8 a safe square.";
    },
    successTitle: "Taken",
    successText: "Your pawn guarded b6 and your bishop c7, so the knight had nowhere safe to go.",
  },
  {
    title: "The royal exception",
    text: "A queen may be taken even when free, and a king may take any undefended piece. Win the queen.",
    fen: "6k1/5ppp/8/3q4/8/2N5/5PPP/6K1 w - - 0 1",
    answer: "c3d5",
    whyWrong: ({ uci }) =>
      uci === "c3d5" ? null : "It leaves the queen on the board. She needs no lock to be taken.",
    successTitle: "Taken, free as she was",
    successText: "Look after your own queen just as you would in chess.",
  },
  {
    title: "Mate comes suddenly",
    text: "A piece that gives check cannot be captured either, if it is free. Mate in one with your knight.",
    fen: "rnbqkb1r/1ppppppp/p4n2/8/4N3/8/PPPPPPPP/R1BQKBNR w KQkq - 0 3",
    answer: "e4d6",
    whyWrong: (_, after) => {
      if (after.outcome?.kind === "mate") return null;
      return after.check
        ? `It is check, but Black can answer ${replies(after, 2)}.`
        : "It gives no check. From which square would your knight attack the king?";
    },
    successTitle: "Checkmate",
  },
  {
    title: "A stand-off",
    text: "Each centre pawn's only way out is to take the other. The side to move wins such a stand-off.",
    fen: "6k1/5ppp/8/3pp3/3PP3/8/5PPP/6K1 w - - 0 1",
    answer: "d4e5",
    whyWrong: ({ san }, { trapped }) => {
      if (san.includes("x")) return null;
      const victims = ["d4", "e4"].filter((square) => trapped.includes(square));
      const which =
        victims.length > 1
          ? "centre pawns are the trapped ones"
          : `pawn on ${victims[0]} is trapped`;
      return `It hands the move to Black. Then your ${which}, and Black takes first.`;
    },
    successTitle: "You took first",
    successText: "With Black to move, the locks would have been on your pawns.",
  },
  {
    title: "A pin is a trap",
    text: "A move that exposes its own king is no escape. Trap the knight with one move of your bishop.",
    fen: "4k3/pp3ppp/2n5/3P4/8/8/PP3PPP/4KB2 w - - 0 1",
    answer: "f1b5",
    whyWrong: (_, { trapped }) =>
      trapped.includes("c6")
        ? null
        : "The knight can still run. Aim the bishop through it, at the king.",
    successTitle: "Pinned, and so trapped",
    successText:
      "The knight cannot move at all. Unless Black breaks the pin, you may take it next move.",
  },
  {
    title: "Beware the knight's check",
    text: "Your king is boxed in, and Black's knight is one jump from a check. Stop the mate.",
    fen: "r1bqkbnr/pppppppp/8/4n3/8/P1N5/1PPPPPPP/R1BQKBNR w KQkq - 0 3",
    answer: "e2e3",
    whyWrong: (_, after) => {
      const mate = mateIn(after);
      return mate
        ? `Black mates with ${mate.san}: you may not take the knight, and your king cannot move.`
        : null;
    },
    successTitle: "No mate now",
    successText:
      "Give your king a square early: a knight's check cannot be blocked, and seldom captured.",
  },
  {
    title: "Step out of check",
    text: "Here it comes. Two of your pieces attack the knight, but it is free. Get out of check.",
    fen: "r1bqkbnr/pppppppp/8/8/8/P1NnP3/1PPP1PPP/R1BQKBNR w KQkq - 1 4",
    answer: "e1e2",
    whyWrong: () => null,
    successTitle: "The only move",
    successText:
      "With your pawn still on e2, that would have been mate. Now you know the whole game.",
  },
];
