//! The running score of a match, and the summary that is printed at its end.

use std::time::Duration;

use super::session::Progress;
use crate::lab::matches::{Ending, Match, Pair, Sprt, Tally};

/// One player's total moves, nodes, time and forfeits over a match.
#[derive(Default)]
struct Effort {
    moves: u64,
    nodes: u64,
    time: Duration,
    forfeits: u32,
}

#[derive(Default)]
pub struct Standings {
    pub tally: Tally,
    efforts: [Effort; 2],
}

impl Standings {
    pub fn add(&mut self, pair: &Pair, progress: &Progress) {
        self.tally.add(pair.points());
        for (record, first) in pair.games() {
            for thought in &record.thoughts {
                let effort = &mut self.efforts[usize::from(thought.by != first)];
                effort.moves += 1;
                effort.nodes = effort.nodes.saturating_add(thought.nodes);
                effort.time += thought.time;
            }
            if let Ending::Forfeit { by, fault, .. } = &record.ending {
                self.efforts[usize::from(*by != first)].forfeits += 1;
                progress.warn(&format!("{} {fault}", record.names[*by as usize]));
            }
        }
    }

    pub fn second_has_forfeited(&self) -> bool {
        self.efforts[1].forfeits > 0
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
        for (contestant, Effort { moves, nodes, time, forfeits }) in
            contest.contestants.iter().zip(&self.efforts)
        {
            let (ms, nodes) = (time.as_secs_f64() * 1000.0 / (*moves).max(1) as f64, nodes / moves.max(&1));
            let nodes = if nodes > 0 { format!(" and {nodes} nodes") } else { String::new() };
            println!("{}: {ms:.1} ms{nodes} a move, {forfeits} forfeits", contestant.name);
        }
    }
}
