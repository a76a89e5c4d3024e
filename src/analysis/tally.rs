//! Counts the pieces, apart from pawns, that a player gains and loses in the shown part of a line.
//!
//! A reason names one capture. When a line has several, this count tells the reader what they add up to.

use super::gain::MaterialGain;
use super::material::{MaterialCount, capture_of, piece_value};
use super::view::walk;
use crate::rules::{Color, Move, Piece, Position, Rules, piece_name};

/// A player's captures and promotions, and their losses, without the trades of one kind of piece for the same kind.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PieceTally {
    gained: Vec<Piece>,
    lost: Vec<Piece>,
}

impl PieceTally {
    /// The tally of `side` over the first `plies` of `line`, and the recapture if they end with a capture.
    pub fn of(position: &Position, line: &[Move], plies: usize, side: Color) -> Self {
        let mut moves = line[..plies.min(line.len())].to_vec();
        if let Some((before, last)) = walk(position, &moves).last()
            && before.is_noisy(last)
        {
            let recapture = line.get(plies).copied().or_else(|| capture_of(&before.after(last), last.to));
            moves.extend(recapture.filter(|reply| reply.to == last.to));
        }
        let mut tally = Self::default();
        for change in MaterialCount::of_moves(position, &moves).changes {
            let piece = change.promotion.unwrap_or(change.piece.piece);
            if piece != Piece::Pawn {
                tally.add(piece, change.winner() == side);
            }
        }
        tally.gained.sort_unstable();
        tally.lost.sort_unstable();
        tally
    }

    fn add(&mut self, piece: Piece, is_gain: bool) {
        let (same, opposite) =
            if is_gain { (&mut self.gained, &mut self.lost) } else { (&mut self.lost, &mut self.gained) };
        match opposite.iter().position(|&it| it == piece) {
            Some(index) => drop(opposite.remove(index)),
            None => same.push(piece),
        }
    }

    /// The same tally from the opponent's side.
    pub fn reversed(&self) -> Self {
        Self { gained: self.lost.clone(), lost: self.gained.clone() }
    }

    /// The number of pieces that are gained or lost.
    pub fn len(&self) -> usize {
        self.gained.len() + self.lost.len()
    }

    /// What the tally is worth. Under the final rules, all pieces are worth about the same.
    pub fn worth(&self, rules: Rules) -> i32 {
        let value = |&piece: &Piece| if rules == Rules::Final { 1 } else { piece_value(piece) };
        self.gained.iter().map(value).sum::<i32>() - self.lost.iter().map(value).sum::<i32>()
    }

    /// Whether the player really ends up with the piece that `gain` names, and without the one that it names as the
    /// price. If it names no price, the player must also end up with more pieces.
    pub fn confirms(&self, gain: &MaterialGain) -> bool {
        let is_price_right = match gain.piece_price() {
            None => self.gained.len() > self.lost.len(),
            Some(price) => self.lost.contains(&price),
        };
        is_price_right && self.gained.contains(&gain.main.promotion.unwrap_or(gain.main.piece.piece))
    }

    /// A phrase such as `gets a queen for two knights`.
    pub fn describe(&self) -> String {
        match (&self.gained[..], &self.lost[..]) {
            ([], []) => "stays even".to_owned(),
            (gained, []) => format!("gains {}", list(gained)),
            ([], lost) => format!("loses {}", list(lost)),
            (gained, lost) => format!("gets {} for {}", list(gained), list(lost)),
        }
    }
}

/// `two knights and a rook`. The pieces must be sorted.
fn list(pieces: &[Piece]) -> String {
    let name = |same: &[Piece]| match same.len() {
        1 => format!("a {}", piece_name(same[0])),
        2 => format!("two {}s", piece_name(same[0])),
        count => format!("{count} {}s", piece_name(same[0])),
    };
    pieces.chunk_by(PartialEq::eq).map(name).collect::<Vec<_>>().join(" and ")
}
