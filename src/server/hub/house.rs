//! The [`Hub`] itself. It runs each change through the same steps: decide, store, apply in memory, broadcast.

use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rusqlite::Connection;
use tracing::{debug, warn};

use super::audience::{Audience, Feed, Topic, Viewer};
use super::colors;
use super::games::Games;
use super::herald::Herald;
use super::lobby::{Acceptance, Lobby, Proposal};
use super::news::{Fate, News};
use super::pulse::Pulse;
use super::scene::Scene;
use super::streams::Entrance;
use crate::server::auth::Caller;
use crate::server::domain::{Account, Act, COLORS, Challenge, Effect, Life, Match, Moment, Refusal};
use crate::server::settings::Limits;
use crate::server::storage::{self, Writer, atomically, relations, site};
use crate::server::view::{self, line};
use crate::wire::{self, ChallengeStatus, ColorChoice, DeclineReason, GameId, UserId};

pub struct Hub {
    games: Games,
    lobby: Lobby,
    audience: Audience,
    herald: Herald,
    writer: Writer,
    pulse: Pulse,
    limits: Limits,
    site: String,
    /// Whether the streams were last told that the clocks are paused.
    paused: bool,
}

impl Hub {
    /// Resumes the games and challenges that were open when the server last stopped.
    pub fn new(mut writer: Writer, limits: Limits, site: String, now: Moment) -> Result<Self, Refusal> {
        let condition = writer.condition().clone();
        let (running, challenges) = writer.write(|db| {
            site::start(db, now)?;
            Ok((storage::games::running(db, &condition)?, storage::challenges::all(db, &condition)?))
        })?;
        let mut games = Games::default();
        running.into_iter().for_each(|game| drop(games.start(game, now)));
        let (lobby, mut pulse) = (Lobby::new(challenges), Pulse::new(now));
        pulse.wake_by(now);
        let (audience, herald) = Default::default();
        Ok(Self { games, lobby, audience, herald, writer, pulse, limits, site, paused: false })
    }

    pub fn reconfigure(&mut self, limits: Limits, site: String) {
        (self.limits, self.site) = (limits, site);
    }

