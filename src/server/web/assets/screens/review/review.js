// The view of a game review: the board, the graph, and the engine's assessment of each move.

/** @import { AnalysisBoardHooks } from "../../study/analysis-board.js" */
/** @import { MoveAssessment } from "../../study/requests.js" */
/** @import { TreeNode, GameTree } from "../../study/tree.js" */
/** @import { BotInfo, Color } from "../../types.js" */
import { button, linkButton, setAvailable } from "../../components/buttons.js";
import { RowSwitcher } from "../../components/row-switcher.js";
import { boardLayout } from "../../components/board-layout.js";
import { html } from "../../dom.js";
import { fragmentSync } from "../../study/fragment.js";
import { EngineLinesCard } from "../../study/engine.js";
import { AnalysisBoard } from "../../study/analysis-board.js";
import { VariationRow } from "../../study/variation-row.js";
import { buildFragment, queryOf } from "../../study/pgn.js";
import { allNodes, pathTo } from "../../study/tree.js";
import { playFromPositionButton, updatePlayButton } from "../../study/play-from-position.js";
import { ReviewResults } from "./results.js";
import { WinChanceGraph } from "./graph.js";
import { MistakeRetry } from "./retry.js";
import { displayAt } from "./commentary.js";
import { summary } from "./summary.js";

/**
 * @typedef {object} ReviewOptions
 * @property {string} id The game's id, or empty for an imported game.
 * @property {Color | null} me The side whose mistakes the buttons step through, or null for both.
 * @property {BotInfo} bot
 * @property {string[]} importNotes What the reader should know about how an imported game was read.
 * @property {URLSearchParams} query
 * @property {string[]} notes What the server left out of the game, such as the moves after a null move.
 * @property {() => Promise<void>} resume Requests the review again after a failure.
 */

