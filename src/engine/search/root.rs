//! The root: iterative deepening, aspiration windows, MultiPV, and the decision when to stop.
//!
//! Root moves are compared by their biased value: the search value plus the plan's bias, capped at any ceiling.
//! Each move is searched with the window shifted by its bias, so the transposition table holds only unbiased
//! values.

use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;

use super::mate::SHORT_MATE;
use super::node_args::NodeArgs;
use super::picker::MovePicker;
use super::pruning::base_reduction;
use super::{POLL_INTERVAL, Search};
use crate::engine::eval::Threats;
use crate::engine::plan::RootBias;
use crate::engine::score::{INFINITE, MATE, MATE_BOUND, is_mate};
use crate::engine::{Line, Report, Score};
use crate::rules::{Move, Piece, Position};

const MAX_DEPTH: u32 = 100;
const FIRST_ASPIRATION_DEPTH: i32 = 4;
/// After `MATE_SEARCH_NODES` nodes, a search that is `MATE_SEARCH_LEAD` centipawns ahead runs one exhaustive
/// search for a short mate.
const MATE_SEARCH_NODES: u64 = 10_000;
const MATE_SEARCH_LEAD: i32 = 500;

/// A move at the root, with its bias and latest search result.
struct RootMove {
    mv: Move,
    piece: Piece,
    bias: RootBias,
    /// The move's unbiased value, from the last time that it raised alpha.
    value: i32,
    /// The value with the bias applied, or `-INFINITE` if the last search of this move failed low.
    biased_value: i32,
    line: Vec<Move>,
    nodes: u64,
}

impl RootMove {
    fn new(position: &Position, mv: Move, bias: RootBias, value: i32) -> Self {
        let piece = position.piece_on(mv.from).unwrap_or(Piece::Pawn);
        Self { mv, piece, bias, value, biased_value: biased_value(value, bias), line: vec![mv], nodes: 0 }
    }
}

/// Adds a bias to a value. Mate values stay unchanged, so that no bias outweighs a mate that was found.
fn biased(value: i32, bias: i32) -> i32 {
    if is_mate(value) { value } else { (value + bias).clamp(-MATE_BOUND + 1, MATE_BOUND - 1) }
}

fn biased_value(value: i32, bias: RootBias) -> i32 {
    biased(value, bias.bonus).min(bias.ceiling.unwrap_or(INFINITE))
}

