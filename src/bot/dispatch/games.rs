//! The set of running games: which exist, whose deadline is next, and whether the server lists the same ones.
//!
//! An event touches one game, so its cost does not depend on how many are running.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tracing::{debug, info};

use super::Bot;
use crate::bot::context::Context;
use crate::bot::game::{GameOrigin, LiveGame, PostGameChat};
use crate::bot::lobby::{SPARE_GAMES, SlotUsage, most_clockless_games};
use crate::bot::streams::scheduler::{StreamChange, StreamScheduler};
use crate::bot::time::{next_after, seconds};
use crate::bot::{GameStatus, Record, ResignReason, Time};
use crate::wire::{GameId, GameInfo, Status};

/// How often the games are compared with the server's list of running games.
const RECONCILE: Duration = seconds(240);
/// How often the games are compared with that list while some of them have no stream.
const RECONCILE_PARKED: Duration = seconds(60);
/// A list this long may have been cut short.
const LIST_CAP: usize = 50;
/// How many finished games are remembered, so that a stale listing does not start one again.
const RECENT_GAMES: usize = 256;
/// Correspondence games wait this long after a restart before they search, so that all have loaded and the most
/// urgent goes first.
const RESUME_DELAY: Duration = seconds(1);

/// All running games, and the timers that say when to advance each.
pub(super) struct Games {
    running: HashMap<GameId, LiveGame>,
    /// The latest games that their streams showed to be over, and how they ended.
    recent: VecDeque<(GameId, Status)>,
    pub post_game_chat: PostGameChat,
    /// When each game next wants to be advanced.
    timers: BTreeSet<(Time, GameId)>,
    scheduler: StreamScheduler,
    listed_at: Time,
    /// When to fetch the server's list of games, if that is needed sooner than usual.
    list_by: Option<Time>,
    resume_delay_ends: Time,
}

impl Games {
    pub fn new(now: Time) -> Self {
        Self {
            running: HashMap::new(),
            post_game_chat: PostGameChat::default(),
            recent: VecDeque::new(),
            timers: BTreeSet::new(),
            scheduler: StreamScheduler::default(),
            listed_at: now,
            list_by: None,
            resume_delay_ends: now,
        }
    }

    pub fn len(&self) -> usize {
        self.running.len()
    }

    pub fn has(&self, id: GameId) -> bool {
        self.running.contains_key(&id)
    }

    pub fn ids(&self) -> BTreeSet<GameId> {
        self.running.keys().copied().collect()
    }

    /// How a game ended, if that was lately and its stream showed it.
    pub fn ending_of(&self, id: GameId) -> Option<Status> {
        self.recent.iter().find(|(recent, _)| *recent == id).map(|&(_, status)| status)
    }

    /// Whether a game that the event stream has reported over is still waiting for its final state.
    pub fn awaits_an_ending(&self) -> bool {
        self.running.values().any(LiveGame::is_ending)
    }

    pub fn may_resign(&self, id: GameId) -> bool {
        self.running.get(&id).is_none_or(LiveGame::may_resign)
    }

    /// Whether another instance seems to have taken the streams.
    pub fn is_taken_over(&self) -> bool {
        self.running.values().any(LiveGame::is_taken_over)
    }

    pub fn status_of(&self, id: GameId, now: Time) -> Option<GameStatus> {
        self.running.get(&id)?.status(now)
    }

    /// The games that have been loaded, by id.
    pub fn statuses(&self, now: Time) -> Vec<GameStatus> {
        let mut games: Vec<GameStatus> = self.running.values().filter_map(|game| game.status(now)).collect();
        games.sort_by_key(|game| game.id);
        games
    }

    /// Makes sure that the server's list of games is fetched by `moment`.
    pub fn list_by(&mut self, moment: Time) {
        self.list_by = Some(self.list_by.map_or(moment, |earlier| earlier.min(moment)));
    }

