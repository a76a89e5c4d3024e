//! The [`Hub`] itself. It runs each change through the same steps: decide, store, apply in memory, broadcast.

use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rusqlite::Connection;
use tracing::{debug, warn};

use super::broadcaster::Broadcaster;
use super::colors;
use super::events::{ChallengeOutcome, HubEvent};
use super::games::Games;
use super::lobby::{AcceptResult, ChallengeRequest, Lobby};
use super::snapshot::Snapshot;
use super::streams::StreamOpener;
use super::subscribers::{Subscribers, Subscription, Topic, Viewer};
use super::timers::Timers;
use crate::server::auth::Caller;
use crate::server::domain::{
    Account, Action, ActionResult, ApiError, COLORS, Challenge, Expiry, HostedGame, Timestamp,
};
use crate::server::settings::Limits;
use crate::server::storage::{self, Writer, in_transaction, relations, site};
use crate::server::view::{self, line};
use crate::wire::{self, ChallengeStatus, ColorChoice, DeclineReason, GameId, UserId};

/// Owns the running games, the lobby, the open streams and the database writer.
pub struct Hub {
    games: Games,
    lobby: Lobby,
    subscribers: Subscribers,
    broadcaster: Broadcaster,
    writer: Writer,
    timers: Timers,
    limits: Limits,
    site: String,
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

    /// Creates a challenge, or starts the game at once if a matching challenge is waiting. Also returns a
    /// stream if the request keeps the challenge open.
    pub fn challenge(
        &mut self,
        caller: &Caller,
        challenge_request: ChallengeRequest,
    ) -> Result<(wire::Challenge, Option<Subscription>), ApiError> {
        let (owner, now) = (&caller.account, self.timers.now());
        let challenge =
            challenge_request.challenge(self.unused_id()?, owner, self.limits.guest_absence, now)?;
        if let Some(target) = challenge.target() {
            self.check_not_blocked(owner.id, target.id)?;
        }
        self.check_game_limit(caller, None)?;
        self.lobby.check_challenge_rate(owner, now)?;
        let challenge = match challenge.target() {
            Some(target) => self.with_due_color(&challenge, target)?,
            None => challenge,
        };
        let pairs = |it: &&Challenge| {
            it.pairs_with(&challenge) && self.check_not_blocked(owner.id, it.owner.id).is_ok()
        };
        let counterpart = self.lobby.active(&self.subscribers).find(pairs).cloned();

        let held = challenge.expiry == Expiry::WhileConnected;
        if let Some(waiting) = counterpart {
            let waiting = self.with_due_color(&waiting, owner)?;
            self.start_game(waiting.game(waiting.owner.clone(), owner.clone(), challenge.color_choice, now))?;
            let mut shown =
                view::challenge::directed(&Challenge { id: waiting.id, ..challenge }, "out", &self.site);
            shown.status = ChallengeStatus::Accepted;
            shown.final_color = self.games.get(waiting.id).and_then(|game| game.side_of(owner.id));
            let lines = vec![line(&shown), line(&serde_json::json!({"done": "accepted"}))];
            return Ok((shown, held.then(|| Subscription::finished(lines))));
        }
        let shown = view::challenge::directed(&challenge, "out", &self.site);
        let subscription = held.then(|| self.streams().challenge_stream(caller, challenge.id)).transpose()?;
        self.publish(challenge)?;
        let subscription = subscription
            .map(|subscription| Subscription { initial_lines: vec![line(&shown)], ..subscription });
        Ok((shown, subscription))
    }

    /// Accepts a challenge. This starts the game, or takes the first seat of an open challenge that has no
    /// player yet.
    pub fn accept(&mut self, caller: &Caller, id: GameId, color_choice: ColorChoice) -> Result<(), ApiError> {
        let accepter = &caller.account;
        let challenge =
            self.lobby.find(id, &self.subscribers, |it| it.is_for(accepter.id) || it.target().is_none())?;
        self.check_game_limit(caller, Some(id))?;
        self.check_not_blocked(accepter.id, challenge.challenger.as_ref().unwrap_or(&challenge.owner).id)?;
        // A challenge to a named opponent has already shown them their colour, so the colour must not change.
        let challenge = if challenge.target().is_some() {
            challenge.clone()
        } else {
            self.with_due_color(challenge, accepter)?
        };
        match Lobby::preview_accept(&challenge, accepter, color_choice, self.timers.now())? {
            AcceptResult::Game(game) => self.start_game(*game),
            AcceptResult::FirstSeatTaken(challenge) => self.publish(*challenge),
            AcceptResult::AlreadySeated => Ok(()),
        }
    }

    pub fn decline(&mut self, user: UserId, id: GameId, reason: DeclineReason) -> Result<(), ApiError> {
        self.lobby.find(id, &self.subscribers, |challenge| challenge.is_for(user))?;
        self.resolve(id, ChallengeOutcome::Declined(reason))
    }

    /// Cancels a challenge. If the challenge has just been accepted, aborts its game instead. A player who
    /// has joined somebody else's open challenge gives up their seat.
    pub fn cancel(&mut self, user: UserId, id: GameId) -> Result<(), ApiError> {
        if self.games.get(id).is_some() {
            return self.apply_action(user, id, &Action::Abort).map(drop);
        }
        let challenge = self.lobby.find(id, &self.subscribers, |challenge| challenge.is_from(user))?.clone();
        if challenge.owner.id == user {
            self.resolve(id, ChallengeOutcome::Canceled)
        } else {
            self.free_first_seat(challenge)
        }
    }

