// The analysis screen: the visitor moves both sides, adds variations, and sees the engine's lines.

/** @import { ScreenContext } from "../../router.js" */
/** @import { TreeNode, GameTree } from "../../study/tree.js" */
/** @import { BotInfo } from "../../types.js" */
import { arrow } from "../../components/board/marks.js";
import { button, linkButton, setAvailable } from "../../components/buttons.js";
import { boardLayout } from "../../components/board-layout.js";
import { html, setText } from "../../dom.js";
import { PermanentHttpError } from "../../http.js";
import { navigate } from "../../router.js";
import { currentSession } from "../../session.js";
import { fragmentSync, treeFromQuery } from "../../study/fragment.js";
import { EngineLinesCard } from "../../study/engine.js";
import { AnalysisBoard } from "../../study/analysis-board.js";
import { START_FEN, buildFragment, queryOf } from "../../study/pgn.js";
import { hint } from "../../study/requests.js";
import { allNodes, isMainLine, lineEnd, positionOf, treeOf } from "../../study/tree.js";
import { playFromPositionButton, updatePlayButton } from "../../study/play-from-position.js";
import { RULE_NAMES, defaultMessage, rulesNotes } from "../../study/wording.js";
import { spokenMove } from "../../words.js";
import { OpeningBookCard } from "./book.js";
import { ExportCard } from "./exporter.js";
import { ImportCard } from "./importer.js";

/** @param {ScreenContext} context */
export async function show({ query, signal, mount }) {
  const { bot, rules } = await currentSession(signal);
  const { tree, notes, error } = await initialTree(query, rules, signal);
  const screen = new AnalysisScreen(tree, bot, signal);
  const { analysisBoard, importer } = screen;
  mount(screen.element);
  analysisBoard.board.orient(query.get("color") === "black" ? "black" : "white");
  const at = query.has("at") && allNodes(tree)[Number(query.get("at"))];
  analysisBoard.load(tree, at || lineEnd(tree.root));
  const given = query.get("pgn") ?? query.get("fen") ?? "";
  if (error) importer.showError("The link could not be read", error, given);
  else if (notes.length > 0)
    importer.report("Loaded, with repairs", [...notes, ...rulesNotes(tree)]);
  else if (!at && rulesNotes(tree).length > 0) importer.report("Loaded the game", rulesNotes(tree));
}

/**
 * Loads the game or position in the URL's query. If the server rejects it, returns the starting
 * position and the error.
 * @param {URLSearchParams} query
 * @param {string} rules The site's default rules.
 * @param {AbortSignal} signal
 * @returns {Promise<{ tree: GameTree, notes: string[], error?: PermanentHttpError }>}
 */
async function initialTree(query, rules, signal) {
  const blank = { tree: treeOf(START_FEN, rules), notes: [] };
  try {
    return query.size > 0 ? await treeFromQuery(query, rules, signal) : blank;
  } catch (error) {
    if (error instanceof PermanentHttpError) return { ...blank, error };
    throw error;
  }
}