    /// Requests the server's list of games when that is due.
    pub fn advance(&mut self, connected: bool, context: &mut Context) {
        // Only the list shows the moves of a game without a stream, so it is needed even while the event stream
        // is down.
        if (connected || self.scheduler.has_parked()) && context.now >= self.next_list() {
            self.listed_at = context.now;
            self.list_by = None;
            context.list_games();
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let game = self.timers.first().map(|&(moment, _)| moment);
        next_after(
            now,
            [game, self.scheduler.deadline(now), Some(self.next_list()), Some(self.resume_delay_ends)],
        )
    }

    fn next_list(&self) -> Time {
        let usual = self.listed_at + if self.scheduler.has_parked() { RECONCILE_PARKED } else { RECONCILE };
        self.list_by.map_or(usual, |sooner| sooner.min(usual))
    }
}

impl Bot {
    /// Resumes the games of an earlier run, shortest clock first.
    pub(super) fn resume_games(&mut self, mut unfinished: Vec<Record>) {
        unfinished.sort_by_key(|record| record.last_clock().unwrap_or(Duration::MAX));
        for record in unfinished {
            self.games.resume_delay_ends = self.context.now + RESUME_DELAY;
            let clock = record.clock.map(|clock| record.last_clock().unwrap_or(clock.initial));
            self.track_game(record.id, SlotUsage::of_record(&record), clock, Some(record));
        }
    }

    /// Handles a `gameStart` from the event stream, which went live at `opened`. A new stream repeats this for
    /// every running game.
    pub(super) fn game_announced(&mut self, game: &GameInfo, opened: Option<Time>) {
        let now = self.context.now;
        // Games announced right after the stream opens were already running.
        let is_new = !self.games.has(game.game_id) && !self.lobby.slots.holds(game.game_id);
        if is_new && opened.is_some_and(|opened| now - opened < RESUME_DELAY) {
            self.games.resume_delay_ends = now + RESUME_DELAY;
        }
        self.game_listed(game);
    }

    /// Starts tracking the listed games that we had missed. A game that is missing from the list only has its
    /// stream checked.
    pub(super) fn reconcile_games(&mut self, listing: &[GameInfo]) {
        if listing.len() < LIST_CAP {
            let listed: HashSet<GameId> = listing.iter().map(|game| game.game_id).collect();
            for id in self.games.ids().into_iter().filter(|id| !listed.contains(id)) {
                self.check_game(id, None);
            }
        } else if listing.last().is_some_and(|game| !game.is_my_turn) {
            // The most urgent games are listed first.
            self.games.scheduler.confirm_dormant_games(self.context.now);
        }
        listing.iter().for_each(|game| self.game_listed(game));
    }

    /// Starts tracking the game of an accepted challenge, although the server has not announced it.
    pub(super) fn assume_started(&mut self, id: GameId, slot: SlotUsage) {
        self.track_game(id, slot, None, None);
    }

    fn game_listed(&mut self, info: &GameInfo) {
        let (id, slot, now) = (info.game_id, SlotUsage::of_listing(info), self.context.now);
        let left = info.seconds_left.map(|left| seconds(left.into()));
        let limits = &self.settings.challenges;
        if !self.games.has(id) && self.games.ending_of(id).is_none() {
            if self.games.running.len() >= limits.max_games + limits.max_correspondence + SPARE_GAMES {
                return debug!(game = %id, "ignoring this game, because the bot already has too many");
            }
            self.lobby.note_color(info, &self.settings, now);
            self.track_game(id, slot, left.filter(|_| slot.real_time), None);
        }
        // A real-time game moves faster than the list is updated, and always has its own stream.
        let Some(game) = self.games.running.get(&id).filter(|game| !game.is_real_time()) else { return };
        let flag = left.filter(|_| info.is_my_turn).map(|left| now + left);
        match (game.status(now).map(|status| status.our_turn), info.is_my_turn) {
            (Some(false), false) => self.games.scheduler.confirm_no_move(id, now),
            (Some(false), true) => self.check_game(id, flag),
            (None, true) => self.games.scheduler.check_now(id, flag, now),
            (None, false) | (Some(true), _) => {}
        }
    }

    /// Reopens a game's stream to get its current state. `flag` is when the bot's time runs out, if it is to
    /// move.
    fn check_game(&mut self, id: GameId, flag: Option<Time>) {
        self.games.scheduler.check_now(id, flag, self.context.now);
        self.update_game(id, LiveGame::check);
    }

