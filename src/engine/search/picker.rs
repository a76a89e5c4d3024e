//! The move picker: yields a node's moves, the most promising first.
//!
//! It works in stages, because most nodes end after a move or two: the transposition table's move, then
//! captures and promotions. Only then are the quiet moves scored.

use arrayvec::ArrayVec;

use super::history::{Context, History, PieceTo};
use super::tuning::Tuning;
use crate::engine::eval::Threats;
use crate::engine::exchange::Worths;
use crate::rules::{BitBoard, Move, MoveSet, Piece, Position, Rank};

/// More than the moves of any position that can arise in play.
const CAPACITY: usize = 256;
const KILLER: i32 = 1 << 17;
const LOSING: i32 = -(1 << 17);
const QUEEN_IN_DANGER: i32 = 20_000;

/// A move and the type of the piece that makes it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub mv: Move,
    pub piece: Piece,
}

/// Scored moves that have not been picked yet. Each of `ranks` is `score << 8 | index`, so that finding the
/// best move is a plain maximum over an array of integers.
#[derive(Default)]
struct Queue {
    moves: ArrayVec<Candidate, CAPACITY>,
    ranks: ArrayVec<i32, CAPACITY>,
}

impl Queue {
    const TAKEN: i32 = i32::MIN;

    #[inline(always)]
    fn push(&mut self, candidate: Candidate, order: i32) {
        let index = self.moves.len() as i32;
        if self.moves.try_push(candidate).is_ok() {
            self.ranks.push(order << 8 | index);
        }
    }

    #[inline(always)]
    fn take_best(&mut self, above: i32) -> Option<Candidate> {
        let best = self.ranks.iter().fold(Self::TAKEN, |best, &rank| best.max(rank));
        let index = (best >> 8 > above).then_some((best & 255) as usize)?;
        self.ranks[index] = Self::TAKEN;
        Some(self.moves[index])
    }
}

/// Which quiet moves the picker should still yield.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Quiets {
    All,
    Checks,
    None,
}

#[derive(Clone, Copy)]
enum Stage {
    TableMove,
    ScoreNoisy,
    Noisy,
    Quiet,
}

pub(super) struct Picker<'a> {
    position: &'a Position,
    threats: &'a Threats,
    context: Context,
    table_move: Option<Move>,
    killer: Option<Move>,
    quiets: Quiets,
    stage: Stage,
    moves: Option<MoveSet>,
    waiting: Queue,
}

impl<'a> Picker<'a> {
    /// Pass `moves` if the caller has already generated the position's moves.
    #[inline]
    pub fn new(
        position: &'a Position,
        threats: &'a Threats,
        context: Context,
        moves: Option<MoveSet>,
        [table_move, killer]: [Option<Move>; 2],
    ) -> Self {
        let (quiets, stage, waiting) = (Quiets::All, Stage::TableMove, Queue::default());
        Self { position, threats, context, table_move, killer, quiets, stage, moves, waiting }
    }

    /// Drops the remaining quiet moves that `quiets` excludes.
    #[inline]
    pub fn restrict(&mut self, quiets: Quiets) {
        if self.quiets != quiets {
            self.quiets = quiets;
            for (next, rank) in self.waiting.moves.iter().zip(&mut self.waiting.ranks) {
                let is_spared = quiets == Quiets::Checks && self.threats.is_check(next.piece, next.mv);
                if !is_spared && !is_noisy(self.position, next.mv) {
                    *rank = Queue::TAKEN;
                }
            }
        }
    }

    #[inline(always)]
    pub fn next(&mut self, history: &History, tuning: &Tuning, worths: &Worths) -> Option<Candidate> {
        loop {
            match self.stage {
                Stage::TableMove => {
                    self.stage = Stage::ScoreNoisy;
                    if let Some(mv) = self.table_move.filter(|&mv| self.position.is_legal(mv)) {
                        return Some(Candidate { mv, piece: self.position.piece_on(mv.from)? });
                    }
                }
                Stage::ScoreNoisy => {
                    self.stage = Stage::Noisy;
                    self.score_noisy(history, worths);
                }
                Stage::Noisy => match self.waiting.take_best(LOSING / 2) {
                    Some(candidate) => return Some(candidate),
                    None => {
                        self.stage = Stage::Quiet;
                        self.score_quiet(history, tuning, worths);
                    }
                },
                Stage::Quiet => return self.waiting.take_best(2 * LOSING),
            }
        }
    }

    #[inline(always)]
    fn score_noisy(&mut self, history: &History, worths: &Worths) {
        let position = self.position;
        let guarded = self.threats.attacked_by(!position.side_to_move());
        let noisy = [Piece::King, Piece::Pawn].map(|piece| noisy_squares(position, piece));
        if self.moves.is_none() {
            self.moves = Some(position.move_set());
        }
        for group in self.moves.iter().flat_map(MoveSet::groups) {
            group.each(noisy[usize::from(group.piece == Piece::Pawn)], |mv| {
                let balance = worths.balance(position, mv, group.piece, guarded);
                let is_poor = balance < 0 || mv.promotion.is_some_and(|piece| piece != Piece::Queen);
                let piece_to = PieceTo::new(self.context.color, group.piece, mv);
                let order = if is_poor { LOSING + balance } else { 8 * worths.gain(position, mv) }
                    + history.capture_score(piece_to, position.piece_on(mv.to)) / 8;
                if Some(mv) != self.table_move {
                    self.waiting.push(Candidate { mv, piece: group.piece }, order - group.piece as i32);
                }
            });
        }
    }

    #[inline(always)]
    fn score_quiet(&mut self, history: &History, tuning: &Tuning, worths: &Worths) {
        let Some(moves) = self.moves.as_ref().filter(|_| self.quiets != Quiets::None) else { return };
        let them = !self.position.side_to_move();
        let (guarded, doomed) = (self.threats.attacked_by(them), self.threats.doomed());
        let traps = if self.quiets == Quiets::All && tuning.trap_order > 0 {
            self.threats.trapping_squares()
        } else {
            [BitBoard::EMPTY; 6]
        };
        for &group in moves.groups() {
            let piece = group.piece;
            let may_discover = !self.threats.screens.is_disjoint(self.position.pieces(piece));
            let is_any_wanted = self.quiets == Quiets::All || may_discover;
            let wanted = if is_any_wanted { BitBoard::FULL } else { self.threats.checking_squares(piece) };
            let danger = if piece == Piece::Queen { -QUEEN_IN_DANGER } else { 0 };
            let rescue = 12 * worths.of(piece);
            for to in group.to & wanted & !noisy_squares(self.position, piece) {
                let mv = Move { from: group.origin(to), to, promotion: None };
                let is_check = self.threats.is_check(piece, mv);
                let order = history.score(self.context, piece, mv)
                    + if Some(mv) == self.killer { KILLER } else { 0 }
                    + if is_check { tuning.check_order } else { 0 }
                    + if traps[piece as usize].has(to) { tuning.trap_order } else { 0 }
                    + if guarded.has(to) { danger } else { rescue * i32::from(doomed.has(mv.from)) };
                if Some(mv) != self.table_move && (is_check || self.quiets == Quiets::All) {
                    self.waiting.push(Candidate { mv, piece }, order);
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

/// Whether a move captures or promotes.
#[inline]
pub(super) fn is_noisy(position: &Position, mv: Move) -> bool {
    mv.promotion.is_some() || position.victim(mv).is_some()
}
