//! The open challenges and seeks: who may accept them, and when they expire.

use std::net::IpAddr;
use std::time::Duration;

use super::addresses::Addresses;
use super::audience::{Audience, Topic};
use super::games::Games;
use super::news::{Fate, News};
use crate::server::domain::{Account, COLORS, Challenge, Kind, Life, Match, Moment, Reach, Refusal, Terms};
use crate::server::rate::{Limiter, Rate};
use crate::wire::{ColorChoice, GameId, UserId};

/// The rate limit on a guest's or member's challenges. Every game is stored for ever, so a visitor must not
/// be able to start and abort games without limit.
const VISITOR_RATE: Rate = Rate { interval: Duration::from_secs(30), burst: 30 };

/// How long a [`Expiry::WhileOnline`] challenge stays open after its owner has gone offline.
const GRACE: Duration = Duration::from_secs(30);

/// A request to create a challenge.
#[derive(Debug, Clone)]
pub struct Proposal {
    pub reach: Reach,
    pub terms: Terms,
    pub wish: ColorChoice,
    pub rematch_of: Option<GameId>,
    /// Whether the request stays open as a stream, and the challenge ends when that stream closes.
    pub held: bool,
    /// Whether the owner waits on the page to play, and so takes the first seat even in an open challenge.
    pub stay: bool,
}

impl Proposal {
    pub(super) fn challenge(
        self,
        id: GameId,
        owner: &Account,
        guest_absence: Option<Duration>,
        now: Moment,
    ) -> Result<Challenge, Refusal> {
        let mut challenge = Challenge {
            id,
            terms: self.terms,
            owner: owner.clone(),
            challenger: (self.stay || self.reach != Reach::Open).then(|| owner.clone()),
            reach: self.reach,
            wish: self.wish,
            toss: COLORS[fastrand::usize(..2)],
            rematch_of: self.rematch_of,
            life: Life::Held,
        };
        challenge.terms.rated &= challenge.can_be_rated();
        if !self.held {
            challenge.life = challenge.unheld_life(self.stay, guest_absence, now);
        }
        challenge.validate().map(|()| challenge)
    }
}

/// The result of accepting a challenge.
pub(super) enum Acceptance {
    Game(Box<Match>),
    /// The accepter has taken the first seat of an open challenge, which now waits for a second player.
    Seat(Box<Challenge>),
    Seated,
}

#[derive(Default)]
pub struct Lobby {
    /// The open challenges, oldest first.
    challenges: Vec<Challenge>,
    challengers: Limiter<UserId>,
    pub(super) addresses: Addresses,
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
    pub fn standing<'a>(&'a self, audience: &'a Audience) -> impl Iterator<Item = &'a Challenge> {
        self.all()
            .filter(|it| it.life != Life::Held || audience.is_listening(Topic::Challenge(it.id), it.owner.id))
    }

    /// Finds an active challenge. A challenge that fails `allowed` gets the same 404 as one that does not
    /// exist.
    pub fn find<'a>(
        &'a self,
        id: GameId,
        audience: &'a Audience,
        allowed: impl Fn(&Challenge) -> bool,
    ) -> Result<&'a Challenge, Refusal> {
        self.standing(audience).find(|it| it.id == id && allowed(it)).ok_or(Refusal::NoSuch("challenge"))
    }

    pub fn pace(&mut self, owner: &Account, now: Moment) -> Result<(), Refusal> {
        let too_fast = Refusal::too_often("You have made many challenges; wait half a minute");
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
    pub(super) fn consider(
        challenge: &Challenge,
        accepter: &Account,
        wish: ColorChoice,
        now: Moment,
    ) -> Result<Acceptance, Refusal> {
        let is_seek = challenge.reach == Reach::Seek;
        let wish = if challenge.target().is_some() { ColorChoice::Random } else { wish };
        match &challenge.challenger {
            _ if is_seek && accepter.kind == Kind::Bot => {
                Err(Refusal::invalid("Bots get their games by challenge"))
            }
            _ if is_seek && challenge.terms.rated && accepter.kind == Kind::Guest => {
                Err(Refusal::invalid("That game is rated. Choose a name and a password to play rated games"))
            }
            Some(challenger) if challenger.id == accepter.id => Ok(Acceptance::Seated),
            Some(challenger) => Ok(Acceptance::Game(Box::new(challenge.game(
                challenger.clone(),
                accepter.clone(),
                wish,
                now,
            )))),
            None => {
                let seated = Challenge { challenger: Some(accepter.clone()), wish, ..challenge.clone() };
                Ok(Acceptance::Seat(Box::new(seated)))
            }
        }
    }

    /// Adds a challenge, or replaces the challenge with the same id.
    pub fn post(&mut self, challenge: Challenge) -> News {
        match self.challenges.iter_mut().find(|it| it.id == challenge.id) {
            Some(earlier) => *earlier = challenge.clone(),
            None => self.challenges.push(challenge.clone()),
        }
        News::Proposed(Box::new(challenge))
    }

    pub fn settle(&mut self, id: GameId, fate: Fate) -> Option<News> {
        let index = self.challenges.iter().position(|it| it.id == id)?;
        Some(News::Settled(Box::new(self.challenges.remove(index)), fate))
    }

    /// When a real-time game starts, cancels the seeks that its players were waiting for on the page.
    pub fn unseat(&mut self, game: &Match) -> Vec<News> {
        let is_left = |it: &mut Challenge| {
            let is_awaited = it.reach == Reach::Seek && matches!(it.life, Life::Attended(_));
            is_awaited && game.clocks.is_real_time() && game.side_of(it.owner.id).is_some()
        };
        self.challenges
            .extract_if(.., is_left)
            .map(|it| News::Settled(Box::new(it), Fate::Canceled))
            .collect()
    }

    /// The challenges that have timed out, whose owner has disconnected, or that involve a banned account.
    pub fn lapsed(&mut self, audience: &Audience, now: Moment) -> Vec<GameId> {
        let mut lapsed = Vec::new();
        for challenge in &mut self.challenges {
            let owner = challenge.owner.id;
            let stands = match &mut challenge.life {
                Life::Until(end) => now < *end,
                Life::Held => audience.is_listening(Topic::Challenge(challenge.id), owner),
                Life::Attended(seen) => {
                    *seen = if audience.is_online(owner) { now } else { *seen };
                    now < *seen + GRACE
                }
            };
            if !stands || challenge.parties().any(|account| account.banned) {
                lapsed.push(challenge.id);
            }
        }
        lapsed
    }

    /// Extends every challenge's expiry by the length of a server pause.
    pub fn postpone(&mut self, pause: Duration) {
        for challenge in &mut self.challenges {
            if let Life::Until(moment) | Life::Attended(moment) = &mut challenge.life {
                *moment += pause;
            }
        }
    }

    /// Updates an account's name, kind and ban in its challenges. A deleted account (`None`) counts as
    /// banned.
    pub fn recheck(&mut self, user: UserId, account: Option<&Account>) {
        for Challenge { owner, challenger, reach, .. } in &mut self.challenges {
            let target = if let Reach::Named(target) = reach { Some(target) } else { None };
            for party in
                [Some(owner), challenger.as_mut(), target].into_iter().flatten().filter(|it| it.id == user)
            {
                *party = account.cloned().unwrap_or_else(|| Account { banned: true, ..party.clone() });
            }
        }
    }
}
