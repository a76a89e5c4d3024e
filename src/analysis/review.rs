//! The review of a game: which position to look at next, and what the looks so far say.
//!
//! Every position gets a first look, from the last to the first, since the end is what a player asks about.
//! What is left of the budget goes to deeper looks around the moves whose judgement is most in doubt.

use super::assessment::{Assessment, Evidence, INACCURACY};
use super::chances::one_ply_earlier;
use super::estimate::{blend, variance};
use super::look::{Look, SearchRequest};
use crate::engine::{Control, Score};
use crate::rules::{Game, Move, Ply};

/// The nodes of a first look.
pub const DEFAULT_NODES: u64 = 4_000;
/// The whole review may cost this many first looks for each position.
const BUDGET: u64 = 12;
/// A short game is given the budget of one of this many plies.
const LEAST_PLIES: usize = 80;
/// The same, if its last move alone is judged.
const SINGLE_MOVE_PLIES: usize = 3;
/// Each deeper look has this many times the nodes of the one before, up to `DEEPEST` times the first's.
const GROWTH: u64 = 4;
const DEEPEST: u64 = 64;
/// A move that seems to lose or gain less than this share of an inaccuracy asks for no deeper look.
const HARMLESS: f64 = 0.75;
/// In standard deviations. Without it, a move that stays on the blunder line would take the whole budget.
const LEAST_DISTANCE: f64 = 0.6;

fn budget(nodes: u64, plies: usize) -> u64 {
    nodes.saturating_mul(BUDGET * (plies as u64 + 1))
}

/// Positions are known by slot: the number of plies played, and one more slot if the rules changed by
/// agreement, for the position there under the rules that the move before it was made under.
#[derive(Debug, Clone)]
pub struct Review {
    game: Game,
    /// The index of the first move to be judged.
    first: usize,
    nodes: u64,
    /// Those that the whole review may take. Its last look can overrun them.
    budget: u64,
    /// The index of the move after which the rules changed by agreement.
    handover: Option<usize>,
    looks: Vec<Option<Look>>,
    spent: u64,
}

