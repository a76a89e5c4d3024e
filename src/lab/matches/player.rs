//! A running contestant that can be asked for moves: our engine, an external engine or a random mover.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::answer::{ChosenMove, ForfeitReason};
use super::external::{ExternalEngine, StartError};
use super::{Contestant, ContestantKind, EngineSettings, MoveLimits};
use crate::engine::tuning::SearchParams;
use crate::engine::{Budget, Clock, Control, Engine, Level, Request, Table};
use crate::rules::{Game, Rules};

/// The move overhead for our engine: the referee's own time per move, plus a little for the OS scheduler.
const OVERHEAD: Duration = Duration::from_millis(2);

#[derive(Debug)]
pub struct Player<'a> {
    pub contestant: &'a Contestant,
    seed: u64,
    engine: Option<Engine>,
    /// The external engine's process. It is started for the first game, and restarted after a failure.
    external: Option<ExternalEngine>,
}

impl<'a> Player<'a> {
    pub fn new(contestant: &'a Contestant) -> Self {
        Self { contestant, seed: 0, engine: None, external: None }
    }

    pub fn new_game(&mut self, rules: Rules, seed: u64) -> Result<(), StartError> {
        self.seed = seed;
        match &self.contestant.kind {
            ContestantKind::Random => {}
            ContestantKind::Ours(EngineSettings { hash_mb, level, evaluation, tuning: changes, .. }) => {
                let table = || {
                    let table = Table::new(*hash_mb);
                    if *level == Level::MAX {
                        table.allocate();
                    }
                    Arc::new(table)
                };
                let engine =
                    self.engine.get_or_insert_with(|| Engine::with_evaluation(table(), evaluation.clone()));
                let mut tuning = SearchParams::of(*level, rules).clone();
                changes.iter().for_each(|&(parameter, value)| *(parameter.field)(&mut tuning) = value);
                engine.set_tuning(tuning);
                engine.reset();
            }
            ContestantKind::Uci { command, options } => {
                let timeout = self.contestant.limits.timeout;
                self.external.take_if(|engine| engine.new_game(timeout).is_err());
                if self.external.is_none() {
                    self.external = Some(ExternalEngine::start(command, options, rules, timeout)?);
                }
            }
        }
        Ok(())
    }

    /// Asks the player for its move in an unfinished game. `clocks` are White's and Black's, or `None` for a
    /// side with no clock.
    pub fn choose(&mut self, game: &Game, clocks: [Option<Clock>; 2]) -> Result<ChosenMove, ForfeitReason> {
        let limits = &self.contestant.limits;
        let choice = match (&self.contestant.kind, &mut self.engine, &self.external) {
            (ContestantKind::Random, ..) => {
                let mv = Rng::with_seed(self.seed.wrapping_add(game.len() as u64))
                    .choice(game.position().legal_moves());
                mv.map(|mv| ChosenMove { mv, score: None, nodes: 0 }).ok_or(ForfeitReason::Exited)
            }
            (ContestantKind::Ours(settings), Some(engine), _) => {
                let clock = clocks[game.position().side_to_move() as usize];
                let report =
                    engine.think(&request(game, settings, limits, clock, self.seed), &Control::new(), |_| {});
                let choice = |mv| ChosenMove { mv, score: report.score(), nodes: report.nodes };
                report.best_move().map(choice).ok_or(ForfeitReason::Exited)
            }
            (ContestantKind::Uci { .. }, _, Some(external)) => external.choose(game, limits, clocks),
            _ => Err(ForfeitReason::Exited),
        };
        // Stop a failed engine, so that its late answer is not taken for a move of the next game.
        self.external.take_if(|_| choice.is_err());
        choice
    }
}

fn request(
    game: &Game,
    settings: &EngineSettings,
    limits: &MoveLimits,
    clock: Option<Clock>,
    seed: u64,
) -> Request {
    let mut request = Request::new(game.clone());
    request.level = settings.level;
    request.threads = settings.threads;
    request.seed = settings.seeded.then_some(seed);
    request.cautious = settings.cautious;
    request.nodes = limits.nodes;
    request.depth = limits.depth;
    let on_clock = clock.map(|clock| Budget::for_move(clock, game.len(), OVERHEAD));
    request.budget = Budget::combined(limits.move_time, on_clock);
    request
}
