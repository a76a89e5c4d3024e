//! The open challenges and seeks: who may accept them, and when they expire.

use std::net::IpAddr;
use std::time::Duration;

use super::addresses::PlayerAddresses;
use super::events::{ChallengeOutcome, HubEvent};
use super::games::Games;
use super::subscribers::{Subscribers, Topic};
use crate::server::domain::{
    Account, AccountKind, ApiError, COLORS, Challenge, ChallengeTarget, Expiry, GameTerms, HostedGame,
    Timestamp,
};
use crate::server::rate::{Rate, RateLimiter};
use crate::wire::{ColorChoice, GameId, UserId};

/// The rate limit on a guest's or member's challenges. Every game is stored for ever, so a visitor must not
/// be able to start and abort games without limit.
const VISITOR_RATE: Rate = Rate { interval: Duration::from_secs(30), burst: 30 };

/// How long a [`Expiry::WhileOnline`] challenge stays open after its owner has gone offline.
const GRACE: Duration = Duration::from_secs(30);

/// A request to create a challenge.
#[derive(Debug, Clone)]
pub struct ChallengeRequest {
    pub open_to: ChallengeTarget,
    pub terms: GameTerms,
    pub color_choice: ColorChoice,
    pub rematch_of: Option<GameId>,
    /// Whether the request stays open as a stream, and the challenge ends when that stream closes.
    pub held: bool,
    /// Whether the owner waits on the page to play, and so takes the first seat even in an open challenge.
    pub owner_waits: bool,
}

impl ChallengeRequest {
    pub(super) fn challenge(
        self,
        id: GameId,
        owner: &Account,
        guest_absence: Option<Duration>,
        now: Timestamp,
    ) -> Result<Challenge, ApiError> {
        let mut challenge = Challenge {
            id,
            terms: self.terms,
            owner: owner.clone(),
            challenger: (self.owner_waits || self.open_to != ChallengeTarget::Open).then(|| owner.clone()),
            open_to: self.open_to,
            color_choice: self.color_choice,
            default_color: COLORS[fastrand::usize(..2)],
            rematch_of: self.rematch_of,
            expiry: Expiry::WhileConnected,
        };
        challenge.terms.rated &= challenge.can_be_rated();
        if !self.held {
            challenge.expiry = challenge.expiry_without_connection(self.owner_waits, guest_absence, now);
        }
        challenge.validate().map(|()| challenge)
    }
}

/// The result of accepting a challenge.
pub(super) enum AcceptResult {
    Game(Box<HostedGame>),
    /// The accepter has taken the first seat of an open challenge, which now waits for a second player.
    FirstSeatTaken(Box<Challenge>),
    AlreadySeated,
}

#[derive(Default)]
pub struct Lobby {
    /// The open challenges, oldest first.
    challenges: Vec<Challenge>,
    challengers: RateLimiter<UserId>,
    pub(super) addresses: PlayerAddresses,
}

impl Lobby {
    pub fn new(challenges: Vec<Challenge>) -> Self {
        Self { challenges, ..Self::default() }
    }

    pub fn all(&self) -> impl Iterator<Item = &Challenge> {
        self.challenges.iter()
    }

    /// The challenges that can still be accepted. A challenge that is tied to a connection is left out as
    /// soon as the connection closes, before the next tick removes it.
    pub fn active<'a>(&'a self, subscribers: &'a Subscribers) -> impl Iterator<Item = &'a Challenge> {
        self.all().filter(|it| {
            it.expiry != Expiry::WhileConnected
                || subscribers.is_subscribed(Topic::Challenge(it.id), it.owner.id)
        })
    }

