//! The [`Hub`] itself. It runs each change through the same steps: decide, store, apply in memory, broadcast.

use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rusqlite::Connection;
use tracing::{debug, warn};

use super::broadcaster::Broadcaster;
use super::events::{ChallengeOutcome, HubEvent};
use super::games::Games;
use super::lobby::Lobby;
use super::snapshot::Snapshot;
use super::streams::StreamOpener;
use super::subscribers::{Subscribers, Subscription, Topic, Viewer};
use super::timers::Timers;
use crate::server::auth::Caller;
use crate::server::domain::{Action, ActionResult, ApiError, COLORS, HostedGame, Timestamp};
use crate::server::settings::Limits;
use crate::server::storage::{self, Writer, in_transaction, site};
use crate::wire::{GameId, UserId};

/// Owns the running games, the lobby, the open streams and the database writer.
pub struct Hub {
    pub(super) games: Games,
    pub(super) lobby: Lobby,
    pub(super) subscribers: Subscribers,
    broadcaster: Broadcaster,
    pub(super) writer: Writer,
    pub(super) timers: Timers,
    pub(super) limits: Limits,
    pub(super) site: String,
    /// Whether the streams were last told that the clocks are paused.
    paused: bool,
}

impl Hub {
    /// Resumes the games and challenges that were open when the server last stopped.
    pub fn new(mut writer: Writer, limits: Limits, site: String, now: Timestamp) -> Result<Self, ApiError> {
        let health = writer.health().clone();
        let (running, challenges) = writer.write(|db| {
            site::start(db, now)?;
            Ok((storage::games::running(db, &health)?, storage::challenges::all(db, &health)?))
        })?;
        let mut games = Games::default();
        for game in running {
            games.start(game, now);
        }
        let (lobby, mut timers) = (Lobby::new(challenges), Timers::new(now));
        timers.wake_by(now);
        let subscribers = Subscribers::default();
        let broadcaster = Broadcaster::default();
        Ok(Self { games, lobby, subscribers, broadcaster, writer, timers, limits, site, paused: false })
    }

    pub fn reconfigure(&mut self, limits: Limits, site: String) {
        self.limits = limits;
        self.site = site;
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        let Self { games, lobby, limits, site, paused, .. } = self;
        Snapshot { games, lobby, limits, site, now: self.timers.now(), paused: *paused }
    }

