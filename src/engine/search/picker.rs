//! The move picker: yields a node's moves, the most promising first.
//!
//! It works in stages, because most nodes end after a move or two: the transposition table's move, then
//! captures and promotions. Only then are the quiet moves scored.

use arrayvec::ArrayVec;

use super::history::{History, HistoryContext, PieceTo};
use super::tuning::SearchParams;
use crate::engine::eval::Threats;
use crate::engine::logit::log_sum_exp;
use crate::engine::prior::PriorNetwork;
use crate::engine::prior::features::PriorFeatures;
use crate::engine::see::PieceValues;
use crate::rules::{BitBoard, Move, MoveSet, Piece, Position, Rank};

/// More than the moves of any position that can arise in play.
const CAPACITY: usize = 256;
const KILLER: i32 = 1 << 17;
const LOSING: i32 = -(1 << 17);
const QUEEN_IN_DANGER: i32 = 20_000;

/// A move and the type of the piece that makes it.
#[derive(Debug, Clone, Copy)]
pub(super) struct PieceMove {
    pub mv: Move,
    pub piece: Piece,
}

/// Scored moves that have not been picked yet. Each of `ranks` is `score << 8 | index`, so that finding the
/// best move is a plain maximum over an array of integers.
#[derive(Default)]
struct ScoredMoves {
    moves: ArrayVec<PieceMove, CAPACITY>,
    ranks: ArrayVec<i32, CAPACITY>,
}

impl ScoredMoves {
    const TAKEN: i32 = i32::MIN;

    #[inline(always)]
    fn push(&mut self, candidate: PieceMove, order: i32) {
        let index = self.moves.len() as i32;
        if self.moves.try_push(candidate).is_ok() {
            self.ranks.push(order << 8 | index);
        }
    }

    #[inline(always)]
    fn take_best(&mut self, above: i32) -> Option<(PieceMove, i32)> {
        let best = self.ranks.iter().fold(Self::TAKEN, |best, &rank| best.max(rank));
        let index = (best >> 8 > above).then_some((best & 255) as usize)?;
        self.ranks[index] = Self::TAKEN;
        Some((self.moves[index], best >> 8))
    }
}

/// Which quiet moves the picker should still yield.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum QuietFilter {
    All,
    Checks,
    None,
}

#[derive(Clone, Copy)]
enum PickerStage {
    TableMove,
    ScoreNoisy,
    Noisy,
    Quiet,
}

/// Yields the moves of one node in stages, the most promising first.
pub(super) struct MovePicker<'a> {
    position: &'a Position,
    threats: &'a Threats,
    context: HistoryContext,
    table_move: Option<Move>,
    killer: Option<Move>,
    quiets: QuietFilter,
    stage: PickerStage,
    moves: Option<MoveSet>,
    waiting: ScoredMoves,
    /// The score by which the last quiet move was picked. 0 until the quiet moves have been scored.
    pub last_score: i32,
}

impl<'a> MovePicker<'a> {
    /// Pass `moves` if the caller has already generated the position's moves.
    #[inline]
    pub fn new(
        position: &'a Position,
        threats: &'a Threats,
        context: HistoryContext,
        moves: Option<MoveSet>,
        [table_move, killer]: [Option<Move>; 2],
    ) -> Self {
        let (quiets, stage, waiting) = (QuietFilter::All, PickerStage::TableMove, ScoredMoves::default());
        Self { position, threats, context, table_move, killer, quiets, stage, moves, waiting, last_score: 0 }
    }

    /// Drops the remaining quiet moves that `quiets` excludes.
    #[inline]
    pub fn restrict(&mut self, quiets: QuietFilter) {
        if self.quiets != quiets {
            self.quiets = quiets;
            for (next, rank) in self.waiting.moves.iter().zip(&mut self.waiting.ranks) {
                let is_spared = quiets == QuietFilter::Checks && self.threats.is_check(next.piece, next.mv);
                if !is_spared && !self.position.is_noisy(next.mv) {
                    *rank = ScoredMoves::TAKEN;
                }
            }
        }
    }

    #[inline(always)]
    pub fn next(
        &mut self,
        history: &History,
        tuning: &SearchParams,
        piece_values: &PieceValues,
        prior: Option<&PriorNetwork>,
    ) -> Option<PieceMove> {
        loop {
            match self.stage {
                PickerStage::TableMove => {
                    self.stage = PickerStage::ScoreNoisy;
                    if let Some(mv) = self.table_move.filter(|&mv| self.position.is_legal(mv)) {
                        return Some(PieceMove { mv, piece: self.position.piece_on(mv.from)? });
                    }
                }
                PickerStage::ScoreNoisy => {
                    self.stage = PickerStage::Noisy;
                    self.score_noisy(history, tuning, piece_values);
                }
                PickerStage::Noisy => match self.waiting.take_best(LOSING / 2) {
                    Some((candidate, _)) => return Some(candidate),
                    None => {
                        self.stage = PickerStage::Quiet;
                        match prior.filter(|_| self.quiets == QuietFilter::All) {
                            Some(prior) => self.score_quiet_by_prior(history, tuning, prior),
                            None => self.score_quiet(history, tuning, piece_values),
                        }
                    }
                },
                PickerStage::Quiet => {
                    let (candidate, score) = self.waiting.take_best(2 * LOSING)?;
                    self.last_score = score;
                    return Some(candidate);
                }
            }
        }
    }

