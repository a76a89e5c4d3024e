//! Random opponents and random faults, a few games to a seed.
//!
//! The audit checks every move as it is sent and as it lands. At the end of a run every game must be
//! over, truly recorded and not lost on time, and every slot must be free. Most runs have a
//! budget of requests, which the audit lets them pass only to save a clock.

mod operator;
mod opponent;
mod planted;
mod run;
mod walkaways;

use self::run::{GAMES_PER_SEED, Run, Tally};
use super::prelude::*;

fn simulate(seeds: std::ops::Range<u64>) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds {
        if let Err(breach) = Run::new(seed).judge(&mut tally) {
            panic!("seed {seed} breaks an invariant ({breach}); SIMULATED_SEED={seed} replays it");
        }
    }
    println!("{tally:?}");
    tally
}

#[test]
fn a_few_hundred_seeds_keep_the_invariants() {
    let tally = simulate(0..300);
    assert!(
        tally.faults > 1000 && tally.restarts > 50 && tally.offences > 500 && tally.refusals > 100,
        "{tally:?}"
    );
    assert!(tally.pressed_requests > 1000, "the budget is seldom felt: {tally:?}");
    assert!(tally.orders > 1000 && tally.invitations > 200 && tally.invited_games > 50, "{tally:?}");
    assert!(tally.excused_flags * 100 < tally.games, "{tally:?}");
}

#[test]
#[ignore = "takes minutes; .ci/long simulation runs it"]
fn many_games_keep_the_invariants() {
    let games: usize = std::env::var("SIMULATED_GAMES").map_or(100_000, |count| count.parse().unwrap());
    let tally = simulate(1000..1000 + games.div_ceil(GAMES_PER_SEED) as u64);
    assert!(tally.games >= games && tally.excused_flags * 100 < tally.games, "{tally:?}");
}

#[test]
#[ignore = "prints what the bot does under $SIMULATED_SEED"]
fn replay_one_seed() {
    let mut run = Run::new(std::env::var("SIMULATED_SEED").map_or(0, |seed| seed.parse().unwrap()));
    let outcome = run.judge(&mut Tally::default());
    for (Time(moment), action) in &run.world.log {
        match action {
            Action::Save(record) => println!("{moment:.2?} Save({}, {:?})", record.id, record.plies.last()),
            Action::Think { request_id, purpose, .. } => {
                println!("{moment:.2?} Think({request_id:?}, {purpose:?})")
            }
            action => println!("{moment:.2?} {action:?}"),
        }
    }
    println!("setbacks: {:?}", run.setbacks);
    assert_eq!(outcome, Ok(()));
}