    /// Finds an active challenge. A challenge that fails `allowed` gets the same 404 as one that does not
    /// exist.
    pub fn find<'a>(
        &'a self,
        id: GameId,
        subscribers: &'a Subscribers,
        allowed: impl Fn(&Challenge) -> bool,
    ) -> Result<&'a Challenge, ApiError> {
        self.active(subscribers).find(|it| it.id == id && allowed(it)).ok_or(ApiError::NotFound("challenge"))
    }

    pub fn check_challenge_rate(&mut self, owner: &Account, now: Timestamp) -> Result<(), ApiError> {
        let too_fast = ApiError::rate_limited("You have made many challenges; wait half a minute");
        if owner.kind.is_trusted() {
            Ok(())
        } else {
            self.challengers.take(owner.id, VISITOR_RATE, now).map_err(too_fast)
        }
    }

    /// Charges an account's games and challenges to `address`, except those already charged to an address.
    pub fn note_address(&mut self, user: UserId, address: IpAddr, games: &Games) {
        let challenges = self.challenges.iter().filter(|it| it.is_from(user)).map(|it| it.id);
        self.addresses.note(challenges.chain(games.of(user).map(|game| game.id)), user, address);
    }

    /// Forgets the addresses of games and challenges that have ended.
    pub fn forget_addresses(&mut self, games: &Games) {
        let challenges = self.challenges.iter().map(|challenge| challenge.id);
        self.addresses.keep_only(challenges.chain(games.all().map(|game| game.id)));
    }

    /// Works out the result of accepting a challenge, without changing anything. The accepter's
    /// `color_choice` is ignored if the challenge names its opponent.
    pub(super) fn preview_accept(
        challenge: &Challenge,
        accepter: &Account,
        color_choice: ColorChoice,
        now: Timestamp,
    ) -> Result<AcceptResult, ApiError> {
        let is_seek = challenge.open_to == ChallengeTarget::Seek;
        let color_choice = if challenge.target().is_some() { ColorChoice::Random } else { color_choice };
        match &challenge.challenger {
            _ if is_seek && accepter.kind == AccountKind::Bot => {
                Err(ApiError::invalid("Bots get their games by challenge"))
            }
            _ if is_seek && challenge.terms.rated && accepter.kind == AccountKind::Guest => {
                Err(ApiError::invalid("That game is rated. Choose a name and a password to play rated games"))
            }
            Some(challenger) if challenger.id == accepter.id => Ok(AcceptResult::AlreadySeated),
            Some(challenger) => Ok(AcceptResult::Game(Box::new(challenge.game(
                challenger.clone(),
                accepter.clone(),
                color_choice,
                now,
            )))),
            None => {
                let seated =
                    Challenge { challenger: Some(accepter.clone()), color_choice, ..challenge.clone() };
                Ok(AcceptResult::FirstSeatTaken(Box::new(seated)))
            }
        }
    }

    /// Adds a challenge, or replaces the challenge with the same id.
    pub fn publish(&mut self, challenge: Challenge) -> HubEvent {
        match self.challenges.iter_mut().find(|it| it.id == challenge.id) {
            Some(earlier) => *earlier = challenge.clone(),
            None => self.challenges.push(challenge.clone()),
        }
        HubEvent::ChallengePosted(Box::new(challenge))
    }

    pub fn resolve(&mut self, id: GameId, outcome: ChallengeOutcome) -> Option<HubEvent> {
        let index = self.challenges.iter().position(|it| it.id == id)?;
        Some(HubEvent::ChallengeEnded(Box::new(self.challenges.remove(index)), outcome))
    }

    /// When a real-time game starts, cancels the seeks that its players were waiting for on the page.
    pub fn cancel_seeks_of_players(&mut self, game: &HostedGame) -> Vec<HubEvent> {
        let is_left = |it: &mut Challenge| {
            let is_awaited =
                it.open_to == ChallengeTarget::Seek && matches!(it.expiry, Expiry::WhileOnline(_));
            is_awaited && game.clocks.is_real_time() && game.side_of(it.owner.id).is_some()
        };
        self.challenges
            .extract_if(.., is_left)
            .map(|it| HubEvent::ChallengeEnded(Box::new(it), ChallengeOutcome::Canceled))
            .collect()
    }

    /// The challenges that have timed out, whose owner has disconnected, or that involve a banned account.
    pub fn expired(&mut self, subscribers: &Subscribers, now: Timestamp) -> Vec<GameId> {
        let mut expired = Vec::new();
        for challenge in &mut self.challenges {
            let owner = challenge.owner.id;
            let stands = match &mut challenge.expiry {
                Expiry::At(end) => now < *end,
                Expiry::WhileConnected => subscribers.is_subscribed(Topic::Challenge(challenge.id), owner),
                Expiry::WhileOnline(seen) => {
                    *seen = if subscribers.is_online(owner) { now } else { *seen };
                    now < *seen + GRACE
                }
            };
            if !stands || challenge.parties().any(|account| account.banned) {
                expired.push(challenge.id);
            }
        }
        expired
    }

    /// Extends every challenge's expiry by the length of a server pause.
    pub fn postpone(&mut self, pause: Duration) {
        for challenge in &mut self.challenges {
            if let Expiry::At(moment) | Expiry::WhileOnline(moment) = &mut challenge.expiry {
                *moment += pause;
            }
        }
    }

    /// Updates an account's name, kind and ban in its challenges. A deleted account (`None`) counts as
    /// banned.
    pub fn refresh_account(&mut self, user: UserId, account: Option<&Account>) {
        for Challenge { owner, challenger, open_to, .. } in &mut self.challenges {
            let target = if let ChallengeTarget::Named(target) = open_to { Some(target) } else { None };
            for party in
                [Some(owner), challenger.as_mut(), target].into_iter().flatten().filter(|it| it.id == user)
            {
                *party = account.cloned().unwrap_or_else(|| Account { banned: true, ..party.clone() });
            }
        }
    }
}