impl Search<'_> {
    /// Searches until a limit is reached. The plan must hold at least one move.
    pub fn run(mut self, progress: &mut dyn FnMut(&Report)) -> Report {
        let request = self.shared.request;
        let position = request.game.position();
        let mut moves = self.initial_root_moves(position);
        let wanted = request.lines.clamp(1, moves.len());
        let last_depth = if self.shared.plan.skips_search { 0 } else { request.depth.unwrap_or(MAX_DEPTH) };
        let (mut completed, mut instability) = (0, 0.0);
        let mut may_search_mate = self.is_main && wanted == 1;

        self.keys.push(self.key(position));
        for depth in 1..=last_depth.min(MAX_DEPTH) {
            self.depth = depth as i32;
            let (previous_best, expected) = (moves[0].mv, moves[0].value);
            for first in 0..wanted {
                self.aspiration_search(position, &mut moves[first..]);
            }
            if self.stopped {
                break;
            }
            moves[..wanted].sort_by_key(|root| Reverse(root.biased_value));
            if self.tuning.root_ordering > 0 {
                moves[wanted..].sort_by_key(|root| Reverse(root.nodes));
            }
            completed = depth;
            instability = instability * 0.6 + f64::from(moves[0].mv != previous_best && depth > 1);
            let searches_mate =
                may_search_mate && self.nodes >= MATE_SEARCH_NODES && moves[0].value >= MATE_SEARCH_LEAD;
            may_search_mate &= !searches_mate;
            let is_proved = searches_mate && self.find_short_mate(position, &mut moves);
            if self.is_main {
                progress(&self.report(&moves, wanted, completed));
                if is_proved || self.should_stop(&moves, instability, expected) {
                    break;
                }
            }
        }
        let report = self.report(&moves, wanted, completed);
        self.shared.nodes.fetch_add(self.nodes % POLL_INTERVAL, Relaxed);
        report
    }

    /// The plan's moves as root moves, in the order of the first iteration.
    fn initial_root_moves(&mut self, position: &Position) -> Vec<RootMove> {
        let threats = self.threats(position);
        let evaluation = self.evaluator.evaluate(position, &threats, 0);
        self.frames[0].evaluation = (!position.is_check()).then_some(evaluation);
        if self.tuning.root_ordering > 0 && !self.shared.plan.skips_search {
            self.root_moves_in_picker_order(position, &threats, evaluation)
        } else {
            self.root_moves_by_evaluation(position)
        }
    }

    /// Orders the moves by their bias, and then like those of any other node.
    fn root_moves_in_picker_order(
        &mut self,
        position: &Position,
        threats: &Threats,
        evaluation: i32,
    ) -> Vec<RootMove> {
        let table_move = self.table.probe(self.key(position), 0).and_then(|entry| entry.mv);
        let context = self.context(position, threats, 0);
        let mut picker = MovePicker::new(position, threats, context, None, [table_move, None]);
        let picked: Vec<Move> = std::iter::from_fn(|| Some(self.pick(&mut picker)?.mv)).collect();
        let root_move = |&(mv, bias): &(Move, RootBias)| RootMove::new(position, mv, bias, evaluation);
        let mut moves: Vec<RootMove> = self.shared.plan.moves.iter().map(root_move).collect();
        moves.sort_by_cached_key(|root| {
            (Reverse(root.bias.bonus), picked.iter().take_while(|&&mv| mv != root.mv).count())
        });
        moves
    }

    /// Orders the moves by the biased static evaluation after each. A plan that skips the search keeps its order.
    fn root_moves_by_evaluation(&mut self, position: &Position) -> Vec<RootMove> {
        let plan = self.shared.plan;
        let judge = |&(mv, bias): &(Move, RootBias)| {
            let child = self.descend(position, 0, position.piece_on(mv.from).unwrap_or(Piece::Pawn), mv);
            RootMove::new(position, mv, bias, -self.evaluator.evaluate(&child, &self.threats(&child), 1))
        };
        let mut moves: Vec<RootMove> = plan.moves.iter().map(judge).collect();
        if !plan.skips_search {
            moves.sort_by_key(|root| Reverse(root.biased_value));
        }
        moves
    }

    /// Searches the root with an aspiration window, widening it until the value fits. The best of `moves` ends
    /// up first.
    fn aspiration_search(&mut self, position: &Position, moves: &mut [RootMove]) {
        let expected = biased_value(moves[0].value, moves[0].bias);
        let is_settled = self.depth >= FIRST_ASPIRATION_DEPTH && !is_mate(expected);
        let mut width =
            if is_settled { self.tuning.aspiration.max(1) + expected.abs() / 16 } else { 2 * INFINITE };
        let (mut alpha, mut beta) = (expected - width, expected + width);
        let mut fail_highs = 0;
        while !self.stopped {
            alpha = alpha.max(-INFINITE);
            beta = beta.min(INFINITE);
            let depth = self.depth - fail_highs.min(self.tuning.aspiration_reduction);
            let biased_value = self.search_root(position, moves, (alpha, beta), depth);
            width *= 2;
            if biased_value <= alpha {
                alpha = biased_value - width;
                fail_highs = 0;
            } else if biased_value >= beta {
                beta = biased_value + width;
                fail_highs = if is_mate(biased_value) { 0 } else { fail_highs + 1 };
            } else {
                break;
            }
        }
    }

    /// Searches the root moves once. A move that raises alpha goes to the front at once, so that it is kept if
    /// the search is stopped.
    fn search_root(
        &mut self,
        position: &Position,
        moves: &mut [RootMove],
        (mut alpha, beta): (i32, i32),
        depth: i32,
    ) -> i32 {
        let mut best = -INFINITE;
        for index in 0..moves.len() {
            let root = &mut moves[index];
            let (low, high) = (biased(alpha, -root.bias.bonus), biased(beta, -root.bias.bonus));
            let args = NodeArgs {
                alpha: low.min(high - 1),
                beta: high,
                depth,
                ply: 0,
                cut_node: false,
                excluded: None,
            };
            let nodes_before = self.nodes;
            let child = self.descend(position, 0, root.piece, root.mv);
            let value = if index == 0 {
                -self.search(&child, args.child(depth - 1, false))
            } else {
                let is_quiet = !position.is_noisy(root.mv) && !child.is_check();
                let reduction = if is_quiet {
                    base_reduction(self.tuning, depth, index as i32 + 1) / 1024 - 1
                } else {
                    0
                };
                self.search_late(&child, args, depth - 1, reduction)
            };
            root.nodes += self.nodes - nodes_before;
            if self.stopped {
                break;
            }

            let biased_value = biased_value(value, root.bias);
            best = best.max(biased_value);
            root.biased_value = -INFINITE;
            if biased_value > alpha {
                self.update_pv(0, root.mv);
                root.value = value;
                root.biased_value = biased_value;
                root.line = self.frames[0].line.to_vec();
                moves[..=index].rotate_right(1);
                alpha = biased_value;
                if biased_value >= beta {
                    break;
                }
            }
        }
        best
    }

    /// Looks exhaustively for a short mate that is quicker than any found so far. If there is one, moves it to
    /// the front and returns true.
    fn find_short_mate(&mut self, position: &Position, moves: &mut [RootMove]) -> bool {
        for length in 1..=SHORT_MATE {
            let value = MATE - (2 * length - 1);
            if value <= moves[0].value {
                break;
            }
            let mates = |root: &RootMove| {
                root.bias.ceiling.is_none() && self.forces_mate(position, root.mv, length, 0)
            };
            if let Some(index) = moves.iter().position(mates) {
                let root = &mut moves[index];
                root.value = value;
                root.biased_value = value;
                root.line = vec![root.mv];
                moves[..=index].rotate_right(1);
                return true;
            }
        }
        false
    }

    /// Whether to stop after this iteration. `instability` grows whenever the best move changes, and `expected`
    /// is the previous iteration's value.
    fn should_stop(&self, moves: &[RootMove], instability: f64, expected: i32) -> bool {
        let (request, control, value) = (self.shared.request, self.shared.control, moves[0].value);
        let mate_plies = MATE - value.abs();
        if request.mate.is_some_and(|within| value > 0 && i64::from(mate_plies) < 2 * i64::from(within)) {
            return true;
        }
        if self.nodes >= self.node_limit.min(request.soft_nodes.unwrap_or(u64::MAX)) {
            return true;
        }
        // When playing, as opposed to analysing, stop early for a forced move or a confirmed mate.
        let is_playing = control.has_budget() || self.node_limit < u64::MAX;
        let is_forced = moves.len() == 1
            && request.search_moves.is_empty()
            && control.has_budget()
            && !self.shared.plan.is_selection;
        if is_forced || (is_playing && is_mate(value) && self.depth >= 2 * mate_plies + 2) {
            return true;
        }
        control.is_past_soft(time_scale(doubt(moves), instability, expected - value))
    }

    fn report(&self, moves: &[RootMove], wanted: usize, depth: u32) -> Report {
        let line = |root: &RootMove| Line { score: Score::from_value(root.value), moves: root.line.clone() };
        Report {
            lines: moves[..wanted].iter().map(line).collect(),
            depth,
            selective_depth: self.deepest_ply as u32,
            nodes: self.shared.nodes.load(Relaxed) + self.nodes % POLL_INTERVAL,
            elapsed: self.shared.started.elapsed(),
            doubt: self.shared.plan.doubt.unwrap_or_else(|| doubt(moves) as f32),
        }
    }
}

