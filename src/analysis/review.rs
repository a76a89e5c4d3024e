//! A game review: decides which position to search next, and assesses the moves from the results so far.
//!
//! A first pass searches every position, from the last to the first, since players care most about the end. The
//! rest of the node budget goes to deeper searches around the moves whose judgement is least certain.

use super::assessment::{Assessment, EvaluatedMove, INACCURACY};
use super::chances::one_ply_earlier;
use super::estimate::{blend, variance};
use super::position_eval::{PositionEval, SearchRequest};
use crate::engine::{Control, Score};
use crate::rules::{Game, Move, Ply};

/// The default node limit of a first-pass search.
pub const DEFAULT_NODES: u64 = 4_000;
/// A whole review may use this many times the nodes of its first pass.
const BUDGET_FACTOR: u64 = 10;
/// A shorter game still gets the node budget of a game with this many plies.
const MIN_BUDGET_PLIES: usize = 80;
/// A review of only the last move gets the node budget of a game with this many plies.
const SINGLE_MOVE_PLIES: usize = 3;
/// Each deeper search of a position has `GROWTH` times the nodes of the one before, up to `MAX_NODE_FACTOR`
/// times those of the first pass.
const GROWTH: u64 = 4;
const MAX_NODE_FACTOR: u64 = 64;
/// A move whose apparent loss or gain is below this fraction of an inaccuracy is not searched more deeply.
const HARMLESS: f64 = 0.75;
/// Added to a move's distance from the blunder threshold, in standard deviations. Without it, a move right on
/// the threshold would use up the whole budget.
const MIN_DISTANCE: f64 = 0.6;

fn budget(nodes: u64, plies: usize) -> u64 {
    nodes.saturating_mul(BUDGET_FACTOR * (plies as u64 + 1))
}

/// A game review in progress.
///
/// Evaluations are stored by slot, where slot `n` is the position after `n` plies. If the players agreed to
/// change the rules, one extra slot holds the position at the change under the old rules, for judging the move
/// before it.
#[derive(Debug, Clone)]
pub struct Review {
    game: Game,
    /// The index of the first move to be judged.
    first: usize,
    nodes: u64,
    /// The node budget of the whole review. The last search may exceed it.
    budget: u64,
    /// The index of the move after which the rules changed by agreement.
    rules_change: Option<usize>,
    evals: Vec<Option<PositionEval>>,
    /// The number of slots that the first pass has yet to reach, counting those before `first`.
    unsearched: usize,
    /// The deeper search that each uncertain move asks for, with the move's index.
    wanted: Vec<(usize, Deepening)>,
    spent: u64,
}

/// A deeper search that would make a move's judgement more certain.
#[derive(Debug, Clone, Copy)]
struct Deepening {
    /// Lower is sooner.
    priority: f64,
    slot: usize,
    nodes: u64,
}

impl Review {
    /// A review of every move. `nodes` is the node limit of a first-pass search.
    pub fn new(game: Game, nodes: u64) -> Self {
        let changes = |(index, ply): (usize, Ply<'_>)| {
            (game.positions()[index + 1].rules() != ply.before.rules() && ply.before.is_legal(ply.mv))
                .then_some(index)
        };
        let rules_change = game.plies().enumerate().find_map(changes);
        let evals = vec![None; game.len() + 1 + usize::from(rules_change.is_some())];
        Self {
            budget: budget(nodes, game.len().max(MIN_BUDGET_PLIES)),
            game,
            first: 0,
            nodes,
            rules_change,
            unsearched: evals.len(),
            evals,
            wanted: Vec::new(),
            spent: 0,
        }
    }

    /// Judges the last move alone.
    pub fn of_last_move(game: Game, nodes: u64) -> Self {
        Self {
            first: game.len().saturating_sub(1),
            budget: budget(nodes, SINGLE_MOVE_PLIES),
            ..Self::new(game, nodes)
        }
    }

    /// Restores a finished review from the text that [`Review::stored`] returned. `None` if the text does not
    /// fit the game.
    pub fn restore(game: Game, stored: &str) -> Option<Self> {
        let (review, evals) =
            (Self::new(game, 0), serde_json::from_str::<Vec<Option<PositionEval>>>(stored).ok()?);
        let fits = evals.len() == review.evals.len() && evals.iter().all(Option::is_some);
        fits.then_some(Self { evals, unsearched: 0, ..review })
    }

