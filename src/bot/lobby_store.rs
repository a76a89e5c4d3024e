//! The lobby's persistent state: blocked players, declined challenges, colours, and the day's use of Lichess's
//! limits.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Time;
use crate::wire::{Color, ColorChoice, UserId};

const MINUTE: u64 = 60;
const DAY: u64 = 24 * 3600;
/// Lichess limits outgoing challenges with credits: a challenge costs 1 to a bot and 5 to a person.
const CREDITS_A_MINUTE: u32 = 25;
pub(super) const CREDITS_A_DAY: u32 = 200;

/// What the lobby keeps across restarts. Times are Unix seconds. It is stored as JSON, so fields are only ever
/// added, with a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LobbyState {
    blocked: BTreeSet<UserId>,
    /// For each bot that declined our challenge: until when matchmaking does not challenge it again.
    declined: BTreeMap<UserId, u64>,
    /// When each of the last day's challenges was sent, and what it cost.
    credits: VecDeque<(u64, u32)>,
    /// When each of the last day's games against bots began.
    bot_games: VecDeque<u64>,
    /// Until when the server allows no games against bots.
    capped_until: u64,
    /// The bot's colour in its latest game against each of `matchmaking.opponents`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    colors: BTreeMap<UserId, Color>,
}

impl LobbyState {
    /// Merges in `earlier`, a stored state that could not be read at startup. A block that both have is removed
    /// from `earlier`, so that it can be lifted later. Merging twice counts nothing twice.
    pub fn merge(&mut self, earlier: &mut Self) {
        earlier.blocked.retain(|&user| self.blocked.insert(user));
        for (&user, &until) in &earlier.declined {
            self.declined.entry(user).and_modify(|own| *own = until.max(*own)).or_insert(until);
        }
        for (&user, &color) in &earlier.colors {
            self.colors.entry(user).or_insert(color);
        }
        self.credits = joined(&earlier.credits, &self.credits);
        self.bot_games = joined(&earlier.bot_games, &self.bot_games);
        self.capped_until = self.capped_until.max(earlier.capped_until);
    }
}

fn joined<T: Copy + PartialEq>(earlier: &VecDeque<T>, later: &VecDeque<T>) -> VecDeque<T> {
    earlier.iter().chain(later.iter().filter(|entry| !earlier.contains(entry))).copied().collect()
}

/// Wraps the [`LobbyState`]: converts between the bot's [`Time`] and Unix time, and tracks unsaved changes.
#[derive(Default)]
pub(super) struct LobbyStore {
    state: LobbyState,
    /// The Unix time at which [`Time`] is zero.
    origin: Duration,
    changed: bool,
}

impl LobbyStore {
    pub fn restore(state: LobbyState, unix_time: Duration, now: Time) -> Self {
        Self { state, origin: unix_time.saturating_sub(now.0), changed: false }
    }

    pub fn recover(&mut self, mut stored: LobbyState, now: Time) {
        self.edit(now).merge(&mut stored);
    }

    /// The state, if it has changed since it was last taken.
    pub fn take_change(&mut self) -> Option<LobbyState> {
        mem::take(&mut self.changed).then(|| self.state.clone())
    }

    pub fn blocked(&self) -> &BTreeSet<UserId> {
        &self.state.blocked
    }

    /// Blocks or unblocks `user`, and returns whether that changed anything.
    pub fn set_blocked(&mut self, user: UserId, blocked: bool) -> bool {
        let list = &mut self.state.blocked;
        let changed = if blocked { list.insert(user) } else { list.remove(&user) };
        self.changed |= changed;
        changed
    }

    pub fn has_declined(&self, user: UserId, now: Time) -> bool {
        self.state.declined.get(&user).is_some_and(|&until| until > self.date(now))
    }

    pub fn skip_for(&mut self, user: UserId, wait: Duration, now: Time) {
        let until = self.date(now + wait);
        self.edit(now).declined.insert(user, until);
    }

    /// Forgets the declines of everybody who is not in `listed`, since only matchmaking needs them.
    pub fn keep_declines_of(&mut self, listed: &[UserId], now: Time) {
        if self.state.declined.keys().any(|user| !listed.contains(user)) {
            self.edit(now).declined.retain(|user, _| listed.contains(user));
        }
    }

    /// Records the bot's colour against `opponent`, if they are in `listed`, and forgets everybody who is not.
    pub fn note_color(&mut self, opponent: UserId, color: Color, listed: &[UserId], now: Time) {
        if listed.contains(&opponent) {
            let colors = &mut self.edit(now).colors;
            colors.retain(|user, _| listed.contains(user));
            colors.insert(opponent, color);
        }
    }

    /// The colour that the bot did not have last time.
    pub fn next_color(&self, opponent: UserId) -> ColorChoice {
        match self.state.colors.get(&opponent) {
            Some(Color::White) => ColorChoice::Black,
            Some(Color::Black) => ColorChoice::White,
            None => ColorChoice::Random,
        }
    }

    /// Whether a challenge of this cost keeps within the minute's credits, and within `daily` for the day.
    pub fn can_afford(&self, cost: u32, daily: u32, now: Time) -> bool {
        let spent_within = |span: u64| {
            let recent = self.state.credits.iter().filter(|&&(sent, _)| self.is_within(span, sent, now));
            recent.fold(cost, |sum, &(_, cost)| sum.saturating_add(cost))
        };
        spent_within(MINUTE) <= CREDITS_A_MINUTE && spent_within(DAY) <= daily
    }

    pub fn charge(&mut self, cost: u32, now: Time) {
        let date = self.date(now);
        self.edit(now).credits.push_back((date, cost));
    }

    pub fn bot_games_today(&self, now: Time) -> usize {
        self.state.bot_games.iter().filter(|&&began| self.is_within(DAY, began, now)).count()
    }

    pub fn count_bot_game(&mut self, now: Time) {
        let date = self.date(now);
        self.edit(now).bot_games.push_back(date);
    }

    pub fn is_capped(&self, now: Time) -> bool {
        self.date(now) < self.state.capped_until
    }

    pub fn cap(&mut self, wait: Duration, now: Time) {
        self.edit(now).capped_until = self.date(now + wait);
    }

    fn date(&self, moment: Time) -> u64 {
        (moment + self.origin).0.as_secs()
    }

    fn is_within(&self, span: u64, date: u64, now: Time) -> bool {
        self.date(now).saturating_sub(date) <= span
    }

    /// Gives the state for changing, after marking it unsaved and dropping expired entries.
    fn edit(&mut self, now: Time) -> &mut LobbyState {
        let (today, state) = (self.date(now), &mut self.state);
        state.declined.retain(|_, until| *until > today);
        state.credits.retain(|&(sent, _)| today.saturating_sub(sent) <= DAY);
        state.bot_games.retain(|&began| today.saturating_sub(began) <= DAY);
        self.changed = true;
        state
    }
}
