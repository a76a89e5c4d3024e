//! One node of the alpha-beta search.
//!
//! Checks are spared by every pruning rule: a checking piece can rarely be taken in this game, so a
//! check that would be a blunder in chess is often the start of a mate.

use std::sync::LazyLock;

use arrayvec::ArrayVec;

use super::Search;
use super::history::PieceTo;
use super::picker::{Candidate, Picker, Quiets, is_noisy};
use super::tuning::Tuning;
use crate::engine::eval::Threats;
use crate::engine::score::{INFINITE, MATE, MATE_BOUND, MAX_PLY, is_mate};
use crate::engine::table::{Bound, Entry};
use crate::rules::{Move, MoveSet, Piece, Position};

/// Natural logarithms in 32nds.
static LOGARITHMS: LazyLock<[i32; 64]> =
    LazyLock::new(|| std::array::from_fn(|n| ((n.max(1) as f64).ln() * 32.0) as i32));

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

/// What a node has found out before it tries moves.
struct Node<'a> {
    position: &'a Position,
    threats: &'a Threats,
    key: u64,
    entry: Option<Entry>,
    /// None in check.
    evaluation: Option<i32>,
    /// Whether the evaluation has risen since this side's last move.
    improving: bool,
    is_pv: bool,
}

impl Search<'_> {
    pub(super) fn search(&mut self, position: &Position, mut task: Task) -> i32 {
        let ply = task.ply;
        if task.depth <= 0 {
            return self.quiesce(position, task.alpha, task.beta, ply);
        }
        let key = self.key(position);
        if self.visit(ply) || self.is_draw(position, key, ply) || ply >= MAX_PLY - 1 {
            return 0;
        }

        // Mate distance: nothing here can beat a mate already found nearer the root.
        let is_pv = task.is_pv();
        task.alpha = task.alpha.max(-MATE + ply as i32);
        task.beta = task.beta.min(MATE - ply as i32 - 1);
        if task.alpha >= task.beta {
            return task.alpha;
        }

        // Transposition table.
        let entry = if task.excluded.is_none() { self.table.probe(key, ply) } else { None };
        if let Some(entry) = entry
            && !is_pv
            && entry.depth >= task.depth
            && entry.settles(task.alpha, task.beta)
            && position.halfmove_clock() < 90
        {
            return entry.value;
        }

        // Static evaluation.
        let threats = Threats::of(position);
        let evaluation = (!position.is_check()).then(|| self.evaluator.evaluate(position, &threats, ply));
        let before = ply.checked_sub(2).and_then(|earlier| self.frames[earlier].evaluation);
        let improving = evaluation.is_some() && evaluation > before;
        self.frames[ply].evaluation = evaluation;
        self.frames[ply + 1].killer = None;
        let node = Node { position, threats: &threats, key, entry, evaluation, improving, is_pv };

        if !is_pv
            && task.excluded.is_none()
            && let Some(value) = self.cut_without_moving(&node, task)
        {
            return value;
        }

        // Check extension.
        let replies = position.is_check().then(|| position.move_set());
        if task.excluded.is_none()
            && replies
                .as_ref()
                .is_some_and(|replies| replies.len() as i32 <= self.tuning.check_extension_replies)
            && (ply as i32) < 2 * self.depth
        {
            task.depth += 1;
        }

        // Internal iterative reduction: a node that no earlier search cared about is unlikely to matter.
        if task.depth >= self.tuning.internal_reduction_depth
            && task.excluded.is_none()
            && entry.is_none_or(|entry| entry.mv.is_none())
        {
            task.depth -= 1;
        }
        self.try_moves(&node, task, replies)
    }

    /// Looks for proof enough that the side to move is doing too well for the opponent to allow it.
    #[inline]
    fn cut_without_moving(&mut self, node: &Node<'_>, task: Task) -> Option<i32> {
        let evaluation = node.evaluation.filter(|_| !is_mate(task.beta))?;
        let estimate = node
            .entry
            .filter(|entry| !is_mate(entry.value) && entry.settles(evaluation, evaluation))
            .map_or(evaluation, |entry| entry.value);

        // Reverse futility.
        let margin = self.tuning.reverse_futility_margin * (task.depth - i32::from(node.improving)).max(0);
        if task.depth <= self.tuning.reverse_futility_depth && estimate - margin >= task.beta {
            return Some((estimate + task.beta) / 2);
        }

        // Null move. With only pawns, having to move is too often the problem.
        let position = node.position;
        let pieces = position.side(position.side_to_move()) & !position.pieces(Piece::Pawn);
        if task.depth < self.tuning.null_move_depth
            || estimate < task.beta
            || pieces.len() < 2
            || self.frames[task.ply].recent[0] == PieceTo::NONE
        {
            return None;
        }
        let reduction =
            self.tuning.null_move_reduction + task.depth / 3 + ((estimate - task.beta) / 200).min(3);
        let passed = position.after_pass()?;
        self.enter(task.ply, PieceTo::NONE);
        self.keys.push(0);
        let value = -self.search(&passed, task.reply(task.depth - reduction, !task.cut_node));
        self.keys.pop();
        (value >= task.beta).then_some(if is_mate(value) { task.beta } else { value })
    }

    #[inline]
    fn try_moves(&mut self, node: &Node<'_>, mut task: Task, moves: Option<MoveSet>) -> i32 {
        let (position, ply) = (node.position, task.ply);
        let context = self.context(position, ply);
        let table_move = node.entry.and_then(|entry| entry.mv);
        let mut picker =
            Picker::new(position, node.threats, context, moves, [table_move, self.frames[ply].killer]);
        let mut failed_quiets = ArrayVec::<Candidate, 32>::new();
        let (mut best, mut best_move, mut number) = (-INFINITE, None, 0);

        while let Some(candidate) = picker.next(self.history, self.tuning) {
            let Candidate { mv, piece } = candidate;
            if Some(mv) == task.excluded {
                continue;
            }
            number += 1;
            let is_quiet = !is_noisy(position, mv);
            let may_skip = is_quiet && best > -MATE_BOUND && !node.threats.is_check(piece, mv);
            if may_skip && are_quiets_hopeless(self.tuning, node, task, number) {
                picker.restrict(Quiets::Checks);
                continue;
            }

            let mut depth = task.depth - 1;
            if Some(mv) == table_move {
                match self.singularity(node, task) {
                    Singularity::Extend(plies) => depth += plies,
                    Singularity::Cut(value) => return value,
                }
            }
            let child = self.descend(position, ply, piece, mv);
            self.keys.push(node.key);
            let value = if number == 1 {
                -self.search(&child, task.reply(depth, !node.is_pv && !task.cut_node))
            } else {
                let history = is_quiet.then(|| self.history.score(context, piece, mv));
                self.search_late(
                    &child,
                    task,
                    depth,
                    reduction(self.tuning, node, task, number, history, child.is_check()),
                )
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
                    if is_quiet {
                        self.update_histories(position, task, candidate, &failed_quiets);
                    }
                    break;
                }
            }
            if is_quiet {
                let _ = failed_quiets.try_push(candidate);
            }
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
        self.table.store(node.key, ply, Entry { mv: best_move, value: best, depth: task.depth, bound });
        best
    }

    /// Searches a move after the first: reduced and with a narrow window, then in full if it surprises.
    #[inline]
    pub(super) fn search_late(&mut self, child: &Position, task: Task, depth: i32, reduction: i32) -> i32 {
        let narrow = task.above(task.alpha);
        let reduced = (depth - reduction).max(1).min(depth);
        let mut value = -self.search(child, narrow.reply(reduced, reduced < depth || !task.cut_node));
        if value > task.alpha && reduced < depth {
            value = -self.search(child, narrow.reply(depth, !task.cut_node));
        }
        if value > task.alpha && task.is_pv() {
            value = -self.search(child, task.reply(depth, false));
        }
        value
    }

    /// Singular extension: tests whether every move but the table's is clearly worse.
    #[inline]
    fn singularity(&mut self, node: &Node<'_>, task: Task) -> Singularity {
        let trusted = |entry: &Entry| {
            entry.bound != Bound::Upper && entry.depth >= task.depth - 3 && !is_mate(entry.value)
        };
        let worth_testing = task.depth >= self.tuning.singular_depth && (task.ply as i32) < 2 * self.depth;
        let Some(entry) = node.entry.filter(|entry| worth_testing && trusted(entry)) else {
            return Singularity::Extend(0);
        };
        let bar = entry.value - self.tuning.singular_margin * task.depth;
        let others = Task { depth: (task.depth - 1) / 2, excluded: entry.mv, ..task.above(bar - 1) };
        match self.search(node.position, others) {
            value if value < bar => Singularity::Extend(1),
            _ if bar >= task.beta => Singularity::Cut(bar),
            _ => Singularity::Extend(-i32::from(entry.value >= task.beta)),
        }
    }

    /// Rewards the quiet move that caused a cut-off, at the expense of those tried before it.
    fn update_histories(&mut self, position: &Position, task: Task, good: Candidate, failed: &[Candidate]) {
        let context = self.context(position, task.ply);
        let bonus = self.tuning.history_bonus * task.depth.min(10);
        self.frames[task.ply].killer = Some(good.mv);
        self.history.update(context, good.piece, good.mv, bonus);
        for bad in failed {
            self.history.update(context, bad.piece, bad.mv, -bonus);
        }
    }
}