    fn track_game(&mut self, id: GameId, slot: SlotUsage, clock: Option<Duration>, record: Option<Record>) {
        let held = self.lobby.started(id, slot, &self.settings, &mut self.context);
        let origin = match (held, &record) {
            (Some(_), _) => GameOrigin::Challenge,
            (None, Some(_)) => GameOrigin::Record,
            (None, None) if self.context.now < self.games.resume_delay_ends => GameOrigin::Running,
            (None, None) => GameOrigin::Announced,
        };
        // Until its stream shows otherwise, a resumed game without a clock counts as idle and blocks no new
        // games.
        let slot = held.unwrap_or(SlotUsage { idle: !slot.real_time, ..slot });
        let (account, settings) = (Arc::clone(&self.account), Arc::clone(&self.settings));
        let mut game = LiveGame::new(id, (slot, origin), record, account, settings, &mut self.context);
        if !slot.real_time && self.settings.requests_per_minute.is_some() {
            game.park(&mut self.context);
        }
        self.games.running.insert(id, game);
        self.update_game(id, |game, context| game.expect_clock(clock, context.now));
    }

    /// Does whatever is due in a game.
    pub(super) fn advance_game(&mut self, id: GameId) {
        self.update_game(id, |_, _| {});
    }

    /// Applies `change` to a game, advances the game, and updates its slot, its stream priority and its timer.
    pub(super) fn update_game(&mut self, id: GameId, change: impl FnOnce(&mut LiveGame, &mut Context)) {
        let Some(game) = self.games.running.get_mut(&id) else { return };
        let (lobby, context, settings) = (&mut self.lobby, &mut self.context, &self.settings);
        let _span = game.span().entered();
        if let Some(moment) = game.wake_at {
            self.games.timers.remove(&(moment, id));
        }
        change(game, context);
        if let Some((record, origin)) = game.take_loaded()
            && origin != GameOrigin::Record
            && let Some(why) = lobby.abort_reason(record, origin == GameOrigin::Challenge, settings, context)
        {
            info!("aborting a game that the bot could not decline: {why}");
            game.end(ResignReason::Declined);
        }
        game.advance(lobby.slots.is_thinking(id), context);
        lobby.slots.set(id, game.slot(context.now));
        lobby.slots.set_need(id, game.slot_needed_by());
        if game.is_under_way() {
            lobby.under_way(id);
        }
        self.games.scheduler.update(id, game.stream_need(context.now));
        if !game.is_done() {
            self.games.timers.extend(game.wake_at.map(|moment| (moment, id)));
        } else if let Some(status) = self
            .games
            .running
            .remove(&id)
            .and_then(|game| game.retire(&mut self.games.post_game_chat, context))
        {
            self.games.recent.truncate(RECENT_GAMES - 1);
            self.games.recent.push_front((id, status));
        }
        if let Some((opponent, profile)) = context.changed_profile.take() {
            self.games.running.values_mut().for_each(|game| game.adopt_profile(opponent, &profile));
        }
    }

    /// Advances one game that has something due, and says whether there was one.
    pub(super) fn step_games(&mut self) -> bool {
        let now = self.context.now;
        if let Some(&(_, id)) = self.games.timers.first().filter(|(moment, _)| *moment <= now) {
            self.advance_game(id);
        } else if let Some(change) =
            self.games.scheduler.next_change(self.settings.requests_per_minute.is_some(), now)
        {
            match change {
                StreamChange::Park(id) => self.update_game(id, LiveGame::park),
                StreamChange::Wake(id) => self.update_game(id, |game, _| game.wake()),
            }
        } else if let Some(id) = self.next_eviction() {
            info!(game = %id, "closing the longest idle game, because the bot has too many games");
            self.update_game(id, |game, _| game.evict());
        } else if now >= self.games.resume_delay_ends
            && let Some(id) = self.lobby.slots.grant(&self.settings.challenges)
        {
            self.advance_game(id);
        } else {
            return false;
        }
        true
    }

    /// The game to close, if there are more without a clock than the bot can track.
    fn next_eviction(&self) -> Option<GameId> {
        let excess = self.lobby.slots.clockless().saturating_sub(most_clockless_games(&self.settings));
        if excess == 0 {
            return None;
        }
        let now = self.context.now;
        let evictable =
            self.games.running.iter().filter_map(|(&id, game)| Some((game.evictable_silence(now)?, id)));
        let (closing, open): (Vec<_>, Vec<_>) =
            evictable.partition(|(_, id)| self.games.running[id].is_evicted());
        open.into_iter().max().filter(|_| closing.len() < excess).map(|(_, id)| id)
    }
}
