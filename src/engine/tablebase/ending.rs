//! The material of an ending, and its name.

use std::fmt;
use std::str::FromStr;

use crate::rules::{Color, Piece};

/// The maximum number of pieces in a tablebase, kings included.
pub const MAX_PIECES: u32 = 4;

const STRONGEST_FIRST: [Piece; 5] = [Piece::Queen, Piece::Rook, Piece::Bishop, Piece::Knight, Piece::Pawn];

/// The pieces of an ending besides the kings, with colours chosen so that White has the strongest piece.
/// Displays as `KQKR`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ending {
    /// White's strongest piece.
    pub first: Piece,
    /// The second piece, if any, which is no stronger than `first`.
    pub second: Option<(Piece, Color)>,
}

impl Ending {
    /// Every ending, ordered so that each comes after all endings that it can turn into.
    pub fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for (rank, first) in STRONGEST_FIRST.into_iter().enumerate() {
            all.push(Self { first, second: None });
            for color in Color::ALL {
                let weaker = &STRONGEST_FIRST[rank..];
                all.extend(weaker.iter().map(|&piece| Self { first, second: Some((piece, color)) }));
            }
        }
        all.sort_by_key(|ending| ending.stage());
        all
    }

    /// The number of pieces and of pawns. A capture or promotion always leads to an ending with a smaller
    /// stage.
    pub fn stage(self) -> (usize, usize) {
        let pawns = self.pieces().filter(|&(piece, _)| piece == Piece::Pawn);
        (self.pieces().count(), pawns.count())
    }

    /// White's king, Black's king, and then the other pieces.
    pub fn pieces(self) -> impl Iterator<Item = (Piece, Color)> {
        [(Piece::King, Color::White), (Piece::King, Color::Black), (self.first, Color::White)]
            .into_iter()
            .chain(self.second)
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pieces =
            Color::ALL.into_iter().flat_map(|color| self.pieces().filter(move |entry| entry.1 == color));
        f.pad(&pieces.map(|(piece, _)| char::from(piece).to_ascii_uppercase()).collect::<String>())
    }
}

/// The error for text that names no ending of three or four pieces.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not an ending of three or four pieces: write each side's king and then its other pieces, as in KQKR"
)]
pub struct ParseEndingError(String);

impl FromStr for Ending {
    type Err = ParseEndingError;

    /// Accepts the sides and their pieces in any order and letter case, with or without a `v` between the
    /// sides.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let sides = |name: &str| {
            let pieces = |side: &str| {
                let mut pieces: Vec<char> = side.chars().collect();
                pieces.sort_unstable();
                pieces
            };
            let mut sides: Vec<Vec<char>> = name.strip_prefix('K')?.split('K').map(pieces).collect();
            sides.sort();
            Some(sides)
        };
        let wanted = sides(&text.trim().to_ascii_uppercase().replacen(['V', '-'], "", 1));
        let found = Self::all().into_iter().find(|ending| sides(&ending.to_string()) == wanted);
        found.ok_or_else(|| ParseEndingError(text.chars().take(24).collect()))
    }
}
