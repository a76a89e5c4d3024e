//! A random simulation of opponents and faults, with a few games for each seed.
//!
//! The invariant checker sees every move as it is sent and as it arrives. At the end of a run every game must be
//! over, correctly recorded and not lost on time, and every slot must be free. Most runs have a request limit,
//! which the bot may exceed only to avoid losing on time.

mod operator;
mod opponent;
mod planted;
mod run;
mod walkaways;

use self::run::{GAMES_PER_SEED, Run, RunStats};
use super::prelude::*;

fn simulate(seeds: std::ops::Range<u64>) -> RunStats {
    let mut stats = RunStats::default();
    for seed in seeds {
        if let Err(breach) = Run::new(seed).judge(&mut stats) {
            panic!("seed {seed} breaks an invariant ({breach}); SIMULATED_SEED={seed} replays it");
        }
    }
    println!("{stats:?}");
    stats
}

#[test]
fn a_few_hundred_seeds_keep_the_invariants() {
    let stats = simulate(0..300);
    assert!(
        stats.faults > 1000 && stats.restarts > 50 && stats.offences > 500 && stats.refusals > 100,
        "{stats:?}"
    );
    assert!(stats.pressed_requests > 1000, "the budget is seldom felt: {stats:?}");
    assert!(stats.orders > 1000 && stats.invitations > 200 && stats.invited_games > 50, "{stats:?}");
    assert!(stats.excused_flags * 100 < stats.games, "{stats:?}");
}

#[test]
#[ignore = "takes minutes; .ci/long simulation runs it"]
fn many_games_keep_the_invariants() {
    let games: usize = std::env::var("SIMULATED_GAMES").map_or(100_000, |count| count.parse().unwrap());
    let stats = simulate(1000..1000 + games.div_ceil(GAMES_PER_SEED) as u64);
    assert!(stats.games >= games && stats.excused_flags * 100 < stats.games, "{stats:?}");
}

#[test]
#[ignore = "prints what the bot does under $SIMULATED_SEED"]
fn replay_one_seed() {
    let mut run = Run::new(std::env::var("SIMULATED_SEED").map_or(0, |seed| seed.parse().unwrap()));
    let outcome = run.judge(&mut RunStats::default());
    for (Time(moment), action) in &run.world.log {
        match action {
            Action::Save(record) => println!("{moment:.2?} Save({}, {:?})", record.id, record.plies.last()),
            Action::Think { request_id, kind, .. } => {
                println!("{moment:.2?} Think({request_id:?}, {kind:?})")
            }
            action => println!("{moment:.2?} {action:?}"),
        }
    }
    println!("setbacks: {:?}", run.fault_costs);
    assert_eq!(outcome, Ok(()));
}
