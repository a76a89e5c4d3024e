// A review on the screen: the game on a board, with what the engine has found of each move.

/** @import { Host } from "../../study/explorer.js" */
/** @import { Assessment } from "../../study/requests.js" */
/** @import { Node, Tree } from "../../study/tree.js" */
/** @import { Bot, Color } from "../../types.js" */
import { button, linkButton, setAvailable } from "../../components/buttons.js";
import { Deck } from "../../components/deck.js";
import { stage } from "../../components/stage.js";
import { html } from "../../dom.js";
import { addressKeeper } from "../../study/address.js";
import { Engine } from "../../study/engine.js";
import { Explorer } from "../../study/explorer.js";
import { LineRow } from "../../study/line-row.js";
import { addressOf, queryOf } from "../../study/pgn.js";
import { allNodes, pathTo } from "../../study/tree.js";
import { isPlayable, versusButton } from "../../study/versus.js";
import { Findings } from "./findings.js";
import { Graph } from "./graph.js";
import { Retry } from "./retry.js";
import { sceneAt } from "./scenes.js";
import { summary } from "./summary.js";

/**
 * @typedef {object} Setting
 * @property {string} id Empty unless the game was played on this site.
 * @property {Color | null} me Whose mistakes are gone through; null for both sides'.
 * @property {Bot} bot
 * @property {URLSearchParams} query
 * @property {() => Promise<void>} resume Asks for the review again.
 */