impl Review {
    /// `nodes` are those of a first look.
    pub fn new(game: Game, nodes: u64) -> Self {
        let changes = |(index, ply): (usize, Ply<'_>)| {
            (game.positions()[index + 1].rules() != ply.before.rules() && ply.before.is_legal(ply.mv))
                .then_some(index)
        };
        let handover = game.plies().enumerate().find_map(changes);
        let looks = vec![None; game.len() + 1 + usize::from(handover.is_some())];
        Self {
            budget: budget(nodes, game.len().max(LEAST_PLIES)),
            game,
            first: 0,
            nodes,
            handover,
            looks,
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

    /// A finished review again, from what [`Review::stored`] gave. `None` if that does not fit the game.
    pub fn restore(game: Game, stored: &str) -> Option<Self> {
        let (review, looks) = (Self::new(game, 0), serde_json::from_str::<Vec<Option<Look>>>(stored).ok()?);
        let fits = looks.len() == review.looks.len() && looks.iter().all(Option::is_some);
        fits.then_some(Self { looks, ..review })
    }

    /// The looks alone, so that a stored review is worded as a new one would be.
    pub fn stored(&self) -> String {
        serde_json::to_string(&self.looks).unwrap_or_default()
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The look at the last position.
    pub fn last_look(&self) -> Option<&Look> {
        self.looks[self.game.len()].as_ref()
    }

    /// From 0 to 1. A review whose judgements are all clear ends before it reaches 1.
    pub fn progress(&self) -> f64 {
        (self.spent as f64 / self.budget.max(1) as f64).min(1.0)
    }

    /// The next thing to ask, until the review is done.
    pub fn question(&self) -> Option<SearchRequest> {
        let (slot, nodes) = self.next()?;
        let mut game = self.game.clone();
        match self.handover.filter(|_| slot > game.len()) {
            Some(index) => {
                game.truncate(index);
                game.push(self.game.moves()[index]).ok()?;
            }
            None => game.truncate(slot),
        }
        let question = SearchRequest::new(game, self.game.moves().get(slot).copied(), nodes);
        Some(question.for_review(self.looks[slot].is_some()))
    }

    /// Takes the answer to the last question, and returns the indexes of the moves that it bears on.
    pub fn learn(&mut self, look: Look) -> Vec<usize> {
        let Some((slot, _)) = self.next() else { return Vec::new() };
        self.spent = self.spent.saturating_add(look.cost);
        self.looks[slot] = Some(look);
        let last = self.handover.filter(|_| slot > self.game.len()).unwrap_or(slot);
        (last.saturating_sub(2)..=last).rev().filter(|&index| self.evidence(index).is_some()).collect()
    }

    /// What is known of the move with this index, once both of its positions have had a look.
    /// Its reason may take a search, which `control` can cut short.
    pub fn assessment(&self, index: usize, control: &Control) -> Option<Assessment> {
        Some(self.evidence(index)?.assess(index, control))
    }

    /// Every move that can be assessed so far, in order.
    pub fn assessments(&self, control: &Control) -> Vec<Assessment> {
        (self.first..self.game.len()).filter_map(|index| self.assessment(index, control)).collect()
    }

    fn slot_after(&self, index: usize) -> usize {
        if self.handover == Some(index) { self.game.len() + 1 } else { index + 1 }
    }

    fn evidence(&self, index: usize) -> Option<Evidence<'_>> {
        let ply = self.game.plies().nth(index)?;
        let (before, after) = (self.looks[index].as_ref()?, self.looks[self.slot_after(index)].as_ref()?);
        let reply = self.played_reply(index, after).unwrap_or_else(|| (after.score, after.line.clone()));
        Some(Evidence { ply, before, after, reply })
    }

    /// The look after the game's next move is a second opinion, if that reply is as good as the one that was found.
    fn played_reply(&self, index: usize, after: &Look) -> Option<(Score, Vec<Move>)> {
        let reply = self.game.plies().nth(index + 1).filter(|_| !after.is_final())?;
        let is_comparable =
            reply.before.rules() == self.game.positions()[index].rules() && reply.before.is_legal(reply.mv);
        let next = self.looks[self.slot_after(index + 1)].as_ref().filter(|_| is_comparable)?;
        let score = one_ply_earlier(next.score);
        let both = blend((after.score, after.nodes), (score, next.nodes)).filter(|_| !next.is_final());
        if score.centipawns() > after.score.centipawns() {
            return Some((both.unwrap_or(score), [&[reply.mv], &next.line[..]].concat()));
        }
        Some((both.filter(|_| after.line.first() == Some(&reply.mv))?, after.line.clone()))
    }

    /// The slot to look at next, and the nodes for it.
    fn next(&self) -> Option<(usize, u64)> {
        if let Some(slot) = (self.first..self.looks.len()).rev().find(|&slot| self.looks[slot].is_none()) {
            return Some((slot, self.nodes));
        }
        let doubts = (self.first..self.game.len()).filter_map(|index| self.doubt(index));
        let affordable = doubts.filter(|&(_, _, nodes)| self.spent.saturating_add(nodes) <= self.budget);
        affordable.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, slot, nodes)| (slot, nodes))
    }

    /// How clear a move's judgement is, and the slot and nodes that would make it clearer. Clarity is the loss's
    /// distance from a blunder's in standard deviations, raised if the look would be dear or settle little.
    fn doubt(&self, index: usize) -> Option<(f64, usize, u64)> {
        let evidence = self.evidence(index).filter(|it| it.ply.before.is_legal(it.ply.mv))?;
        let (fall, line) = (evidence.fall(), evidence.blunder_line());
        // Looks that disagree about the best move show that one of them is too shallow.
        if fall.abs() < INACCURACY.min(line) * HARMLESS {
            return None;
        }
        let spread = |look: &Look| {
            if look.is_final() { 0.0 } else { variance(look.score, look.nodes as f64 / self.nodes as f64) }
        };
        let can_deepen = |look: &Look| !look.is_final() && look.nodes < self.nodes.saturating_mul(DEEPEST);
        let worth = |look: &Look| spread(look) / (look.nodes as f64).sqrt();
        let sides = [(index, evidence.before), (self.slot_after(index), evidence.after)];
        let open = sides.into_iter().filter(|(_, look)| can_deepen(look));
        let (slot, look) = open.max_by(|a, b| worth(a.1).total_cmp(&worth(b.1)))?;
        let distance = if fall > line { fall - line } else { line - fall.abs().min(line) };
        let both = spread(evidence.before) + spread(evidence.after);
        let nodes = look.nodes.saturating_mul(GROWTH);
        Some((
            (distance / both.sqrt() + LEAST_DISTANCE) * (nodes as f64 * both / spread(look)).sqrt(),
            slot,
            nodes,
        ))
    }
}
