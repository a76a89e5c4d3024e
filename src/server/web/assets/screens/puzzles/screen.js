// Puzzles: the next one near the solver's rating, the day's, or the one that the address names.

/** @import { Visit } from "../../router.js" */
/** @import { Puzzle, Solver } from "./requests.js" */
import { button, linkButton } from "../../components/buttons.js";
import { Deck } from "../../components/deck.js";
import { field, select } from "../../components/fields.js";
import { shareField } from "../../components/share-field.js";
import { stage } from "../../components/stage.js";
import { persist } from "../../connection.js";
import { html, setText } from "../../dom.js";
import { recall, remember } from "../../preferences.js";
import { go, rewrite } from "../../router.js";
import { currentSession } from "../../session.js";
import { addressOf, queryOf } from "../../study/pgn.js";
import { allNodes } from "../../study/tree.js";
import { capitalised, plural, signed } from "../../words.js";
import { fetchPuzzle } from "./requests.js";
import { Solving } from "./solving.js";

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

/** @param {Visit} visit */
export async function show({ params: { id }, query, signal, mount }) {
  await currentSession(signal);
  const theme = select(THEMES, query.get("theme"));
  const difficulty = select(
    DIFFICULTIES.map((name) => [name, capitalised(name)]),
    recall("puzzleDifficulty"),
    "normal",
  );
  difficulty.addEventListener("change", () => remember("puzzleDifficulty", difficulty.value));
  const themed = (/** @type {string} */ path) =>
    addressOf(path, { theme: theme.value !== "mix" && theme.value });
  const wanted = new URLSearchParams({ angle: theme.value, difficulty: difficulty.value });
  const path = id ? encodeURIComponent(id) : `next?${wanted}`;
  const { puzzle, user } = await persist(signal, () => fetchPuzzle(path));
  if (!id) rewrite(themed(`puzzles/${puzzle.id}`));

  const rating = ratingLine(user);
  const next = () => go(themed("puzzles"));
  const analyse = linkButton("Analyse", "#analysis");
  const changed = () => {
    const { tree, node } = explorer;
    const place = { at: `${allNodes(tree).indexOf(node)}`, color: puzzle.color };
    analyse.href = `#${addressOf("analysis", { ...queryOf(tree), ...place })}`;
    deck.show(solving.isOver ? after : during);
  };
  const solving = new Solving(puzzle, { changed, rated: rating.update }, signal);
  const { explorer } = solving;
  const during = html(
    "div",
    { class: "buttons even" },
    button("Hint", () => solving.hint(), { icon: "bulb" }),
    button("Solution", () => solving.giveUp()),
    button("Skip", next),
  );
  const after = html(
    "div",
    { class: "buttons even" },
    analyse,
    button("Next puzzle", next, { class: "primary" }),
  );
  const deck = new Deck(during, after);
  explorer.stepper.prepend(explorer.flip);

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
    stage("study puzzle", {
      intro: html("div", { class: "titled" }, title, rating.element),
      board: explorer.board,
      coach: explorer.coach,
      actions: deck,
      panel: [
        html(
          "section",
          { class: "card sheet grows" },
          explorer.moves,
          explorer.stepper,
          explorer.entry,
        ),
      ],
      aside: [choice, about(puzzle)],
    }),
  );
  explorer.board.orient(puzzle.color);
  explorer.load(explorer.tree, explorer.tree.root);
}

/**
 * The solver's rating, and what this puzzle has done to it.
 * @param {Solver | null} solver
 */
function ratingLine(solver) {
  const [figure, change] = [html("span"), html("b")];
  /** @param {{ user: Solver | null, ratingDiff: number | null }} news */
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
