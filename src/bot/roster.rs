//! The running games: which exist, whose deadline is next, and whether the server lists the same.
//!
//! An event touches one game, so its cost does not depend on how many are running.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tracing::{debug, info};

use super::context::Context;
use super::game::{Afterwords, LiveGame, Origin};
use super::lobby::{Lobby, SPARE_GAMES, Seat, most_clockless_games};
use super::rota::{Rota, Shift};
use super::time::{next_after, seconds};
use super::{GameStatus, Record, ResignReason, Settings, Time};
use crate::wire::{Account, GameId, GameInfo, Status};

/// How often the games are compared with the server's list ...
const RECONCILE: Duration = seconds(240);
/// ... and how often while some have no stream.
const RECONCILE_PARKED: Duration = seconds(60);
/// A list this long may have been cut short.
const LIST_CAP: usize = 50;
/// How many finished games are remembered, so that a stale listing does not start one again.
const RECENT_GAMES: usize = 256;
/// Time for the resumed games to load, so that the most urgent of them thinks first.
const ROLL_CALL: Duration = seconds(1);

/// The rest of the bot, as far as a game concerns it.
pub(super) struct Surroundings<'a> {
    pub account: &'a Arc<Account>,
    pub settings: &'a Arc<Settings>,
    pub lobby: &'a mut Lobby,
    pub context: &'a mut Context,
}

pub(super) struct Roster {
    games: HashMap<GameId, LiveGame>,
    /// The latest games that their streams showed to be over, and how they ended.
    recent: VecDeque<(GameId, Status)>,
    pub afterwords: Afterwords,
    /// When each game next wants to be advanced.
    alarms: BTreeSet<(Time, GameId)>,
    rota: Rota,
    listed_at: Time,
    /// When the list is wanted sooner than usual.
    list_by: Option<Time>,
    roll_call_ends: Time,
}

