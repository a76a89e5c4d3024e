// The card that takes in games and positions: typed, pasted anywhere on the screen, or from a file.
// The server does the reading. What was on the board is one Undo away.

/** @import { Explorer } from "../../study/explorer.js" */
/** @import { ListedGame } from "../../study/requests.js" */
import { button } from "../../components/buttons.js";
import { field, problemLine, select } from "../../components/fields.js";
import { html, setText } from "../../dom.js";
import { reason } from "../../http.js";
import { read } from "../../study/requests.js";
import { importedTree, lineEnd, pathTo } from "../../study/tree.js";
import { RULE_NAMES } from "../../study/wording.js";
import { plural } from "../../words.js";

/** The server's limit. A larger file is refused before it is read. */
const MOST_BYTES = 512 * 1024;

export class Importer {
  element;
  #text = html("textarea", { rows: 3, spellcheck: "false", autocapitalize: "off" });
  #rules;
  #file = html("input", { type: "file", hidden: true });
  #games = html("select");
  #choice = field("Game", this.#games);
  #problem = problemLine();
  #notes = html("ul", { class: "notes" });
  /** What the list of games was read from. */
  #source = { text: "", rules: "" };
  #latest = {};
  #explorer;
  #signal;

  /**
   * @param {Explorer} explorer
   * @param {AbortSignal} signal
   */
  constructor(explorer, signal) {
    this.#explorer = explorer;
    this.#signal = signal;
    this.#rules = select(Object.entries(RULE_NAMES), explorer.tree.root.rules);
    this.#choice.hidden = true;
    this.#games.addEventListener("change", () => this.#load(Number(this.#games.value)));
    this.#file.addEventListener("change", () => this.#open());
    addEventListener("paste", (event) => this.#paste(event), { signal });
    this.element = html(
      "section",
      { class: "card padded exchange" },
      html("h3", {}, "Import"),
      field("PGN, moves or a FEN", this.#text),
      field("Rules", this.#rules, "unless the text names them"),
      html(
        "div",
        { class: "buttons even" },
        button("Load", () => this.#take(this.#text.value)),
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
    this.#explorer.coach.remark({ tone, title, text: `${notes[0] ?? ""}${more}` });
  }

  /**
   * @param {string} title
   * @param {unknown} error
   * @param {string} text What could not be read, to be mended.
   */
  refuse(title, error, text = this.#text.value) {
    this.#text.value = text;
    this.#notes.replaceChildren();
    setText(this.#problem, reason(error));
    this.#explorer.coach.complain(title, error);
  }

  /** @param {ClipboardEvent} event */
  #paste({ target, clipboardData }) {
    const text = clipboardData?.getData("text");
    if (text && !(target instanceof Element && target.matches("input, textarea"))) {
      void this.#take(text);
    }
  }

  async #open() {
    const file = this.#file.files?.[0];
    if (!file) return;
    try {
      if (file.size > MOST_BYTES) throw new Error(`${file.name} is larger than 512 KiB. Split it.`);
      await this.#take(decoded(await file.arrayBuffer()));
    } catch (error) {
      this.refuse("Nothing was loaded", error);
    }
    this.#file.value = "";
  }

  /** @param {string} text */
  async #take(text) {
    this.#text.value = text;
    this.#source = { text, rules: this.#rules.value };
    this.#choice.hidden = true;
    if (text.trim()) await this.#load();
    else this.refuse("Nothing was loaded", "There is no text to read.");
  }

  /** @param {number} [number] By default, the first game that can be read. */
  async #load(number) {
    const asked = (this.#latest = {});
    const isWanted = () => asked === this.#latest && !this.#signal.aborted;
    try {
      const { games, game } = await read(this.#source.text, this.#source.rules, number);
      if (!isWanted()) return;
      const tree = importedTree(game);
      this.#explorer.load(tree, lineEnd(tree.root));
      this.#list(games, game.number);
      const plies = pathTo(tree.end).length - 1;
      const what = plies > 0 ? "the game" : "the position";
      const title = `Loaded ${games.length > 1 ? `game ${game.number} of ${games.length}` : what}`;
      const unread = number ? [] : games.flatMap(({ error }) => (error ? [reason(error)] : []));
      setText(this.#problem, "");
      this.report(title, [...game.notes, ...unread]);
      if (games.length === 1) this.#explorer.board.scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (isWanted()) this.refuse("Nothing was loaded", error);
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
 * Files come as UTF-8, as UTF-16 with a mark, or in the Latin-1 that the PGN standard asks for.
 * @param {ArrayBuffer} bytes
 */
function decoded(bytes) {
  const mark = new Uint8Array(bytes.slice(0, 2)).join();
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[mark] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}
