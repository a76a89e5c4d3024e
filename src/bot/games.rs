//! The set of running games: which exist, whose deadline is next, and whether the server lists the same ones.
//!
//! An event touches one game, so its cost does not depend on how many are running.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tracing::{debug, info};

use super::context::Context;
use super::game::{GameOrigin, LiveGame, PostGameChat};
use super::lobby::{Lobby, SPARE_GAMES, SlotUsage, most_clockless_games};
use super::streams::scheduler::{StreamChange, StreamScheduler};
use super::time::{next_after, seconds};
use super::{GameStatus, Record, ResignReason, Settings, Time};
use crate::wire::{Account, GameId, GameInfo, Status};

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

/// The parts of the bot outside `Games` that a game needs while it is advanced.
pub(super) struct GamesEnv<'a> {
    pub account: &'a Arc<Account>,
    pub settings: &'a Arc<Settings>,
    pub lobby: &'a mut Lobby,
    pub context: &'a mut Context,
}

/// All running games, and the timers that say when to advance each.
pub(super) struct Games {
    games: HashMap<GameId, LiveGame>,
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
            games: HashMap::new(),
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
        self.games.len()
    }

    pub fn has(&self, id: GameId) -> bool {
        self.games.contains_key(&id)
    }

    pub fn ids(&self) -> BTreeSet<GameId> {
        self.games.keys().copied().collect()
    }

    /// How a game ended, if that was lately and its stream showed it.
    pub fn ending_of(&self, id: GameId) -> Option<Status> {
        self.recent.iter().find(|(recent, _)| *recent == id).map(|&(_, status)| status)
    }

    /// Whether a game that the event stream has reported over is still waiting for its final state.
    pub fn awaits_an_ending(&self) -> bool {
        self.games.values().any(LiveGame::is_ending)
    }

    pub fn may_resign(&self, id: GameId) -> bool {
        self.games.get(&id).is_none_or(LiveGame::may_resign)
    }

    /// Whether another instance seems to have taken the streams.
    pub fn is_taken_over(&self) -> bool {
        self.games.values().any(LiveGame::is_taken_over)
    }

    pub fn status_of(&self, id: GameId, now: Time) -> Option<GameStatus> {
        self.games.get(&id)?.status(now)
    }

    /// The games that have been loaded, by id.
    pub fn statuses(&self, now: Time) -> Vec<GameStatus> {
        let mut games: Vec<GameStatus> = self.games.values().filter_map(|game| game.status(now)).collect();
        games.sort_by_key(|game| game.id);
        games
    }

    /// Takes up the games of an earlier run, shortest clock first.
    pub fn resume(&mut self, mut unfinished: Vec<Record>, env: &mut GamesEnv) {
        unfinished.sort_by_key(|record| record.last_clock().unwrap_or(Duration::MAX));
        for record in unfinished {
            self.resume_delay_ends = env.context.now + RESUME_DELAY;
            let clock = record.clock.map(|clock| record.last_clock().unwrap_or(clock.initial));
            self.track(record.id, SlotUsage::of_record(&record), clock, Some(record), env);
        }
    }

    /// Handles a `gameStart` from the event stream, which went live at `opened`. A new stream repeats this for
    /// every running game.
    pub fn announced(&mut self, game: &GameInfo, opened: Option<Time>, env: &mut GamesEnv) {
        let now = env.context.now;
        // Games announced right after the stream opens were already running.
        let is_new = !self.has(game.game_id) && !env.lobby.slots.holds(game.game_id);
        if is_new && opened.is_some_and(|opened| now - opened < RESUME_DELAY) {
            self.resume_delay_ends = now + RESUME_DELAY;
        }
        self.listed(game, env);
    }

    /// Starts tracking the listed games that we had missed. A game that is missing from the list only has its
    /// stream checked.
    pub fn reconcile(&mut self, listing: &[GameInfo], env: &mut GamesEnv) {
        if listing.len() < LIST_CAP {
            let listed: HashSet<GameId> = listing.iter().map(|game| game.game_id).collect();
            for id in self.ids().into_iter().filter(|id| !listed.contains(id)) {
                self.check(id, None, env);
            }
        } else if listing.last().is_some_and(|game| !game.is_my_turn) {
            // The most urgent games are listed first.
            self.scheduler.confirm_dormant_games(env.context.now);
        }
        listing.iter().for_each(|game| self.listed(game, env));
    }

    /// Follows the game of an accepted challenge, although the server has not announced it.
    pub fn assume_started(&mut self, id: GameId, slot: SlotUsage, env: &mut GamesEnv) {
        self.track(id, slot, None, None, env);
    }

    /// Makes sure that the server's list of games is fetched by `moment`.
    pub fn list_by(&mut self, moment: Time) {
        self.list_by = Some(self.list_by.map_or(moment, |earlier| earlier.min(moment)));
    }

    fn listed(&mut self, info: &GameInfo, env: &mut GamesEnv) {
        let (id, slot, now) = (info.game_id, SlotUsage::of_listing(info), env.context.now);
        let left = info.seconds_left.map(|left| seconds(left.into()));
        let limits = &env.settings.challenges;
        if !self.has(id) && self.ending_of(id).is_none() {
            if self.games.len() >= limits.max_games + limits.max_correspondence + SPARE_GAMES {
                return debug!(game = %id, "too many games to follow another");
            }
            env.lobby.note_color(info, env.settings, now);
            self.track(id, slot, left.filter(|_| slot.real_time), None, env);
        }
        // A real-time game moves faster than the list is updated, and always has its own stream.
        let Some(game) = self.games.get(&id).filter(|game| !game.is_real_time()) else { return };
        let flag = left.filter(|_| info.is_my_turn).map(|left| now + left);
        match (game.status(now).map(|status| status.our_turn), info.is_my_turn) {
            (Some(false), false) => self.scheduler.confirm_no_move(id, now),
            (Some(false), true) => self.check(id, flag, env),
            (None, true) => self.scheduler.check_now(id, flag, now),
            (None, false) | (Some(true), _) => {}
        }
    }

    /// Reopens a game's stream to get its current state. `flag` is when the bot's time runs out, if it is to
    /// move.
    fn check(&mut self, id: GameId, flag: Option<Time>, env: &mut GamesEnv) {
        self.scheduler.check_now(id, flag, env.context.now);
        self.update_game(id, env, LiveGame::check);
    }

    fn track(
        &mut self,
        id: GameId,
        slot: SlotUsage,
        clock: Option<Duration>,
        record: Option<Record>,
        env: &mut GamesEnv,
    ) {
        let held = env.lobby.started(id, slot, env.settings, env.context);
        let origin = match (held, &record) {
            (Some(_), _) => GameOrigin::Challenge,
            (None, Some(_)) => GameOrigin::Record,
            (None, None) if env.context.now < self.resume_delay_ends => GameOrigin::Running,
            (None, None) => GameOrigin::Announced,
        };
        // Until its stream shows otherwise, a resumed game without a clock counts as idle and blocks no new
        // games.
        let slot = held.unwrap_or(SlotUsage { idle: !slot.real_time, ..slot });
        let (account, settings) = (Arc::clone(env.account), Arc::clone(env.settings));
        let mut game = LiveGame::new(id, (slot, origin), record, account, settings, env.context);
        if !slot.real_time && env.settings.requests_per_minute.is_some() {
            game.park(env.context);
        }
        self.games.insert(id, game);
        self.update_game(id, env, |game, context| game.expect_clock(clock, context.now));
    }

    /// Applies `change` to a game, advances the game, and updates its slot, its stream priority and its timer.
    pub fn update_game(
        &mut self,
        id: GameId,
        env: &mut GamesEnv,
        change: impl FnOnce(&mut LiveGame, &mut Context),
    ) {
        let Some(game) = self.games.get_mut(&id) else { return };
        let GamesEnv { lobby, context, settings, .. } = env;
        let _span = game.span().entered();
        if let Some(moment) = game.wake_at {
            self.timers.remove(&(moment, id));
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
        self.scheduler.update(id, game.stream_need(context.now));
        if !game.is_done() {
            self.timers.extend(game.wake_at.map(|moment| (moment, id)));
        } else if let Some(status) =
            self.games.remove(&id).and_then(|game| game.retire(&mut self.post_game_chat))
        {
            self.recent.truncate(RECENT_GAMES - 1);
            self.recent.push_front((id, status));
        }
    }

    /// Advances one game that has something due, and says whether there was one.
    pub fn step(&mut self, env: &mut GamesEnv) -> bool {
        let now = env.context.now;
        if let Some(&(_, id)) = self.timers.first().filter(|(moment, _)| *moment <= now) {
            self.update_game(id, env, |_, _| {});
        } else if let Some(change) =
            self.scheduler.next_change(env.settings.requests_per_minute.is_some(), now)
        {
            match change {
                StreamChange::Park(id) => self.update_game(id, env, LiveGame::park),
                StreamChange::Wake(id) => self.update_game(id, env, |game, _| game.wake()),
            }
        } else if let Some(id) = self.next_eviction(env) {
            info!(game = %id, "closing the longest idle game, since there are too many to follow");
            self.update_game(id, env, LiveGame::evict);
        } else if now >= self.resume_delay_ends
            && let Some(id) = env.lobby.slots.grant(&env.settings.challenges)
        {
            self.update_game(id, env, |_, _| {});
        } else {
            return false;
        }
        true
    }

    /// The game to close, if there are more without a clock than can be followed.
    fn next_eviction(&self, env: &GamesEnv) -> Option<GameId> {
        let excess = env.lobby.slots.clockless().saturating_sub(most_clockless_games(env.settings));
        if excess == 0 {
            return None;
        }
        let now = env.context.now;
        let evictable = self.games.iter().filter_map(|(&id, game)| Some((game.evictable_silence(now)?, id)));
        let (closing, open): (Vec<_>, Vec<_>) = evictable.partition(|(_, id)| self.games[id].is_evicted());
        open.into_iter().max().filter(|_| closing.len() < excess).map(|(_, id)| id)
    }

    /// Requests the server's list of games when that is due.
    pub fn advance(&mut self, connected: bool, context: &mut Context) {
        // Only the list shows the moves of a game without a stream, so it is needed even while the event stream
        // is down.
        if (connected || self.scheduler.has_parked()) && context.now >= self.next_list() {
            (self.listed_at, self.list_by) = (context.now, None);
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
