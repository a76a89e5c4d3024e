//! Which games without a clock have a stream, where a budget allows only a few.
//!
//! Streams stay with the games that have an open case, then with the liveliest. The others are *parked*:
//! the list of games shows their moves, and each borrows a stream now and then for what the list leaves
//! out, which is offers, chat, and every game after the fiftieth.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Time;
use super::time::{millis, next_after, seconds};
use crate::wire::GameId;

const STREAMS: usize = 8;
/// How long a parked game may go without proof that nobody has moved.
const UNVOUCHED: Duration = seconds(90);
/// How long it may go without a look at its stream.
const UNVISITED: Duration = seconds(240);
/// The same for a dormant game.
const DORMANT_UNVISITED: Duration = seconds(1800);
const AFTER_FAILURE: Duration = seconds(30);
/// Time for the server to see one stream closed before the next opens.
const HANDOVER: Duration = millis(250);

/// What the rota must know of a game.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Standing {
    pub stream: StreamState,
    /// The bot has something to do in it.
    pub busy: bool,
    pub open_case: bool,
    /// The opponent has been silent for an hour.
    pub dormant: bool,
    pub last_activity: Time,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum StreamState {
    #[default]
    Parked,
    Opening,
    Live,
    Failing,
}

pub(super) enum Shift {
    Park(GameId),
    Wake(GameId),
}

#[derive(Default)]
struct Entry {
    standing: Standing,
    /// While it is parked: when it must be looked at, unless the list vouches for it ...
    move_check: Time,
    /// ... and when in any case.
    visit: Time,
    /// When the bot's flag falls, if the list has it to move.
    flag: Option<Time>,
}

impl Entry {
    fn is_parked(&self) -> bool {
        self.standing.stream == StreamState::Parked
    }

    fn due(&self) -> Time {
        if self.standing.busy { Time::default() } else { self.move_check.min(self.visit) }
    }

    fn rank(&self) -> (bool, bool, Time) {
        (self.standing.busy, self.standing.open_case, self.standing.last_activity)
    }
}

#[derive(Default)]
pub(super) struct Rota {
    games: BTreeMap<GameId, Entry>,
    parked: usize,
    not_before: Time,
}

impl Rota {
    pub fn has_parked(&self) -> bool {
        self.parked > 0
    }

    /// Records how a game stands; `None` if it is over, or has a clock.
    pub fn update(&mut self, id: GameId, standing: Option<Standing>) {
        self.parked -= usize::from(self.games.get(&id).is_some_and(Entry::is_parked));
        let Some(standing) = standing else {
            self.games.remove(&id);
            return;
        };
        let entry = self.games.entry(id).or_default();
        entry.standing = standing;
        self.parked += usize::from(entry.is_parked());
    }

    /// The list shows that the opponent is still to move.
    pub fn vouch(&mut self, id: GameId, now: Time) {
        if let Some(entry) = self.games.get_mut(&id) {
            (entry.move_check, entry.flag) = (now + UNVOUCHED, None);
        }
    }

    /// The list is cut short, but has every game in which the bot is to move. That is taken as proof enough
    /// for the dormant games, which would otherwise cost a request each.
    pub fn vouch_for_dormant(&mut self, now: Time) {
        for entry in self.games.values_mut().filter(|entry| entry.standing.dormant) {
            entry.move_check = now + UNVOUCHED;
        }
    }

    /// Something has happened in the game, which only its stream can show.
    pub fn call(&mut self, id: GameId, flag: Option<Time>, now: Time) {
        if let Some(entry) = self.games.get_mut(&id) {
            (entry.visit, entry.flag) = (entry.visit.min(now), flag);
        }
    }

    /// The next change, which must be made and [reported](Rota::update) before another is asked for.
    pub fn next_shift(&mut self, rationed: bool, now: Time) -> Option<Shift> {
        let streams = self.games.len() - self.parked;
        if rationed && streams > STREAMS {
            return self.least_needed().map(|(id, _)| id).and_then(|id| self.park(id, now));
        }
        if self.parked == 0 || now < self.not_before {
            return None;
        }
        let parked = || self.games.iter().filter(|(_, entry)| entry.is_parked());
        let due = parked().filter(|(_, entry)| entry.due() <= now);
        let due = due.min_by_key(|(_, entry)| (entry.flag.is_none(), entry.flag, entry.due()));
        let (&best, deserving) = due.or_else(|| parked().max_by_key(|(_, entry)| entry.rank()))?;
        if !rationed || streams < STREAMS {
            return Some(Shift::Wake(best));
        }
        // One visitor at a time, so that the others keep their streams.
        let visiting = self.games.values().any(|entry| entry.standing.stream == StreamState::Opening);
        let (least, yielding) = self.least_needed().filter(|(_, entry)| !visiting && !entry.standing.busy)?;
        let outranks = deserving.standing.open_case && !yielding.standing.open_case;
        if due.is_some() || outranks { self.park(least, now) } else { None }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        if self.parked == 0 {
            return None;
        }
        let due = self.games.values().filter(|entry| entry.is_parked()).map(Entry::due);
        next_after(now, due.chain([self.not_before]).map(Some))
    }

    fn least_needed(&self) -> Option<(GameId, &Entry)> {
        let streaming = self.games.iter().filter(|(_, entry)| !entry.is_parked());
        streaming.min_by_key(|(_, entry)| entry.rank()).map(|(&id, entry)| (id, entry))
    }

    fn park(&mut self, id: GameId, now: Time) -> Option<Shift> {
        let entry = self.games.get_mut(&id)?;
        let wait = match entry.standing.stream {
            StreamState::Live if entry.standing.dormant => DORMANT_UNVISITED,
            StreamState::Live => UNVISITED,
            _ => AFTER_FAILURE,
        };
        (entry.move_check, entry.visit, entry.flag) = (now + UNVOUCHED, now + wait, None);
        self.not_before = now + HANDOVER;
        Some(Shift::Park(id))
    }
}
