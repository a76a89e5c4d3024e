// The analysis board: both sides' moves, variations, and the engine's lines.

/** @import { Visit } from "../../router.js" */
/** @import { Node, Tree } from "../../study/tree.js" */
/** @import { Bot } from "../../types.js" */
import { arrow } from "../../components/board/marks.js";
import { button, linkButton, setAvailable } from "../../components/buttons.js";
import { stage } from "../../components/stage.js";
import { html, setText } from "../../dom.js";
import { Refusal } from "../../http.js";
import { go } from "../../router.js";
import { currentSession } from "../../session.js";
import { addressKeeper, treeIn } from "../../study/address.js";
import { Engine } from "../../study/engine.js";
import { Explorer } from "../../study/explorer.js";
import { START_FEN, addressOf, queryOf } from "../../study/pgn.js";
import { hint } from "../../study/requests.js";
import { allNodes, isMainLine, lineEnd, positionOf, treeOf } from "../../study/tree.js";
import { isPlayable, versusButton } from "../../study/versus.js";
import { RULE_NAMES, plainMessage } from "../../study/wording.js";
import { spoken } from "../../words.js";
import { Book } from "./book.js";
import { Exporter } from "./exporter.js";
import { Importer } from "./importer.js";

/** @param {Visit} visit */
export async function show({ query, signal, mount }) {
  const { bot, rules } = await currentSession(signal);
  const { tree, notes, error } = await opening(query, rules, signal);
  const screen = new Analysis(tree, bot, signal);
  const { explorer, importer } = screen;
  mount(screen.element);
  explorer.board.orient(query.get("color") === "black" ? "black" : "white");
  const at = query.has("at") && allNodes(tree)[Number(query.get("at"))];
  explorer.load(tree, at || lineEnd(tree.root));
  const given = query.get("pgn") ?? query.get("fen") ?? "";
  if (error) importer.refuse("The link could not be read", error, given);
  else if (notes.length > 0) importer.report("Loaded, with repairs", notes);
}

/**
 * What the address holds. If that cannot be read, the usual start and the reason.
 * @param {URLSearchParams} query
 * @param {string} rules The site's usual ones.
 * @param {AbortSignal} signal
 * @returns {Promise<{ tree: Tree, notes: string[], error?: Refusal }>}
 */
async function opening(query, rules, signal) {
  const blank = { tree: treeOf(START_FEN, rules), notes: [] };
  try {
    return query.size > 0 ? await treeIn(query, rules, signal) : blank;
  } catch (error) {
    if (error instanceof Refusal) return { ...blank, error };
    throw error;
  }
}

