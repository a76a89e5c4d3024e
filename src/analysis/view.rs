//! Scores and lines in the form that the API and the commands output.

use serde::Serialize;

use super::chances::chance;
use crate::engine::Score;
use crate::rules::{Color, Move, Ply, Position};

/// The number of plies of a line that are shown. A mating line is shown in full.
pub(super) const SHOWN_PLIES: usize = 8;

/// A score from White's side.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Eval {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cp: Option<i32>,
    /// The moves to mate, negative if Black mates, and 0 if the position is checkmate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mate: Option<i32>,
    /// White's expected result, from 0 to 100.
    pub chance: f64,
}

impl Eval {
    /// Converts a score from the point of view of `side`.
    pub fn new(score: Score, side: Color) -> Self {
        let (white, chance) = match side {
            Color::White => (score, chance(score)),
            Color::Black => (-score, 100.0 - chance(score)),
        };
        let (cp, mate) = match white {
            Score::Centipawns(value) => (Some(value), None),
            Score::Mate(moves) => (None, Some(moves)),
        };
        Self { cp, mate, chance: (chance * 10.0).round() / 10.0 }
    }
}

/// A move of a line, and the position after it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LineMove {
    pub uci: String,
    pub san: String,
    pub fen: String,
}

impl LineMove {
    pub fn new(position: &Position, mv: Move) -> Self {
        Self { uci: position.uci(mv), san: position.san(mv), fen: position.after(mv).fen() }
    }

    pub fn line(position: &Position, moves: &[Move]) -> Vec<Self> {
        walk(position, moves).map(|(before, mv)| Self::new(&before, mv)).collect()
    }
}

/// Each move with the position before it, for as long as the moves are legal.
pub(super) fn walk<'a>(
    position: &Position,
    moves: &'a [Move],
) -> impl Iterator<Item = (Position, Move)> + use<'a> {
    moves.iter().scan(position.clone(), |position, &mv| {
        if !position.is_legal(mv) {
            return None;
        }
        let after = position.after(mv);
        Some((std::mem::replace(position, after), mv))
    })
}

/// A line in SAN with move numbers, such as `5... Nd3+ 6. Kf1`.
pub(super) fn numbered(position: &Position, moves: &[Move]) -> String {
    let words = walk(position, moves).enumerate();
    let words = words.map(|(index, (before, mv))| Ply { before: &before, mv }.numbered_san(index == 0));
    words.collect::<Vec<_>>().join(" ")
}