class AnalysisScreen {
  element;
  analysisBoard;
  /** @type {ImportCard} */
  importer;
  #exporter = new ExportCard((text) => this.importer.importText(text));
  #engine;
  #book;
  #heading = html("h2", {}, "Analysis board");
  /**
   * The hinted move in UCI. Cleared when the board moves to another position.
   * @type {string | null}
   */
  #hintedMove = null;
  #hint = button("Hint", () => this.#giveHint(), { icon: "bulb" });
  #undo = button("Undo", () => this.analysisBoard.undo(), {
    icon: "undo",
    iconOnly: true,
    repeats: true,
  });
  #prune = button("Delete from here", () => this.analysisBoard.prune(), {
    icon: "bin",
    iconOnly: true,
  });
  #promote = button("Make this the main line", () => this.analysisBoard.promote(), {
    icon: "raise",
    iconOnly: true,
  });
  #review = button("Review the game", () => this.#openReview(), { icon: "chart" });
  #editor = linkButton("Edit the position", "#editor", { icon: "pencil" });
  #playBot;
  #syncFragment;

  /**
   * @param {GameTree} tree
   * @param {BotInfo} bot
   * @param {AbortSignal} signal
   */
  constructor(tree, bot, signal) {
    const hooks = {
      display: (/** @type {TreeNode} */ node) => ({
        message: defaultMessage(node),
        arrows: [
          ...(this.#hintedMove ? [arrow(this.#hintedMove, "hint")] : this.#engine.arrows),
          ...this.#book.arrows,
        ],
      }),
      onPositionShown: (/** @type {TreeNode} */ node) => this.#onPositionShown(node),
      load: (/** @type {string} */ text) => this.importer.importText(text),
      onFlip: () => this.#onPositionShown(this.analysisBoard.node),
    };
    const analysisBoard = new AnalysisBoard(tree, hooks, signal);
    this.analysisBoard = analysisBoard;
    const { board, statusBox } = analysisBoard;
    this.#engine = new EngineLinesCard(
      { preference: "analysisEngine", on: true },
      analysisBoard,
      signal,
    );
    this.#book = new OpeningBookCard(analysisBoard);
    this.importer = new ImportCard(analysisBoard, signal);
    this.#syncFragment = fragmentSync(() => this.#address(), signal);
    this.#playBot = playFromPositionButton(
      "Play the bot from here",
      () => analysisBoard.node,
      { bot, statusBox },
      signal,
    );
    addEventListener("keydown", (event) => this.#undoByKey(event), { signal });

    const clear = () => {
      const blank = treeOf(START_FEN, analysisBoard.tree.root.rules);
      analysisBoard.load(blank, blank.root);
    };
    const tools = [analysisBoard.flip, this.#promote, this.#prune];
    const moves = html(
      "section",
      { class: "card moves-card grows" },
      html("div", { class: "card-head" }, this.#heading),
      analysisBoard.moves,
      html(
        "div",
        { class: "toolbar" },
        ...tools,
        button("New board", clear, { icon: "reset", iconOnly: true }),
      ),
      analysisBoard.moveForm,
    );
    const links = html(
      "div",
      { class: "card padded link-list" },
      this.#playBot,
      this.#review,
      this.#editor,
    );
    this.element = boardLayout("study analysis", {
      intro: this.#engine.element,
      board,
      statusBox,
      actions: html(
        "div",
        { class: "controls" },
        analysisBoard.stepper,
        this.#undo,
        this.#book.switch,
        this.#hint,
      ),
      panel: [moves],
      aside: [links, this.importer.element, this.#exporter.element],
    });
    this.#book.place(links, this.#engine.element, signal);
  }

  /** @param {TreeNode} node */
  #onPositionShown(node) {
    const { tree, canUndo } = this.analysisBoard;
    const { White, Black } = tree.tags;
    const isNamed = [White, Black].some((name) => name && name !== "?");
    const title = isNamed ? `${White ?? "?"} – ${Black ?? "?"}` : "Analysis board";
    setText(this.#heading, `${title} · ${RULE_NAMES[node.rules]}`);
    setAvailable(this.#undo, canUndo);
    setAvailable(this.#prune, node.parent !== null);
    setAvailable(this.#promote, !isMainLine(node));
    setAvailable(this.#hint, !node.view?.outcome);
    updatePlayButton(this.#playBot, node, this.analysisBoard.statusBox);
    setAvailable(this.#review, tree.root.children.length > 0);
    const { fen, rules } = node;
    this.#editor.href = `#${buildFragment("editor", { fen, rules, color: this.#color })}`;
    this.#engine.setPosition(node);
    this.#book.show(node);
    this.#exporter.show(tree, node, this.#address());
    this.#syncFragment();
  }

  get #color() {
    return this.analysisBoard.board.bottom === "black" && "black";
  }

  #address() {
    const { tree, node } = this.analysisBoard;
    const at = node !== lineEnd(tree.root) && `${allNodes(tree).indexOf(node)}`;
    return buildFragment("analysis", { ...queryOf(tree), at, color: this.#color });
  }

  #openReview() {
    navigate(buildFragment("review", { ...queryOf(this.analysisBoard.tree), color: this.#color }));
  }

  async #giveHint() {
    const { analysisBoard } = this;
    const { statusBox, node, positionSignal } = analysisBoard;
    statusBox.showNotice({ tone: "plain", title: "Looking for a good move…", text: "" });
    try {
      const { uci, san, text } = await hint(positionOf(node), positionSignal);
      this.#hintedMove = uci;
      positionSignal.addEventListener("abort", () => (this.#hintedMove = null));
      analysisBoard.refresh();
      statusBox.showNotice({ tone: "turn", title: `Hint: ${spokenMove(san)}`, text });
    } catch (error) {
      if (!positionSignal.aborted) statusBox.showError("No hint", error);
    }
  }

  /** @param {KeyboardEvent} event */
  #undoByKey(event) {
    const { key, ctrlKey, metaKey, shiftKey, target } = event;
    const typing = target instanceof Element && target.matches("input, textarea");
    if (key !== "z" || !(ctrlKey || metaKey) || shiftKey || typing) return;
    event.preventDefault();
    this.analysisBoard.undo();
  }
}
