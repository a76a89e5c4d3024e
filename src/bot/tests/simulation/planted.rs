//! Shows that the simulation can fail, by giving the bot bugs that it must catch.
//!
//! Each bug is planted between the audit and the bot, where it changes what the bot is told. So it
//! depends on nothing inside the bot, and leaves no trace there.

use std::cell::Cell;

use super::run::{Run, Tally};
use crate::bot::Purpose;
use crate::bot::tests::model::Tamper;
use crate::bot::tests::prelude::*;
use crate::wire;

/// A bug's name, how it is planted in a bot with these settings, and the invariant that it must break.
type Bug = (&'static str, fn(Settings) -> Tamper, &'static str);

const BUGS: &[Bug] = &[
    ("blind resend", blind_resend, "a move landed on another position"),
    ("stale search", stale_search, "for a position that has passed"),
    ("leaked slot", leaked_slot, "a slot has leaked"),
    ("ignored budget", ignored_budget, "over the budget"),
];

/// Takes a request of unknown fate for one that never left.
fn blind_resend(_: Settings) -> Tamper {
    Box::new(|event, _| match event {
        Event::Answered(request_id, Err(Failure::Unknown(cause))) => {
            Event::Answered(request_id, Err(Failure::NotSent(cause)))
        }
        event => event,
    })
}

/// Takes the result of any search in a game for that of its latest.
fn stale_search(_: Settings) -> Tamper {
    Box::new(|event, log| {
        let Event::Searched(asked, report) = event else { return event };
        let latest = log.iter().rev().find_map(|(_, action)| match action {
            Action::Think { request_id, purpose: Purpose::Move { .. }, .. }
                if request_id.game == asked.game =>
            {
                Some(*request_id)
            }
            _ => None,
        });
        Event::Searched(latest.unwrap_or(asked), report)
    })
}

/// Has one slot fewer once a game has finished.
fn leaked_slot(mut settings: Settings) -> Tamper {
    settings.challenges.max_games -= 1;
    Box::new(move |event, _| match event {
        Event::Stream(_, StreamEvent::Account(wire::Event::GameFinish { .. })) => {
            Event::Reload(Box::new(settings.clone()))
        }
        event => event,
    })
}

/// Knows of no budget from its first keep-alive on.
fn ignored_budget(settings: Settings) -> Tamper {
    let unlimited = Settings { requests_per_minute: None, ..settings };
    let is_told = Cell::new(false);
    Box::new(move |event, _| match event {
        Event::Stream(_, StreamEvent::KeepAlive) if !is_told.replace(true) => {
            Event::Reload(Box::new(unlimited.clone()))
        }
        event => event,
    })
}

#[test]
#[ignore = "repeats the simulation for each bug; .ci/long planted-faults runs it"]
fn planted_faults_are_caught() {
    for (name, plant, invariant) in BUGS {
        let caught = (0..1000).find_map(|seed| {
            let mut run = Run::new(seed);
            run.world.tamper = Some(plant(run.settings.clone()));
            let breach = run.judge(&mut Tally::default()).err()?;
            breach.contains(invariant).then_some((seed, breach))
        });
        let (seed, breach) = caught.unwrap_or_else(|| panic!("the simulation missed the {name}"));
        assert_eq!(Run::new(seed).judge(&mut Tally::default()), Ok(()), "seed {seed} fails with no bug");
        println!("caught: {name}, by seed {seed}: {}", breach.lines().next().unwrap_or_default());
    }
}
