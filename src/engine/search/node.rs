//! One node of the alpha-beta search, up to its move loop: cut-offs, static evaluation and forward pruning.

use super::Search;
use super::history::PieceTo;
use super::node_args::{NodeArgs, NodeInfo};
use super::picker::{MovePicker, PieceMove, QuietFilter};
use crate::engine::score::{MATE, MAX_PLY, is_mate};
use crate::engine::transposition::{Bound, TranspositionEntry};
use crate::rules::{Piece, Position};

/// The change in evaluation that counts toward a move's history is clamped to this many centipawns.
const MAX_EVAL_SWING: i32 = 150;

impl Search<'_> {
    pub(super) fn search(&mut self, position: &Position, mut args: NodeArgs) -> i32 {
        let ply = args.ply;
        if args.depth <= 0 {
            return self.quiesce(position, args.alpha, args.beta, ply, true);
        }
        let key = self.key(position);
        if self.visit(ply) || self.is_draw(position, key, ply) || ply >= MAX_PLY - 1 {
            return 0;
        }
        if let Some(value) = self.probe_tablebase(position, ply) {
            return value;
        }

        // Mate distance pruning: nothing here can beat a mate already found nearer the root.
        let is_pv = args.is_pv();
        args.alpha = args.alpha.max(-MATE + ply as i32);
        args.beta = args.beta.min(MATE - ply as i32 - 1);
        if args.alpha >= args.beta {
            return args.alpha;
        }

        // Transposition table cut-off.
        let entry = if args.excluded.is_none() { self.table.probe(key, ply) } else { None };
        if let Some(entry) = entry
            && !is_pv
            && position.halfmove_clock() < 90
            && let Some(value) = self.table_cutoff(entry, args)
        {
            return value;
        }

        // Static evaluation.
        let threats = self.threats(position);
        let evaluation = (!position.is_check()).then(|| self.evaluate(position, &threats, ply));
        let earlier = |plies: usize| ply.checked_sub(plies).and_then(|ply| self.frames[ply].evaluation);
        let before = earlier(2).or_else(|| earlier(4).filter(|_| self.tuning.improving_after_check > 0));
        let improving =
            evaluation > before || (self.tuning.improving_at_beta > 0 && evaluation >= Some(args.beta));
        self.frames[ply].evaluation = evaluation;
        self.frames[ply + 1].killer = None;
        let context = self.context(position, &threats, ply);
        let was_pv = is_pv || entry.is_some_and(|entry| entry.was_pv);
        let node = NodeInfo {
            position,
            threats: &threats,
            context,
            key,
            entry,
            evaluation,
            improving,
            is_pv,
            was_pv,
        };

        if args.excluded.is_none() {
            args.depth += self.hindsight_adjustment(args);
            if !is_pv && let Some(value) = self.prune_node(&node, args) {
                return value;
            }
        }

        // Check extension.
        let replies = position.is_check().then(|| position.move_set());
        if args.excluded.is_none()
            && replies
                .as_ref()
                .is_some_and(|replies| replies.len() as i32 <= self.tuning.check_extension_replies)
            && (ply as i32) < 2 * self.depth
        {
            args.depth += 1;
        }

        // Internal iterative reduction: a node with no move in the transposition table is unlikely to matter.
        if args.depth >= self.tuning.internal_reduction_depth
            && args.excluded.is_none()
            && entry.is_none_or(|entry| entry.mv.is_none())
        {
            args.depth -= 1;
        }
        self.try_moves(&node, args, replies)
    }

    /// The value to return if the transposition table's entry allows a cut-off: it is deep enough, or nearly
    /// deep enough and far above beta.
    #[inline]
    fn table_cutoff(&self, entry: TranspositionEntry, args: NodeArgs) -> Option<i32> {
        let lacking = args.depth - entry.depth;
        if lacking <= 0 {
            return entry.allows_cutoff(args.alpha, args.beta).then_some(entry.value);
        }
        let is_usable =
            lacking <= 3 && entry.depth > 0 && entry.bound != Bound::Upper && !is_mate(entry.value);
        let threshold = args.beta + self.tuning.shallow_entry_margin * lacking;
        (is_usable && !is_mate(args.beta) && entry.value >= threshold).then_some(args.beta)
    }

    /// Updates the history of the quiet move that led to this node by how it changed the static evaluation.
    /// Returns the hindsight adjustment to the depth: +1 if the move was reduced too much, -1 if too little.
    #[inline]
    fn hindsight_adjustment(&mut self, args: NodeArgs) -> i32 {
        let (earlier, here) = (&self.frames[args.ply - 1], &self.frames[args.ply]);
        let (Some(before), Some(after), Some((context, PieceMove { mv, .. }))) =
            (earlier.evaluation, here.evaluation, here.previous_quiet_move)
        else {
            return 0;
        };
        let (swing, tuning) = (-after - before, self.tuning);
        self.history.update_butterfly(
            context,
            mv,
            swing.clamp(-MAX_EVAL_SWING, MAX_EVAL_SWING) * tuning.evaluation_bonus,
        );
        i32::from(here.reduction >= tuning.hindsight_reduction && swing > 0)
            - i32::from(here.reduction > 0 && args.depth > 1 && swing < -tuning.hindsight_margin)
    }

    /// Tries reverse futility pruning, razoring, null move pruning and ProbCut. Returns the node's value if one
    /// of them applies.
    #[inline]
    fn prune_node(&mut self, node: &NodeInfo<'_>, args: NodeArgs) -> Option<i32> {
        let evaluation = node.evaluation.filter(|_| !is_mate(args.beta))?;
        let estimate = node
            .entry
            .filter(|entry| !is_mate(entry.value) && entry.allows_cutoff(evaluation, evaluation))
            .map_or(evaluation, |entry| entry.value);

        // Reverse futility pruning.
        let margin = self.tuning.reverse_futility_margin * (args.depth - i32::from(node.improving)).max(0);
        if args.depth <= self.tuning.reverse_futility_depth
            && estimate - margin >= args.beta
            && estimate - margin - self.tuning.danger_margin(node.threats) >= args.beta
        {
            return Some((estimate + args.beta) / 2);
        }

        // Razoring. It is skipped if there are quiet checks, because quiescence search tries few of them.
        if args.depth <= self.tuning.razor_depth
            && estimate + self.tuning.razor_margin * args.depth <= args.alpha
            && !(self.tuning.spares_checks(node.threats, args.depth) && node.threats.can_check())
        {
            let value = self.quiesce(node.position, args.alpha, args.beta, args.ply, true);
            if value <= args.alpha {
                return Some(value);
            }
        }
        self.null_move(node, args, estimate).or_else(|| self.probcut(node, args, evaluation))
    }

    /// Null move pruning. It is skipped with only king and pawns, where zugzwang is common.
    #[inline]
    fn null_move(&mut self, node: &NodeInfo<'_>, args: NodeArgs, estimate: i32) -> Option<i32> {
        let position = node.position;
        let pieces = position.side(position.side_to_move()) & !position.pieces(Piece::Pawn);
        if args.depth < self.tuning.null_move_depth
            || estimate < args.beta + self.tuning.null_move_margin
            || pieces.len() < 2
            || self.frames[args.ply].recent[0] == PieceTo::NONE
        {
            return None;
        }
        let reduction =
            self.tuning.null_move_reduction + args.depth / 3 + ((estimate - args.beta) / 200).min(3);
        let passed = position.after_pass()?;
        self.enter(args.ply, PieceTo::NONE);
        self.keys.push(0);
        let last_null_move = self.last_null_move;
        if self.tuning.exact > 0 {
            self.last_null_move = self.keys.len();
        }
        let value = -self.search(&passed, args.child(args.depth - reduction, !args.cut_node));
        self.last_null_move = last_null_move;
        self.keys.pop();
        (value >= args.beta).then_some(if is_mate(value) { args.beta } else { value })
    }

    /// ProbCut: if a capture beats beta by a wide margin in a shallow search, assume that a deep search would
    /// cut off too.
    #[inline]
    fn probcut(&mut self, node: &NodeInfo<'_>, args: NodeArgs, evaluation: i32) -> Option<i32> {
        let (position, ply, threshold) = (node.position, args.ply, args.beta + self.tuning.probcut_margin);
        let is_refuted = |entry: TranspositionEntry| entry.depth >= args.depth - 3 && entry.value < threshold;
        if args.depth < self.tuning.probcut_depth || is_mate(threshold) || node.entry.is_some_and(is_refuted)
        {
            return None;
        }
        let table_move = node.entry.and_then(|entry| entry.mv).filter(|&mv| position.is_noisy(mv));
        let mut picker = MovePicker::new(position, node.threats, node.context, None, [table_move, None]);
        picker.restrict(QuietFilter::None);
        let guarded = node.threats.attacked_by(!node.context.color);
        while let Some(PieceMove { mv, piece }) = self.pick(&mut picker) {
            if evaluation + self.piece_values.see(position, mv, piece, guarded) < threshold {
                continue;
            }
            let child = self.descend(position, ply, piece, mv);
            self.keys.push(node.key);
            let mut value = -self.quiesce(&child, -threshold, 1 - threshold, ply + 1, true);
            if value >= threshold {
                value = -self
                    .search(&child, args.null_window(threshold - 1).child(args.depth - 4, !args.cut_node));
            }
            self.keys.pop();
            if self.stopped {
                return Some(0);
            }
            if value >= threshold {
                let (depth, was_pv) = (args.depth - 3, node.was_pv);
                self.table.store(
                    node.key,
                    ply,
                    TranspositionEntry { mv: Some(mv), value, depth, bound: Bound::Lower, was_pv },
                );
                return Some(value);
            }
        }
        None
    }
}