    #[inline(always)]
    fn score_noisy(&mut self, history: &History, tuning: &SearchParams, piece_values: &PieceValues) {
        let position = self.position;
        let guarded = self.threats.attacked_by(!position.side_to_move());
        let noisy = [Piece::King, Piece::Pawn].map(|piece| noisy_squares(position, piece));
        if self.moves.is_none() {
            self.moves = Some(position.move_set());
        }
        for group in self.moves.iter().flat_map(MoveSet::groups) {
            group.each(noisy[usize::from(group.piece == Piece::Pawn)], |mv| {
                let balance = piece_values.see(position, mv, group.piece, guarded);
                let is_poor = balance < 0 || tuning.is_poor_promotion(mv, guarded);
                let piece_to = PieceTo::new(self.context.color, group.piece, mv);
                let order = if is_poor { LOSING + balance } else { 8 * piece_values.gain(position, mv) }
                    + history.capture_score(piece_to, position.piece_on(mv.to)) / 8;
                if Some(mv) != self.table_move {
                    self.waiting.push(PieceMove { mv, piece: group.piece }, order - group.piece as i32);
                }
            });
        }
    }

    /// Scores each quiet move by its history plus the logarithm of its prior probability.
    #[inline(always)]
    fn score_quiet_by_prior(&mut self, history: &History, tuning: &SearchParams, prior: &PriorNetwork) {
        let Some(moves) = &self.moves else { return };
        let features = PriorFeatures::new(self.threats);
        let position_sums = prior.position_sums(&features);
        let first_quiet = self.waiting.ranks.len();
        let mut logits = ArrayVec::<i32, CAPACITY>::new();
        for &group in moves.groups() {
            let (piece, quiet) = (group.piece, group.to & !noisy_squares(self.position, group.piece));
            let Some(any) = quiet.next_square() else { continue };
            let origin_sums = prior.origin_sums(&features, position_sums, piece, group.origin(any));
            for to in quiet {
                let mv = Move { from: group.origin(to), to, promotion: None };
                let logit = prior.logit(&features, origin_sums, piece, mv);
                let _ = logits.try_push(logit);
                let order = logit
                    + history.score(self.context, piece, mv) * tuning.prior_history / 1024
                    + if Some(mv) == self.killer { tuning.prior_killer } else { 0 };
                if Some(mv) != self.table_move {
                    self.waiting.push(PieceMove { mv, piece }, order);
                }
            }
        }
        if !logits.is_empty() {
            let total = log_sum_exp(&logits);
            for rank in &mut self.waiting.ranks[first_quiet..] {
                *rank -= total << 8;
            }
        }
    }

    #[inline(always)]
    fn score_quiet(&mut self, history: &History, tuning: &SearchParams, piece_values: &PieceValues) {
        let Some(moves) = self.moves.as_ref().filter(|_| self.quiets != QuietFilter::None) else { return };
        let them = !self.position.side_to_move();
        let (guarded, capturable) = (self.threats.attacked_by(them), self.threats.capturable());
        for &group in moves.groups() {
            let piece = group.piece;
            let may_discover = !self.threats.discoverers.is_disjoint(self.position.pieces(piece));
            let is_any_wanted = self.quiets == QuietFilter::All || may_discover;
            let wanted = if is_any_wanted { BitBoard::FULL } else { self.threats.checking_squares(piece) };
            let danger = if piece == Piece::Queen { -QUEEN_IN_DANGER } else { 0 };
            let rescue = 12 * piece_values.of(piece);
            for to in group.to & wanted & !noisy_squares(self.position, piece) {
                let mv = Move { from: group.origin(to), to, promotion: None };
                let is_check = self.threats.is_check(piece, mv);
                let order = history.score(self.context, piece, mv)
                    + if Some(mv) == self.killer { KILLER } else { 0 }
                    + if is_check { tuning.check_order } else { 0 }
                    + if guarded.has(to) { danger } else { rescue * i32::from(capturable.has(mv.from)) };
                if Some(mv) != self.table_move && (is_check || self.quiets == QuietFilter::All) {
                    self.waiting.push(PieceMove { mv, piece }, order);
                }
            }
        }
    }
}

/// The destination squares on which a piece of the side to move would capture or promote.
#[inline]
fn noisy_squares(position: &Position, piece: Piece) -> BitBoard {
    let enemies = position.side(!position.side_to_move());
    if piece != Piece::Pawn {
        return enemies;
    }
    let en_passant = position.en_passant().map_or(BitBoard::EMPTY, |square| square.bitboard());
    enemies | en_passant | Rank::First.bitboard() | Rank::Eighth.bitboard()
}
