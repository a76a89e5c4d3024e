//! Remembers which quiet moves have been good, to try them early and search them deeper.

use crate::rules::{Color, Move, Piece};

const LIMIT: i32 = 16_384;
/// Colour, piece and landing square.
const PIECE_TOS: usize = 2 * 6 * 64;

/// A move as "this piece lands there".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct PieceTo(u16);

impl PieceTo {
    /// Stands for a pass or no move: a white pawn never lands on a1.
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn new(color: Color, piece: Piece, mv: Move) -> Self {
        Self((color as u16 * 6 + piece as u16) * 64 + mv.to as u16)
    }
}

/// The side to move, and the last two moves, latest first.
#[derive(Debug, Clone, Copy)]
pub(super) struct Context {
    pub color: Color,
    pub recent: [PieceTo; 2],
}

pub(super) struct History {
    /// By side, origin and landing square.
    plain: Box<[[[i16; 64]; 64]; 2]>,
    /// By an earlier move and this one.
    continuation: Vec<[i16; PIECE_TOS]>,
    is_clean: bool,
}

impl History {
    pub fn new() -> Self {
        Self {
            plain: Box::new([[[0; 64]; 64]; 2]),
            continuation: vec![[0; PIECE_TOS]; PIECE_TOS],
            is_clean: true,
        }
    }

    pub fn clear(&mut self) {
        if !std::mem::replace(&mut self.is_clean, true) {
            self.plain.as_flattened_mut().as_flattened_mut().fill(0);
            self.continuation.as_flattened_mut().fill(0);
        }
    }

    #[inline]
    pub fn score(&self, context: Context, piece: Piece, mv: Move) -> i32 {
        let piece_to = usize::from(PieceTo::new(context.color, piece, mv).0);
        let after = |earlier: PieceTo| i32::from(self.continuation[usize::from(earlier.0)][piece_to]);
        i32::from(self.plain[context.color as usize][mv.from as usize][mv.to as usize])
            + after(context.recent[0])
            + after(context.recent[1])
    }

    /// Moves the counts toward the limit on the side of `bonus`, more slowly the nearer they are.
    #[inline]
    pub fn update(&mut self, context: Context, piece: Piece, mv: Move, bonus: i32) {
        let nudge = |count: &mut i16| *count += (bonus - i32::from(*count) * bonus.abs() / LIMIT) as i16;
        let piece_to = usize::from(PieceTo::new(context.color, piece, mv).0);
        self.is_clean = false;
        nudge(&mut self.plain[context.color as usize][mv.from as usize][mv.to as usize]);
        for earlier in context.recent {
            nudge(&mut self.continuation[usize::from(earlier.0)][piece_to]);
        }
    }
}
