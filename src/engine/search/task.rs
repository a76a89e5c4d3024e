//! What a node is asked, and what it has found out before it tries moves.

use super::history::Context;
use crate::engine::eval::Threats;
use crate::engine::transposition::Entry;
use crate::rules::{Move, Position};

/// What a caller asks of a node.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub alpha: i32,
    pub beta: i32,
    pub depth: i32,
    pub ply: usize,
    /// Whether a cut-off is expected.
    pub cut_node: bool,
    /// A move to leave out, while testing whether it is the only good one.
    pub excluded: Option<Move>,
}

impl Task {
    /// The task for the position after a move, with this node's window.
    #[inline]
    pub fn reply(self, depth: i32, cut_node: bool) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha, depth, ply: self.ply + 1, cut_node, excluded: None }
    }

    /// The same task with the narrowest window above `alpha`.
    #[inline]
    pub fn above(self, alpha: i32) -> Self {
        Self { alpha, beta: alpha + 1, ..self }
    }

    #[inline]
    pub fn is_pv(self) -> bool {
        self.beta - self.alpha > 1
    }
}

pub(super) struct Node<'a> {
    pub position: &'a Position,
    pub threats: &'a Threats,
    pub context: Context,
    pub key: u64,
    pub entry: Option<Entry>,
    /// None in check.
    pub evaluation: Option<i32>,
    /// Whether the evaluation has risen since this side's last move.
    pub improving: bool,
    pub is_pv: bool,
    /// Whether it is on the principal variation, or the table says that it once was.
    pub was_pv: bool,
}