    /// Cancels an account's challenges, declines the challenges sent to it, and frees its seats in open
    /// challenges.
    pub fn withdraw_from_lobby(&mut self, user: UserId) -> Result<(), ApiError> {
        let involved = self.lobby.all().filter(|it| it.is_from(user) || it.is_for(user));
        for challenge in involved.cloned().collect::<Vec<_>>() {
            if challenge.owner.id == user {
                self.resolve(challenge.id, ChallengeOutcome::Canceled)?;
            } else if challenge.is_for(user) {
                self.resolve(challenge.id, ChallengeOutcome::Declined(DeclineReason::default()))?;
            } else {
                self.free_first_seat(challenge)?;
            }
        }
        Ok(())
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

    fn start_game(&mut self, mut game: HostedGame) -> Result<(), ApiError> {
        // Reload the players, since their ratings may have changed while the challenge waited.
        for side in COLORS {
            let player = &mut game.players[side];
            let stored = self.writer.read(|db| storage::accounts::by_id(db, player.id))?;
            *player = stored.filter(|account| !account.banned).ok_or(ApiError::NotFound("user"))?;
        }
        game.created_at = self.date();
        game.last_move_at = Some(game.created_at);
        self.write(|db| storage::games::add(db, &game))?;
        debug!(game = %game.id, white = %game.players.white.id, black = %game.players.black.id, "game started");
        let settled = self
            .lobby
            .resolve(game.id, ChallengeOutcome::Accepted)
            .into_iter()
            .chain(self.lobby.cancel_seeks_of_players(&game));
        let started = self.games.start(game, self.timers.now());
        [started].into_iter().chain(settled).for_each(|event| self.announce(event));
        Ok(())
    }

    fn publish(&mut self, challenge: Challenge) -> Result<(), ApiError> {
        // Call `write` even for a challenge that is not stored, so that it is refused while the database
        // cannot store its game.
        let lasting = challenge.is_worth_storing(self.timers.now());
        // The hub's time is reset to the wall clock at the next start, so store the expiry as a wall-clock
        // time.
        let mut stored = challenge.clone();
        if let Expiry::At(end) = &mut stored.expiry {
            *end = self.timers.date_of(*end);
        }
        self.write(|db| if lasting { storage::challenges::save(db, &stored) } else { Ok(()) })?;
        let event = self.lobby.publish(challenge);
        self.announce(event);
        Ok(())
    }

    fn free_first_seat(&mut self, challenge: Challenge) -> Result<(), ApiError> {
        let seated = challenge.challenger.as_ref().map(|account| account.id);
        self.publish(Challenge { challenger: None, color_choice: ColorChoice::Random, ..challenge })?;
        // The player is no longer a party to the challenge, so publishing it has not updated their pages.
        if let Some(user) = seated {
            self.announce(HubEvent::AccountChanged(user));
        }
        Ok(())
    }

    /// Ends a challenge. If its stored row cannot be deleted, the challenge stays open, since the next start
    /// would restore it anyway.
    fn resolve(&mut self, id: GameId, outcome: ChallengeOutcome) -> Result<(), ApiError> {
        if self.writer.read(|db| storage::challenges::exists(db, id))? {
            self.writer.write(|db| storage::challenges::remove(db, id))?;
        }
        if let Some(event) = self.lobby.resolve(id, outcome) {
            self.announce(event);
        }
        Ok(())
    }

    /// Refuses a caller who is at their limit of games and challenges. The challenge `except` is not counted.
    fn check_game_limit(&self, caller: &Caller, except: Option<GameId>) -> Result<(), ApiError> {
        let (user, max) = (caller.account.id, self.limits.max_games(caller));
        let challenges =
            self.lobby.active(&self.subscribers).filter(|it| it.is_from(user) && Some(it.id) != except);
        if !caller.exempt && self.games.count_of(user) + challenges.count() >= max {
            return Err(ApiError::too_many("games and challenges at once", max, "Finish one first"));
        }
        Ok(())
    }

    /// A copy of the challenge, with the colour that the challenger is due against `other`.
    fn with_due_color(&self, challenge: &Challenge, other: &Account) -> Result<Challenge, ApiError> {
        let due = self.writer.read(|db| colors::due(db, challenge, other))?;
        Ok(Challenge { default_color: due.unwrap_or(challenge.default_color), ..challenge.clone() })
    }

    fn check_not_blocked(&self, one: UserId, other: UserId) -> Result<(), ApiError> {
        let apart = self.writer.read(|db| relations::either_blocks(db, one, other))?;
        if apart { Err(ApiError::invalid("One of you has blocked the other")) } else { Ok(()) }
    }

    fn unused_id(&self) -> Result<GameId, ApiError> {
        loop {
            let text: String = (0..8).map(|_| fastrand::alphanumeric()).collect();
            let id = text.parse().map_err(|_| ApiError::Internal)?;
            if self.lobby.all().all(|it| it.id != id)
                && !self.writer.read(|db| storage::games::exists(db, id))?
            {
                return Ok(id);
            }
        }
    }
}

/// Stores when each game's current turn began, together with the heartbeat from which a restart computes the
/// time used.
fn store_turns(db: &Connection, games: &Games, now: Timestamp) -> rusqlite::Result<()> {
    games.all().try_for_each(|game| storage::games::update_turn_start(db, game))?;
    site::heartbeat(db, now)
}
