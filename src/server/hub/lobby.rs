//! The open challenges and seeks: which stand, who may take them, and which pair.

use std::net::IpAddr;
use std::time::Duration;

use super::addresses::Addresses;
use super::audience::{Audience, Topic};
use super::games::Games;
use super::news::{Fate, News};
use crate::server::domain::{Account, COLORS, Challenge, Kind, Life, Match, Moment, Reach, Refusal, Terms};
use crate::server::rate::{Limiter, Rate};
use crate::wire::{ColorChoice, GameId, UserId};

/// Every game is stored for good, so a visitor must not be able to start and abort them without end.
const VISITOR_RATE: Rate = Rate { interval: Duration::from_secs(30), burst: 30 };

/// How long a challenge waits for an owner who has gone offline.
const GRACE: Duration = Duration::from_secs(30);

/// A request for a challenge.
#[derive(Debug, Clone)]
pub struct Proposal {
    pub reach: Reach,
    pub terms: Terms,
    pub wish: ColorChoice,
    pub rematch_of: Option<GameId>,
    /// Whether the challenge lasts as long as the request's stream.
    pub held: bool,
    /// Whether its owner waits for it on the page, and takes a seat even in an open one.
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

/// What comes of accepting a challenge.
pub(super) enum Acceptance {
    Game(Box<Match>),
    /// The first seat of an open challenge is taken.
    Seat(Box<Challenge>),
    Seated,
}

#[derive(Default)]
pub struct Lobby {
    /// Oldest first.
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

    /// A held challenge ends with its connection, at once, and not only at the next round.
    pub fn standing<'a>(&'a self, audience: &'a Audience) -> impl Iterator<Item = &'a Challenge> {
        self.all()
            .filter(|it| it.life != Life::Held || audience.is_listening(Topic::Challenge(it.id), it.owner.id))
    }

    /// A challenge that is not the caller's business does not exist for them.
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

    /// Counts an account's games and challenges against an address, unless they count against one already.
    pub fn note_address(&mut self, user: UserId, address: IpAddr, games: &Games) {
        let challenges = self.challenges.iter().filter(|it| it.is_from(user)).map(|it| it.id);
        self.addresses.note(challenges.chain(games.of(user).map(|game| game.id)), user, address);
    }

    /// Forgets the addresses of games and challenges that have ended.
    pub fn forget_addresses(&mut self, games: &Games) {
        let challenges = self.challenges.iter().map(|challenge| challenge.id);
        self.addresses.keep_only(challenges.chain(games.all().map(|game| game.id)));
    }

    /// `wish` counts only where the challenge names nobody.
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

    /// Adds a challenge, or puts it in the place of its earlier self.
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

    /// Withdraws the seeks that the players of a new game with a running clock were waiting for on the page.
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

    /// The challenges whose time is up, whose owner has gone, or that name a banned account.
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

    /// Lets no challenge lapse for a time in which the server stood still.
    pub fn postpone(&mut self, pause: Duration) {
        for challenge in &mut self.challenges {
            if let Life::Until(moment) | Life::Attended(moment) = &mut challenge.life {
                *moment += pause;
            }
        }
    }

    /// Takes note of an account's new name, kind or ban. One that is gone counts as banned.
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
