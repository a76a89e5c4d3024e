//! The move loop of an alpha-beta node, and the updates of the transposition table and histories after it.

use arrayvec::ArrayVec;

use super::Search;
use super::correction::CorrectionKeys;
use super::history::PieceTo;
use super::node_args::{NodeArgs, NodeInfo};
use super::picker::{MovePicker, PieceMove};
use super::pruning::{self, MoveInfo, PruneDecision};
use crate::engine::eval::MAX_EVAL;
use crate::engine::score::{INFINITE, MATE, MATE_BOUND, is_mate};
use crate::engine::transposition::{Bound, TranspositionEntry};
use crate::rules::{MoveSet, Position};

/// The history bonus grows with depth up to this depth.
const MAX_BONUS_DEPTH: i32 = 10;

/// The result of a singular extension search.
enum SingularResult {
    /// Extend the transposition table's move by this many plies. A negative number reduces it.
    Extend(i32),
    /// Multi-cut: several moves beat beta, so the node returns this value.
    Cut(i32),
}

/// The moves of a node that were searched without causing a cut-off. They get a history penalty.
#[derive(Default)]
struct TriedMoves {
    quiet: ArrayVec<PieceMove, 32>,
    noisy: ArrayVec<PieceMove, 8>,
}

impl Search<'_> {
    #[inline]
    pub(super) fn try_moves(
        &mut self,
        node: &NodeInfo<'_>,
        mut args: NodeArgs,
        moves: Option<MoveSet>,
    ) -> i32 {
        let (position, ply) = (node.position, args.ply);
        let table_move = node.entry.and_then(|entry| entry.mv);
        let mut picker = MovePicker::new(
            position,
            node.threats,
            node.context,
            moves,
            [table_move, self.frames[ply].killer],
        );
        let mut tried = TriedMoves::default();
        let (mut best, mut best_move, mut number) = (-INFINITE, None, 0);

        while let Some(candidate) = self.pick(&mut picker) {
            let PieceMove { mv, piece } = candidate;
            if Some(mv) == args.excluded {
                continue;
            }
            number += 1;
            let is_quiet = !position.is_noisy(mv);
            let history = self.history_of(node, candidate, is_quiet);
            let has_prior = is_quiet && self.prior.is_some() && Some(mv) != table_move;
            let prior_score = has_prior.then_some(picker.last_score);
            let info = MoveInfo { candidate, number, is_quiet, history, prior_score };
            if best > -MATE_BOUND {
                match pruning::skip(self.tuning, &self.piece_values, node, args, info) {
                    PruneDecision::Nothing => {}
                    PruneDecision::ThisMove => continue,
                    PruneDecision::Quiets { keep, bound } => {
                        best = bound.map_or(best, |bound| best.max(bound));
                        picker.restrict(keep);
                        continue;
                    }
                }
            }

            let mut depth = args.depth - 1;
            if Some(mv) == table_move {
                match self.singular_extension(node, args) {
                    SingularResult::Extend(plies) => depth += plies,
                    SingularResult::Cut(value) => return value,
                }
            }
            // Refresh the accumulator only from the second move on: most nodes end after one move, and then it
            // would not pay.
            if number > 1 && node.evaluation.is_some() {
                self.evaluator.refresh_accumulator(position, node.threats, ply);
            }
            let child = self.descend(position, ply, piece, mv);
            self.frames[ply + 1].previous_quiet_move = is_quiet.then_some((node.context, candidate));
            self.keys.push(node.key);
            let value = if number == 1 {
                -self.search(&child, args.child(depth, !node.is_pv && !args.cut_node))
            } else {
                let reduction = pruning::reduction(self.tuning, node, args, info, child.is_check());
                self.search_late(&child, args, depth, reduction)
            };
            self.keys.pop();
            if self.stopped {
                return 0;
            }

            best = best.max(value);
            if value > args.alpha {
                args.alpha = value;
                best_move = Some(mv);
                if node.is_pv {
                    self.update_pv(ply, mv);
                }
                if value >= args.beta {
                    self.update_histories(node, args, info, &tried);
                    break;
                }
            }
            let _ = if is_quiet { tried.quiet.try_push(candidate) } else { tried.noisy.try_push(candidate) };
        }

        if args.excluded.is_some() {
            return if number == 0 { args.alpha } else { best };
        }
        if number == 0 {
            return if position.is_check() { -MATE + ply as i32 } else { 0 };
        }
        let bound = match best_move {
            None => Bound::Upper,
            Some(_) if best >= args.beta => Bound::Lower,
            Some(_) => Bound::Exact,
        };
        self.store_result(
            node,
            ply,
            TranspositionEntry { mv: best_move, value: best, depth: args.depth, bound, was_pv: node.was_pv },
        );
        best
    }

    #[inline]
    fn history_of(&self, node: &NodeInfo<'_>, PieceMove { mv, piece }: PieceMove, is_quiet: bool) -> i32 {
        if is_quiet {
            self.history.score(node.context, piece, mv)
        } else {
            self.history
                .capture_score(PieceTo::new(node.context.color, piece, mv), node.position.piece_on(mv.to))
        }
    }

    /// Searches a move other than the first, with late move reduction and a null window. If it beats alpha, it
    /// is searched again at full depth, and in a PV node with the full window.
    #[inline]
    pub(super) fn search_late(
        &mut self,
        child: &Position,
        args: NodeArgs,
        mut depth: i32,
        reduction: i32,
    ) -> i32 {
        let narrow = args.null_window(args.alpha);
        let reduced = (depth - reduction).max(1).min(depth);
        self.frames[args.ply + 1].reduction = depth - reduced;
        let mut value = -self.search(child, narrow.child(reduced, reduced < depth || !args.cut_node));
        self.frames[args.ply + 1].reduction = 0;
        if value > args.alpha && reduced < depth {
            let is_much_better = value > args.alpha + self.tuning.deeper_margin + 4 * depth;
            depth += i32::from(is_much_better && args.ply > 0 && (args.ply as i32) < self.depth);
            depth -= i32::from(value < args.alpha + self.tuning.shallower_margin && args.ply > 0);
            if reduced < depth {
                value = -self.search(child, narrow.child(depth, !args.cut_node));
            }
        }
        if value > args.alpha && args.is_pv() {
            value = -self.search(child, args.child(depth, false));
        }
        value
    }

    /// Singular extension: tests whether every move except the transposition table's is clearly worse.
    #[inline]
    fn singular_extension(&mut self, node: &NodeInfo<'_>, args: NodeArgs) -> SingularResult {
        let trusted = |entry: &TranspositionEntry| {
            entry.bound != Bound::Upper && entry.depth >= args.depth - 3 && !is_mate(entry.value)
        };
        let worth_testing = args.depth >= self.tuning.singular_depth && (args.ply as i32) < 2 * self.depth;
        let Some(entry) = node.entry.filter(|entry| worth_testing && trusted(entry)) else {
            return SingularResult::Extend(0);
        };
        let threshold = entry.value - self.tuning.singular_margin * args.depth / 16;
        let others =
            NodeArgs { depth: (args.depth - 1) / 2, excluded: entry.mv, ..args.null_window(threshold - 1) };
        let may_double = !node.is_pv && (args.ply as i32) < self.depth;
        match self.search(node.position, others) {
            value if may_double && value < threshold - self.tuning.double_extension_margin => {
                SingularResult::Extend(2)
            }
            value if value < threshold => SingularResult::Extend(1),
            _ if threshold >= args.beta => SingularResult::Cut(threshold),
            _ => SingularResult::Extend(-i32::from(entry.value >= args.beta)),
        }
    }

    /// Gives a history bonus to the move that caused a cut-off, and a penalty to the moves searched before it.
    fn update_histories(&mut self, node: &NodeInfo<'_>, args: NodeArgs, good: MoveInfo, tried: &TriedMoves) {
        let (context, depth) = (node.context, args.depth.min(MAX_BONUS_DEPTH));
        let mut update_capture = |PieceMove { mv, piece }, sign: i32| {
            let (piece_to, victim) = (PieceTo::new(context.color, piece, mv), node.position.piece_on(mv.to));
            self.history.update_capture(piece_to, victim, sign * self.tuning.capture_bonus * depth);
        };
        tried.noisy.iter().for_each(|&bad| update_capture(bad, -1));
        if !good.is_quiet {
            return update_capture(good.candidate, 1);
        }
        let bonus = self.tuning.history_bonus * depth;
        self.frames[args.ply].killer = Some(good.candidate.mv);
        self.history.update(context, good.candidate.piece, good.candidate.mv, bonus);
        for bad in &tried.quiet {
            self.history.update(context, bad.piece, bad.mv, -bonus);
        }
    }

    /// Stores a node's result in the transposition table, rewards the previous move after a fail-low, and
    /// updates the correction history.
    #[inline]
    fn store_result(&mut self, node: &NodeInfo<'_>, ply: usize, result: TranspositionEntry) {
        self.table.store(node.key, ply, result);
        if let (Bound::Upper, Some((context, PieceMove { mv, piece }))) =
            (result.bound, self.frames[ply].previous_quiet_move)
        {
            self.history.update(
                context,
                piece,
                mv,
                self.tuning.fail_low_bonus * result.depth.min(MAX_BONUS_DEPTH),
            );
        }
        if let Some(evaluation) = node.evaluation
            && self.tuning.correction > 0
            && result.value.abs() <= MAX_EVAL
            && result.mv.is_none_or(|mv| !node.position.is_noisy(mv))
            && result.allows_cutoff(evaluation, evaluation)
        {
            let correction_keys = CorrectionKeys::of(node.position, node.context.recent, self.salt);
            let bonus = self.tuning.correction_rate * (result.value - evaluation) * result.depth;
            self.corrections.update(correction_keys, bonus);
        }
    }
}