    pub fn scene(&self) -> Scene<'_> {
        let Self { games, lobby, limits, site, paused, .. } = self;
        Scene { games, lobby, limits, site, now: self.pulse.now(), paused: *paused }
    }

    pub fn entrance(&mut self) -> Entrance<'_> {
        let Self { games, lobby, limits, site, paused, audience, herald, pulse, .. } = self;
        Entrance {
            audience,
            herald,
            scene: Scene { games, lobby, limits, site, now: pulse.now(), paused: *paused },
        }
    }

    /// The current wall-clock time. Use this for dates that are stored or shown, and [`Snapshot::now`] to
    /// measure durations.
    pub fn date(&self) -> Moment {
        self.pulse.date_of(self.pulse.now())
    }

    /// Writes to the database. Every game waits meanwhile, so `work` must be quick.
    pub fn write<T>(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Refusal> {
        self.recover();
        self.writer.write(work)
    }

    /// Reads on the hub's own connection, for data that must be consistent with the streams. Every game waits
    /// meanwhile, so `work` must be quick.
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Refusal> {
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
    pub fn follow(&mut self, caller: &Caller, id: GameId, client: &str) -> Result<Feed, Refusal> {
        let feed = self.entrance().board(caller, id, client)?;
        self.greet(caller.account.id, id);
        Ok(feed)
    }

    pub fn open_page(&mut self, viewer: Viewer, games: &[GameId], lobby: bool) -> Result<Feed, Refusal> {
        let user = viewer.user();
        let feed = self.entrance().page(viewer, games, lobby)?;
        user.into_iter().for_each(|user| games.iter().for_each(|&id| self.greet(user, id)));
        Ok(feed)
    }

    /// Applies a player's action to a running game, and stores and broadcasts any change.
    pub fn act(&mut self, user: UserId, id: GameId, act: &Act) -> Result<Effect, Refusal> {
        self.greet(user, id);
        let (game, effect) =
            self.games.consider(id, user, act, self.limits.guest_absence, self.pulse.now())?;
        if matches!(effect, Effect::Changed | Effect::Overtaken) {
            self.commit(game)?;
        }
        Ok(effect)
    }

    /// Tells the built-in bot that its opponent got a hint, so that an adaptive level does not judge the
    /// player's skill by that move.
    pub fn hinted(&mut self, id: GameId, ply: usize, uci: String) {
        self.announce(News::Hinted { id, ply, uci });
    }

    /// Creates a challenge, or starts the game at once if a matching challenge is waiting. Also returns a
    /// stream if the request keeps the challenge open.
    pub fn challenge(
        &mut self,
        caller: &Caller,
        proposal: Proposal,
    ) -> Result<(wire::Challenge, Option<Feed>), Refusal> {
        let (owner, now) = (&caller.account, self.pulse.now());
        let challenge = proposal.challenge(self.unused_id()?, owner, self.limits.guest_absence, now)?;
        challenge.target().map_or(Ok(()), |target| self.allow_pair(owner.id, target.id))?;
        self.admit_game(caller, None)?;
        self.lobby.pace(owner, now)?;
        let challenge = challenge.target().map_or(Ok(challenge.clone()), |it| self.facing(&challenge, it))?;
        let pairs =
            |it: &&Challenge| it.pairs_with(&challenge) && self.allow_pair(owner.id, it.owner.id).is_ok();
        let counterpart = self.lobby.standing(&self.audience).find(pairs).cloned();

        let held = challenge.life == Life::Held;
        if let Some(waiting) = counterpart {
            let waiting = self.facing(&waiting, owner)?;
            self.begin(waiting.game(waiting.owner.clone(), owner.clone(), challenge.wish, now))?;
            let mut shown =
                view::challenge::directed(&Challenge { id: waiting.id, ..challenge }, "out", &self.site);
            shown.status = ChallengeStatus::Accepted;
            shown.final_color = self.games.get(waiting.id).and_then(|game| game.side_of(owner.id));
            let lines = vec![line(&shown), line(&serde_json::json!({"done": "accepted"}))];
            return Ok((shown, held.then(|| Feed::finished(lines))));
        }
        let shown = view::challenge::directed(&challenge, "out", &self.site);
        let feed = held.then(|| self.entrance().held(caller, challenge.id)).transpose()?;
        self.post(challenge)?;
        let feed = feed.map(|feed| Feed { opening: vec![line(&shown)], ..feed });
        Ok((shown, feed))
    }

    /// Accepts a challenge. This starts the game, or takes the first seat of an open challenge that has no
    /// player yet.
    pub fn accept(&mut self, caller: &Caller, id: GameId, wish: ColorChoice) -> Result<(), Refusal> {
        let accepter = &caller.account;
        let challenge =
            self.lobby.find(id, &self.audience, |it| it.is_for(accepter.id) || it.target().is_none())?;
        self.admit_game(caller, Some(id))?;
        self.allow_pair(accepter.id, challenge.challenger.as_ref().unwrap_or(&challenge.owner).id)?;
        // A challenge to a named opponent has already shown them their colour, so the colour must not change.
        let challenge =
            if challenge.target().is_some() { challenge.clone() } else { self.facing(challenge, accepter)? };
        match Lobby::consider(&challenge, accepter, wish, self.pulse.now())? {
            Acceptance::Game(game) => self.begin(*game),
            Acceptance::Seat(challenge) => self.post(*challenge),
            Acceptance::Seated => Ok(()),
        }
    }

    pub fn decline(&mut self, user: UserId, id: GameId, reason: DeclineReason) -> Result<(), Refusal> {
        self.lobby.find(id, &self.audience, |challenge| challenge.is_for(user))?;
        self.settle(id, Fate::Declined(reason))
    }

    /// Cancels a challenge. If the challenge has just been accepted, aborts its game instead.
    pub fn cancel(&mut self, user: UserId, id: GameId) -> Result<(), Refusal> {
        if self.games.get(id).is_some() {
            return self.act(user, id, &Act::Abort).map(drop);
        }
        self.lobby.find(id, &self.audience, |challenge| challenge.owner.id == user)?;
        self.settle(id, Fate::Canceled)
    }

    /// Cancels an account's challenges, declines the challenges sent to it, and frees its seats in open
    /// challenges.
    pub fn withdraw_from_lobby(&mut self, user: UserId) -> Result<(), Refusal> {
        let involved = self.lobby.all().filter(|it| it.is_from(user) || it.is_for(user));
        for challenge in involved.cloned().collect::<Vec<_>>() {
            if challenge.owner.id == user {
                self.settle(challenge.id, Fate::Canceled)?;
            } else if challenge.is_for(user) {
                self.settle(challenge.id, Fate::Declined(DeclineReason::default()))?;
            } else {
                self.post(Challenge { challenger: None, wish: ColorChoice::Random, ..challenge })?;
            }
        }
        Ok(())
    }

    /// Reloads an account after it or its tokens have changed. If it is banned, the next tick ends its games
    /// and challenges.
    pub fn recheck(&mut self, user: UserId) -> Result<(), Refusal> {
        let account = self.writer.read(|db| storage::accounts::by_id(db, user))?;
        let holder = |token| self.writer.read(|db| storage::tokens::holder(db, token)).ok().flatten();
        self.audience.recheck(user, |token| holder(token).filter(|account| !account.banned));
        self.games.recheck(user, account.as_ref());
        self.lobby.recheck(user, account.as_ref());
        self.announce(News::Renamed(user));
        self.pulse.wake_by(self.pulse.now());
        Ok(())
    }

    /// Does one step of deleting an account, and returns whether the account is gone. Its running games are
    /// forfeited first, so that their results count. Each tick also does one step of any unfinished deletion.
    pub fn erase(&mut self, user: UserId) -> Result<bool, Refusal> {
        for mut game in self.games.of(user).cloned().collect::<Vec<_>>() {
            game.side_of(user).into_iter().for_each(|side| game.expel(side, self.pulse.now()));
            self.commit(game)?;
        }
        self.writer.write(|db| atomically(db, |db| storage::accounts::erase_some(db, user)))
    }

    pub(super) fn announce(&mut self, news: News) {
        let Entrance { audience, herald, scene } = self.entrance();
        herald.announce(news, scene, audience);
    }

    pub(super) fn next_round(&self) -> Moment {
        self.pulse.next_round()
    }

    /// Records that the wall clock shows `date` when the hub's monotonic time is `now`.
    pub(super) fn read_wall_clock(&mut self, now: Moment, date: Moment) {
        self.pulse.read_wall_clock(now, date);
    }

    /// Advances the hub's time, and runs a tick if one is due. Time during which the server was stalled or
    /// could not write is not charged to any clock.
    pub(super) fn advance(&mut self, now: Moment) {
        let (passed, stalled) = self.pulse.advance(now);
        if stalled || self.writer.is_failing() {
            self.games.postpone(passed);
            self.lobby.postpone(passed);
        }
        if stalled && !self.writer.is_failing() {
            warn!("the server stood still for {} s, for which nobody is charged", passed.as_secs());
            let _ = self.writer.write(|db| atomically(db, |db| store_turns(db, &self.games, now)));
            self.announce(News::Paused);
        }
        if self.pulse.begins_round() {
            self.round();
        }
    }

    /// Sends the updates that the last request or tick has left pending.
    pub(super) fn flush(&mut self) {
        if self.paused != self.writer.is_failing() {
            self.paused = !self.paused;
            self.announce(News::Paused);
        }
        let Entrance { audience, herald, scene } = self.entrance();
        herald.flush(scene, audience);
    }

    /// Stores the time up to which the clocks have run. A failure is ignored, since it only gives players
    /// some time back at the next start.
    pub(super) fn heartbeat(&mut self) {
        let _ = self.writer.write(|db| site::heartbeat(db, self.pulse.now()));
    }

    /// Replaces a running game with a state that no action could have produced.
    #[cfg(test)]
    pub(super) fn plant(&mut self, game: Match) {
        self.games.replace(game);
    }

    fn round(&mut self) {
        self.writer.keep();
        self.recover();
        for user in self.writer.read(site::changes).unwrap_or_default() {
            let _ = self.writer.write(|db| site::forget_change(db, user)).and_then(|()| self.recheck(user));
        }
        for id in self.games.all().map(|game| game.id).collect::<Vec<_>>() {
            if catch_unwind(AssertUnwindSafe(|| self.watch(id))).is_err() {
                self.writer
                    .condition()
                    .notice(format!("a fault in game {id} has stopped it until the next start"));
                let news = self.games.set_aside(id);
                self.announce(news);
            }
        }
        for id in self.lobby.lapsed(&self.audience, self.pulse.now()) {
            let _ = self.settle(id, Fate::Canceled);
        }
        self.lobby.forget_addresses(&self.games);
        if let Ok(Some(user)) = self.writer.read(storage::accounts::next_removal) {
            let _ = self.erase(user);
        }
        let keep_alive = self.pulse.begins_keep_alive();
        if keep_alive {
            self.audience.keep_alive();
        }
        if self.pulse.begins_heartbeat(self.games.all().any(|game| game.clocks.is_real_time())) {
            self.heartbeat();
        }
        let Entrance { audience, herald, scene } = self.entrance();
        herald.round(keep_alive, scene, audience);
    }

    /// Updates the presence of one game's players, and ends the game if a time limit or an absence limit has
    /// expired.
    fn watch(&mut self, id: GameId) {
        let Some(game) = self.games.get(id) else { return };
        let (deadline, players) = (game.deadline(), COLORS.map(|side| (side, game.players[side].id)));
        let (guest_absence, now) = (self.limits.guest_absence, self.pulse.now());
        for (side, user) in players {
            let here =
                [Topic::Board(id), Topic::Table(id)].iter().any(|&it| self.audience.is_listening(it, user));
            let news = self.games.note_presence(id, side, here, guest_absence, now);
            news.into_iter().for_each(|news| self.announce(news));
        }
        match self.games.overdue(id, guest_absence, now) {
            _ if self.writer.is_failing() => {}
            // If the commit fails, the writer has logged the error, and a later tick tries again.
            Some(game) => drop(self.commit(game)),
            None => self.pulse.wake_by(deadline),
        }
    }

    /// If writes are failing, tests whether they work again, and if so stores the paused clocks.
    fn recover(&mut self) {
        if self.writer.is_failing() {
            self.writer.recover(|db| store_turns(db, &self.games, self.pulse.now()));
        }
    }

    fn greet(&mut self, user: UserId, id: GameId) {
        let Ok((_, side)) = self.games.seat(id, user) else { return };
        let news = self.games.note_presence(id, side, true, self.limits.guest_absence, self.pulse.now());
        news.into_iter().for_each(|news| self.announce(news));
    }

    fn commit(&mut self, mut game: Match) -> Result<(), Refusal> {
        let date = self.date();
        if game.ending.is_some() || self.games.get(game.id).is_some_and(|before| before.ply() != game.ply()) {
            game.last_move_at = Some(date);
        }
        game.rating_diff = self.write(|db| storage::games::update(db, &game, date))?;
        match game.ending {
            Some(ending) => debug!(game = %game.id, status = %ending.status, "game over"),
            None => self.pulse.wake_by(game.deadline()),
        }
        let news = self.games.replace(game);
        self.announce(news);
        Ok(())
    }

    fn begin(&mut self, mut game: Match) -> Result<(), Refusal> {
        // Reload the players, since their ratings may have changed while the challenge waited.
        for side in COLORS {
            let player = &mut game.players[side];
            let stored = self.writer.read(|db| storage::accounts::by_id(db, player.id))?;
            *player = stored.filter(|account| !account.banned).ok_or(Refusal::NoSuch("user"))?;
        }
        game.created_at = self.date();
        game.last_move_at = Some(game.created_at);
        self.write(|db| storage::games::add(db, &game))?;
        debug!(game = %game.id, white = %game.players.white.id, black = %game.players.black.id, "game started");
        let settled = self.lobby.settle(game.id, Fate::Accepted).into_iter().chain(self.lobby.unseat(&game));
        let started = self.games.start(game, self.pulse.now());
        [started].into_iter().chain(settled).for_each(|news| self.announce(news));
        Ok(())
    }

    fn post(&mut self, challenge: Challenge) -> Result<(), Refusal> {
        // Call `write` even for a challenge that is not stored, so that it is refused while the database
        // cannot store its game.
        let lasting = challenge.is_lasting(self.pulse.now());
        // The hub's time is reset to the wall clock at the next start, so store the expiry as a wall-clock
        // time.
        let mut stored = challenge.clone();
        if let Life::Until(end) = &mut stored.life {
            *end = self.pulse.date_of(*end);
        }
        self.write(|db| if lasting { storage::challenges::save(db, &stored) } else { Ok(()) })?;
        let news = self.lobby.post(challenge);
        self.announce(news);
        Ok(())
    }

    /// Ends a challenge. If its stored row cannot be deleted, the challenge stays open, since the next start
    /// would restore it anyway.
    fn settle(&mut self, id: GameId, fate: Fate) -> Result<(), Refusal> {
        if self.writer.read(|db| storage::challenges::exists(db, id))? {
            self.writer.write(|db| storage::challenges::remove(db, id))?;
        }
        self.lobby.settle(id, fate).into_iter().for_each(|news| self.announce(news));
        Ok(())
    }

    /// Refuses a caller who is at their limit of games and challenges. The challenge `except` is not counted.
    fn admit_game(&self, caller: &Caller, except: Option<GameId>) -> Result<(), Refusal> {
        let (user, most) = (caller.account.id, self.limits.most_games(caller));
        let challenges =
            self.lobby.standing(&self.audience).filter(|it| it.is_from(user) && Some(it.id) != except);
        if !caller.exempt && self.games.count_of(user) + challenges.count() >= most {
            return Err(Refusal::too_many("games and challenges at once", most, "Finish one first"));
        }
        Ok(())
    }

    /// A copy of the challenge, with the colour that the challenger is due against `other`.
    fn facing(&self, challenge: &Challenge, other: &Account) -> Result<Challenge, Refusal> {
        let due = self.writer.read(|db| colors::due(db, challenge, other))?;
        Ok(Challenge { toss: due.unwrap_or(challenge.toss), ..challenge.clone() })
    }

    fn allow_pair(&self, one: UserId, other: UserId) -> Result<(), Refusal> {
        let apart = self.writer.read(|db| relations::are_apart(db, one, other))?;
        if apart { Err(Refusal::invalid("One of you has blocked the other")) } else { Ok(()) }
    }

    fn unused_id(&self) -> Result<GameId, Refusal> {
        loop {
            let text: String = (0..8).map(|_| fastrand::alphanumeric()).collect();
            let id = text.parse().map_err(|_| Refusal::Failed)?;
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
fn store_turns(db: &Connection, games: &Games, now: Moment) -> rusqlite::Result<()> {
    games.all().try_for_each(|game| storage::games::move_turn(db, game))?;
    site::heartbeat(db, now)
}