export class ReviewView {
  element;
  #options;
  #results;
  #analysisBoard;
  #engine;
  #graph;
  #summary;
  #better = new VariationRow();
  #refutation = new VariationRow();
  /** @type {MistakeRetry | null} */
  #retry = null;
  #next = button("Next mistake", () => this.#goToNext(this.#mistakes), { repeats: true });
  #retryButton = button(
    "Retry",
    () => this.#startRetry(this.#shownMistake ?? this.#mistakeAfter(this.#ply)),
    { class: "primary" },
  );
  #nextRetry = button("Next", () =>
    this.#startRetry(this.#mistakeAfter(this.#retry?.mistake.ply ?? 0)),
  );
  #resume = button("Resume the review", () => this.#askAgain(), { class: "primary" });
  #analyse = linkButton("Analysis board", "#analysis");
  #playBot;
  #rows;
  #rowSwitcher;
  #syncFragment;
  #animationFrame = 0;

  /**
   * @param {GameTree} tree
   * @param {ReviewOptions} options
   * @param {AbortSignal} signal
   */
  constructor(tree, options, signal) {
    this.#options = options;
    const results = new ReviewResults(tree);
    results.notes = options.notes.join(" ");
    this.#results = results;
    const analysisBoard = new AnalysisBoard(tree, this.#hooks(), signal);
    this.#analysisBoard = analysisBoard;
    const { board, statusBox } = analysisBoard;
    this.#engine = new EngineLinesCard(
      { preference: "reviewEngine", on: false },
      analysisBoard,
      signal,
    );
    this.#graph = new WinChanceGraph(results, (ply) => analysisBoard.go(results.nodes[ply]));
    const named = (/** @type {string} */ tag) => (tree.tags[tag] ?? "?").replace(/^\??$/, tag);
    const names = { white: named("White"), black: named("Black") };
    this.#summary = summary(
      results,
      { ...names, ...(options.me && { [options.me]: "You" }) },
      (candidates) => this.#goToNext(candidates),
    );
    const [path, game] = options.id ? [`review/${options.id}`, {}] : ["review", queryOf(tree)];
    const address = () => buildFragment(path, { ...game, ply: this.#ply, color: this.#color });
    this.#syncFragment = fragmentSync(address, signal);

    const position = () => ({ ...analysisBoard.node, color: this.#sideToPlay });
    const site = { bot: options.bot, statusBox };
    this.#playBot = ["Play the bot", "Play the bot from here"].map((label) =>
      playFromPositionButton(label, position, site, signal),
    );
    this.#rows = {
      browsing: html(
        "div",
        { class: "controls" },
        analysisBoard.stepper,
        this.#next,
        this.#retryButton,
      ),
      retrying: html(
        "div",
        { class: "controls" },
        button("Answer", () => this.#retry?.reveal()),
        this.#playBot[0],
        this.#nextRetry,
        button("Done", () => analysisBoard.go(results.nodes[this.#retry?.mistake.ply ?? 0])),
      ),
      stopped: html("div", { class: "controls" }, this.#resume),
    };
    this.#rowSwitcher = new RowSwitcher(...Object.values(this.#rows));

    const result = tree.tags.Result?.replace("*", "").replaceAll("1/2", "½");
    const title = html(
      "h2",
      {},
      `Review: ${names.white} – ${names.black}`,
      result && ` · ${result}`,
    );
    const sheet = html(
      "section",
      { class: "card moves-card grows" },
      html("div", { class: "lines" }, this.#better.element, this.#refutation.element),
      analysisBoard.moves,
      html("div", { class: "with-flip" }, analysisBoard.moveForm, analysisBoard.flip),
    );
    const tally = html(
      "section",
      { class: "card" },
      html("div", { class: "card-head" }, title),
      ...options.importNotes
        .filter((note) => !options.notes.includes(note))
        .map((note) => html("p", { class: "note" }, note)),
      this.#summary.element,
    );
    const back = options.id && linkButton("Back to the game", `#${options.id}`);
    const links = html(
      "div",
      { class: "card padded link-list" },
      this.#playBot[1],
      this.#analyse,
      back,
    );
    this.element = boardLayout("study review", {
      intro: this.#graph.element,
      board,
      statusBox,
      actions: this.#rowSwitcher,
      panel: [sheet],
      aside: [tally, this.#engine.element, links],
    });
  }

  /** Goes to the ply that the URL names. Call this after the screen is mounted. */
  start() {
    const { query, me } = this.#options;
    const analysisBoard = this.#analysisBoard;
    const { nodes } = this.#results;
    analysisBoard.board.orient((query.get("color") ?? me) === "black" ? "black" : "white");
    analysisBoard.load(analysisBoard.tree, nodes[Number(query.get("ply"))] ?? nodes[0]);
  }

  /**
   * @param {MoveAssessment} assessment
   * @param {number} progress
   */
  addAssessment(assessment, progress) {
    const node = this.#results.addAssessment(assessment);
    this.#results.progress = progress;
    this.#analysisBoard.moves.annotate(node, this.#results.note(node));
    // A cached review arrives all at once, so redraw at most once per animation frame.
    this.#animationFrame ||= requestAnimationFrame(() => this.#redraw());
  }

  /** @param {Record<Color, number | null>} accuracy */
  finish(accuracy) {
    this.#results.accuracy = accuracy;
    this.#redraw();
  }

  /** @param {string} why */
  stop(why) {
    this.#results.failure = why;
    this.#redraw();
    this.#analysisBoard.statusBox.showError("The review stopped", why);
  }

  /** @returns {AnalysisBoardHooks} */
  #hooks() {
    return {
      display: (node) => {
        const display = this.#retry?.display ?? displayAt(this.#results, node, this.#options.me);
        return { arrows: this.#engine.arrows, ...display };
      },
      onPositionShown: (node) => this.#onPositionShown(node),
      attempt: (move) => this.#retry?.attempt(move) ?? null,
      note: (node) => this.#results.note(node),
      onFlip: () => this.#onPositionShown(this.#analysisBoard.node),
    };
  }

  /** The ply on the board or, in a variation, the ply at which it left the game. */
  get #ply() {
    const { nodes } = this.#results;
    return pathTo(this.#analysisBoard.node).findLastIndex((node, ply) => node === nodes[ply]);
  }

  get #mistakes() {
    return this.#results.mistakes(this.#options.me);
  }

  /**
   * The visitor's side in a game against the bot: the side that they are retrying or played, or in
   * somebody else's game the side whose mistake is shown. Undefined means the side to move.
   */
  get #sideToPlay() {
    if (this.#retry) return this.#retry.mistake.color;
    return this.#options.me ? this.#analysisBoard.board.bottom : this.#shownMistake?.color;
  }

  get #color() {
    const { bottom } = this.#analysisBoard.board;
    return bottom !== (this.#options.me ?? "white") && bottom;
  }

  /** @param {TreeNode} node */
  #onPositionShown(node) {
    if (node !== this.#retry?.node) this.#retry = null;
    const { tree, board, statusBox } = this.#analysisBoard;
    const place = { at: `${allNodes(tree).indexOf(node)}`, color: board.bottom };
    this.#analyse.href = `#${buildFragment("analysis", { ...queryOf(tree), ...place })}`;
    for (const control of this.#playBot) updatePlayButton(control, node, statusBox);
    this.#engine.setPosition(this.#retry ? null : node);
    this.#syncFragment();
    this.#draw();
  }

  #redraw() {
    cancelAnimationFrame(this.#animationFrame);
    this.#animationFrame = 0;
    this.#draw();
    this.#analysisBoard.refresh();
  }

  #draw() {
    const { browsing, retrying, stopped } = this.#rows;
    const mistakes = this.#mistakes;
    this.#graph.draw(this.#ply);
    this.#summary.draw();
    this.#rowSwitcher.show(this.#retry ? retrying : this.#results.failure ? stopped : browsing);
    setAvailable(this.#next, mistakes.length > 0);
    setAvailable(this.#retryButton, mistakes.length > 0 || this.#shownMistake !== undefined);
    setAvailable(
      this.#nextRetry,
      mistakes.some(({ ply }) => ply > (this.#retry?.mistake.ply ?? 0)),
    );
    this.#drawLines();
  }

  /**
   * The mistake on the board, or the mistake whose better line or refutation the player is stepping
   * through.
   */
  get #shownMistake() {
    const ply = this.#ply;
    const branch = pathTo(this.#analysisBoard.node)[ply + 1];
    const instead = this.#mistakeAt(ply + 1);
    return branch && instead?.best === branch.uci ? instead : this.#mistakeAt(ply);
  }

  #drawLines() {
    const analysisBoard = this.#analysisBoard;
    const { nodes } = this.#results;
    const mistake = this.#shownMistake;
    if (!mistake || this.#retry) {
      for (const row of [this.#better, this.#refutation]) row.clear();
      return;
    }
    const { line, refutation } = mistake;
    const before = nodes[mistake.ply - 1];
    const after = nodes[mistake.ply];
    this.#better.show("Better", before.fen, line, (index) =>
      analysisBoard.play(before, line, index),
    );
    this.#refutation.show(`After ${mistake.san}`, after.fen, refutation, (index) =>
      analysisBoard.play(after, refutation, index),
    );
  }

  /** @param {number} ply */
  #mistakeAt(ply) {
    const found = this.#results.assessmentOf(this.#results.nodes[ply]);
    return found?.judgement ? found : undefined;
  }

  /**
   * The first of `candidates` after the ply `after`, wrapping round to the start of the game.
   * @param {number} after
   * @param {MoveAssessment[]} candidates
   */
  #mistakeAfter(after, candidates = this.#mistakes) {
    return candidates.find(({ ply }) => ply > after) ?? candidates.at(0);
  }

  /** @param {MoveAssessment[]} candidates */
  #goToNext(candidates) {
    const next = this.#mistakeAfter(this.#ply, candidates);
    if (next) this.#analysisBoard.go(this.#results.nodes[next.ply]);
  }

  /** @param {MoveAssessment | undefined} mistake */
  #startRetry(mistake) {
    if (!mistake) return;
    this.#retry = new MistakeRetry(
      this.#analysisBoard,
      this.#results.nodes[mistake.ply - 1],
      mistake,
    );
    this.#analysisBoard.go(this.#retry.start);
  }

  #askAgain() {
    this.#results.failure = "";
    this.#analysisBoard.go(this.#analysisBoard.node);
    void this.#options.resume();
  }
}
