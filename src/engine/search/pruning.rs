//! Move-level pruning and late move reductions.

use std::sync::LazyLock;

use super::node_args::{NodeArgs, NodeInfo};
use super::picker::PieceMove;
use super::tuning::SearchParams;
use crate::engine::see::PieceValues;

/// `ln(n) * 32` for each `n` below 64.
static LOGARITHMS: LazyLock<[i32; 64]> =
    LazyLock::new(|| std::array::from_fn(|n| ((n.max(1) as f64).ln() * 32.0) as i32));

/// The move about to be searched, with the facts that pruning and reduction depend on.
#[derive(Clone, Copy)]
pub(super) struct MoveInfo {
    pub candidate: PieceMove,
    /// The move's place in the node's move order, from 1.
    pub number: i32,
    pub is_quiet: bool,
    pub history: i32,
}

/// Which moves to skip.
pub(super) enum PruneDecision {
    Nothing,
    ThisMove,
    /// Skip this move and the remaining quiet moves, except for checks that are exempt. After futility pruning,
    /// it holds an upper bound on their value.
    QuietFilter(Option<i32>),
}

/// Decides whether to skip a move, by late move pruning, futility pruning, history pruning and SEE pruning.
#[inline]
pub(super) fn skip(
    tuning: &SearchParams,
    piece_values: &PieceValues,
    node: &NodeInfo<'_>,
    args: NodeArgs,
    info: MoveInfo,
) -> PruneDecision {
    let Some(evaluation) = node.evaluation else { return PruneDecision::Nothing };
    let (PieceMove { mv, piece }, depth) = (info.candidate, args.depth);
    if info.is_quiet && !(tuning.spares_checks(node.threats, depth) && node.threats.is_check(piece, mv)) {
        let is_late = info.number
            > (tuning.late_move_base + tuning.late_move_slope * depth * depth / 16)
                / (2 - i32::from(node.improving));
        let futility_value = evaluation
            + tuning.futility_base
            + tuning.futility_margin * depth
            + tuning.capturable_piece_margin(node.threats);
        let is_futile = depth <= tuning.futility_depth && futility_value <= args.alpha;
        if is_late || is_futile {
            return PruneDecision::QuietFilter(
                Some(futility_value).filter(|_| is_futile && tuning.exact > 0),
            );
        }
        if depth <= tuning.history_pruning_depth && info.history < -tuning.history_pruning_margin * depth {
            return PruneDecision::ThisMove;
        }
    }
    let guarded = node.threats.attacked_by(!node.context.color);
    let loses_too_much = depth <= tuning.exchange_depth
        && piece_values.see(node.position, mv, piece, guarded) < -tuning.exchange_margin * depth;
    if loses_too_much { PruneDecision::ThisMove } else { PruneDecision::Nothing }
}

/// Late move reduction, in plies.
#[inline]
pub(super) fn reduction(
    tuning: &SearchParams,
    node: &NodeInfo<'_>,
    args: NodeArgs,
    info: MoveInfo,
    is_check: bool,
) -> i32 {
    let more = base_reduction(tuning, args.depth, info.number)
        + i32::from(args.cut_node) * tuning.reduction_cut_node
        + i32::from(!node.improving) * tuning.reduction_not_improving;
    let less = i32::from(node.is_pv) * tuning.reduction_pv
        + i32::from(node.was_pv) * tuning.reduction_was_pv
        + i32::from(is_check) * tuning.reduction_check
        + i32::from(!info.is_quiet) * tuning.reduction_noisy
        + info.history * tuning.reduction_history / 16_384;
    ((more - less) / 1024).max(0)
}

/// The base late move reduction of the `number`th move, in 1024ths of a ply.
#[inline]
pub(super) fn base_reduction(tuning: &SearchParams, depth: i32, number: i32) -> i32 {
    let logarithm = |n: i32| LOGARITHMS[n.clamp(0, 63) as usize];
    tuning.reduction_base + logarithm(depth) * logarithm(number) * tuning.reduction_slope / 1024
}
