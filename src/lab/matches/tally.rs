//! The score of a match and what follows from it: Elo, its error, and the sequential test.
//!
//! The two games of a pair share an opening, so they are not independent. All errors therefore treat
//! the pair as the sample, with five possible scores (the pentanomial model).

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The share of a pair's two points that each of the five bins stands for.
const PAIR_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// The number of standard errors on either side of a 95% confidence interval.
pub const CONFIDENCE_95: f64 = 1.96;

/// A game's result for one player. The discriminant is in half points.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GameResult {
    Loss = 0,
    Draw = 1,
    Win = 2,
}

impl GameResult {
    /// The result as points: 0, 0.5 or 1.
    pub fn share(self) -> f64 {
        f64::from(self as u8) / 2.0
    }
}

/// A match score over complete pairs of games, from the first player's side.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchScore {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    /// How many pairs brought 0, ½, 1, 1½ and 2 points.
    pub pairs: [u32; 5],
}

impl MatchScore {
    pub fn add(&mut self, pair: [GameResult; 2]) {
        self.pairs[pair[0] as usize + pair[1] as usize] += 1;
        for points in pair {
            match points {
                GameResult::Loss => self.losses += 1,
                GameResult::Draw => self.draws += 1,
                GameResult::Win => self.wins += 1,
            }
        }
    }

    pub fn games(&self) -> u32 {
        self.wins.saturating_add(self.draws).saturating_add(self.losses)
    }

    /// The share of the points, from 0 to 1.
    pub fn score(&self) -> f64 {
        match self.games() {
            0 => 0.5,
            games => (f64::from(self.wins) + f64::from(self.draws) / 2.0) / f64::from(games),
        }
    }

    /// The rating difference. A clean sweep counts as if half a point had been dropped.
    pub fn elo(&self) -> Elo {
        let games = f64::from(self.games().max(2));
        let score = self.score().clamp(0.5 / games, 1.0 - 0.5 / games);
        // Add one imaginary pair, spread over the five bins, so that a run of equal results does not give an
        // error of zero.
        let counts = self.pairs.map(|count| f64::from(count) + 0.2);
        let pairs: f64 = counts.iter().sum();
        let variance = weighted_sum(&counts, |bin| (bin - score).powi(2)) / pairs;
        let slope = 400.0 / (std::f64::consts::LN_10 * score * (1.0 - score));
        Elo {
            difference: 400.0 * (score / (1.0 - score)).log10(),
            error: CONFIDENCE_95 * slope * (variance / pairs).sqrt(),
        }
    }
}

impl fmt::Display for MatchScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wins, draws, losses, .. } = self;
        write!(f, "{:.1}% (+{wins} ={draws} -{losses}), Elo {}", 100.0 * self.score(), self.elo())
    }
}

/// A rating difference, with half the width of its 95% interval.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Elo {
    pub difference: f64,
    pub error: f64,
}

impl Elo {
    /// The sum of the rating differences of two independent matches, with their errors combined.
    pub fn plus(self, step: Self) -> Self {
        Self { difference: self.difference + step.difference, error: self.error.hypot(step.error) }
    }
}

impl fmt::Display for Elo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:+.0} ± {:.0}", self.difference, self.error)
    }
}

/// A sequential probability ratio test (SPRT) of "`high` Elo better" against "only `low` Elo better", with both
/// error rates at 5%.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sprt {
    low: f64,
    high: f64,
}

/// How a sequential test ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SprtDecision {
    Passed,
    Failed,
}

impl Sprt {
    /// The log-likelihood ratio at which the test stops: ln(0.95 / 0.05).
    pub const BOUND: f64 = 2.944_438_979;

    pub fn log_likelihood_ratio(&self, tally: &MatchScore) -> f64 {
        log_likelihood(tally, self.high) - log_likelihood(tally, self.low)
    }

    pub fn decision(&self, tally: &MatchScore) -> Option<SprtDecision> {
        match self.log_likelihood_ratio(tally) {
            ratio if ratio >= Self::BOUND => Some(SprtDecision::Passed),
            ratio if ratio <= -Self::BOUND => Some(SprtDecision::Failed),
            _ => None,
        }
    }
}

impl fmt::Display for Sprt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SPRT ({}, {})", self.low, self.high)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("give two Elo bounds between -1000 and 1000, the lower first, such as 0,20")]
pub struct ParseSprtError;

impl FromStr for Sprt {
    type Err = ParseSprtError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bound = |text: &str| text.trim().parse::<f64>().ok().filter(|elo| elo.abs() <= 1000.0);
        match text.split_once([',', ':']).map(|(low, high)| (bound(low), bound(high))) {
            Some((Some(low), Some(high))) if low < high => Ok(Self { low, high }),
            _ => Err(ParseSprtError),
        }
    }
}

/// The log-likelihood of the pairs, up to a constant, under the likeliest distribution whose mean is the
/// score that `elo` predicts.
///
/// That distribution is the observed one with each bin divided by `1 + tilt * (bin - mean)`, and the
/// right tilt is the root of a falling function, found by bisection.
fn log_likelihood(tally: &MatchScore, elo: f64) -> f64 {
    let mean = 1.0 / (1.0 + 10_f64.powf(-elo / 400.0));
    // Give empty bins a tiny count, or some means could not be reached by any tilt.
    let counts = tally.pairs.map(|count| f64::from(count).max(1e-3));
    let (mut low, mut high) = (-1.0 / (1.0 - mean), 1.0 / mean);
    for _ in 0..48 {
        let tilt = f64::midpoint(low, high);
        if weighted_sum(&counts, |bin| (bin - mean) / (1.0 + tilt * (bin - mean))) > 0.0 {
            low = tilt;
        } else {
            high = tilt;
        }
    }
    let tilt = f64::midpoint(low, high);
    -weighted_sum(&counts, |bin| (1.0 + tilt * (bin - mean)).ln())
}

fn weighted_sum(counts: &[f64; 5], term: impl Fn(f64) -> f64) -> f64 {
    counts.iter().zip(PAIR_SCORES).map(|(count, bin)| count * term(bin)).sum()
}
