//! Estimates a position's score by averaging several search results.
//!
//! The game is so sharp that winning chances swing by several percentage points from one iteration to the next,
//! and a move's loss is the difference of two such scores. A mean of the last iterations is steadier than the
//! last one alone.

use super::chances::chance;
use crate::engine::{Report, Score, eval};

/// The node count of the searches to which the winning-chances curve was fitted.
const FITTED_NODES: f64 = 2_000.0;
/// A longer search scores the same lead higher, by about this factor for each doubling of its nodes.
const INFLATION: f64 = 1.05;
/// In the mean, each iteration has this fraction of the weight of the next deeper one.
const DECAY: f64 = 0.7;
/// An iteration that differs from the deeper ones by more than this many percentage points has missed a tactic.
/// It and all shallower iterations are left out of the mean.
const MAX_DISAGREEMENT: f64 = 16.0;
/// The variance of the winning chances from a first-pass search: in a decided position, and in a level one.
const VARIANCES: [f64; 2] = [3.5, 20.5];
/// The variance is proportional to `nodes^-VARIANCE_EXPONENT`.
const VARIANCE_EXPONENT: f64 = 0.2;

/// The centipawns of a score that is an estimate. `None` for a mate or a tablebase win.
fn estimated_centipawns(score: Score) -> Option<f64> {
    match score {
        Score::Centipawns(value) if value.abs() <= eval::MAX_EVAL => Some(f64::from(value)),
        _ => None,
    }
}

fn rounded(centipawns: f64) -> Score {
    Score::Centipawns(centipawns.round() as i32)
}

/// The score of each iteration of one search, shallowest first.
#[derive(Debug, Default)]
pub(super) struct IterationScores(Vec<Iteration>);

#[derive(Debug)]
struct Iteration {
    depth: u32,
    nodes: u64,
    score: Score,
}

impl IterationScores {
    /// Records a report's score. A later report of the same depth replaces the earlier one.
    pub fn note(&mut self, report: &Report) {
        if let Some(line) = report.lines.first() {
            self.0.pop_if(|last| last.depth == report.depth);
            self.0.push(Iteration { depth: report.depth, nodes: report.nodes, score: line.score });
        }
    }

    /// The weighted mean of the scores, scaled so that searches of any length are comparable. `None` if the
    /// last score is a mate or a tablebase win.
    pub fn mean(&self) -> Option<Score> {
        let deflated = |iteration: &Iteration| {
            let doublings = (iteration.nodes as f64 / FITTED_NODES).log2().max(0.0);
            Some(estimated_centipawns(iteration.score)? / INFLATION.powf(doublings))
        };
        let mut values = self.0.iter().rev().map_while(deflated);
        let (mut mean, mut weight, mut total) = (values.next()?, 1.0, 1.0);
        for value in values {
            if (chance(rounded(value)) - chance(rounded(mean))).abs() > MAX_DISAGREEMENT {
                break;
            }
            weight *= DECAY;
            total += weight;
            mean += (value - mean) * weight / total;
        }
        Some(rounded(mean))
    }
}

/// The mean of two scores of one position, weighted by the square root of each search's nodes. `None` if either
/// is a mate or a tablebase win.
pub(super) fn blend(first: (Score, u64), second: (Score, u64)) -> Option<Score> {
    let [one, other] = [first, second].map(|(_, nodes)| (nodes.max(1) as f64).sqrt());
    Some(rounded(
        (estimated_centipawns(first.0)? * one + estimated_centipawns(second.0)? * other) / (one + other),
    ))
}

/// The approximate variance of the winning chances, in squared percentage points, for a search with `times` the
/// nodes of a first-pass search.
pub(super) fn variance(score: Score, times: f64) -> f64 {
    let balance = chance(score) * (100.0 - chance(score)) / 2_500.0;
    let [decided, level] = VARIANCES;
    (decided + (level - decided) * balance) / times.powf(VARIANCE_EXPONENT)
}

#[cfg(test)]
mod tests {
    use super::Score::{Centipawns, Mate};
    use super::{Iteration, IterationScores, Score, blend};

    fn mean(nodes: u64, scores: &[Score]) -> Option<Score> {
        IterationScores((1..).zip(scores).map(|(depth, &score)| Iteration { depth, nodes, score }).collect())
            .mean()
    }

    #[test]
    fn a_swing_is_damped_but_a_discovery_is_not() {
        assert_eq!(mean(100, &[Centipawns(0), Centipawns(85)]), Some(Centipawns(50)));
        assert_eq!(mean(100, &[Centipawns(0), Centipawns(0), Centipawns(300)]), Some(Centipawns(300)));
    }

    #[test]
    fn a_deep_lead_is_scaled_down_and_a_certain_one_is_left_alone() {
        assert_eq!(mean(8_000, &[Centipawns(-441)]), Some(Centipawns(-400)));
        for certain in [Mate(4), Centipawns(25_000)] {
            assert_eq!(mean(64_000, &[Centipawns(900), certain]), None);
            assert_eq!(blend((Centipawns(900), 1), (certain, 1)), None);
        }
    }

    #[test]
    fn the_deeper_of_two_opinions_counts_for_more() {
        assert_eq!(blend((Centipawns(0), 1_000), (Centipawns(100), 16_000)), Some(Centipawns(80)));
    }
}
