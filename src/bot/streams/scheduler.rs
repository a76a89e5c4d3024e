//! Shares a few streams among the games without a clock, on a server with a request limit.
//!
//! Games that wait for a takeback or a draw keep their streams first, then the most recently active. The others
//! are *parked*, with no stream: the server's list of games shows their moves. Each parked game borrows a stream
//! now and then for what the list leaves out, which is offers, chat, and every game after the fiftieth.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::bot::Time;
use crate::bot::time::{millis, next_after, seconds};
use crate::wire::GameId;

const STREAMS: usize = 8;
/// How long a parked game may go without proof, from the list, that the opponent has not moved.
const MOVE_CHECK_INTERVAL: Duration = seconds(90);
/// How long a parked game may go without opening its stream.
const CHECK_INTERVAL: Duration = seconds(240);
/// Replaces `CHECK_INTERVAL` for a game whose opponent has been silent for an hour.
const DORMANT_CHECK_INTERVAL: Duration = seconds(1800);
const AFTER_FAILURE: Duration = seconds(30);
/// Time for the server to see one stream closed before the next opens.
const REOPEN_DELAY: Duration = millis(250);

/// How much a game without a clock needs a stream.
#[derive(Clone, Copy, Debug, Default)]
pub struct StreamNeed {
    pub stream: StreamState,
    /// The bot has something to do in the game.
    pub busy: bool,
    /// The bot is waiting for the opponent to accept a takeback or a draw.
    pub awaits_opponent: bool,
    /// The opponent has been silent for an hour.
    pub dormant: bool,
    pub last_activity: Time,
}

/// Whether a game's stream is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StreamState {
    #[default]
    Parked,
    Opening,
    Live,
    Failing,
}

/// An instruction to close or to open a game's stream.
pub enum StreamChange {
    Park(GameId),
    Wake(GameId),
}

/// The scheduler's record of one game.
#[derive(Default)]
struct ScheduledGame {
    stream_need: StreamNeed,
    /// When a parked game must open its stream, unless the list shows first that nobody has moved.
    move_check: Time,
    /// When a parked game must open its stream in any case.
    next_check: Time,
    /// When the bot's time runs out, if the list says that it is the bot's move.
    flag: Option<Time>,
}

impl ScheduledGame {
    fn is_parked(&self) -> bool {
        self.stream_need.stream == StreamState::Parked
    }

    fn due(&self) -> Time {
        if self.stream_need.busy { Time::default() } else { self.move_check.min(self.next_check) }
    }

    fn rank(&self) -> (bool, bool, Time) {
        (self.stream_need.busy, self.stream_need.awaits_opponent, self.stream_need.last_activity)
    }
}

/// Decides which games without a clock have a stream.
#[derive(Default)]
pub struct StreamScheduler {
    games: BTreeMap<GameId, ScheduledGame>,
    parked: usize,
    not_before: Time,
}

impl StreamScheduler {
    pub fn has_parked(&self) -> bool {
        self.parked > 0
    }

    /// Records how much a game needs a stream. `None` if it is over or has a clock.
    pub fn update(&mut self, id: GameId, stream_need: Option<StreamNeed>) {
        self.parked -= usize::from(self.games.get(&id).is_some_and(ScheduledGame::is_parked));
        let Some(stream_need) = stream_need else {
            self.games.remove(&id);
            return;
        };
        let entry = self.games.entry(id).or_default();
        entry.stream_need = stream_need;
        self.parked += usize::from(entry.is_parked());
    }

    /// Postpones a game's check, since the list shows that the opponent is still to move.
    pub fn confirm_no_move(&mut self, id: GameId, now: Time) {
        if let Some(entry) = self.games.get_mut(&id) {
            entry.move_check = now + MOVE_CHECK_INTERVAL;
            entry.flag = None;
        }
    }

    /// Postpones the checks of all dormant games, which would cost a request each. Call this when the list is
    /// cut short, but has every game in which the bot is to move.
    pub fn confirm_dormant_games(&mut self, now: Time) {
        for entry in self.games.values_mut().filter(|entry| entry.stream_need.dormant) {
            entry.move_check = now + MOVE_CHECK_INTERVAL;
        }
    }

    /// Makes a game's check due now, since something has happened that only its stream can show.
    pub fn check_now(&mut self, id: GameId, flag: Option<Time>, now: Time) {
        if let Some(entry) = self.games.get_mut(&id) {
            entry.next_check = entry.next_check.min(now);
            entry.flag = flag;
        }
    }

    /// The next change, which must be made and [reported](StreamScheduler::update) before another is asked for.
    pub fn next_change(&mut self, is_limited: bool, now: Time) -> Option<StreamChange> {
        let streams = self.games.len() - self.parked;
        if is_limited && streams > STREAMS {
            return self.least_needed().map(|(id, _)| id).and_then(|id| self.park(id, now));
        }
        if self.parked == 0 || now < self.not_before {
            return None;
        }
        let parked = || self.games.iter().filter(|(_, entry)| entry.is_parked());
        let due = parked().filter(|(_, entry)| entry.due() <= now);
        let due = due.min_by_key(|(_, entry)| (entry.flag.is_none(), entry.flag, entry.due()));
        let (&best, deserving) = due.or_else(|| parked().max_by_key(|(_, entry)| entry.rank()))?;
        if !is_limited || streams < STREAMS {
            return Some(StreamChange::Wake(best));
        }
        // Only one game borrows a stream at a time, so that the others keep theirs.
        let visiting = self.games.values().any(|entry| entry.stream_need.stream == StreamState::Opening);
        let (least, yielding) =
            self.least_needed().filter(|(_, entry)| !visiting && !entry.stream_need.busy)?;
        let outranks = deserving.stream_need.awaits_opponent && !yielding.stream_need.awaits_opponent;
        if due.is_some() || outranks { self.park(least, now) } else { None }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        if self.parked == 0 {
            return None;
        }
        let due = self.games.values().filter(|entry| entry.is_parked()).map(ScheduledGame::due);
        next_after(now, due.chain([self.not_before]).map(Some))
    }

    fn least_needed(&self) -> Option<(GameId, &ScheduledGame)> {
        let streaming = self.games.iter().filter(|(_, entry)| !entry.is_parked());
        streaming.min_by_key(|(_, entry)| entry.rank()).map(|(&id, entry)| (id, entry))
    }

    fn park(&mut self, id: GameId, now: Time) -> Option<StreamChange> {
        let entry = self.games.get_mut(&id)?;
        let wait = match entry.stream_need.stream {
            StreamState::Live if entry.stream_need.dormant => DORMANT_CHECK_INTERVAL,
            StreamState::Live => CHECK_INTERVAL,
            _ => AFTER_FAILURE,
        };
        entry.move_check = now + MOVE_CHECK_INTERVAL;
        entry.next_check = now + wait;
        entry.flag = None;
        self.not_before = now + REOPEN_DELAY;
        Some(StreamChange::Park(id))
    }
}
