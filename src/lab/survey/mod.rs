//! A survey of the variant by self-play: results, game lengths, first moves and piece values.
//!
//! Every search is limited by nodes, so a survey repeats exactly on any machine.

mod games;
mod regression;
mod report;
#[cfg(test)]
mod tests;
mod values;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use fastrand::Rng;
pub use games::Statistics;
pub use report::{RuleSetColumn, SurveyReport};

use super::analyst::AnalysisEngine;
use super::matches::{Adjudication, Contestant, Elo, GameRecord, MoveLimits, Player, StartError, play};
use crate::engine::{Level, Score};
use crate::rules::{Game, Position, Rules};
use crate::workers;

/// For this many plies, each move is drawn from the engine's `OPENING_CHOICES` best that are within
/// `OPENING_MARGIN` centipawns of the best. Fully random moves would decide too many games.
const OPENING_PLIES: usize = 8;
const OPENING_CHOICES: usize = 5;
const OPENING_MARGIN: i32 = 50;
/// Each of White's first moves is searched with this many times the nodes of a game move, up to
/// `FIRST_MOVE_NODES`.
const FIRST_MOVE_EFFORT: u64 = 100;
const FIRST_MOVE_NODES: u64 = 500_000;
/// Games at material odds divide the node limit by this, and are adjudicated. Many games matter more there than
/// deep searches.
const ODDS_NODE_DIVISOR: u64 = 5;
const ODDS_ADJUDICATION: Adjudication = Adjudication { winning_lead: 1_000 };

#[derive(Debug, Clone, Copy)]
pub struct Survey {
    pub rules: Rules,
    /// The node limit for each move of a game.
    pub nodes: u64,
    pub seed: u64,
    pub concurrency: NonZeroUsize,
}

impl Survey {
    /// Plays games without adjudication, and passes each to `watch` until that returns `Break`.
    pub fn play(
        &self,
        games: u32,
        mut watch: impl FnMut(&GameRecord) -> ControlFlow<()>,
    ) -> Result<Statistics, StartError> {
        let mut statistics = Statistics::default();
        let start = |_: &mut Rng| Position::start(self.rules);
        self.self_play(games, self.nodes, None, &start, |record| {
            statistics.add(&record);
            watch(&record)
        })?;
        Ok(statistics)
    }

    /// The Elo value of a pawn, knight, bishop, rook and queen, from games that start with pieces missing.
    pub fn piece_values(&self, games: u32, mut progress: impl FnMut()) -> Result<[Elo; 5], StartError> {
        let mut samples = Vec::new();
        let start = |rng: &mut Rng| values::start_at_odds(self.rules, rng);
        self.self_play(games, self.nodes / ODDS_NODE_DIVISOR, Some(ODDS_ADJUDICATION), &start, |record| {
            samples.push(values::sample(&record));
            progress();
            ControlFlow::Continue(())
        })?;
        let [pieces @ .., _having_white] = regression::fit(&samples);
        Ok(pieces)
    }

    /// White's first moves in SAN with their scores, the best first.
    pub fn first_moves(&self) -> Vec<(String, Score)> {
        let start = Position::start(self.rules);
        let moves = start.legal_moves();
        let new_worker = || {
            let (mut analyst, start, moves) = (AnalysisEngine::default(), &start, &moves);
            move |index: u32| {
                let mv = moves[index as usize];
                let replies = analyst.lines(
                    &Game::new(start.after(mv)),
                    1,
                    self.nodes.saturating_mul(FIRST_MOVE_EFFORT).min(FIRST_MOVE_NODES).max(self.nodes),
                );
                replies.first().map(|reply| (start.san(mv), -reply.score))
            }
        };
        let mut scores = Vec::new();
        workers::run(0..moves.len() as u32, self.concurrency, new_worker, |score| {
            scores.extend(score);
            ControlFlow::Continue(())
        });
        scores.sort_by_key(|(_, score): &(String, Score)| -score.centipawns());
        scores
    }

    fn self_play(
        &self,
        games: u32,
        nodes: u64,
        adjudication: Option<Adjudication>,
        start: &(dyn Fn(&mut Rng) -> Position + Sync),
        collect: impl FnMut(GameRecord) -> ControlFlow<()>,
    ) -> Result<(), StartError> {
        let engine = Contestant::level(Level::MAX, MoveLimits::nodes(nodes));
        let new_worker = || {
            let (mut white, mut black, mut analyst) =
                (Player::new(&engine), Player::new(&engine), AnalysisEngine::default());
            move |number| {
                let rng = &mut workers::job_rng(self.seed, number);
                let opening = sound_opening(start(rng), &mut analyst, nodes, rng);
                play(opening, [&mut white, &mut black], adjudication, rng)
            }
        };
        workers::try_run(0..games, self.concurrency, new_worker, collect)
    }
}

fn sound_opening(start: Position, analyst: &mut AnalysisEngine, nodes: u64, rng: &mut Rng) -> Game {
    let mut game = Game::new(start);
    while game.len() < OPENING_PLIES && game.outcome().is_none() {
        let mut lines = analyst.lines(&game, OPENING_CHOICES, nodes.saturating_mul(2));
        let best = lines.first().map_or(0, |line| line.score.centipawns());
        lines.retain(|line| line.score.centipawns() >= best - OPENING_MARGIN);
        if rng.choice(&lines).and_then(|line| line.moves.first()).is_none_or(|&mv| game.push(mv).is_err()) {
            break;
        }
    }
    game
}
