//! Tunes the search parameters by SPSA.
//!
//! In each pair of games, one side has every parameter moved a step up or down at random, and the other side
//! has the opposite changes. Every parameter then moves a little toward the winner's value.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use super::matches::{Adjudication, Contestant, ContestantKind, Match, MoveLimits, StartError};
use crate::engine::Level;
use crate::engine::tuning::{PARAMETERS, SearchParams, TunableParam};
use crate::rules::{Position, Rules};
use crate::workers;

/// The number of pairs played between parameter updates. It is fixed, so that the result does not depend on the
/// thread count.
const BATCH: u32 = 8;
/// Each point of lead moves a parameter by `GAIN / sqrt(pairs)` steps. Noise alone then moves it by about half
/// a step, however long the run.
const GAIN: f64 = 0.7;
const WINNING_LEAD: i32 = 800;
const LEVEL_OPENING: u32 = 150;

/// The settings of an SPSA tuning run.
#[derive(Debug, Clone)]
pub struct Spsa {
    pub rules: Rules,
    pub pairs: u32,
    pub nodes: u64,
    pub seed: u64,
    pub threads: NonZeroUsize,
}

/// The current values of the parameters being tuned.
#[derive(Debug, Clone)]
pub struct ParameterValues(Vec<(TunableParam, f64)>);

impl ParameterValues {
    fn of(rules: Rules) -> Self {
        let mut tuning = SearchParams::of(Level::MAX, rules).clone();
        let all = PARAMETERS.iter().map(|&parameter| (parameter, f64::from(*(parameter.field)(&mut tuning))));
        Self(all.filter(|&(parameter, value)| parameter.step > 0 && value >= 0.0).collect())
    }

    pub fn rounded(&self) -> Vec<(TunableParam, i32)> {
        self.0.iter().map(|&(parameter, value)| (parameter, value.round() as i32)).collect()
    }

    /// Moves each parameter by `steps` times its step size, in its entry of `directions`, which is 1 or -1.
    fn shift(&mut self, directions: &[f64], steps: f64) {
        for ((parameter, value), direction) in self.0.iter_mut().zip(directions) {
            *value = (*value + direction * steps * f64::from(parameter.step)).max(0.0);
        }
    }
}

impl Spsa {
    /// Runs the tuning, and calls `progress` after each pair of games.
    pub fn run(&self, progress: impl FnMut(&ParameterValues)) -> Result<ParameterValues, StartError> {
        self.climb(|sides, number| self.play(sides, number), progress)
    }

    /// The SPSA loop. `contest` plays a pair of games between two sets of parameters, and returns the first
    /// set's lead in points.
    fn climb<E: Send>(
        &self,
        contest: impl Fn([ParameterValues; 2], u32) -> Result<f64, E> + Sync,
        mut progress: impl FnMut(&ParameterValues),
    ) -> Result<ParameterValues, E> {
        let mut estimates = ParameterValues::of(self.rules);
        for first in (0..self.pairs).step_by(BATCH as usize) {
            let centre = estimates.clone();
            let trial = |number| {
                let mut random = workers::job_rng(!self.seed, number);
                let directions: Vec<f64> =
                    centre.0.iter().map(|_| if random.bool() { 1.0 } else { -1.0 }).collect();
                let mut sides = [centre.clone(), centre.clone()];
                sides[0].shift(&directions, 1.0);
                sides[1].shift(&directions, -1.0);
                contest(sides, number).map(|lead| (directions, lead))
            };
            workers::try_run(
                first..self.pairs.min(first + BATCH),
                self.threads,
                || trial,
                |(directions, lead)| {
                    estimates.shift(&directions, lead * GAIN / f64::from(self.pairs).sqrt());
                    progress(&estimates);
                    ControlFlow::Continue(())
                },
            )?;
        }
        Ok(estimates)
    }

    fn play(&self, sides: [ParameterValues; 2], number: u32) -> Result<f64, StartError> {
        let contestants = sides.map(|estimates| {
            let mut contestant = Contestant::level(Level::MAX, MoveLimits::nodes(self.nodes));
            if let ContestantKind::Ours(settings) = &mut contestant.kind {
                // Size the transposition table by the node limit, since clearing a large one would cost more
                // than a short game.
                settings.tuning = estimates.rounded();
                settings.hash_mb = 1 + (self.nodes / 10_000).min(63) as usize;
            }
            contestant
        });
        let mut contest = Match::new(contestants, self.seed);
        contest.start = Position::start(self.rules);
        contest.openings.level_within = Some(LEVEL_OPENING);
        contest.adjudication = Some(Adjudication { winning_lead: WINNING_LEAD });
        let mut lead = 0.0;
        contest.run(number..number + 1, NonZeroUsize::MIN, |pair| {
            lead = pair.points().iter().map(|points| points.share() - 0.5).sum();
            ControlFlow::Continue(())
        })?;
        Ok(lead)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_that_decides_games_climbs_to_its_best_and_the_others_stay_near() {
        let start = ParameterValues::of(Rules::Final).0;
        let steps_moved = |estimates: &ParameterValues, index: usize| {
            (estimates.0[index].1 - start[index].1) / f64::from(start[index].0.step)
        };
        let contest = |sides: [ParameterValues; 2], _| {
            let [first, second] = sides.map(|side| (steps_moved(&side, 1) - 3.0).abs());
            Ok::<_, ()>((second - first).clamp(-1.0, 1.0))
        };
        let spsa = Spsa { rules: Rules::Final, pairs: 800, nodes: 1, seed: 1, threads: NonZeroUsize::MIN };
        let tuned = spsa.climb(contest, |_| {}).unwrap();
        assert!((steps_moved(&tuned, 1) - 3.0).abs() < 0.2, "{tuned:?}");
        assert!((2..start.len()).all(|index| steps_moved(&tuned, index).abs() < 1.2), "{tuned:?}");
    }
}
