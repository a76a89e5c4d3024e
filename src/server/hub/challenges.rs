//! The hub's operations on challenges: creating, accepting, declining and cancelling them, and starting their games.

use tracing::debug;

use super::colors;
use super::coordinator::Hub;
use super::events::{ChallengeOutcome, HubEvent};
use super::lobby::{AcceptResult, ChallengeRequest, Lobby};
use super::subscribers::Subscription;
use crate::server::auth::Caller;
use crate::server::domain::{Account, Action, ApiError, COLORS, Challenge, Expiry, HostedGame};
use crate::server::storage::{self, relations};
use crate::server::view::{self, line};
use crate::wire::{self, ChallengeStatus, ColorChoice, DeclineReason, GameId, UserId};

impl Hub {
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
    pub(super) fn resolve(&mut self, id: GameId, outcome: ChallengeOutcome) -> Result<(), ApiError> {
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
