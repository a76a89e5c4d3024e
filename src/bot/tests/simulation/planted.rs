//! Shows that the simulation can fail, by giving the bot bugs that it must catch.
//!
//! Each bug is inserted between the invariant checker and the bot, where it changes the bot's events. So the
//! bugs need no test code inside the bot.

use std::cell::Cell;

use super::run::{Run, RunStats};
use crate::bot::SearchKind;
use crate::bot::tests::model::EventRewriter;
use crate::bot::tests::prelude::*;
use crate::wire;

/// A bug's name, how it is planted in a bot with these settings, and the invariant that it must break.
type Bug = (&'static str, fn(Settings) -> EventRewriter, &'static str);

const BUGS: &[Bug] = &[
    ("blind resend", blind_resend, "a move landed on another position"),
    ("stale search", stale_search, "for a position that has passed"),
    ("leaked slot", leaked_slot, "a slot has leaked"),
    ("ignored budget", ignored_budget, "over the budget"),
];

/// The bug: a request with an unknown outcome is treated as never sent.
fn blind_resend(_: Settings) -> EventRewriter {
    Box::new(|event, _| match event {
        Event::Answered(request_id, Err(RequestError::Interrupted(cause))) => {
            Event::Answered(request_id, Err(RequestError::NotSent(cause)))
        }
        event => event,
    })
}

/// The bug: the result of any search in a game is taken for that of the latest search.
fn stale_search(_: Settings) -> EventRewriter {
    Box::new(|event, log| {
        let Event::Searched(asked, report) = event else { return event };
        let latest = log.iter().rev().find_map(|(_, action)| match action {
            Action::Think { request_id, kind: SearchKind::Move, .. } if request_id.game == asked.game => {
                Some(*request_id)
            }
            _ => None,
        });
        Event::Searched(latest.unwrap_or(asked), report)
    })
}

/// The bug: a slot is lost when a game finishes.
fn leaked_slot(mut settings: Settings) -> EventRewriter {
    settings.challenges.max_games -= 1;
    Box::new(move |event, _| match event {
        Event::Stream(_, StreamEvent::Account(wire::Event::GameFinish { .. })) => {
            Event::Reload(Box::new(settings.clone()))
        }
        event => event,
    })
}

/// The bug: the request limit is ignored from the first keep-alive on.
fn ignored_budget(settings: Settings) -> EventRewriter {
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
            let breach = run.judge(&mut RunStats::default()).err()?;
            breach.contains(invariant).then_some((seed, breach))
        });
        let (seed, breach) = caught.unwrap_or_else(|| panic!("the simulation missed the {name}"));
        assert_eq!(Run::new(seed).judge(&mut RunStats::default()), Ok(()), "seed {seed} fails with no bug");
        println!("caught: {name}, by seed {seed}: {}", breach.lines().next().unwrap_or_default());
    }
}
