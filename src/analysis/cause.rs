//! Finds why a move is bad, by comparing the line that follows it with the best line.
//!
//! The cause is the largest thing that happens in one line and not in the other, so a reader can check it by
//! playing through both. `reason.rs` puts it into English.

use super::gain::MaterialGain;
use super::material::{MaterialCount, capture_of};
use super::motif::{self, Motif};
use crate::engine::{Control, Score};
use crate::rules::{Move, Outcome, Piece, Position, Rules};

/// Material is worth this many tenths of a pawn for each pawn, on the scale of [`Motif::weight`].
const PAWN_WEIGHT: i32 = 13;
/// The weight of a single pawn under the trap rule, where it matters less than most threats.
const LONE_PAWN_WEIGHT: i32 = 7;
/// The weight of a pawn that falls late in a line. It is named only if nothing else differs.
const LATE_PAWN_WEIGHT: i32 = 3;
/// The weight of trading a piece for the queen. Under the trap rule, either side can gain by that.
const QUEEN_TRADE_WEIGHT: i32 = 11;
/// The weight of a lost move.
const TEMPO_WEIGHT: i32 = 5;
/// A line that repeats a position is taken for a draw if its score is within this many centipawns of 0.
const DRAWN: i32 = 40;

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
    /// The played line gives up a piece for the queen, and the best line does not.
    TradesForQueen(MaterialGain),
    /// The best line gives up the queen for a piece, and the played line does not. The gain is the opponent's.
    MissesQueenTrade(MaterialGain),
    /// The opponent achieves this at the given index of the played line.
    Allows(usize, Motif),
    /// The best line achieves this at the given index.
    Misses(usize, Motif),
    /// The best move is played on the next turn instead, and the opponent uses the time for another reply.
    Delays,
    /// The piece that moved goes back to its square on the next turn.
    Returns,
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
        if let Some(index) = self.draw_in(self.played, self.score) {
            return Cause::Allows(index, Motif::Repetition);
        }
        let causes = [self.material_causes(), self.motif_causes(control), self.tempo_causes()].concat();
        causes.into_iter().rev().max_by_key(|&(weight, _)| weight).map_or(Cause::Unknown, |(_, cause)| cause)
    }

    /// The differences in material between the two lines, each with its weight.
    fn material_causes(&self) -> Vec<(i32, Cause)> {
        let (us, rules) = (self.position.side_to_move(), self.position.rules());
        let [played, best] = [self.played, self.best].map(|line| MaterialCount::of_line(self.position, line));
        let is_queen_trade = |gain: &MaterialGain| {
            let costs_piece = gain.price.is_some_and(|price| price != Piece::Pawn);
            rules == Rules::Final
                && gain.main.piece.piece == Piece::Queen
                && costs_piece
                && !gain.is_traded_otherwise
        };
        let weight = |gain: MaterialGain| {
            let is_lone_pawn =
                gain.net == 1 && gain.main.piece.piece == Piece::Pawn && rules != Rules::Orthodox;
            let worth = match gain.net {
                _ if gain.is_late_pawn() => LATE_PAWN_WEIGHT,
                _ if is_lone_pawn => LONE_PAWN_WEIGHT,
                net => PAWN_WEIGHT * net,
            };
            weigh(worth, gain.main.index)
        };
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
        let bad_trade = played.gain_over(&best, us).filter(is_queen_trade);
        let missed_trade = best.gain_over(&played, !us).filter(is_queen_trade);
        let trade_weight = |gain: MaterialGain| weigh(QUEEN_TRADE_WEIGHT, gain.main.index);
        let causes = [
            loss.map(|gain| (weight(gain), Cause::Loses(gain))),
            missed.map(|gain| (weight(gain), Cause::MissesGain(gain))),
            bad_trade.map(|gain| (trade_weight(gain), Cause::TradesForQueen(gain))),
            missed_trade.map(|gain| (trade_weight(gain), Cause::MissesQueenTrade(gain))),
        ];
        causes.into_iter().flatten().collect()
    }

    /// The motifs that only one of the two lines has, each with its weight.
    fn motif_causes(&self, control: &Control) -> Vec<(i32, Cause)> {
        let us = self.position.side_to_move();
        let found = |lines, side| motif::only_in(self.position, lines, side, control).into_iter();
        let allowed = found([self.played, self.best], !us)
            .map(|(index, motif)| (weigh(motif.weight(), index), Cause::Allows(index, motif)));
        let missed = found([self.best, self.played], us)
            .chain(self.draw_in(self.best, self.best_score).map(|index| (index, Motif::Repetition)))
            .map(|(index, motif)| (weigh(motif.weight(), index), Cause::Misses(index, motif)));
        allowed.chain(missed).collect()
    }

    /// The index at which a line with this score draws by repetition, if it does.
    fn draw_in(&self, line: &[Move], score: Score) -> Option<usize> {
        motif::repetition(self.position, line).filter(|_| score.centipawns().abs() <= DRAWN)
    }

    /// The way in which the move wastes a turn, if it does, with its weight.
    fn tempo_causes(&self) -> Vec<(i32, Cause)> {
        let ([played, reply, next, ..], [best, usual_reply, ..]) = (self.played, self.best) else {
            return Vec::new();
        };
        let first_square = if next.from == played.to { played.from } else { next.from };
        let cause = match (first_square, next.to) {
            _ if self.position.is_noisy(*played) || self.after().is_check() => return Vec::new(),
            (from, to) if (from, to) == (best.from, best.to) && reply != usual_reply => Cause::Delays,
            (from, to) if from == to => Cause::Returns,
            _ => return Vec::new(),
        };
        vec![(weigh(TEMPO_WEIGHT, 0), cause)]
    }
}

/// The weight of something that happens at this index of a line. What happens sooner is more certain, and easier to
/// see. What the move allows comes before what it misses.
fn weigh(weight: i32, index: usize) -> i32 {
    2 * weight - 3 * (index as i32 / 2) + index as i32 % 2
}