    /// The evaluations as JSON. The explanations are not stored, so a restored review uses the current wording.
    pub fn stored(&self) -> String {
        serde_json::to_string(&self.evals).unwrap_or_default()
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The evaluation of the game's last position.
    pub fn last_eval(&self) -> Option<&PositionEval> {
        self.evals[self.game.len()].as_ref()
    }

    /// The fraction of the node budget that is spent, from 0 to 1. A review whose judgements are all clear ends
    /// before reaching 1.
    pub fn progress(&self) -> f64 {
        (self.spent as f64 / self.budget.max(1) as f64).min(1.0)
    }

    /// The next search to run, or `None` when the review is done.
    pub fn next_request(&self) -> Option<SearchRequest> {
        let (slot, nodes) = self.next()?;
        let game = match self.rules_change.filter(|_| slot > self.game.len()) {
            Some(index) => {
                let mut game = self.game.recent_history(index);
                game.push(self.game.moves()[index]).ok()?;
                game
            }
            None => self.game.recent_history(slot),
        };
        let search = SearchRequest::new(game, self.game.moves().get(slot).copied(), nodes);
        Some(search.for_review(self.evals[slot].is_some()))
    }

    /// Records the result of the last requested search, and returns the indexes of the moves whose assessment
    /// it affects.
    pub fn record(&mut self, eval: PositionEval) -> Vec<usize> {
        let Some((slot, _)) = self.next() else { return Vec::new() };
        self.spent = self.spent.saturating_add(eval.cost);
        self.evals[slot] = Some(eval);
        let last = self.rules_change.filter(|_| slot > self.game.len()).unwrap_or(slot);
        self.unsearched = self.unsearched.min(slot);
        let affected = last.saturating_sub(2)..=last;
        self.wanted.retain(|(index, _)| !affected.contains(index));
        for index in affected.clone().filter(|&index| index >= self.first) {
            let deepening = self.deepening(index);
            self.wanted.extend(deepening.map(|deepening| (index, deepening)));
        }
        affected.rev().filter(|&index| self.evaluated_move(index).is_some()).collect()
    }

    /// The assessment of the move with this index, once the positions before and after it are evaluated.
    /// Finding its reason may need a mate search, which `control` can stop.
    pub fn assessment(&self, index: usize, control: &Control) -> Option<Assessment> {
        Some(self.evaluated_move(index)?.assess(index, control))
    }

    /// Every move that can be assessed so far, in order.
    pub fn assessments(&self, control: &Control) -> Vec<Assessment> {
        (self.first..self.game.len()).filter_map(|index| self.assessment(index, control)).collect()
    }

    fn slot_after(&self, index: usize) -> usize {
        if self.rules_change == Some(index) { self.game.len() + 1 } else { index + 1 }
    }

    fn evaluated_move(&self, index: usize) -> Option<EvaluatedMove<'_>> {
        let ply = self.game.ply(index)?;
        let (before, after) = (self.evals[index].as_ref()?, self.evals[self.slot_after(index)].as_ref()?);
        let reply = self.played_reply(index, after).unwrap_or_else(|| (after.score, after.line.clone()));
        Some(EvaluatedMove { ply, before, after, reply })
    }

    /// A refined score and line for the position after a move, using the evaluation after the reply played in
    /// the game. That is used only if the reply is the engine's choice, or scores better.
    fn played_reply(&self, index: usize, after: &PositionEval) -> Option<(Score, Vec<Move>)> {
        let reply = self.game.ply(index + 1).filter(|_| !after.is_final())?;
        let is_comparable =
            reply.before.rules() == self.game.positions()[index].rules() && reply.before.is_legal(reply.mv);
        let next = self.evals[self.slot_after(index + 1)].as_ref().filter(|_| is_comparable)?;
        let score = one_ply_earlier(next.score);
        let both = blend((after.score, after.nodes), (score, next.nodes)).filter(|_| !next.is_final());
        if score.centipawns() > after.score.centipawns() {
            return Some((both.unwrap_or(score), [&[reply.mv], &next.line[..]].concat()));
        }
        Some((both.filter(|_| after.line.first() == Some(&reply.mv))?, after.line.clone()))
    }

    /// The slot to search next, and the node limit for it.
    fn next(&self) -> Option<(usize, u64)> {
        if self.unsearched > self.first {
            return Some((self.unsearched - 1, self.nodes));
        }
        let affordable =
            self.wanted.iter().filter(|(_, it)| self.spent.saturating_add(it.nodes) <= self.budget);
        let soonest = affordable.min_by(|a, b| a.1.priority.total_cmp(&b.1.priority).then(a.0.cmp(&b.0)));
        soonest.map(|(_, it)| (it.slot, it.nodes))
    }

    /// The deeper search that the move with this index asks for, if any.
    ///
    /// The priority is the distance of the move's loss from the blunder threshold in standard deviations,
    /// scaled up if the search would be expensive or remove little of the variance.
    fn deepening(&self, index: usize) -> Option<Deepening> {
        let evaluated_move = self.evaluated_move(index).filter(|it| it.ply.before.is_legal(it.ply.mv))?;
        let (loss, line) = (evaluated_move.loss(), evaluated_move.blunder_threshold());
        // Use the absolute value: a negative loss shows that one of the two searches was too shallow.
        if loss.abs() < INACCURACY.min(line) * HARMLESS {
            return None;
        }
        let spread = |eval: &PositionEval| {
            if eval.is_final() { 0.0 } else { variance(eval.score, eval.nodes as f64 / self.nodes as f64) }
        };
        let can_deepen =
            |eval: &PositionEval| !eval.is_final() && eval.nodes < self.nodes.saturating_mul(MAX_NODE_FACTOR);
        let worth = |eval: &PositionEval| spread(eval) / (eval.nodes as f64).sqrt();
        let sides = [(index, evaluated_move.before), (self.slot_after(index), evaluated_move.after)];
        let open = sides.into_iter().filter(|(_, eval)| can_deepen(eval));
        let (slot, eval) = open.max_by(|a, b| worth(a.1).total_cmp(&worth(b.1)))?;
        let distance = if loss > line { loss - line } else { line - loss.abs().min(line) };
        let both = spread(evaluated_move.before) + spread(evaluated_move.after);
        let nodes = eval.nodes.saturating_mul(GROWTH);
        let priority = (distance / both.sqrt() + MIN_DISTANCE) * (nodes as f64 * both / spread(eval)).sqrt();
        Some(Deepening { priority, slot, nodes })
    }
}