impl Roster {
    pub fn new(now: Time) -> Self {
        Self {
            games: HashMap::new(),
            afterwords: Afterwords::default(),
            recent: VecDeque::new(),
            alarms: BTreeSet::new(),
            rota: Rota::default(),
            listed_at: now,
            list_by: None,
            roll_call_ends: now,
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
    pub fn resume(&mut self, mut unfinished: Vec<Record>, around: &mut Surroundings) {
        unfinished.sort_by_key(|record| record.last_clock().unwrap_or(Duration::MAX));
        for record in unfinished {
            self.roll_call_ends = around.context.now + ROLL_CALL;
            let clock = record.clock.map(|clock| record.last_clock().unwrap_or(clock.initial));
            self.follow(record.id, Seat::of_record(&record), clock, Some(record), around);
        }
    }

    /// The event stream, live since `opened`, says that a game is running, as it does at every opening.
    pub fn announced(&mut self, game: &GameInfo, opened: Option<Time>, around: &mut Surroundings) {
        let now = around.context.now;
        // Those that come in a batch with the stream's opening are resumed games.
        let is_new = !self.has(game.game_id) && !around.lobby.slots.holds(game.game_id);
        if is_new && opened.is_some_and(|opened| now - opened < ROLL_CALL) {
            self.roll_call_ends = now + ROLL_CALL;
        }
        self.listed(game, around);
    }

    /// Starts the games that we had missed. Absence from the list only prompts a look at a game's stream.
    pub fn reconcile(&mut self, listing: &[GameInfo], around: &mut Surroundings) {
        if listing.len() < LIST_CAP {
            let listed: HashSet<GameId> = listing.iter().map(|game| game.game_id).collect();
            for id in self.ids().into_iter().filter(|id| !listed.contains(id)) {
                self.check(id, None, around);
            }
        } else if listing.last().is_some_and(|game| !game.is_my_turn) {
            // The most urgent games are listed first.
            self.rota.vouch_for_dormant(around.context.now);
        }
        listing.iter().for_each(|game| self.listed(game, around));
    }

    /// Follows the game of an accepted challenge, although the server has not announced it.
    pub fn assume_started(&mut self, id: GameId, seat: Seat, around: &mut Surroundings) {
        self.follow(id, seat, None, None, around);
    }

    /// Has the list fetched by `moment`.
    pub fn list_by(&mut self, moment: Time) {
        self.list_by = Some(self.list_by.map_or(moment, |earlier| earlier.min(moment)));
    }

    fn listed(&mut self, info: &GameInfo, around: &mut Surroundings) {
        let (id, seat, now) = (info.game_id, Seat::of_listing(info), around.context.now);
        let left = info.seconds_left.map(|left| seconds(left.into()));
        let limits = &around.settings.challenges;
        if !self.has(id) && self.ending_of(id).is_none() {
            if self.games.len() >= limits.max_games + limits.max_correspondence + SPARE_GAMES {
                return debug!(game = %id, "too many games to follow another");
            }
            around.lobby.note_color(info, around.settings, now);
            self.follow(id, seat, left.filter(|_| seat.real_time), None, around);
        }
        // A game with a clock moves faster than the list, and watches its own stream.
        let Some(game) = self.games.get(&id).filter(|game| !game.is_real_time()) else { return };
        let flag = left.filter(|_| info.is_my_turn).map(|left| now + left);
        match (game.status(now).map(|status| status.our_turn), info.is_my_turn) {
            (Some(false), false) => self.rota.vouch(id, now),
            (Some(false), true) => self.check(id, flag, around),
            (None, true) => self.rota.call(id, flag, now),
            (None, false) | (Some(true), _) => {}
        }
    }

    /// Asks a game's own stream how the game stands.
    fn check(&mut self, id: GameId, flag: Option<Time>, around: &mut Surroundings) {
        self.rota.call(id, flag, around.context.now);
        self.visit(id, around, LiveGame::check);
    }

    fn follow(
        &mut self,
        id: GameId,
        seat: Seat,
        clock: Option<Duration>,
        record: Option<Record>,
        around: &mut Surroundings,
    ) {
        let held = around.lobby.started(id, seat, around.settings, around.context);
        let origin = match (held, &record) {
            (Some(_), _) => Origin::Challenge,
            (None, Some(_)) => Origin::Record,
            (None, None) if around.context.now < self.roll_call_ends => Origin::Running,
            (None, None) => Origin::Announced,
        };
        // Until its stream shows otherwise, a resumed game without a clock keeps nobody out.
        let seat = held.unwrap_or(Seat { idle: !seat.real_time, ..seat });
        let (account, settings) = (Arc::clone(around.account), Arc::clone(around.settings));
        let mut game = LiveGame::new(id, (seat, origin), record, account, settings, around.context);
        if !seat.real_time && around.settings.requests_per_minute.is_some() {
            game.park(around.context);
        }
        self.games.insert(id, game);
        self.visit(id, around, |game, context| game.expect_clock(clock, context.now));
    }

    /// Lets `change` tell a game something, advances the game, and books what it needs next.
    pub fn visit(
        &mut self,
        id: GameId,
        around: &mut Surroundings,
        change: impl FnOnce(&mut LiveGame, &mut Context),
    ) {
        let Some(game) = self.games.get_mut(&id) else { return };
        let Surroundings { lobby, context, settings, .. } = around;
        let _span = game.span().entered();
        if let Some(moment) = game.alarm {
            self.alarms.remove(&(moment, id));
        }
        change(game, context);
        if let Some((record, origin)) = game.take_loaded()
            && origin != Origin::Record
            && let Some(why) = lobby.objection_to_game(record, origin == Origin::Challenge, settings, context)
        {
            info!("aborting a game that the bot could not decline: {why}");
            game.end(ResignReason::Declined);
        }
        game.advance(lobby.slots.is_thinking(id), context);
        lobby.slots.set(id, game.seat(context.now));
        lobby.slots.set_need(id, game.slot_needed_by());
        if game.is_under_way() {
            lobby.under_way(id);
        }
        self.rota.update(id, game.standing(context.now));
        if !game.is_done() {
            self.alarms.extend(game.alarm.map(|moment| (moment, id)));
        } else if let Some(status) = self.games.remove(&id).and_then(|game| game.retire(&mut self.afterwords))
        {
            self.recent.truncate(RECENT_GAMES - 1);
            self.recent.push_front((id, status));
        }
    }

    /// Advances one game that has something due, and says whether there was one.
    pub fn step(&mut self, around: &mut Surroundings) -> bool {
        let now = around.context.now;
        if let Some(&(_, id)) = self.alarms.first().filter(|(moment, _)| *moment <= now) {
            self.visit(id, around, |_, _| {});
        } else if let Some(shift) = self.rota.next_shift(around.settings.requests_per_minute.is_some(), now) {
            match shift {
                Shift::Park(id) => self.visit(id, around, LiveGame::park),
                Shift::Wake(id) => self.visit(id, around, |game, _| game.wake()),
            }
        } else if let Some(id) = self.next_eviction(around) {
            info!(game = %id, "closing the longest idle game, since there are too many to follow");
            self.visit(id, around, LiveGame::evict);
        } else if now >= self.roll_call_ends
            && let Some(id) = around.lobby.slots.grant(&around.settings.challenges)
        {
            self.visit(id, around, |_, _| {});
        } else {
            return false;
        }
        true
    }

    /// The game to close, if there are more without a clock than can be followed.
    fn next_eviction(&self, around: &Surroundings) -> Option<GameId> {
        let excess = around.lobby.slots.clockless().saturating_sub(most_clockless_games(around.settings));
        if excess == 0 {
            return None;
        }
        let now = around.context.now;
        let evictable = self.games.iter().filter_map(|(&id, game)| Some((game.evictable_silence(now)?, id)));
        let (closing, open): (Vec<_>, Vec<_>) = evictable.partition(|(_, id)| self.games[id].is_evicted());
        open.into_iter().max().filter(|_| closing.len() < excess).map(|(_, id)| id)
    }

    /// Asks for the list when that is due.
    pub fn advance(&mut self, connected: bool, context: &mut Context) {
        // A parked game is watched by the list alone, whatever has become of the event stream.
        if (connected || self.rota.has_parked()) && context.now >= self.next_list() {
            (self.listed_at, self.list_by) = (context.now, None);
            context.list_games();
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let game = self.alarms.first().map(|&(moment, _)| moment);
        next_after(now, [game, self.rota.deadline(now), Some(self.next_list()), Some(self.roll_call_ends)])
    }

    fn next_list(&self) -> Time {
        let usual = self.listed_at + if self.rota.has_parked() { RECONCILE_PARKED } else { RECONCILE };
        self.list_by.map_or(usual, |sooner| sooner.min(usual))
    }
}
