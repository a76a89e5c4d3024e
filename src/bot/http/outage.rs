//! Tells an outage from a single failed request, and spaces the probes that detect its end.

use std::collections::HashSet;
use std::time::Duration;

use tracing::{info, warn};

use crate::bot::Time;
use crate::bot::time::{millis, seconds};
use crate::wire::GameId;

/// This many failures in a row, of whatever kind of request, are an outage.
const FAILURES: u32 = 4;
const FIRST_GAP: Duration = millis(250);
/// The longest gap between probes while a clock may be running, which makes forty a minute.
const HURRIED_GAP: Duration = millis(1500);
const LONGEST_GAP: Duration = seconds(10);

/// Counts consecutive failed requests to detect that the server is down.
#[derive(Default)]
pub struct OutageDetector {
    failures: u32,
    /// The games in which one of these failures happened.
    failed_games: HashSet<GameId>,
    probes: u32,
    last_request: Time,
}

impl OutageDetector {
    pub fn is_on(&self) -> bool {
        self.failures >= FAILURES
    }

    pub fn has_failed_in(&self, game: GameId) -> bool {
        self.failed_games.contains(&game)
    }

    pub fn next_probe(&self, hurried: bool) -> Time {
        let gap =
            (FIRST_GAP * (1 << self.probes.min(8))).min(if hurried { HURRIED_GAP } else { LONGEST_GAP });
        if self.is_on() { self.last_request + gap } else { Time::default() }
    }

    pub fn sent(&mut self, now: Time) {
        self.last_request = now;
        self.probes = self.probes.saturating_add(self.is_on().into());
    }

    pub fn failed(&mut self, game: Option<GameId>) {
        self.failures = self.failures.saturating_add(1);
        self.failed_games.extend(game);
        if self.failures == FAILURES {
            warn!(parent: None, "requests keep failing; sending one at a time until the server answers");
        }
    }

    pub fn end(&mut self) {
        if self.is_on() {
            info!(parent: None, "the server is answering again");
        }
        self.failures = 0;
        self.probes = 0;
        self.failed_games.clear();
    }
}
