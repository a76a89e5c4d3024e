//! Finds why a move is bad, by comparing the line that follows it with the best line.
//!
//! The cause is the largest thing that happens in one line and not in the other, so a reader can check it by
//! playing through both. `reason.rs` puts it into English.

use super::gain::MaterialGain;
use super::material::{MaterialCount, capture_of};
use super::motif::{self, Motif};
use super::tally::PieceTally;
use super::view::SHOWN_PLIES;
use crate::engine::{Control, Score};
use crate::rules::{Move, Outcome, Piece, Position, Rules, Square};

/// Material is worth this many tenths of a pawn for each pawn, on the scale of [`Motif::weight`].
const PAWN_WEIGHT: i32 = 13;
/// The weight of a single pawn under the trap rule, where it matters less than most threats.
const LONE_PAWN_WEIGHT: i32 = 7;
/// The weight of a pawn that falls late in a line. It is named only if nothing else differs.
const LATE_PAWN_WEIGHT: i32 = 3;
/// The weight of trading a piece for the queen. Under the trap rule, either side can gain by that.
const QUEEN_TRADE_WEIGHT: i32 = 14;
/// The weight of ending up with fewer pieces. A capture that explains this by itself weighs more.
const TALLY_WEIGHT: i32 = 20;
/// The weight of ending up with as many pieces, but other ones.
const TRADE_WEIGHT: i32 = 6;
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
    /// The played line ends with fewer pieces than the best one, and no single capture explains that.
    LosesMaterial,
    /// The two lines end with as many pieces, but not the same ones.
    TradesDifferently,
    /// The played line gives up a piece for the queen, and the best line does not.
    TradesForQueen(MaterialGain),
    /// The best line gives up the queen for a piece, and the played line does not. The gain is the opponent's.
    MissesQueenTrade(MaterialGain),
    /// The opponent achieves this at the given index of the played line.
    Allows(usize, Motif),
    /// The best line achieves this at the given index.
    Misses(usize, Motif),
    /// The best move comes only at this index of the played line, and the opponent uses the time.
    Delays(usize),
    /// The piece that moved goes back to its square on the next turn.
    Returns,
    /// The reply goes to the square that the best move would have taken.
    YieldsSquare,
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
        let mut causes = [self.material_causes(), self.motif_causes(control), self.tempo_causes()].concat();
        causes.extend(self.contested_square().map(|_| (weigh(TEMPO_WEIGHT, 1), Cause::YieldsSquare)));
        causes.into_iter().rev().max_by_key(|&(weight, _)| weight).map_or(Cause::Unknown, |(_, cause)| cause)
    }

    /// The player's tallies in the played line and in the best line, as far as those are shown.
    pub fn tallies(&self) -> [PieceTally; 2] {
        [(self.played, 1 + SHOWN_PLIES), (self.best, SHOWN_PLIES)]
            .map(|(line, plies)| PieceTally::of(self.position, line, plies, self.position.side_to_move()))
    }

    /// The differences in material between the two lines, each with its weight.
    fn material_causes(&self) -> Vec<(i32, Cause)> {
        let (us, rules) = (self.position.side_to_move(), self.position.rules());
        let [played, best] = [self.played, self.best].map(|line| MaterialCount::of_line(self.position, line));
        // A pawn that could be taken after the best move too is lost by the opponent's choice, not by the move.
        let after_best = self.best.first().map(|&best| self.position.after(best));
        let is_avoidable = |gain: &MaterialGain| {
            gain.net > 1
                || self.played[0].promotion.is_some()
                || after_best.as_ref().is_none_or(|after| capture_of(after, gain.main.piece.square).is_none())
        };
        let [played_tally, best_tally] = self.tallies();
        let lead = best_tally.worth(rules) - played_tally.worth(rules);
        // A gain must agree with the tally of its line, and a pawn explains nothing if a piece is at stake.
        let holds = |gain: &MaterialGain, tally: &PieceTally| match gain.main.value {
            1 => lead <= 0,
            _ => tally.confirms(gain) && played_tally != best_tally && lead >= 0,
        };
        let loss =
            played.gain_over(&best, !us).filter(|it| is_avoidable(it) && holds(it, &played_tally.reversed()));
        // What the move itself captures, it does not miss.
        let missed = best.gain_over(&played, us).filter(|it| {
            self.position.victim(self.played[0]) != Some(it.main.piece.square) && holds(it, &best_tally)
        });
        let bad_trade =
            played.gain_over(&best, us).filter(|it| is_queen_trade(it, rules) && played_tally.confirms(it));
        let missed_trade = best
            .gain_over(&played, !us)
            .filter(|it| is_queen_trade(it, rules) && best_tally.reversed().confirms(it));
        let trade_weight = |gain: MaterialGain| weigh(QUEEN_TRADE_WEIGHT, gain.main.index);
        let causes = [
            loss.map(|gain| (gain_weight(&gain, rules), Cause::Loses(gain))),
            missed.map(|gain| (gain_weight(&gain, rules), Cause::MissesGain(gain))),
            (lead > 0).then(|| (weigh(TALLY_WEIGHT, 0), Cause::LosesMaterial)),
            (lead == 0 && played_tally != best_tally)
                .then(|| (weigh(TRADE_WEIGHT, 0), Cause::TradesDifferently)),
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

    /// The square that the reply goes to, if the best move prevents that by going there first.
    pub fn contested_square(&self) -> Option<Square> {
        let (&best, &reply) = (self.best.first()?, self.played.get(1)?);
        let is_contested = reply.to == best.to && self.position.victim(best).is_none();
        (is_contested && !self.position.after(best).is_legal(reply)).then_some(reply.to)
    }

    /// The index at which a line with this score draws by repetition, if it does.
    fn draw_in(&self, line: &[Move], score: Score) -> Option<usize> {
        motif::repetition(self.position, line).filter(|_| score.centipawns().abs() <= DRAWN)
    }

    /// The ways in which the move wastes time, each with its weight.
    fn tempo_causes(&self) -> Vec<(i32, Cause)> {
        let (played, best, after) = (self.played, self.best, self.after());
        // A check and the answer to it take a move from each side.
        if after.is_check() || after.after(played[1]).is_check() {
            return Vec::new();
        }
        let first_square = |mv: Move| if mv.from == played[0].to { played[0].from } else { mv.from };
        let is_delayed = |&index: &usize| {
            let is_best = |&mv: &Move| {
                best.first().is_some_and(|best| (first_square(mv), mv.to) == (best.from, best.to))
            };
            let gains_time = || (1..index).step_by(2).any(|reply| best.get(reply) != played.get(reply));
            played.get(index).is_some_and(is_best) && gains_time()
        };
        let is_quiet = !self.position.is_noisy(played[0]);
        let returns = is_quiet && played.get(2).is_some_and(|&next| first_square(next) == next.to);
        let delay = [2, 4]
            .into_iter()
            .find(is_delayed)
            .map(|index| (weigh(TEMPO_WEIGHT, index - 2), Cause::Delays(index)));
        delay.into_iter().chain(returns.then(|| (weigh(TEMPO_WEIGHT, 0), Cause::Returns))).collect()
    }
}

/// Whether the gain is a queen for another piece, under the rules that make that a doubtful trade.
fn is_queen_trade(gain: &MaterialGain, rules: Rules) -> bool {
    rules == Rules::Final
        && gain.main.piece.piece == Piece::Queen
        && gain.piece_price().is_some()
        && !gain.is_traded_otherwise
}

fn gain_weight(gain: &MaterialGain, rules: Rules) -> i32 {
    let weight = match gain.net {
        _ if gain.is_late_pawn() => LATE_PAWN_WEIGHT,
        1 if gain.main.piece.piece == Piece::Pawn && rules != Rules::Orthodox => LONE_PAWN_WEIGHT,
        // A few pawns do not make up for a piece.
        1 if gain.main.value > 1 && gain.price.is_none() => 2 * PAWN_WEIGHT,
        net => PAWN_WEIGHT * net,
    };
    weigh(weight, gain.main.index)
}

/// The weight of something that happens at this index of a line. What happens sooner is more certain, and easier to
/// see. What the move allows comes before what it misses.
fn weigh(weight: i32, index: usize) -> i32 {
    2 * weight - 3 * (index as i32 / 2) + index as i32 % 2
}