    pub fn streams(&mut self) -> StreamOpener<'_> {
        let Self { games, lobby, limits, site, paused, subscribers, broadcaster, timers, .. } = self;
        StreamOpener {
            subscribers,
            broadcaster,
            snapshot: Snapshot { games, lobby, limits, site, now: timers.now(), paused: *paused },
        }
    }

    /// The current wall-clock time. Use this for dates that are stored or shown, and [`Snapshot::now`] to
    /// measure durations.
    pub fn date(&self) -> Timestamp {
        self.timers.date_of(self.timers.now())
    }

    /// Writes to the database. Every game waits meanwhile, so `work` must be quick.
    pub fn write<T>(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, ApiError> {
        self.recover();
        self.writer.write(work)
    }

    /// Reads on the hub's own connection, for data that must be consistent with the streams. Every game waits
    /// meanwhile, so `work` must be quick.
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, ApiError> {
        self.writer.read(work)
    }

    /// Charges an account's games and challenges to the address that it has connected from. Addresses are not
    /// stored, so this is also how they become known again after a restart.
    pub fn note_address(&mut self, user: UserId, address: Option<IpAddr>) {
        if let Some(address) = address {
            self.lobby.note_address(user, address, &self.games);
        }
    }

    /// Opens a running game's stream for one of its players.
    pub fn open_game_stream(
        &mut self,
        caller: &Caller,
        id: GameId,
        client: &str,
    ) -> Result<Subscription, ApiError> {
        let subscription = self.streams().game_stream(caller, id, client)?;
        self.mark_present(caller.account.id, id);
        Ok(subscription)
    }

    pub fn open_page(
        &mut self,
        viewer: Viewer,
        games: &[GameId],
        lobby: bool,
    ) -> Result<Subscription, ApiError> {
        let user = viewer.user();
        let subscription = self.streams().page(viewer, games, lobby)?;
        if let Some(user) = user {
            for &id in games {
                self.mark_present(user, id);
            }
        }
        Ok(subscription)
    }

    /// Applies a player's action to a running game, and stores and broadcasts any change.
    pub fn apply_action(
        &mut self,
        user: UserId,
        id: GameId,
        action: &Action,
    ) -> Result<ActionResult, ApiError> {
        self.mark_present(user, id);
        let (game, result) =
            self.games.preview_action(id, user, action, self.limits.guest_absence, self.timers.now())?;
        if matches!(result, ActionResult::Changed | ActionResult::TimeExpired) {
            self.commit(game)?;
        }
        Ok(result)
    }

    /// Tells the built-in bot that its opponent got a hint, so that an adaptive level does not judge the
    /// player's skill by that move.
    pub fn hinted(&mut self, id: GameId, ply: usize, uci: String) {
        self.announce(HubEvent::Hinted { id, ply, uci });
    }

    /// Reloads an account after it or its tokens have changed. If it is banned, the next tick ends its games
    /// and challenges.
    pub fn refresh_account(&mut self, user: UserId) -> Result<(), ApiError> {
        let account = self.writer.read(|db| storage::accounts::by_id(db, user))?;
        let holder = |token| self.writer.read(|db| storage::tokens::holder(db, token)).ok().flatten();
        self.subscribers.refresh_account(user, |token| holder(token).filter(|account| !account.banned));
        self.games.refresh_account(user, account.as_ref());
        self.lobby.refresh_account(user, account.as_ref());
        self.announce(HubEvent::AccountChanged(user));
        self.timers.wake_by(self.timers.now());
        Ok(())
    }

    /// Does one step of deleting an account, and returns whether the account is gone. Its running games are
    /// forfeited first, so that their results count. Each tick also does one step of any unfinished deletion.
    pub fn erase(&mut self, user: UserId) -> Result<bool, ApiError> {
        for mut game in self.games.of(user).cloned().collect::<Vec<_>>() {
            if let Some(side) = game.side_of(user) {
                game.forfeit_removed_player(side, self.timers.now());
            }
            self.commit(game)?;
        }
        self.writer.write(|db| in_transaction(db, |db| storage::accounts::erase_step(db, user)))
    }

    pub(super) fn announce(&mut self, event: HubEvent) {
        let StreamOpener { subscribers, broadcaster, snapshot } = self.streams();
        broadcaster.announce(event, snapshot, subscribers);
    }

    pub(super) fn next_tick(&self) -> Timestamp {
        self.timers.next_tick()
    }

    /// Records that the wall clock shows `date` when the hub's monotonic time is `now`.
    pub(super) fn read_wall_clock(&mut self, now: Timestamp, date: Timestamp) {
        self.timers.read_wall_clock(now, date);
    }

    /// Advances the hub's time, and runs a tick if one is due. Time during which the server was stalled or
    /// could not write is not charged to any clock.
    pub(super) fn advance(&mut self, now: Timestamp) {
        let (passed, stalled) = self.timers.advance(now);
        if stalled || self.writer.is_failing() {
            self.games.postpone(passed);
            self.lobby.postpone(passed);
        }
        if stalled && !self.writer.is_failing() {
            warn!(
                "the server was stalled for {} s; that time is not taken from any player's clock",
                passed.as_secs()
            );
            let _ = self.writer.write(|db| in_transaction(db, |db| store_turns(db, &self.games, now)));
            self.announce(HubEvent::PauseChanged);
        }
        if self.timers.take_due_tick() {
            self.tick();
        }
    }

    /// Sends the updates that the last request or tick has left pending.
    pub(super) fn flush(&mut self) {
        if self.paused != self.writer.is_failing() {
            self.paused = !self.paused;
            self.announce(HubEvent::PauseChanged);
        }
        let StreamOpener { subscribers, broadcaster, snapshot } = self.streams();
        broadcaster.flush(snapshot, subscribers);
    }

    /// Stores the time up to which the clocks have run. A failure is ignored, since it only gives players
    /// some time back at the next start.
    pub(super) fn heartbeat(&mut self) {
        let _ = self.writer.write(|db| site::heartbeat(db, self.timers.now()));
    }

    /// Replaces a running game with a state that no action could have produced.
    #[cfg(test)]
    pub(super) fn replace_game_for_test(&mut self, game: HostedGame) {
        self.games.replace(game);
    }

    fn tick(&mut self) {
        self.writer.restore_if_deleted();
        self.recover();
        for user in self.writer.read(site::changes).unwrap_or_default() {
            let _ = self
                .writer
                .write(|db| site::forget_change(db, user))
                .and_then(|()| self.refresh_account(user));
        }
        for id in self.games.all().map(|game| game.id).collect::<Vec<_>>() {
            if catch_unwind(AssertUnwindSafe(|| self.check_game(id))).is_err() {
                self.writer.health().notice(format!(
                    "game {id} hit an internal error, and is suspended until the server restarts"
                ));
                let event = self.games.suspend(id);
                self.announce(event);
            }
        }
        for id in self.lobby.expired(&self.subscribers, self.timers.now()) {
            let _ = self.resolve(id, ChallengeOutcome::Canceled);
        }
        self.lobby.forget_addresses(&self.games);
        if let Ok(Some(user)) = self.writer.read(storage::accounts::next_removal) {
            let _ = self.erase(user);
        }
        let keep_alive = self.timers.take_due_keep_alive();
        if keep_alive {
            self.subscribers.keep_alive();
        }
        if self.timers.take_due_heartbeat(self.games.all().any(|game| game.clocks.is_real_time())) {
            self.heartbeat();
        }
        let StreamOpener { subscribers, broadcaster, snapshot } = self.streams();
        broadcaster.tick(keep_alive, snapshot, subscribers);
    }

    /// Updates the presence of one game's players, and ends the game if a time limit or an absence limit has
    /// expired.
    fn check_game(&mut self, id: GameId) {
        let Some(game) = self.games.get(id) else { return };
        let (deadline, players) = (game.deadline(), COLORS.map(|side| (side, game.players[side].id)));
        let (guest_absence, now) = (self.limits.guest_absence, self.timers.now());
        for (side, user) in players {
            let here = [Topic::PlayerGame(id), Topic::PageGame(id)]
                .iter()
                .any(|&it| self.subscribers.is_subscribed(it, user));
            let event = self.games.note_presence(id, side, here, guest_absence, now);
            if let Some(event) = event {
                self.announce(event);
            }
        }
        match self.games.overdue(id, guest_absence, now) {
            _ if self.writer.is_failing() => {}
            // If the commit fails, the writer has logged the error, and a later tick tries again.
            Some(game) => drop(self.commit(game)),
            None => self.timers.wake_by(deadline),
        }
    }

    /// If writes are failing, tests whether they work again, and if so stores the paused clocks.
    fn recover(&mut self) {
        if self.writer.is_failing() {
            self.writer.recover(|db| store_turns(db, &self.games, self.timers.now()));
        }
    }

    fn mark_present(&mut self, user: UserId, id: GameId) {
        let Ok((_, side)) = self.games.game_and_color(id, user) else { return };
        let event = self.games.note_presence(id, side, true, self.limits.guest_absence, self.timers.now());
        if let Some(event) = event {
            self.announce(event);
        }
    }

    fn commit(&mut self, mut game: HostedGame) -> Result<(), ApiError> {
        let date = self.date();
        if game.ending.is_some() || self.games.get(game.id).is_some_and(|before| before.ply() != game.ply()) {
            game.last_move_at = Some(date);
        }
        game.rating_diff = self.write(|db| storage::games::update(db, &game, date))?;
        match game.ending {
            Some(ending) => debug!(game = %game.id, status = %ending.status, "game over"),
            None => self.timers.wake_by(game.deadline()),
        }
        let event = self.games.replace(game);
        self.announce(event);
        Ok(())
    }
}

/// Stores when each game's current turn began, together with the heartbeat from which a restart computes the
/// time used.
fn store_turns(db: &Connection, games: &Games, now: Timestamp) -> rusqlite::Result<()> {
    games.all().try_for_each(|game| storage::games::update_turn_start(db, game))?;
    site::heartbeat(db, now)
}
