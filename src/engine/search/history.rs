//! The history heuristic: tracks which moves have caused cut-offs, to order them earlier and reduce them less.

use crate::rules::{BitBoard, Color, Move, Piece};

const MAX_HISTORY: i32 = 16_384;
/// The number of combinations of colour, piece type and destination square.
pub(super) const PIECE_TOS: usize = 2 * 6 * 64;

/// A move reduced to its colour, piece type and destination square, as a history index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct PieceTo(u16);

impl PieceTo {
    /// Stands for a null move or no move. The index is free, because a white pawn never lands on a1.
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn new(color: Color, piece: Piece, mv: Move) -> Self {
        Self((color as u16 * 6 + piece as u16) * 64 + mv.to as u16)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// The facts about a position that history tables are indexed by, besides the move itself.
#[derive(Debug, Clone, Copy)]
pub(super) struct HistoryContext {
    pub color: Color,
    /// The last two moves, latest first.
    pub recent: [PieceTo; 2],
    /// The squares that the opponent attacks.
    pub attacked: BitBoard,
}

impl HistoryContext {
    #[inline(always)]
    fn slot(self, mv: Move) -> usize {
        let danger = 2 * usize::from(self.attacked.has(mv.from)) + usize::from(self.attacked.has(mv.to));
        ((2 * danger + self.color as usize) * 64 + mv.from as usize) * 64 + mv.to as usize
    }
}

/// The history tables of one thread.
pub(super) struct History {
    /// Butterfly history: indexed by side, origin, destination, and whether each of the two squares is
    /// attacked.
    butterfly: Box<[i16; 8 * 64 * 64]>,
    /// Continuation history: indexed by an earlier move and the current move.
    continuation: Vec<[i16; PIECE_TOS]>,
    /// Capture history: indexed by the move and the captured piece type. `King` stands for no capture.
    captures: Box<[[i16; 6]; PIECE_TOS]>,
    is_clean: bool,
}

/// Adds `bonus` to a history counter with the gravity formula, which keeps the counter within ±`MAX_HISTORY`.
#[inline(always)]
pub(super) fn apply_bonus(count: &mut i16, bonus: i32) {
    let bonus = bonus.clamp(-MAX_HISTORY, MAX_HISTORY);
    *count = (i32::from(*count) + bonus - i32::from(*count) * bonus.abs() / MAX_HISTORY) as i16;
}

impl History {
    pub fn new() -> Self {
        Self {
            butterfly: Box::new([0; _]),
            continuation: vec![[0; PIECE_TOS]; PIECE_TOS],
            captures: Box::new([[0; 6]; _]),
            is_clean: true,
        }
    }

    pub fn clear(&mut self) {
        if !std::mem::replace(&mut self.is_clean, true) {
            self.butterfly.fill(0);
            self.continuation.as_flattened_mut().fill(0);
            self.captures.as_flattened_mut().fill(0);
        }
    }

    #[inline(always)]
    pub fn score(&self, context: HistoryContext, piece: Piece, mv: Move) -> i32 {
        let piece_to = PieceTo::new(context.color, piece, mv).index();
        let after = |earlier: PieceTo| i32::from(self.continuation[earlier.index()][piece_to]);
        i32::from(self.butterfly[context.slot(mv)]) + after(context.recent[0]) + after(context.recent[1])
    }

    #[inline]
    pub fn update(&mut self, context: HistoryContext, piece: Piece, mv: Move, bonus: i32) {
        let piece_to = PieceTo::new(context.color, piece, mv).index();
        self.update_butterfly(context, mv, bonus);
        for earlier in context.recent {
            apply_bonus(&mut self.continuation[earlier.index()][piece_to], bonus);
        }
    }

    /// Updates only the butterfly history, not the continuation history.
    #[inline]
    pub fn update_butterfly(&mut self, context: HistoryContext, mv: Move, bonus: i32) {
        self.is_clean = false;
        apply_bonus(&mut self.butterfly[context.slot(mv)], bonus);
    }

    #[inline(always)]
    pub fn capture_score(&self, piece_to: PieceTo, victim: Option<Piece>) -> i32 {
        self.captures[piece_to.index()][victim.unwrap_or(Piece::King) as usize].into()
    }

    #[inline]
    pub fn update_capture(&mut self, piece_to: PieceTo, victim: Option<Piece>, bonus: i32) {
        self.is_clean = false;
        apply_bonus(&mut self.captures[piece_to.index()][victim.unwrap_or(Piece::King) as usize], bonus);
    }
}
