//! Move notations in other languages, and descriptive notation. A whole game is read in a single notation.

use super::descriptive;
use crate::rules::text::{Lexeme, Token, excerpt, is_move_shaped};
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

/// The letter that names a move's piece. `D4` and `D2D4` are pawn moves in capitals, so they have none.
fn piece_letter(word: &str) -> Option<char> {
    let mut letters = word.chars();
    let (first, second) = (letters.next()?, letters.next()?);
    (first.is_uppercase() && first != 'O' && !second.is_ascii_digit()).then_some(first)
}

/// The words among `tokens` that look like moves, each with the depth of its variation.
fn moves(tokens: &[Lexeme]) -> Vec<(&str, usize)> {
    let (mut moves, mut depth) = (Vec::new(), 0_usize);
    for lexeme in tokens {
        match &lexeme.token {
            Token::Open => depth += 1,
            Token::Close => depth = depth.saturating_sub(1),
            Token::Word(word) if is_move_shaped(word) => moves.push((word.as_str(), depth)),
            _ => {}
        }
    }
    moves
}

impl Notation {
    /// The notations that a game could be written in, likeliest first. The main line decides. The variations
    /// count only if it moves no piece but `K` or `R`, which are letters of several languages.
    pub fn candidates(tokens: &[Lexeme]) -> Vec<Self> {
        let moves = moves(tokens);
        let main_line: Vec<&str> =
            moves.iter().filter(|(_, depth)| *depth == 0).map(|(word, _)| *word).collect();
        let main_letters: Vec<char> = main_line.iter().filter_map(|word| piece_letter(word)).collect();
        let all_letters: Vec<char> = moves.iter().filter_map(|(word, _)| piece_letter(word)).collect();
        let english = vec![Self::English];
        let mut candidates = if main_letters.iter().all(|&letter| letter == 'K') {
            [Self::languages(&all_letters), english].concat()
        } else if main_letters.iter().all(|&letter| letter == 'R') {
            [english, Self::languages(&all_letters)].concat()
        } else {
            [Self::languages(&main_letters), english].concat()
        };
        // A few descriptive moves may be slips, or part of a remark.
        match main_line.iter().filter(|word| descriptive::is_descriptive(word)).count() {
            0 => {}
            count if 2 * count > main_line.len() => candidates.insert(0, Self::Descriptive),
            _ => candidates.push(Self::Descriptive),
        }
        candidates
    }

    /// The languages that know the most of these piece letters, if they know more of them than English does.
    /// None need know them all, since some may come from a remark.
    fn languages(letters: &[char]) -> Vec<Self> {
        let known = |notation: &Self| {
            let own = if let Self::Letters(own, ..) = notation { own } else { "KQRBNP" };
            letters.iter().filter(|&&letter| own.contains(letter)).count()
        };
        let most = LANGUAGES.iter().map(known).max().filter(|&most| most > known(&Self::English));
        LANGUAGES.into_iter().filter(|language| Some(known(language)) == most).collect()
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
            Self::Descriptive => descriptive::parse(position, word),
            // The algebraic parser would take `N-B3` for `Nb3`.
            _ if descriptive::is_descriptive(word) => Err(MoveError::Syntax(excerpt(word))),
            Self::English => position.parse_move(word),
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
