//! Quiescence search: resolves captures and checks at the leaves, so that only quiet positions are evaluated.

use super::Search;
use super::mate::has_quiet_mate;
use super::picker::{MovePicker, PieceMove, QuietFilter};
use crate::engine::eval::MAX_EVAL;
use crate::engine::score::{MATE, MATE_BOUND, MAX_PLY, is_mate};
use crate::engine::transposition::{Bound, TranspositionEntry};
use crate::rules::{Position, Rules};

impl Search<'_> {
    /// `is_first` is true at the first ply of quiescence search, the only one that may try quiet checks.
    pub(super) fn quiesce(
        &mut self,
        position: &Position,
        mut alpha: i32,
        beta: i32,
        ply: usize,
        is_first: bool,
    ) -> i32 {
        let key = self.key(position);
        if self.visit(ply) || self.is_draw(position, key, ply) || ply >= MAX_PLY - 1 {
            return 0;
        }
        if let Some(value) = self.probe_tablebase(position, ply) {
            return value;
        }
        let entry = self.table.probe(key, ply);
        if let Some(entry) = entry.filter(|entry| beta - alpha == 1 && entry.allows_cutoff(alpha, beta)) {
            return entry.value;
        }

        // The transposition table's value replaces the stand-pat value if its bound makes it more accurate.
        let refining = entry.filter(|entry| self.tuning.exact > 0 && entry.value.abs() <= MAX_EVAL);
        let refined = |value: i32| {
            refining.filter(|entry| entry.allows_cutoff(value, value)).map_or(value, |entry| entry.value)
        };
        let cached = if position.is_check() { None } else { self.cached_evaluation(position, key, ply) };
        if let Some(value) = cached.map(refined).filter(|&value| value >= beta) {
            return value;
        }
        let threats = self.threats(position);
        let stand_pat =
            cached.or_else(|| (!position.is_check()).then(|| self.evaluate(position, &threats, ply)));
        let mut best = stand_pat.map_or(-MATE + ply as i32, refined);
        if best >= beta {
            return best;
        }
        if self.tuning.mate_detection > 0 && stand_pat.is_some() && has_quiet_mate(position, &threats) {
            return MATE - ply as i32 - 1;
        }
        alpha = alpha.max(best);

        let them = !position.side_to_move();
        let may_mate = is_first
            && (threats.flights(them).len() as i32) < self.tuning.mating_flights
            && threats.can_check();
        if stand_pat.is_some() && position.rules() != Rules::Orthodox && threats.is_calm() && !may_mate {
            return best;
        }
        let table_move =
            entry.and_then(|entry| entry.mv).filter(|&mv| stand_pat.is_none() || position.is_noisy(mv));
        let mut picker = MovePicker::new(
            position,
            &threats,
            self.context(position, &threats, ply),
            None,
            [table_move, None],
        );
        if stand_pat.is_some() {
            picker.restrict(if may_mate { QuietFilter::Checks } else { QuietFilter::None });
        }

        let (mut best_move, mut evasions) = (None, 0);
        while let Some(PieceMove { mv, piece }) = self.pick(&mut picker) {
            if let Some(stand_pat) = stand_pat {
                let guarded = threats.attacked_by(them);
                let at_best = stand_pat + self.piece_values.gain(position, mv) + self.tuning.delta_margin;
                if at_best <= alpha && !threats.is_check(piece, mv) {
                    best = if self.tuning.exact > 0 { best.max(at_best) } else { best };
                    continue;
                }
                if self.tuning.is_poor_promotion(mv, guarded)
                    || self.piece_values.see(position, mv, piece, guarded) < 0
                {
                    continue;
                }
            } else if best > -MATE_BOUND && !position.is_noisy(mv) && !is_mate(alpha) {
                evasions += 1;
                if evasions >= self.tuning.quiet_evasions {
                    break;
                }
            }

            let child = self.descend(position, ply, piece, mv);
            self.keys.push(key);
            let value = -self.quiesce(&child, -beta, -alpha, ply + 1, false);
            self.keys.pop();
            if self.stopped {
                return 0;
            }
            best = best.max(value);
            if value > alpha {
                alpha = value;
                best_move = Some(mv);
                if value >= beta {
                    break;
                }
            }
        }
        let bound = if best >= beta { Bound::Lower } else { Bound::Upper };
        let was_pv = entry.is_some_and(|entry| entry.was_pv);
        self.table.store(
            key,
            ply,
            TranspositionEntry { mv: best_move, value: best, depth: 0, bound, was_pv },
        );
        best
    }
}