class Analysis {
  element;
  explorer;
  importer;
  #exporter = new Exporter();
  #engine;
  #book;
  #heading = html("h2", {}, "Analysis board");
  /** The move hinted at, while the board stays where it was asked for. @type {string | null} */
  #hinted = null;
  #hint = button("Hint", () => this.#giveHint(), { icon: "bulb" });
  #undo = button("Undo", () => this.explorer.undo(), { icon: "undo", bare: true });
  #prune = button("Delete from here", () => this.explorer.prune(), { icon: "bin", bare: true });
  #promote = button("Make this the main line", () => this.explorer.promote(), {
    icon: "raise",
    bare: true,
  });
  #review = button("Review the game", () => this.#openReview(), { icon: "chart" });
  #editor = linkButton("Edit the position", "#editor", { icon: "pencil" });
  #versus;
  #keepAddress;

  /**
   * @param {Tree} tree
   * @param {Bot} bot
   * @param {AbortSignal} signal
   */
  constructor(tree, bot, signal) {
    const host = {
      scene: (/** @type {Node} */ node) => ({
        message: plainMessage(node),
        arrows: [
          ...(this.#hinted ? [arrow(this.#hinted, "hint")] : this.#engine.arrows),
          ...this.#book.arrows,
        ],
      }),
      arrived: (/** @type {Node} */ node) => this.#arrived(node),
      flipped: () => this.#arrived(this.explorer.node),
    };
    const explorer = (this.explorer = new Explorer(tree, host, signal));
    const { board, coach } = explorer;
    this.#engine = new Engine({ preference: "analysisEngine", on: true }, explorer, signal);
    this.#book = new Book(explorer);
    this.importer = new Importer(explorer, signal);
    this.#keepAddress = addressKeeper(() => this.#address(), signal);
    this.#versus = versusButton(
      "Play the bot from here",
      () => explorer.node,
      { bot, coach },
      signal,
    );
    addEventListener("keydown", (event) => this.#undoByKey(event), { signal });

    const clear = () => {
      const blank = treeOf(START_FEN, explorer.tree.root.rules);
      explorer.load(blank, blank.root);
    };
    const tools = [explorer.flip, this.#promote, this.#prune];
    const moves = html(
      "section",
      { class: "card sheet grows" },
      html("div", { class: "card-head" }, this.#heading),
      explorer.moves,
      html(
        "div",
        { class: "toolbar" },
        ...tools,
        button("New board", clear, { icon: "reset", bare: true }),
      ),
      explorer.entry,
    );
    const ways = html(
      "div",
      { class: "card padded ways" },
      this.#versus,
      this.#review,
      this.#editor,
    );
    this.element = stage("study analysis", {
      intro: this.#engine.element,
      board,
      coach,
      actions: html(
        "div",
        { class: "controls" },
        explorer.stepper,
        this.#undo,
        this.#book.switch,
        this.#hint,
      ),
      panel: [moves],
      aside: [ways, this.importer.element, this.#exporter.element],
    });
    this.#book.place(ways, this.#engine.element, signal);
  }

  /** @param {Node} node */
  #arrived(node) {
    const { tree, canUndo } = this.explorer;
    const { White, Black } = tree.tags;
    const isNamed = [White, Black].some((name) => name && name !== "?");
    const title = isNamed ? `${White ?? "?"} – ${Black ?? "?"}` : "Analysis board";
    setText(this.#heading, `${title} · ${RULE_NAMES[node.rules]}`);
    setAvailable(this.#undo, canUndo);
    setAvailable(this.#prune, node.parent !== null);
    setAvailable(this.#promote, !isMainLine(node));
    setAvailable(this.#hint, !node.view?.outcome);
    setAvailable(this.#versus, isPlayable(node));
    setAvailable(this.#review, tree.root.children.length > 0);
    const { fen, rules } = node;
    this.#editor.href = `#${addressOf("editor", { fen, rules, color: this.#color })}`;
    this.#engine.study(node);
    this.#book.show(node);
    this.#exporter.show(tree, node, this.#address());
    this.#keepAddress();
  }

  get #color() {
    return this.explorer.board.bottom === "black" && "black";
  }

  #address() {
    const { tree, node } = this.explorer;
    const at = node !== lineEnd(tree.root) && `${allNodes(tree).indexOf(node)}`;
    return addressOf("analysis", { ...queryOf(tree), at, color: this.#color });
  }

  #openReview() {
    go(addressOf("review", { ...queryOf(this.explorer.tree), color: this.#color }));
  }

  async #giveHint() {
    const { explorer } = this;
    const { coach, node, stay } = explorer;
    coach.remark({ tone: "plain", title: "Looking for a good move…", text: "" });
    try {
      const { uci, san, text } = await hint(positionOf(node), stay);
      this.#hinted = uci;
      stay.addEventListener("abort", () => (this.#hinted = null));
      explorer.refresh();
      coach.remark({ tone: "turn", title: `Hint: ${spoken(san)}`, text });
    } catch (error) {
      if (!stay.aborted) coach.complain("No hint", error);
    }
  }

  /** @param {KeyboardEvent} event */
  #undoByKey(event) {
    const { key, ctrlKey, metaKey, shiftKey, target } = event;
    const typing = target instanceof Element && target.matches("input, textarea");
    if (key !== "z" || !(ctrlKey || metaKey) || shiftKey || typing) return;
    event.preventDefault();
    this.explorer.undo();
  }
}
