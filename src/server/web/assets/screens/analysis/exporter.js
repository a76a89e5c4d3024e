// The "Share" card, which exports the analysis as a link, a FEN or PGN. Its FEN box also takes
// a position to load.

/** @import { TreeNode, GameTree } from "../../study/tree.js" */
import { button } from "../../components/buttons.js";
import { save } from "../../components/download.js";
import { codeInput } from "../../components/fields.js";
import { shareField } from "../../components/share-field.js";
import { html } from "../../dom.js";
import { pgnOf } from "../../study/pgn.js";

export class ExportCard {
  #link = shareField("Link");
  #fenInput = codeInput();
  #fen = shareField("FEN", "", this.#fenInput);
  #shownFen = "";
  #text = html("textarea", { rows: 4 });
  #pgn = shareField("PGN", "", this.#text);

  element = html(
    "section",
    { class: "card padded import-export" },
    html("h3", {}, "Share"),
    ...[this.#link, this.#fen, this.#pgn].map(({ element }) => element),
    button("Download PGN", () => this.#download(), { icon: "save" }),
  );

  /** @param {(text: string) => unknown} load */
  constructor(load) {
    const input = this.#fenInput;
    input.readOnly = false;
    input.addEventListener("keydown", ({ key }) => key === "Enter" && load(input.value));
    // Discard an edit that was not loaded, so that the box never shows another position's FEN.
    input.addEventListener("blur", () => this.#fen.set(this.#shownFen));
  }

  /**
   * @param {GameTree} tree
   * @param {TreeNode} node
   * @param {string} address
   */
  show(tree, node, address) {
    this.#link.set(new URL(`#${address}`, location.href).href);
    // The same position is shown again when its view arrives, which must not undo an edit.
    if (node.fen !== this.#shownFen) this.#fen.set(node.fen);
    this.#shownFen = node.fen;
    this.#pgn.set(pgnOf(tree));
  }

  #download() {
    save(new Blob([this.#text.value], { type: "application/x-chess-pgn" }), "analysis.pgn");
  }
}
