//! The notations of other languages and of old books. A game is read in one of them throughout.

use super::descriptive;
use crate::rules::text::is_move_shaped;
use crate::rules::{Move, MoveError, Position};

/// A way of naming pieces and squares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    English,
    /// A language's piece letters, the English ones that they stand for, and the name of the language.
    Letters(&'static str, &'static str, &'static str),
    Descriptive,
}

const LANGUAGES: [Dialect; 4] = [
    Dialect::Letters("KDTLSP", "KQRBNN", "German, Dutch or Nordic"),
    Dialect::Letters("RDTFABC", "KQRBBBN", "French, Spanish, Italian or Portuguese"),
    Dialect::Letters("KHWGS", "KQRBN", "Polish"),
    // The king's two letters are replaced by K beforehand.
    Dialect::Letters("KФЛСК", "KQRBN", "Russian"),
];

impl Dialect {
    /// The dialects that could have written these words, the likeliest first.
    pub fn candidates(words: &[&str]) -> Vec<Self> {
        let moves = || words.iter().filter(|word| is_move_shaped(word));
        if moves().any(|word| descriptive::is_descriptive(word)) {
            return vec![Self::Descriptive];
        }
        // `D4` and `D2D4` are a pawn's moves in capitals.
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

    /// What to tell the user of a game that was read so.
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
                // Cyrillic letters that look like Latin ones are typed for them.
                let pairs = || theirs.chars().chain("асех".chars()).zip(ours.chars().chain("acex".chars()));
                let translate = |letter| pairs().find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1);
                let english: String = word.replace("Кр", "K").chars().map(translate).collect();
                position.parse_move(&english).map_err(|error| error.about(word))
            }
        }
    }
}
