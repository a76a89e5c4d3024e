//! Reads a FEN as people paste it, and drops castling and en passant rights that contradict its board.

use std::fmt;

use super::text::{FenText, excerpt};
use super::{Color, FenError, File, Piece, Position, Rank, Rules, Square, color_name};

/// The maximum length of pasted FEN text in bytes: enough for a long link, or the longest line that EPD allows.
const MAX_LENGTH: usize = 4096;

/// How a FEN was changed in order to be read. Displays as one sentence of at most 120 characters, in
/// lower case and with no full stop.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum FenNote {
    /// These castling rights were dropped.
    Castling(String),
    /// This en passant square was dropped.
    EnPassant(String),
    /// The FEN had no side to move, so this side was assumed.
    SideToMove(Color),
    /// This text after the FEN was ignored.
    Ignored(String),
}

impl fmt::Display for FenNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Castling(rights) => {
                write!(f, "the FEN's castling rights {rights} were dropped: the king or rook is not at home")
            }
            Self::EnPassant(square) => {
                write!(f, "the FEN's en passant square {square} was dropped: no pawn can just have passed it")
            }
            Self::SideToMove(color) => {
                write!(f, "the FEN names no side to move, so {} moves", color_name(*color))
            }
            Self::Ignored(text) => write!(f, "{text:?} after the FEN was ignored"),
        }
    }
}

impl Position {
    /// Reads a FEN, a line of EPD, a FEN tag or a link that holds a FEN. Castling rights and an en passant
    /// square that the board rules out are dropped, and each repair gets a note.
    ///
    /// `KQkq` mean the usual castling, unless all four fit a mirrored Chess960 array.
    ///
    /// ```
    /// use trapchess::rules::{Position, Rules};
    ///
    /// let (position, notes) = Position::read_fen("FEN: 6k1/8/8/8/8/8/8/3R2K1 w KQkq - 0 1", Rules::Final)?;
    /// assert_eq!((position.fen().as_str(), notes.len()), ("6k1/8/8/8/8/8/8/3R2K1 w - - 0 1", 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the text holds no board, or one that cannot be played.
    pub fn read_fen(text: &str, rules: Rules) -> Result<(Self, Vec<FenNote>), FenError> {
        if text.len() > MAX_LENGTH {
            return Err(FenError::TooLong);
        }
        let Some(fen) = FenText::find(text) else {
            let start = Self::from_fen(text, rules).map_err(|_| FenError::NoBoard(excerpt(text.trim())))?;
            return Ok((start, Vec::new()));
        };
        let mut notes = Vec::new();
        let load = |fields: &str| Self::from_fen(&format!("{} {fields}", fen.board), rules);
        let bare = match fen.side {
            Some(side) => load(&side.to_string())?,
            None => load("w").or_else(|_| load("b"))?,
        };
        let side = bare.side_to_move();
        match (fen.side, fen.counters.len(), fen.rest.first()) {
            (None, _, Some(word)) => return Err(FenError::SideToMove(excerpt(word))),
            (None, ..) => notes.push(FenNote::SideToMove(side)),
            (_, 2, Some(_)) => notes.push(FenNote::Ignored(excerpt(&fen.rest.join(" ")))),
            (_, _, Some(word)) => return Err(FenError::Field(excerpt(word))),
            _ => {}
        }

        let claimed = fen.castling.as_deref().unwrap_or_default().replace('-', "");
        let is_shuffled = load(&format!("{side} {claimed}")).is_ok_and(|full| full.has_mirrored_castling());
        let holds = |&right: &char| {
            let is_explicit = is_shuffled || !"KQkq".contains(right);
            (is_explicit || is_at_home(&bare, right)) && load(&format!("{side} {right}")).is_ok()
        };
        let (mut rights, dropped): (String, String) = claimed.chars().partition(holds);
        notes.extend((!dropped.is_empty()).then_some(FenNote::Castling(dropped)));
        if rights.is_empty() {
            rights.push('-');
        }
        let mut passed = fen.en_passant.clone();
        notes.extend(
            passed.take_if(|square| load(&format!("{side} - {square}")).is_err()).map(FenNote::EnPassant),
        );
        let counters =
            fen.counters.iter().map(|counter| if counter.starts_with('-') { "0" } else { counter });
        let (passed, counters) = (passed.as_deref().unwrap_or("-"), counters.collect::<Vec<_>>().join(" "));
        Ok((load(&format!("{side} {rights} {passed} {counters}"))?, notes))
    }

    /// Reads the FEN of a game from a server. It is taken as given if possible, including Chess960 castling
    /// rights, and is repaired only if [`Position::from_fen`] rejects it.
    ///
    /// # Errors
    /// As [`Position::read_fen`].
    pub fn from_server_fen(text: &str, rules: Rules) -> Result<(Self, Vec<FenNote>), FenError> {
        Self::from_fen(text, rules)
            .map(|position| (position, Vec::new()))
            .or_else(|_| Self::read_fen(text, rules))
    }
}

/// Whether the king and rook stand on their usual home squares for a castling right, one of `KQkq`.
fn is_at_home(position: &Position, right: char) -> bool {
    let color = if right.is_ascii_uppercase() { Color::White } else { Color::Black };
    let corner = if right.eq_ignore_ascii_case(&'k') { File::H } else { File::A };
    let home = |file| Square::new(file, Rank::First.relative_to(color));
    position.king(color) == home(File::E)
        && (position.pieces(Piece::Rook) & position.side(color)).has(home(corner))
}
