//! Move-level pruning and late move reductions.

use std::sync::LazyLock;

use super::node_args::{NodeArgs, NodeInfo};
use super::picker::{PieceMove, QuietFilter};
use super::tuning::SearchParams;
use crate::engine::logit::DOUBLING;
use crate::engine::see::PieceValues;

/// For prior pruning, the distance of the evaluation below alpha is clamped to this range of centipawns.
const SHORTFALL: (i32, i32) = (-200, 500);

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
    /// The score that the prior network, history and killer give a quiet move. `None` if the prior is not used,
    /// and for the transposition table's move.
    pub prior_score: Option<i32>,
}

/// Which moves to skip.
pub(super) enum PruneDecision {
    Nothing,
    ThisMove,
    /// Skip this move, and the remaining quiet moves except those that `keep` allows. After futility pruning,
    /// `bound` is an upper bound on their value.
    Quiets {
        keep: QuietFilter,
        bound: Option<i32>,
    },
}

/// Decides whether to skip a move, by prior, late move, futility and SEE pruning.
#[inline]
pub(super) fn skip(
    tuning: &SearchParams,
    piece_values: &PieceValues,
    node: &NodeInfo<'_>,
    args: NodeArgs,
    info: MoveInfo,
) -> PruneDecision {
    let (PieceMove { mv, piece }, depth) = (info.candidate, args.depth);
    let spares_checks = tuning.spares_checks(node.threats, depth);
    let is_spared = spares_checks && node.threats.is_check(piece, mv);
    let keep = if spares_checks && !is_spared { QuietFilter::Checks } else { QuietFilter::None };
    let evaluation = node.evaluation.filter(|_| info.is_quiet && !is_spared);
    let is_late = evaluation.is_some() && info.number > late_move_limit(tuning, node, depth);
    let futile = evaluation
        .filter(|_| depth <= tuning.futility_depth)
        .map(|evaluation| evaluation + futility_margin(tuning, node, depth))
        .filter(|&value| value <= args.alpha);
    let is_unlikely = |score| is_unlikely(tuning, node, args, score, is_spared);
    if is_late || futile.is_some() || info.prior_score.is_some_and(is_unlikely) {
        return PruneDecision::Quiets { keep, bound: futile.filter(|_| tuning.exact > 0) };
    }
    if node.evaluation.is_none() {
        return PruneDecision::Nothing;
    }
    let guarded = node.threats.attacked_by(!node.context.color);
    let loses_too_much = depth <= tuning.exchange_depth
        && piece_values.see(node.position, mv, piece, guarded) < -tuning.exchange_margin * depth;
    if loses_too_much { PruneDecision::ThisMove } else { PruneDecision::Nothing }
}

/// Late move pruning: the number of moves after which quiet ones are skipped.
#[inline]
fn late_move_limit(tuning: &SearchParams, node: &NodeInfo<'_>, depth: i32) -> i32 {
    (tuning.late_move_base + tuning.late_move_slope * depth * depth / 16) / (2 - i32::from(node.improving))
}

/// Futility pruning: the most by which a quiet move is assumed to raise the evaluation.
#[inline]
fn futility_margin(tuning: &SearchParams, node: &NodeInfo<'_>, depth: i32) -> i32 {
    tuning.futility_base + tuning.futility_margin * depth + tuning.capturable_piece_margin(node.threats)
}

/// Prior pruning: whether a quiet move with this `score` from the prior is too unlikely to raise alpha.
#[inline]
fn is_unlikely(
    tuning: &SearchParams,
    node: &NodeInfo<'_>,
    args: NodeArgs,
    score: i32,
    is_check: bool,
) -> bool {
    let shortfall = node.evaluation.map_or(tuning.prior_evasion_shortfall, |evaluation| {
        (args.alpha - evaluation).clamp(SHORTFALL.0, SHORTFALL.1)
    });
    let weight =
        if is_check && shortfall > 0 { tuning.prior_check_shortfall } else { tuning.prior_shortfall };
    let promise = score - shortfall * weight / 16
        + i32::from(node.improving) * tuning.prior_improving
        + i32::from(node.is_pv) * tuning.prior_pv;
    promise < -(tuning.prior_pruning_base + tuning.prior_pruning_slope * args.depth)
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
    let has_noisy_table_move =
        node.entry.and_then(|entry| entry.mv).is_some_and(|mv| node.position.is_noisy(mv));
    let unlikeliness = info.prior_score.map_or(0, |score| -score - tuning.prior_reduction_from);
    let more = base_reduction(tuning, args.depth, info.number)
        + unlikeliness * tuning.prior_reduction / DOUBLING * logarithm(args.depth + 1) / 32
        + i32::from(has_noisy_table_move) * tuning.reduction_noisy_table_move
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
    tuning.reduction_base + logarithm(depth) * logarithm(number) * tuning.reduction_slope / 1024
}

#[inline]
fn logarithm(n: i32) -> i32 {
    LOGARITHMS[n.clamp(0, 63) as usize]
}
