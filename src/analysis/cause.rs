//! Finds why a move is bad, by comparing the line that follows it with the best line.
//!
//! The cause is the largest thing that happens in one line and not in the other, so a reader can check it by
//! playing through both. `reason.rs` puts it into English.

use super::material::{MaterialCount, MaterialGain, capture_of};
use super::motif::{self, Motif};
use crate::engine::{Control, Score};
use crate::rules::{Move, Outcome, Piece, Position, Rules};

/// Material is worth this many tenths of a pawn for each pawn, on the scale of [`Motif::weight`].
const PAWN_WEIGHT: i32 = 13;
/// The weight of a single pawn under the trap rule, where it matters less than most threats.
const LONE_PAWN_WEIGHT: i32 = 7;

/// Why a move is worse than the best one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// The move draws the game at once. `None` stands for a repetition.
    Draws(Option<Outcome>),
    /// The best move mates in this many moves.
    MissesMate(i32),
    /// The opponent now mates in this many moves.
    AllowsMate(i32),
    /// The opponent wins material in the played line.
    Loses(MaterialGain),
    /// The best line wins material.
    MissesGain(MaterialGain),
    /// The opponent achieves this at the given index of the played line.
    Allows(usize, Motif),
    /// The best line achieves this at the given index.
    Misses(usize, Motif),
    /// The lines show no difference that we can name.
    Unknown,
}

/// A move that is worse than the best, with the two lines that show why. Both start from `position`.
pub(super) struct BadMove<'a> {
    pub position: &'a Position,
    /// The move, and the best play after it.
    pub played: &'a [Move],
    /// The score after the move, for the side that made it.
    pub score: Score,
    pub best: &'a [Move],
    pub best_score: Score,
}

impl BadMove<'_> {
    /// The position after the move.
    pub fn after(&self) -> Position {
        self.position.after(self.played[0])
    }

    pub fn cause(&self, control: &Control) -> Cause {
        match (self.best_score, self.score) {
            _ if self.played.len() == 1 => return Cause::Draws(self.after().outcome()),
            (Score::Mate(moves @ 1..), _) => return Cause::MissesMate(moves),
            (_, Score::Mate(moves @ ..0)) => return Cause::AllowsMate(-moves),
            _ => {}
        }
        let us = self.position.side_to_move();
        let [played, best] = [self.played, self.best].map(|line| MaterialCount::of_line(self.position, line));
        // What happens sooner is more certain, and easier to see. What the move allows comes before what it misses.
        let weigh = |weight: i32, index: usize| 2 * weight - 2 * (index as i32 / 2) + index as i32 % 2;
        let material = |gain: MaterialGain| {
            let is_lone_pawn = gain.net == 1
                && gain.main.piece.piece == Piece::Pawn
                && self.position.rules() != Rules::Orthodox;
            weigh(if is_lone_pawn { LONE_PAWN_WEIGHT } else { PAWN_WEIGHT * gain.net }, gain.main.index)
        };

        let mut causes = Vec::new();
        // A pawn that could be taken after the best move too is lost by the opponent's choice, not by the move.
        let after_best = self.best.first().map(|&best| self.position.after(best));
        let is_avoidable = |gain: &MaterialGain| {
            gain.net > 1
                || after_best.as_ref().is_none_or(|after| capture_of(after, gain.main.piece.square).is_none())
        };
        let loss = played.gain_over(&best, !us).filter(is_avoidable);
        // What the move itself captures, it does not miss.
        let missed = best
            .gain_over(&played, us)
            .filter(|gain| self.position.victim(self.played[0]) != Some(gain.main.piece.square));
        causes.extend(loss.map(|gain| (material(gain), Cause::Loses(gain))));
        causes.extend(missed.map(|gain| (material(gain), Cause::MissesGain(gain))));
        for (index, motif) in motif::only_in(self.position, [self.played, self.best], !us, control) {
            causes.push((weigh(motif.weight(), index), Cause::Allows(index, motif)));
        }
        for (index, motif) in motif::only_in(self.position, [self.best, self.played], us, control) {
            causes.push((weigh(motif.weight(), index), Cause::Misses(index, motif)));
        }
        causes.into_iter().rev().max_by_key(|&(weight, _)| weight).map_or(Cause::Unknown, |(_, cause)| cause)
    }
}
