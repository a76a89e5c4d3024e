//! The invariant of the request budget: no minute passes it, except to save a clock.

use std::collections::VecDeque;
use std::time::Duration;

use crate::bot::Time;
use crate::bot::time::seconds;

const MINUTE: Duration = seconds(60);
/// A clock is worth saving if waiting for room twice over would leave it less than this.
const TIME_TROUBLE: Duration = seconds(20);

/// The requests and openings of streams by one run of the bot.
#[derive(Default)]
pub struct Spending {
    pub budget: Option<u32>,
    /// How many passed the budget to save a clock.
    pub excused: usize,
    /// How many found the minute more than half spent.
    pub pressed: usize,
    sent: VecDeque<Time>,
}

impl Spending {
    /// A new run cannot know what the last one spent.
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
