//! One node of the alpha-beta search, up to its move loop: cut-offs, static evaluation and forward pruning.

use super::Search;
use super::history::PieceTo;
use super::picker::{Candidate, Picker, Quiets, is_noisy};
use super::task::{Node, Task};
use crate::engine::score::{MATE, MAX_PLY, is_mate};
use crate::engine::transposition::{Bound, Entry};
use crate::rules::{Piece, Position};

/// The change in evaluation that counts toward a move's history is clamped to this many centipawns.
const LARGEST_SWING: i32 = 150;

impl Search<'_> {
    pub(super) fn search(&mut self, position: &Position, mut task: Task) -> i32 {
        let ply = task.ply;
        if task.depth <= 0 {
            return self.quiesce(position, task.alpha, task.beta, ply, true);
        }
        let key = self.key(position);
        if self.visit(ply) || self.is_draw(position, key, ply) || ply >= MAX_PLY - 1 {
            return 0;
        }
        if let Some(value) = self.solved(position, ply) {
            return value;
        }

        // Mate distance pruning: nothing here can beat a mate already found nearer the root.
        let is_pv = task.is_pv();
        task.alpha = task.alpha.max(-MATE + ply as i32);
        task.beta = task.beta.min(MATE - ply as i32 - 1);
        if task.alpha >= task.beta {
            return task.alpha;
        }

        // Transposition table cut-off.
        let entry = if task.excluded.is_none() { self.table.probe(key, ply) } else { None };
        if let Some(entry) = entry
            && !is_pv
            && position.halfmove_clock() < 90
            && let Some(value) = self.cut_by_table(entry, task)
        {
            return value;
        }

        // Static evaluation.
        let threats = self.threats(position);
        let evaluation = (!position.is_check()).then(|| self.evaluate(position, &threats, ply));
        let before = ply.checked_sub(2).and_then(|earlier| self.frames[earlier].evaluation);
        let improving =
            evaluation > before || (self.tuning.improving_at_beta > 0 && evaluation >= Some(task.beta));
        self.frames[ply].evaluation = evaluation;
        self.frames[ply + 1].killer = None;
        let context = self.context(position, &threats, ply);
        let was_pv = is_pv || entry.is_some_and(|entry| entry.was_pv);
        let node =
            Node { position, threats: &threats, context, key, entry, evaluation, improving, is_pv, was_pv };

        if task.excluded.is_none() {
            task.depth += self.review_last_move(task);
            if !is_pv && let Some(value) = self.cut_early(&node, task) {
                return value;
            }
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

        // Internal iterative reduction: a node with no move in the transposition table is unlikely to matter.
        if task.depth >= self.tuning.internal_reduction_depth
            && task.excluded.is_none()
            && entry.is_none_or(|entry| entry.mv.is_none())
        {
            task.depth -= 1;
        }
        self.try_moves(&node, task, replies)
    }

    /// The value to return if the transposition table's entry allows a cut-off: it is deep enough, or nearly
    /// deep enough and far above beta.
    #[inline]
    fn cut_by_table(&self, entry: Entry, task: Task) -> Option<i32> {
        let lacking = task.depth - entry.depth;
        if lacking <= 0 {
            return entry.settles(task.alpha, task.beta).then_some(entry.value);
        }
        let is_telling =
            lacking <= 3 && entry.depth > 0 && entry.bound != Bound::Upper && !is_mate(entry.value);
        let bar = task.beta + self.tuning.shallow_entry_margin * lacking;
        (is_telling && !is_mate(task.beta) && entry.value >= bar).then_some(task.beta)
    }

    /// Updates the history of the quiet move that led to this node by how it changed the static evaluation.
    /// Returns the hindsight adjustment to the depth: +1 if the move was reduced too much, -1 if too little.
    #[inline]
    fn review_last_move(&mut self, task: Task) -> i32 {
        let (earlier, here) = (&self.frames[task.ply - 1], &self.frames[task.ply]);
        let (Some(before), Some(after), Some((context, Candidate { mv, .. }))) =
            (earlier.evaluation, here.evaluation, here.quiet_arrival)
        else {
            return 0;
        };
        let (swing, tuning) = (-after - before, self.tuning);
        self.history.update_plain(
            context,
            mv,
            swing.clamp(-LARGEST_SWING, LARGEST_SWING) * tuning.evaluation_bonus,
        );
        i32::from(here.reduction >= tuning.hindsight_reduction && swing > 0)
            - i32::from(here.reduction > 0 && task.depth > 1 && swing < -tuning.hindsight_margin)
    }

    /// Tries reverse futility pruning, razoring, null move pruning and ProbCut. Returns the node's value if one
    /// of them applies.
    #[inline]
    fn cut_early(&mut self, node: &Node<'_>, task: Task) -> Option<i32> {
        let evaluation = node.evaluation.filter(|_| !is_mate(task.beta))?;
        let estimate = node
            .entry
            .filter(|entry| !is_mate(entry.value) && entry.settles(evaluation, evaluation))
            .map_or(evaluation, |entry| entry.value);

        // Reverse futility pruning.
        let margin = self.tuning.reverse_futility_margin * (task.depth - i32::from(node.improving)).max(0);
        if task.depth <= self.tuning.reverse_futility_depth
            && estimate - margin >= task.beta
            && estimate - margin - self.tuning.doubt(node.threats) >= task.beta
        {
            return Some((estimate + task.beta) / 2);
        }

        // Razoring. It is skipped if there are quiet checks, because quiescence search tries few of them.
        if task.depth <= self.tuning.razor_depth
            && estimate + self.tuning.razor_margin * task.depth <= task.alpha
            && !(self.tuning.spares_checks(node.threats, task.depth) && node.threats.can_check())
        {
            let value = self.quiesce(node.position, task.alpha, task.beta, task.ply, true);
            if value <= task.alpha {
                return Some(value);
            }
        }
        self.null_move(node, task, estimate).or_else(|| self.probcut(node, task, evaluation))
    }

    /// Null move pruning. It is skipped with only king and pawns, where zugzwang is common.
    #[inline]
    fn null_move(&mut self, node: &Node<'_>, task: Task, estimate: i32) -> Option<i32> {
        let position = node.position;
        let pieces = position.side(position.side_to_move()) & !position.pieces(Piece::Pawn);
        if task.depth < self.tuning.null_move_depth
            || estimate < task.beta + self.tuning.null_move_margin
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
        let last_pass = self.last_pass;
        if self.tuning.exact > 0 {
            self.last_pass = self.keys.len();
        }
        let value = -self.search(&passed, task.reply(task.depth - reduction, !task.cut_node));
        self.last_pass = last_pass;
        self.keys.pop();
        (value >= task.beta).then_some(if is_mate(value) { task.beta } else { value })
    }

    /// ProbCut: if a capture beats beta by a wide margin in a shallow search, assume that a deep search would
    /// cut off too.
    #[inline]
    fn probcut(&mut self, node: &Node<'_>, task: Task, evaluation: i32) -> Option<i32> {
        let (position, ply, bar) = (node.position, task.ply, task.beta + self.tuning.probcut_margin);
        let is_refuted = |entry: Entry| entry.depth >= task.depth - 3 && entry.value < bar;
        if task.depth < self.tuning.probcut_depth || is_mate(bar) || node.entry.is_some_and(is_refuted) {
            return None;
        }
        let table_move = node.entry.and_then(|entry| entry.mv).filter(|&mv| is_noisy(position, mv));
        let mut picker = Picker::new(position, node.threats, node.context, None, [table_move, None]);
        picker.restrict(Quiets::None);
        let guarded = node.threats.attacked_by(!node.context.color);
        while let Some(Candidate { mv, piece }) = self.pick(&mut picker) {
            if evaluation + self.worths.balance(position, mv, piece, guarded) < bar {
                continue;
            }
            let child = self.descend(position, ply, piece, mv);
            self.keys.push(node.key);
            let mut value = -self.quiesce(&child, -bar, 1 - bar, ply + 1, true);
            if value >= bar {
                value = -self.search(&child, task.above(bar - 1).reply(task.depth - 4, !task.cut_node));
            }
            self.keys.pop();
            if self.stopped {
                return Some(0);
            }
            if value >= bar {
                let (depth, was_pv) = (task.depth - 3, node.was_pv);
                self.table.store(
                    node.key,
                    ply,
                    Entry { mv: Some(mv), value, depth, bound: Bound::Lower, was_pv },
                );
                return Some(value);
            }
        }
        None
    }
}
