// The puzzle screen. It shows a puzzle near the solver's rating, the daily puzzle, or the puzzle
// that the URL names.

/** @import { ScreenContext } from "../../router.js" */
/** @import { Puzzle, PuzzleRating } from "./requests.js" */
import { button, linkButton } from "../../components/buttons.js";
import { RowSwitcher } from "../../components/row-switcher.js";
import { field, select } from "../../components/fields.js";
import { shareField } from "../../components/share-field.js";
import { boardLayout } from "../../components/board-layout.js";
import { withRetries } from "../../connection.js";
import { html, setText } from "../../dom.js";
import { loadPreference, savePreference } from "../../preferences.js";
import { navigate, replaceFragment } from "../../router.js";
import { currentSession } from "../../session.js";
import { buildFragment, queryOf } from "../../study/pgn.js";
import { allNodes } from "../../study/tree.js";
import { capitalised, plural, signed } from "../../words.js";
import { fetchPuzzle } from "./requests.js";
import { PuzzleAttempt } from "./attempt.js";

/** @type {[angle: string, label: string][]} */
const THEMES = [
  ["mix", "A mix"],
  ["mate", "Any mate"],
  ["mateIn1", "Mate in 1"],
  ["mateIn2", "Mate in 2"],
  ["mateIn3", "Mate in 3"],
  ["mateIn4", "Mate in 4"],
  ["trapPiece", "Trap a piece"],
  ["savePiece", "Save a piece"],
  ["forbiddenCapture", "A capture that is forbidden"],
];

const DIFFICULTIES = ["easiest", "easier", "normal", "harder", "hardest"];

const ESTIMATE =
  "A puzzle's rating starts as the engine's estimate, and moves as people try it here. Only your first try counts, and none after a hint. These ratings compare with no other site's.";

/** @param {ScreenContext} context */
export async function show({ params: { id }, query, signal, mount }) {
  await currentSession(signal);
  const theme = select(THEMES, query.get("theme"));
  const difficulty = select(
    DIFFICULTIES.map((name) => [name, capitalised(name)]),
    loadPreference("puzzleDifficulty"),
    "normal",
  );
  difficulty.addEventListener("change", () => savePreference("puzzleDifficulty", difficulty.value));
  const themed = (/** @type {string} */ path) =>
    buildFragment(path, { theme: theme.value !== "mix" && theme.value });
  const wanted = new URLSearchParams({ angle: theme.value, difficulty: difficulty.value });
  const path = id ? encodeURIComponent(id) : `next?${wanted}`;
  const { puzzle, user } = await withRetries(signal, () => fetchPuzzle(path));
  if (!id) replaceFragment(themed(`puzzles/${puzzle.id}`));

  const rating = ratingLine(user);
  const next = () => navigate(themed("puzzles"));
  const analyse = linkButton("Analyse", "#analysis");
  const changed = () => {
    const { tree, node } = analysisBoard;
    const place = { at: `${allNodes(tree).indexOf(node)}`, color: puzzle.color };
    analyse.href = `#${buildFragment("analysis", { ...queryOf(tree), ...place })}`;
    rowSwitcher.show(attempt.isOver ? after : during);
  };
  const attempt = new PuzzleAttempt(puzzle, { changed, rated: rating.update }, signal);
  const { analysisBoard } = attempt;
  const during = html(
    "div",
    { class: "buttons even" },
    button("Hint", () => attempt.hint(), { icon: "bulb" }),
    button("Solution", () => attempt.giveUp()),
    button("Skip", next),
  );
  const after = html(
    "div",
    { class: "buttons even" },
    analyse,
    button("Next puzzle", next, { class: "primary" }),
  );
  const rowSwitcher = new RowSwitcher(during, after);
  analysisBoard.stepper.prepend(analysisBoard.flip);

  const choice = html(
    "section",
    { class: "card padded" },
    html("h3", {}, "Choose puzzles"),
    field("Theme", theme),
    field("Difficulty", difficulty),
    html(
      "div",
      { class: "buttons" },
      button("New puzzle", next),
      linkButton("Daily puzzle", "#puzzles/daily"),
    ),
  );
  const title = html("h2", {}, id === "daily" ? "Daily puzzle" : `Puzzle ${puzzle.id}`);
  mount(
    boardLayout("study puzzle", {
      intro: html("div", { class: "title-row" }, title, rating.element),
      board: analysisBoard.board,
      statusBox: analysisBoard.statusBox,
      actions: rowSwitcher,
      panel: [
        html(
          "section",
          { class: "card moves-card grows" },
          analysisBoard.moves,
          analysisBoard.stepper,
          analysisBoard.moveForm,
        ),
      ],
      aside: [choice, about(puzzle)],
    }),
  );
  analysisBoard.board.orient(puzzle.color);
  analysisBoard.load(analysisBoard.tree, analysisBoard.tree.root);
}

/**
 * Shows the solver's rating, and the points won or lost on this puzzle.
 * @param {PuzzleRating | null} solver
 */
function ratingLine(solver) {
  const figure = html("span");
  const change = html("b");
  /** @param {{ user: PuzzleRating | null, ratingDiff: number | null }} news */
  const update = ({ user, ratingDiff }) => {
    if (user) setText(figure, `Your rating ${user.rating}${user.provisional ? "?" : ""} `);
    if (ratingDiff === null) return;
    setText(change, signed(ratingDiff));
    change.className = `result ${ratingDiff < 0 ? "lost" : "won"}`;
  };
  update({ user: solver, ratingDiff: null });
  return { element: html("p", { class: "solver", role: "status" }, figure, change), update };
}

/** @param {Puzzle} puzzle */
function about({ id, rating, plays, themes, goal }) {
  const link = shareField("Link to this puzzle", new URL(`#puzzles/${id}`, location.href).href);
  const theme = THEMES.find(([angle]) => angle === themes[0])?.[1];
  const basis = plays > 0 ? `after ${plural(plays, "attempt")}` : "by the engine's estimate";
  return html(
    "section",
    { class: "card padded" },
    html("h3", {}, theme ?? "This puzzle"),
    html("p", {}, `${goal} Rated ${rating} ${basis}.`),
    html("small", {}, ESTIMATE),
    link.element,
  );
}