enum Singularity {
    /// Search the table's move this much deeper.
    Extend(i32),
    /// Several moves beat beta, so the node is done.
    Cut(i32),
}

/// Late move pruning and futility pruning: whether only captures and checks are still worth trying.
#[inline]
fn are_quiets_hopeless(tuning: &Tuning, node: &Node<'_>, task: Task, number: i32) -> bool {
    let Some(evaluation) = node.evaluation else { return false };
    let depth = task.depth;
    let is_late = number > (tuning.late_move_base + depth * depth) / (2 - i32::from(node.improving));
    let hope = evaluation + tuning.futility_base + tuning.futility_margin * depth;
    is_late || (depth <= tuning.futility_depth && hope <= task.alpha)
}

/// Late move reduction, in plies. `history` is that of a quiet move.
#[inline]
fn reduction(
    tuning: &Tuning,
    node: &Node<'_>,
    task: Task,
    number: i32,
    history: Option<i32>,
    gives_check: bool,
) -> i32 {
    let Some(history) = history else { return 0 };
    let expectation = i32::from(task.cut_node) + i32::from(!node.improving) - i32::from(node.is_pv);
    let relief =
        i32::from(gives_check) * tuning.reduction_check + history * tuning.reduction_history / 16_384;
    ((lateness(tuning, task.depth, number) + 768 * expectation - relief) / 1024).max(0)
}

/// The plain reduction of the `number`th move, in 1024ths of a ply.
#[inline]
pub(super) fn lateness(tuning: &Tuning, depth: i32, number: i32) -> i32 {
    let logarithm = |n: i32| LOGARITHMS[n.clamp(0, 63) as usize];
    tuning.reduction_base + logarithm(depth) * logarithm(number) * tuning.reduction_slope / 1024
}
