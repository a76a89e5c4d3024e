//! Slowing down those who challenge, abort, and challenge again.
//!
//! Every accepted challenge is a false start until both sides have moved. A few are free, since people do
//! pick the wrong clock. After them each doubles a wait, and one real game forgives them all.

use std::collections::HashMap;
use std::time::Duration;

use crate::bot::Time;
use crate::bot::time::seconds;
use crate::wire::{GameId, UserId};

const FREE_STARTS: usize = 3;
const FIRST_WAIT: Duration = seconds(30);
const LONGEST_WAIT: Duration = seconds(900);
const MEMORY: Duration = seconds(3600);

#[derive(Default)]
pub struct Throttle {
    starts: HashMap<GameId, (Option<UserId>, Time)>,
}

impl Throttle {
    pub fn accepted(&mut self, game: GameId, opponent: Option<UserId>, now: Time) {
        self.starts.retain(|_, &mut (_, accepted)| now - accepted < MEMORY);
        self.starts.insert(game, (opponent, now));
    }

    /// The game did not start, through no fault of the challenger.
    pub fn excuse(&mut self, game: GameId) {
        self.starts.remove(&game);
    }

    pub fn under_way(&mut self, game: GameId) {
        if let Some((forgiven, _)) = self.starts.remove(&game) {
            self.starts.retain(|_, (opponent, _)| *opponent != forgiven);
        }
    }

    /// Whether `opponent` has to wait. Games that `are_open` may yet be played, and do not count.
    pub fn holds_back(&self, opponent: Option<UserId>, are_open: impl Fn(GameId) -> bool, now: Time) -> bool {
        let (count, latest) = (self.starts.iter())
            .filter(|&(&game, &(by, accepted))| by == opponent && now - accepted < MEMORY && !are_open(game))
            .fold((0, Time::default()), |(count, latest), (_, &(_, accepted))| {
                (count + 1, latest.max(accepted))
            });
        usize::checked_sub(count, FREE_STARTS)
            .is_some_and(|excess| now < latest + (FIRST_WAIT * (1 << excess.min(8))).min(LONGEST_WAIT))
    }
}
