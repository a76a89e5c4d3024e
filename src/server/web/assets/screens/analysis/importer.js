// The "Import" card, which loads games and positions that are typed, pasted anywhere on the screen,
// or opened from a file. The server parses the text. Undo restores the previous board.

/** @import { AnalysisBoard } from "../../study/analysis-board.js" */
/** @import { ListedGame } from "../../study/requests.js" */
import { button } from "../../components/buttons.js";
import { field, problemLine, select } from "../../components/fields.js";
import { html, setText } from "../../dom.js";
import { errorMessage } from "../../http.js";
import { isPositionOrGame } from "../../pasting.js";
import { importGames } from "../../study/requests.js";
import { importedTree, lineEnd, pathTo } from "../../study/tree.js";
import { RULE_NAMES, rulesNotes } from "../../study/wording.js";
import { plural } from "../../words.js";

/** The server's size limit for imports. A larger file is refused without being read. */
const MAX_FILE_BYTES = 512 * 1024;

export class ImportCard {
  element;
  #text = html("textarea", { rows: 3, spellcheck: "false", autocapitalize: "off" });
  #rules;
  #file = html("input", { type: "file", hidden: true });
  #games = html("select");
  #choice = field("Game", this.#games);
  #problem = problemLine();
  #notes = html("ul", { class: "notes" });
  /**
   * The text and rules of the last import, sent again when the visitor picks another of its games.
   */
  #source = { text: "", rules: "" };
  #latestRequest = {};
  #analysisBoard;
  #signal;

  /**
   * @param {AnalysisBoard} analysisBoard
   * @param {AbortSignal} signal
   */
  constructor(analysisBoard, signal) {
    this.#analysisBoard = analysisBoard;
    this.#signal = signal;
    this.#rules = select(Object.entries(RULE_NAMES), analysisBoard.tree.root.rules);
    this.#choice.hidden = true;
    this.#games.addEventListener("change", () => this.#load(Number(this.#games.value)));
    this.#file.addEventListener("change", () => this.#openFile());
    addEventListener("paste", (event) => this.#paste(event), { signal });
    this.element = html(
      "section",
      { class: "card padded import-export" },
      html("h3", {}, "Import"),
      field("PGN, moves or a FEN", this.#text),
      field("Rules", this.#rules, "unless the text names them"),
      html(
        "div",
        { class: "buttons even" },
        button("Load", () => this.importText(this.#text.value)),
        button("Open a file", () => this.#file.click()),
      ),
      this.#file,
      this.#choice,
      this.#problem,
      this.#notes,
    );
  }

  /**
   * @param {string} title
   * @param {string[]} notes
   */
  report(title, notes) {
    this.#notes.replaceChildren(...notes.map((note) => html("li", {}, note)));
    const tone = notes.length > 0 ? "escape" : "success";
    const more =
      notes.length > 1 ? ` See Import for ${plural(notes.length - 1, "more note")}.` : "";
    this.#analysisBoard.statusBox.showNotice({ tone, title, text: `${notes[0] ?? ""}${more}` });
  }

  /**
   * @param {string} title
   * @param {unknown} error
   * @param {string} text
   *   The text that failed to parse, which is put in the input for the visitor to fix.
   */
  showError(title, error, text = this.#text.value) {
    this.#text.value = text;
    this.#notes.replaceChildren();
    setText(this.#problem, errorMessage(error));
    this.#analysisBoard.statusBox.showError(title, error);
  }

  /**
   * Loads what is pasted anywhere but in the card's own text box. In another field, such as the
   * move field, only a position or a game is loaded.
   * @param {ClipboardEvent} event
   */
  #paste(event) {
    const { target, clipboardData } = event;
    const text = clipboardData?.getData("text");
    if (!text || target === this.#text) return;
    const isField = target instanceof Element && target.matches("input, textarea");
    if (isField && !isPositionOrGame(text)) return;
    event.preventDefault();
    void this.importText(text);
  }

  async #openFile() {
    const file = this.#file.files?.[0];
    if (!file) return;
    try {
      if (file.size > MAX_FILE_BYTES)
        throw new Error(`${file.name} is larger than 512 KiB. Split it.`);
      await this.importText(decodeFile(await file.arrayBuffer()));
    } catch (error) {
      this.showError("Nothing was loaded", error);
    }
    this.#file.value = "";
  }

  /** @param {string} text */
  async importText(text) {
    this.#text.value = text;
    this.#source = { text, rules: this.#rules.value };
    this.#choice.hidden = true;
    if (text.trim()) await this.#load();
    else this.showError("Nothing was loaded", "There is no text to read.");
  }

  /** @param {number} [number] Which of the text's games to load. Defaults to the first valid one. */
  async #load(number) {
    const asked = {};
    this.#latestRequest = asked;
    const isWanted = () => asked === this.#latestRequest && !this.#signal.aborted;
    try {
      const { games, game } = await importGames(this.#source.text, this.#source.rules, number);
      if (!isWanted()) return;
      const tree = importedTree(game);
      this.#analysisBoard.load(tree, lineEnd(tree.root));
      this.#list(games, game.number);
      const plies = pathTo(tree.end).length - 1;
      const what = plies > 0 ? "the game" : "the position";
      const title = `Loaded ${games.length > 1 ? `game ${game.number} of ${games.length}` : what}`;
      const unread = number
        ? []
        : games.flatMap(({ error }) => (error ? [errorMessage(error)] : []));
      setText(this.#problem, "");
      this.report(title, [...rulesNotes(tree), ...game.notes, ...unread]);
      if (games.length === 1) this.#analysisBoard.board.scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (isWanted()) this.showError("Nothing was loaded", error);
    }
  }

  /**
   * @param {ListedGame[]} games
   * @param {number} shown
   */
  #list(games, shown) {
    const options = games.map(({ number, title, result, error }) => {
      const label = `${number}. ${title} (${error ? "cannot be read" : result})`;
      return new Option(label, `${number}`, false, number === shown);
    });
    this.#games.replaceChildren(...options);
    this.#choice.hidden = games.length < 2;
  }
}

/**
 * Decodes a file as UTF-16 if it has a byte order mark, otherwise as UTF-8. If that fails, uses
 * Latin-1, which the PGN standard specifies.
 * @param {ArrayBuffer} bytes
 */
function decodeFile(bytes) {
  const byteOrderMark = new Uint8Array(bytes.slice(0, 2)).join();
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[byteOrderMark] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}