/// The fraction of the nodes that was spent on moves other than the best.
fn doubt(moves: &[RootMove]) -> f64 {
    let total: u64 = moves.iter().map(|root| root.nodes).sum();
    match (moves.len(), total) {
        (1, _) => 0.0,
        (_, 0) => 0.5,
        _ => 1.0 - moves[0].nodes as f64 / total as f64,
    }
}

/// The factor by which to scale the soft time limit. `score_drop` is the centipawns that the value lost in the
/// last iteration.
fn time_scale(doubt: f64, instability: f64, score_drop: i32) -> f64 {
    let drop_bonus = f64::from(score_drop.clamp(0, 100)) / 200.0;
    (0.5 + doubt) * (0.8 + 0.4 * instability + drop_bonus)
}

#[cfg(test)]
mod tests {
    use super::time_scale;

    #[test]
    fn an_unsettled_move_gets_more_time_than_an_obvious_one() {
        assert!(time_scale(0.0, 0.0, 0) < 0.5 && time_scale(0.7, 1.6, 60) > 2.0);
        let usual = time_scale(0.4, 0.0, 0);
        for unsettled in [time_scale(0.8, 0.0, 0), time_scale(0.4, 1.0, 0), time_scale(0.4, 0.0, 80)] {
            assert!(unsettled > 1.3 * usual);
        }
        assert_eq!(time_scale(0.4, 0.0, -80), usual);
    }
}
