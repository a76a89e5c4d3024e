//! Throttles players who repeatedly challenge and abort.
//!
//! Every accepted challenge counts as aborted until both sides have moved. A few aborts are free, since people
//! do pick the wrong clock. Each further abort doubles the player's wait, and one real game resets the count.

use std::collections::HashMap;
use std::time::Duration;

use crate::bot::Time;
use crate::bot::time::seconds;
use crate::wire::{GameId, UserId};

const FREE_STARTS: usize = 3;
const FIRST_WAIT: Duration = seconds(30);
const LONGEST_WAIT: Duration = seconds(900);
const MEMORY: Duration = seconds(3600);

/// Makes a player wait after too many aborted games.
#[derive(Default)]
pub struct AbortThrottle {
    starts: HashMap<GameId, (Option<UserId>, Time)>,
}

impl AbortThrottle {
    pub fn accepted(&mut self, game: GameId, opponent: Option<UserId>, now: Time) {
        self.starts.retain(|_, &mut (_, accepted)| now - accepted < MEMORY);
        self.starts.insert(game, (opponent, now));
    }

    /// Does not count `game` as aborted, since it failed to start through no fault of the challenger.
    pub fn excuse(&mut self, game: GameId) {
        self.starts.remove(&game);
    }

    pub fn under_way(&mut self, game: GameId) {
        if let Some((forgiven, _)) = self.starts.remove(&game) {
            self.starts.retain(|_, (opponent, _)| *opponent != forgiven);
        }
    }

    /// Whether `opponent` has to wait. Games for which `are_open` is true may yet be played, and do not count.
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
