//! Move notations in other languages, and descriptive notation. A whole game is read in a single notation.

use super::descriptive;
use crate::rules::text::is_move_shaped;
use crate::rules::{Move, MoveError, Position};

/// A way of naming pieces and squares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    English,
    /// Algebraic notation in another language: its piece letters, the matching English letters, and the
    /// language's name.
    Letters(&'static str, &'static str, &'static str),
    Descriptive,
}

const LANGUAGES: [Notation; 4] = [
    Notation::Letters("KDTLSP", "KQRBNN", "German, Dutch or Nordic"),
    Notation::Letters("RDTFABC", "KQRBBBN", "French, Spanish, Italian or Portuguese"),
    Notation::Letters("KHWGS", "KQRBN", "Polish"),
    // The Russian king, `Кр`, has two letters, so `parse` replaces it with the Latin `K` first.
    Notation::Letters("KФЛСК", "KQRBN", "Russian"),
];

impl Notation {
    /// The notations that these words could be written in, likeliest first.
    pub fn candidates(words: &[&str]) -> Vec<Self> {
        let moves = || words.iter().filter(|word| is_move_shaped(word));
        if moves().any(|word| descriptive::is_descriptive(word)) {
            return vec![Self::Descriptive];
        }
        // `D4` and `D2D4` are pawn moves in capitals, so their first letter is not a piece.
        let has_piece = |word: &&&str| word.chars().nth(1).is_some_and(|second| !second.is_ascii_digit());
        let initials = moves().filter(has_piece).filter_map(|word| word.chars().next());
        let initials: Vec<char> =
            initials.filter(|&initial| initial.is_uppercase() && initial != 'O').collect();
        let covers = |letters: &str| initials.iter().all(|&initial| letters.contains(initial));
        if covers("KQRBNP") {
            return vec![Self::English];
        }
        let fits = |language: &Self| matches!(language, Self::Letters(letters, ..) if covers(letters));
        LANGUAGES.into_iter().filter(fits).chain([Self::English]).collect()
    }

    /// The note that tells the user which notation a game was read in. `None` for English.
    pub fn note(self) -> Option<String> {
        match self {
            Self::English => None,
            Self::Letters(.., language) => Some(format!("the piece letters were read as {language}")),
            Self::Descriptive => Some("the moves were read as descriptive notation".to_owned()),
        }
    }

    pub fn parse(self, position: &Position, word: &str) -> Result<Move, MoveError> {
        match self {
            Self::English => position.parse_move(word),
            Self::Descriptive => descriptive::parse(position, word),
            Self::Letters(theirs, ours, _) => {
                // People type Cyrillic letters for the Latin ones that look the same.
                let pairs = || theirs.chars().chain("асех".chars()).zip(ours.chars().chain("acex".chars()));
                let translate = |letter| pairs().find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1);
                let english: String = word.replace("Кр", "K").chars().map(translate).collect();
                position.parse_move(&english).map_err(|error| error.about(word))
            }
        }
    }
}
