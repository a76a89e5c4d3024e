//! Matches between any two players, refereed by our rules.
//!
//! Games come in pairs that share an opening, with the colours swapped. The seed fixes the openings and
//! our own players' choices, so a match without time limits repeats exactly.

mod answer;
mod contestant;
mod external;
mod opening;
mod player;
mod process;
mod referee;
mod tally;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};

pub use answer::ForfeitReason;
pub use contestant::{Contestant, ContestantKind, EngineSettings, MoveLimits, TimeControl};
pub use external::StartError;
pub use opening::{OpeningSettings, push_random_move};
pub use player::Player;
pub use referee::{Adjudication, GameEnding, GameRecord, MoveStats, play};
pub use tally::{CONFIDENCE_95, Elo, GameResult, MatchScore, Sprt, SprtDecision};

use super::analyst::AnalysisEngine;
use crate::rules::{Color, Position, Rules};
use crate::workers;

#[derive(Debug, Clone)]
pub struct Match {
    pub contestants: [Contestant; 2],
    pub start: Position,
    pub openings: OpeningSettings,
    pub adjudication: Option<Adjudication>,
    pub seed: u64,
}

/// Two games from one opening. The first contestant has White in the first.
#[derive(Debug)]
pub struct GamePair(pub [GameRecord; 2]);

impl Match {
    /// A match under the final rules, from random openings, with every game played out.
    pub fn new(contestants: [Contestant; 2], seed: u64) -> Self {
        let start = Position::start(Rules::Final);
        Self { contestants, start, openings: OpeningSettings::default(), adjudication: None, seed }
    }

    /// Plays the pairs with these numbers, and passes them to `collect` in order until that returns `Break`.
    ///
    /// A player that fails during a game loses that game. The match ends with an error only if a player cannot
    /// be started.
    pub fn run(
        &self,
        pairs: Range<u32>,
        concurrency: NonZeroUsize,
        collect: impl FnMut(GamePair) -> ControlFlow<()>,
    ) -> Result<(), StartError> {
        let new_worker = || {
            let mut players = self.contestants.each_ref().map(Player::new);
            let mut analyst = AnalysisEngine::default();
            move |number| self.play_pair(number, &mut players, &mut analyst)
        };
        workers::try_run(pairs, concurrency, new_worker, collect)
    }

    fn play_pair(
        &self,
        number: u32,
        [first, second]: &mut [Player<'_>; 2],
        analyst: &mut AnalysisEngine,
    ) -> Result<GamePair, StartError> {
        let mut rng = workers::job_rng(self.seed, number);
        let opening = self.openings.draw(&self.start, analyst, &mut rng);
        let there = play(opening.clone(), [first, second], self.adjudication, &mut rng)?;
        let back = play(opening, [second, first], self.adjudication, &mut rng)?;
        Ok(GamePair([there, back]))
    }
}

impl GamePair {
    /// Each game, with the colour that the first contestant had in it.
    pub fn games(&self) -> [(&GameRecord, Color); 2] {
        [(&self.0[0], Color::White), (&self.0[1], Color::Black)]
    }

    /// The first contestant's result in each of the two games.
    pub fn points(&self) -> [GameResult; 2] {
        self.games().map(|(record, color)| record.points(color))
    }
}
