//! The running score of a match, and the summary that is printed at its end.

use std::time::Duration;

use super::common::Progress;
use crate::lab::matches::{GameEnding, GamePair, Match, MatchScore, Sprt};

/// One player's total moves, nodes, time and forfeits over a match.
#[derive(Default)]
struct PlayerTotals {
    moves: u64,
    nodes: u64,
    time: Duration,
    forfeits: u32,
}

#[derive(Default)]
pub struct Standings {
    pub tally: MatchScore,
    player_totals: [PlayerTotals; 2],
}

impl Standings {
    pub fn add(&mut self, pair: &GamePair, progress: &Progress) {
        self.tally.add(pair.points());
        for (record, first) in pair.games() {
            for stats in &record.move_stats {
                let totals = &mut self.player_totals[usize::from(stats.by != first)];
                totals.moves += 1;
                totals.nodes = totals.nodes.saturating_add(stats.nodes);
                totals.time += stats.time;
            }
            if let GameEnding::Forfeit { by, fault, .. } = &record.ending {
                self.player_totals[usize::from(*by != first)].forfeits += 1;
                progress.warn(&format!("{} {fault}", record.names[*by as usize]));
            }
        }
    }

    pub fn second_has_forfeited(&self) -> bool {
        self.player_totals[1].forfeits > 0
    }

    pub fn likelihood(&self, sprt: &Sprt) -> String {
        format!("LLR {:.2} of ±{:.2}", sprt.log_likelihood_ratio(&self.tally), Sprt::BOUND)
    }

    pub fn print(&self, contest: &Match) {
        let [first, second] = &contest.contestants;
        let (games, rules) = (self.tally.games(), contest.start.rules());
        println!(
            "{} against {}: {games} games, {rules} rules, seed {}",
            first.name, second.name, contest.seed
        );
        println!("Score: {}", self.tally);
        println!("Pairs with 0, 0.5, 1, 1.5 and 2 points: {:?}", self.tally.pairs);
        for (contestant, PlayerTotals { moves, nodes, time, forfeits }) in
            contest.contestants.iter().zip(&self.player_totals)
        {
            let (ms, nodes) = (time.as_secs_f64() * 1000.0 / (*moves).max(1) as f64, nodes / moves.max(&1));
            let nodes = if nodes > 0 { format!(" and {nodes} nodes") } else { String::new() };
            println!("{}: {ms:.1} ms{nodes} a move, {forfeits} forfeits", contestant.name);
        }
    }
}
