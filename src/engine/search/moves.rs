//! The move loop of an alpha-beta node, and the updates of the transposition table and histories after it.

use arrayvec::ArrayVec;

use super::Search;
use super::correction::Likeness;
use super::history::PieceTo;
use super::picker::{Candidate, Picker, Quiets, is_noisy};
use super::pruning::{self, Attempt, Skip};
use super::task::{Node, Task};
use crate::engine::eval::LIMIT;
use crate::engine::score::{INFINITE, MATE, MATE_BOUND, is_mate};
use crate::engine::transposition::{Bound, Entry};
use crate::rules::{MoveSet, Position};

/// The history bonus grows with depth up to this depth.
const DEEPEST_BONUS: i32 = 10;

enum Singularity {
    /// Extend the transposition table's move by this many plies. A negative number reduces it.
    Extend(i32),
    /// Multi-cut: several moves beat beta, so the node returns this value.
    Cut(i32),
}

/// The moves of a node that were searched without causing a cut-off. They get a history penalty.
#[derive(Default)]
struct Failures {
    quiet: ArrayVec<Candidate, 32>,
    noisy: ArrayVec<Candidate, 8>,
}

impl Search<'_> {
    #[inline]
    pub(super) fn try_moves(&mut self, node: &Node<'_>, mut task: Task, moves: Option<MoveSet>) -> i32 {
        let (position, ply) = (node.position, task.ply);
        let table_move = node.entry.and_then(|entry| entry.mv);
        let mut picker =
            Picker::new(position, node.threats, node.context, moves, [table_move, self.frames[ply].killer]);
        let mut failures = Failures::default();
        let (mut best, mut best_move, mut number) = (-INFINITE, None, 0);

        while let Some(candidate) = self.pick(&mut picker) {
            let Candidate { mv, piece } = candidate;
            if Some(mv) == task.excluded {
                continue;
            }
            number += 1;
            let is_quiet = !is_noisy(position, mv);
            let attempt =
                Attempt { candidate, number, is_quiet, history: self.history_of(node, candidate, is_quiet) };
            if best > -MATE_BOUND {
                match pruning::skip(self.tuning, &self.worths, node, task, attempt) {
                    Skip::Nothing => {}
                    Skip::ThisMove => continue,
                    Skip::Quiets(hope) => {
                        best = hope.map_or(best, |hope| best.max(hope));
                        picker.restrict(if self.tuning.spares_checks(node.threats, task.depth) {
                            Quiets::Checks
                        } else {
                            Quiets::None
                        });
                        continue;
                    }
                }
            }

            let mut depth = task.depth - 1;
            if Some(mv) == table_move {
                match self.singularity(node, task) {
                    Singularity::Extend(plies) => depth += plies,
                    Singularity::Cut(value) => return value,
                }
            }
            // Refresh the accumulator only from the second move on: most nodes end after one move, and then it
            // would not pay.
            if number > 1 && node.evaluation.is_some() {
                self.evaluator.catch_up(position, node.threats, ply);
            }
            let child = self.descend(position, ply, piece, mv);
            self.frames[ply + 1].quiet_arrival = is_quiet.then_some((node.context, candidate));
            self.keys.push(node.key);
            let value = if number == 1 {
                -self.search(&child, task.reply(depth, !node.is_pv && !task.cut_node))
            } else {
                let reduction = pruning::reduction(self.tuning, node, task, attempt, child.is_check());
                self.search_late(&child, task, depth, reduction)
            };
            self.keys.pop();
            if self.stopped {
                return 0;
            }

            best = best.max(value);
            if value > task.alpha {
                (task.alpha, best_move) = (value, Some(mv));
                if node.is_pv {
                    self.extend_line(ply, mv);
                }
                if value >= task.beta {
                    self.reward(node, task, attempt, &failures);
                    break;
                }
            }
            let _ = if is_quiet {
                failures.quiet.try_push(candidate)
            } else {
                failures.noisy.try_push(candidate)
            };
        }

        if task.excluded.is_some() {
            return if number == 0 { task.alpha } else { best };
        }
        if number == 0 {
            return if position.is_check() { -MATE + ply as i32 } else { 0 };
        }
        let bound = match best_move {
            None => Bound::Upper,
            Some(_) if best >= task.beta => Bound::Lower,
            Some(_) => Bound::Exact,
        };
        self.conclude(
            node,
            ply,
            Entry { mv: best_move, value: best, depth: task.depth, bound, was_pv: node.was_pv },
        );
        best
    }

    #[inline]
    fn history_of(&self, node: &Node<'_>, Candidate { mv, piece }: Candidate, is_quiet: bool) -> i32 {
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
        task: Task,
        mut depth: i32,
        reduction: i32,
    ) -> i32 {
        let narrow = task.above(task.alpha);
        let reduced = (depth - reduction).max(1).min(depth);
        self.frames[task.ply + 1].reduction = depth - reduced;
        let mut value = -self.search(child, narrow.reply(reduced, reduced < depth || !task.cut_node));
        self.frames[task.ply + 1].reduction = 0;
        if value > task.alpha && reduced < depth {
            let is_striking = value > task.alpha + self.tuning.deeper_margin + 4 * depth;
            depth += i32::from(is_striking && task.ply > 0 && (task.ply as i32) < self.depth);
            value = -self.search(child, narrow.reply(depth, !task.cut_node));
        }
        if value > task.alpha && task.is_pv() {
            value = -self.search(child, task.reply(depth, false));
        }
        value
    }

    /// Singular extension: tests whether every move except the transposition table's is clearly worse.
    #[inline]
    fn singularity(&mut self, node: &Node<'_>, task: Task) -> Singularity {
        let trusted = |entry: &Entry| {
            entry.bound != Bound::Upper && entry.depth >= task.depth - 3 && !is_mate(entry.value)
        };
        let worth_testing = task.depth >= self.tuning.singular_depth && (task.ply as i32) < 2 * self.depth;
        let Some(entry) = node.entry.filter(|entry| worth_testing && trusted(entry)) else {
            return Singularity::Extend(0);
        };
        let bar = entry.value - self.tuning.singular_margin * task.depth / 16;
        let others = Task { depth: (task.depth - 1) / 2, excluded: entry.mv, ..task.above(bar - 1) };
        let may_double = !node.is_pv && (task.ply as i32) < self.depth;
        match self.search(node.position, others) {
            value if may_double && value < bar - self.tuning.double_extension_margin => {
                Singularity::Extend(2)
            }
            value if value < bar => Singularity::Extend(1),
            _ if bar >= task.beta => Singularity::Cut(bar),
            _ => Singularity::Extend(-i32::from(entry.value >= task.beta)),
        }
    }

    /// Gives a history bonus to the move that caused a cut-off, and a penalty to the moves searched before it.
    fn reward(&mut self, node: &Node<'_>, task: Task, good: Attempt, failures: &Failures) {
        let (context, depth) = (node.context, task.depth.min(DEEPEST_BONUS));
        let mut update_capture = |Candidate { mv, piece }, sign: i32| {
            let (piece_to, victim) = (PieceTo::new(context.color, piece, mv), node.position.piece_on(mv.to));
            self.history.update_capture(piece_to, victim, sign * self.tuning.capture_bonus * depth);
        };
        failures.noisy.iter().for_each(|&bad| update_capture(bad, -1));
        if !good.is_quiet {
            return update_capture(good.candidate, 1);
        }
        let bonus = self.tuning.history_bonus * depth;
        self.frames[task.ply].killer = Some(good.candidate.mv);
        self.history.update(context, good.candidate.piece, good.candidate.mv, bonus);
        for bad in &failures.quiet {
            self.history.update(context, bad.piece, bad.mv, -bonus);
        }
    }

    /// Stores a node's result in the transposition table, rewards the previous move after a fail-low, and
    /// updates the correction history.
    #[inline]
    fn conclude(&mut self, node: &Node<'_>, ply: usize, result: Entry) {
        self.table.store(node.key, ply, result);
        if let (Bound::Upper, Some((context, Candidate { mv, piece }))) =
            (result.bound, self.frames[ply].quiet_arrival)
        {
            self.history.update(
                context,
                piece,
                mv,
                self.tuning.fail_low_bonus * result.depth.min(DEEPEST_BONUS),
            );
        }
        if let Some(evaluation) = node.evaluation
            && self.tuning.correction > 0
            && result.value.abs() <= LIMIT
            && result.mv.is_none_or(|mv| !is_noisy(node.position, mv))
            && result.settles(evaluation, evaluation)
        {
            let likeness = Likeness::of(node.position, node.context.recent, self.salt);
            self.corrections.update(likeness, result.value - evaluation, result.depth);
        }
    }
}
