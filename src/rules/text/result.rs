//! A game's result, in the spellings of PGN, of people and of tournament software.

pub const DASHES: [char; 5] = ['‐', '‑', '–', '—', '−'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GameResult {
    /// The value for the `Result` tag, such as `1-0`. PGN has no result for a game that both players lose, so
    /// that is the customary `0-0`.
    pub score: &'static str,
    pub is_forfeit: bool,
}

/// Spellings that mean something else among the moves: castling, an evaluation, or a rule between paragraphs.
/// Each has the glyph that the lexer makes of it, if any.
const AMBIGUOUS: [(&str, Option<u8>); 8] = [
    ("+/-", Some(16)),
    ("-/+", Some(17)),
    ("+-", Some(18)),
    ("-+", Some(19)),
    ("+--", Some(20)),
    ("--+", Some(21)),
    ("---", None),
    ("0-0", None),
];

impl GameResult {
    /// Reads the value of a `Result` tag, or other text that is known to be a result.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase().replace(DASHES, "-").replace([' ', '(', ')'], "");
        // A forfeit may be marked after the score or after each half, as in `1-0 ff` and `1F-0F`.
        let unmarked = text.replace("forfeit", "").replace('f', "");
        let plain = unmarked.replace(':', "-").replace("1/2", "½");
        let (score, is_forfeit) = match plain.as_str() {
            "1-0" => ("1-0", false),
            "0-1" => ("0-1", false),
            "½-½" | "½" | "0.5-0.5" | "=-=" => ("1/2-1/2", false),
            "½-0" => ("1/2-0", false),
            "0-½" => ("0-1/2", false),
            "0-0" => ("0-0", false),
            "+--" | "+/-" | "+-" => ("1-0", true),
            "--+" | "-/+" | "-+" => ("0-1", true),
            "---" | "-/-" => ("0-0", true),
            _ => return (text == "*").then_some(Self { score: "*", is_forfeit: false }),
        };
        let is_marked = unmarked.len() < text.len();
        let has_digits = plain.contains(['0', '1', '½']);
        (has_digits || !is_marked).then_some(Self { score, is_forfeit: is_forfeit || is_marked })
    }

    /// Reads a word among the moves, if it can only be a result.
    pub fn of_word(word: &str) -> Option<Self> {
        let is_ambiguous = AMBIGUOUS.iter().any(|(spelling, _)| *spelling == word);
        let may_be_result = word.len() <= 16 && word.starts_with(['0', '1', '½', '+', '-', '=', '*']);
        if may_be_result && !is_ambiguous { Self::parse(word) } else { None }
    }

    /// The result that is spelled like this annotation glyph.
    pub fn like_glyph(glyph: u8) -> Option<Self> {
        Self::parse(AMBIGUOUS.iter().find(|spelling| spelling.1 == Some(glyph))?.0)
    }
}