export class Review {
  element;
  #setting;
  #findings;
  #explorer;
  #engine;
  #graph;
  #summary;
  #better = new LineRow();
  #punishment = new LineRow();
  /** @type {Retry | null} */
  #retry = null;
  #next = button("Next mistake", () => this.#goToNext(this.#faults), { repeats: true });
  #again = button(
    "Retry",
    () => this.#startRetry(this.#shownFault ?? this.#faultAfter(this.#ply)),
    { class: "primary" },
  );
  #nextRetry = button("Next", () =>
    this.#startRetry(this.#faultAfter(this.#retry?.fault.ply ?? 0)),
  );
  #resume = button("Resume the review", () => this.#askAgain(), { class: "primary" });
  #analyse = linkButton("Analysis board", "#analysis");
  #versus;
  #rows;
  #deck;
  #keepAddress;
  #drawing = 0;

  /**
   * @param {Tree} tree
   * @param {Setting} setting
   * @param {AbortSignal} signal
   */
  constructor(tree, setting, signal) {
    this.#setting = setting;
    const findings = (this.#findings = new Findings(tree));
    const explorer = (this.#explorer = new Explorer(tree, this.#host(), signal));
    const { board, coach } = explorer;
    this.#engine = new Engine({ preference: "reviewEngine", on: false }, explorer, signal);
    this.#graph = new Graph(findings, (ply) => explorer.go(findings.nodes[ply]));
    const named = (/** @type {string} */ tag) => (tree.tags[tag] ?? "?").replace(/^\??$/, tag);
    const names = { white: named("White"), black: named("Black") };
    this.#summary = summary(
      findings,
      { ...names, ...(setting.me && { [setting.me]: "You" }) },
      (among) => this.#goToNext(among),
    );
    const [path, game] = setting.id ? [`review/${setting.id}`, {}] : ["review", queryOf(tree)];
    const address = () => addressOf(path, { ...game, ply: this.#ply, color: this.#color });
    this.#keepAddress = addressKeeper(address, signal);

    const position = () => ({ ...explorer.node, color: this.#retry?.fault.color });
    const site = { bot: setting.bot, coach };
    this.#versus = ["Play the bot", "Play the bot from here"].map((label) =>
      versusButton(label, position, site, signal),
    );
    this.#rows = {
      browsing: html("div", { class: "controls" }, explorer.stepper, this.#next, this.#again),
      retrying: html(
        "div",
        { class: "controls" },
        button("Answer", () => this.#retry?.reveal()),
        this.#versus[0],
        this.#nextRetry,
        button("Done", () => explorer.go(findings.nodes[this.#retry?.fault.ply ?? 0])),
      ),
      stopped: html("div", { class: "controls" }, this.#resume),
    };
    this.#deck = new Deck(...Object.values(this.#rows));

    const result = tree.tags.Result?.replace("*", "").replaceAll("1/2", "½");
    const title = html(
      "h2",
      {},
      `Review: ${names.white} – ${names.black}`,
      result && ` · ${result}`,
    );
    const sheet = html(
      "section",
      { class: "card sheet grows" },
      html("div", { class: "lines" }, this.#better.element, this.#punishment.element),
      explorer.moves,
      html("div", { class: "with-flip" }, explorer.entry, explorer.flip),
    );
    const tally = html(
      "section",
      { class: "card" },
      html("div", { class: "card-head" }, title),
      this.#summary.element,
    );
    const back = setting.id && linkButton("Back to the game", `#${setting.id}`);
    const ways = html("div", { class: "card padded ways" }, this.#versus[1], this.#analyse, back);
    this.element = stage("study review", {
      intro: this.#graph.element,
      board,
      coach,
      actions: this.#deck,
      panel: [sheet],
      aside: [tally, this.#engine.element, ways],
    });
  }

  /** Shows the move that the address names, once the screen is mounted. */
  start() {
    const { query, me } = this.#setting;
    const [explorer, { nodes }] = [this.#explorer, this.#findings];
    explorer.board.orient((query.get("color") ?? me) === "black" ? "black" : "white");
    explorer.load(explorer.tree, nodes[Number(query.get("ply"))] ?? nodes[0]);
  }

  /**
   * @param {Assessment} assessment
   * @param {number} progress
   */
  learn(assessment, progress) {
    const node = this.#findings.learn(assessment);
    this.#findings.progress = progress;
    this.#explorer.moves.annotate(node, this.#findings.note(node));
    // A stored review comes all at once, and is drawn once.
    this.#drawing ||= requestAnimationFrame(() => this.#redraw());
  }

  /** @param {Record<Color, number | null>} accuracy */
  finish(accuracy) {
    this.#findings.accuracy = accuracy;
    this.#redraw();
  }

  /** @param {string} why */
  stop(why) {
    this.#findings.failure = why;
    this.#redraw();
    this.#explorer.coach.complain("The review stopped", why);
  }

  /** @returns {Host} */
  #host() {
    return {
      scene: (node) => {
        const scene = this.#retry?.scene ?? sceneAt(this.#findings, node, this.#setting.me);
        return { arrows: this.#engine.arrows, ...scene };
      },
      arrived: (node) => this.#arrived(node),
      attempt: (move) => this.#retry?.attempt(move) ?? null,
      note: (node) => this.#findings.note(node),
      flipped: () => this.#arrived(this.#explorer.node),
    };
  }

  /** The move of the game at which the board stands, or left it. */
  get #ply() {
    const { nodes } = this.#findings;
    return pathTo(this.#explorer.node).findLastIndex((node, ply) => node === nodes[ply]);
  }

  get #faults() {
    return this.#findings.faults(this.#setting.me);
  }

  get #color() {
    const { bottom } = this.#explorer.board;
    return bottom !== (this.#setting.me ?? "white") && bottom;
  }

  /** @param {Node} node */
  #arrived(node) {
    if (node !== this.#retry?.node) this.#retry = null;
    const { tree, board } = this.#explorer;
    const place = { at: `${allNodes(tree).indexOf(node)}`, color: board.bottom };
    this.#analyse.href = `#${addressOf("analysis", { ...queryOf(tree), ...place })}`;
    for (const control of this.#versus) setAvailable(control, isPlayable(node));
    this.#engine.study(this.#retry ? null : node);
    this.#keepAddress();
    this.#draw();
  }

  #redraw() {
    cancelAnimationFrame(this.#drawing);
    this.#drawing = 0;
    this.#draw();
    this.#explorer.refresh();
  }

  #draw() {
    const { browsing, retrying, stopped } = this.#rows;
    const faults = this.#faults;
    this.#graph.draw(this.#ply);
    this.#summary.draw();
    this.#deck.show(this.#retry ? retrying : this.#findings.failure ? stopped : browsing);
    setAvailable(this.#next, faults.length > 0);
    setAvailable(this.#again, faults.length > 0 || this.#shownFault !== undefined);
    setAvailable(
      this.#nextRetry,
      faults.some(({ ply }) => ply > (this.#retry?.fault.ply ?? 0)),
    );
    this.#drawLines();
  }

  /** The fault on the board, or the one along whose lines the player is walking. */
  get #shownFault() {
    const ply = this.#ply;
    const [branch, instead] = [pathTo(this.#explorer.node)[ply + 1], this.#faultAt(ply + 1)];
    return branch && instead?.best === branch.uci ? instead : this.#faultAt(ply);
  }

  #drawLines() {
    const [explorer, { nodes }, fault] = [this.#explorer, this.#findings, this.#shownFault];
    if (!fault || this.#retry) {
      for (const row of [this.#better, this.#punishment]) row.clear();
      return;
    }
    const { line, refutation } = fault;
    const [before, after] = [nodes[fault.ply - 1], nodes[fault.ply]];
    this.#better.show("Better", before.fen, line, (index) => explorer.play(before, line, index));
    this.#punishment.show(`After ${fault.san}`, after.fen, refutation, (index) =>
      explorer.play(after, refutation, index),
    );
  }

  /** @param {number} ply */
  #faultAt(ply) {
    const found = this.#findings.of(this.#findings.nodes[ply]);
    return found?.judgement ? found : undefined;
  }

  /**
   * After the last of the faults comes the first.
   * @param {number} after
   * @param {Assessment[]} among
   */
  #faultAfter(after, among = this.#faults) {
    return among.find(({ ply }) => ply > after) ?? among.at(0);
  }

  /** @param {Assessment[]} among */
  #goToNext(among) {
    const next = this.#faultAfter(this.#ply, among);
    if (next) this.#explorer.go(this.#findings.nodes[next.ply]);
  }

  /** @param {Assessment | undefined} fault */
  #startRetry(fault) {
    if (!fault) return;
    this.#retry = new Retry(this.#explorer, this.#findings.nodes[fault.ply - 1], fault);
    this.#explorer.go(this.#retry.start);
  }

  #askAgain() {
    this.#findings.failure = "";
    this.#explorer.go(this.#explorer.node);
    void this.#setting.resume();
  }
}
