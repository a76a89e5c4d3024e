//! The arguments of an alpha-beta node, and the facts that it computes before its move loop.

use super::history::HistoryContext;
use crate::engine::eval::Threats;
use crate::engine::transposition::TranspositionEntry;
use crate::rules::{Move, Position};

/// The arguments of one call of the alpha-beta search.
#[derive(Clone, Copy)]
pub(super) struct NodeArgs {
    pub alpha: i32,
    pub beta: i32,
    pub depth: i32,
    pub ply: usize,
    /// Whether a cut-off is expected.
    pub cut_node: bool,
    /// The move to skip during a singular extension search.
    pub excluded: Option<Move>,
}

impl NodeArgs {
    /// The arguments for the child node after a move, with this node's window negated.
    #[inline]
    pub fn child(self, depth: i32, cut_node: bool) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha, depth, ply: self.ply + 1, cut_node, excluded: None }
    }

    /// These arguments with the null window `(alpha, alpha + 1)`.
    #[inline]
    pub fn null_window(self, alpha: i32) -> Self {
        Self { alpha, beta: alpha + 1, ..self }
    }

    #[inline]
    pub fn is_pv(self) -> bool {
        self.beta - self.alpha > 1
    }
}

/// What a node has computed about its position before its move loop.
pub(super) struct NodeInfo<'a> {
    pub position: &'a Position,
    pub threats: &'a Threats,
    pub context: HistoryContext,
    pub key: u64,
    pub entry: Option<TranspositionEntry>,
    /// The static evaluation, or `None` when in check.
    pub evaluation: Option<i32>,
    /// Whether the static evaluation has risen since this side's last move.
    pub improving: bool,
    pub is_pv: bool,
    /// Whether this is a PV node, or the transposition table says that it once was.
    pub was_pv: bool,
}
