//! The invariant of the request limit: no minute exceeds it, except to avoid losing on time.

use std::collections::VecDeque;
use std::time::Duration;

use crate::bot::Time;
use crate::bot::time::seconds;

const MINUTE: Duration = seconds(60);
/// The bot may exceed the limit if waiting twice as long as the limit requires would leave it less than this.
const TIME_TROUBLE: Duration = seconds(20);

/// Counts the requests and stream openings of one run of the bot.
#[derive(Default)]
pub struct RequestCounter {
    pub budget: Option<u32>,
    /// How many requests exceeded the limit to avoid losing on time.
    pub excused: usize,
    /// How many requests were sent with more than half of the minute's limit used.
    pub pressed: usize,
    sent: VecDeque<Time>,
}

impl RequestCounter {
    /// Resets the count, since a restarted bot cannot know what the previous run sent.
    pub fn restarted(&mut self, budget: Option<u32>) {
        self.budget = budget;
        self.sent.clear();
    }

    /// `clock` is the least that the bot may have left, if the request is for a game with a running clock.
    pub fn spend(&mut self, clock: Option<Duration>, now: Time) {
        let Some(budget) = self.budget.map(|budget| budget as usize) else { return };
        while self.sent.pop_front_if(|sent| now - *sent >= MINUTE).is_some() {}
        if let Some(excess) = self.sent.len().checked_sub(budget) {
            let wait = self.sent[excess] + MINUTE - now;
            let saves_a_clock = clock.is_some_and(|clock| clock < 2 * wait + TIME_TROUBLE);
            assert!(saves_a_clock, "over the budget of {budget} at {now:?}, with a clock of {clock:?}");
            self.excused += 1;
        }
        self.pressed += usize::from(2 * self.sent.len() > budget);
        self.sent.push_back(now);
    }
}
