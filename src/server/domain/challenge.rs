//! A challenge: the offer of a game, to one account or to anybody.

use std::time::Duration;

use super::account::{Account, Kind};
use super::game::Match;
use super::refusal::Refusal;
use super::sides::{Moment, Sides};
use super::terms::Terms;
use crate::wire::{Color, ColorChoice, GameId, Speed, TimeControl, UserId};

const REAL_TIME_LIFE: Duration = Duration::from_secs(20);
const LONG_LIFE: Duration = Duration::from_secs(86_400);

/// Whom a challenge is meant for.
#[derive(Debug, Clone, PartialEq)]
pub enum Reach {
    Named(Account),
    /// Whoever has its link.
    Open,
    /// Whoever finds it in the lobby, or seeks the same game.
    Seek,
}

/// How long a challenge stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Life {
    Until(Moment),
    /// As long as the request that made it.
    Held,
    /// As long as its owner is online, who last was at this moment.
    Attended(Moment),
}

#[derive(Debug, Clone)]
pub struct Challenge {
    pub id: GameId,
    pub terms: Terms,
    /// Who made it, and may cancel it.
    pub owner: Account,
    /// The owner, except in an open challenge that they do not stay for: there it is whoever accepts first.
    pub challenger: Option<Account>,
    pub reach: Reach,
    pub wish: ColorChoice,
    /// The challenger's colour if they wish for either: the one that is due to them, or else by chance.
    pub toss: Color,
    pub rematch_of: Option<GameId>,
    pub life: Life,
}

impl Challenge {
    /// Refuses a challenge that could never become a game.
    pub fn validate(&self) -> Result<(), Refusal> {
        let has_bot = self.parties().any(|account| account.kind == Kind::Bot);
        if self.is_for(self.owner.id) {
            Err(Refusal::invalid("You cannot challenge yourself"))
        } else if self.terms.start.outcome().is_some() {
            Err(Refusal::invalid("The game is already over in that position; choose another"))
        } else if has_bot && self.terms.time_control.speed() == Speed::UltraBullet {
            Err(Refusal::invalid("Bots do not play ultraBullet; choose a clock of 30 seconds or more"))
        } else {
            Ok(())
        }
    }

    /// Whether a game from it could be rated, as far as its players are known.
    pub fn can_be_rated(&self) -> bool {
        self.terms.start.is_start() && self.parties().all(|account| account.kind != Kind::Guest)
    }

    /// Its life when no request holds it. `stay` means that its owner waits for it on the page.
    pub fn unheld_life(&self, stay: bool, guest_absence: Option<Duration>, now: Moment) -> Life {
        let span = match (&self.reach, self.terms.time_control) {
            (Reach::Open, _) | (_, TimeControl::Correspondence { .. }) if stay => LONG_LIFE,
            _ if stay => return Life::Attended(now),
            (Reach::Named(_), TimeControl::Clock { .. }) => REAL_TIME_LIFE,
            _ => guest_absence.filter(|_| self.owner.kind == Kind::Guest).unwrap_or(LONG_LIFE),
        };
        Life::Until(now + span)
    }

    /// Whether it stands for long enough to be worth keeping over a restart.
    pub fn is_lasting(&self, now: Moment) -> bool {
        matches!(self.life, Life::Until(end) if end > now + REAL_TIME_LIFE)
    }

    pub fn target(&self) -> Option<&Account> {
        match &self.reach {
            Reach::Named(target) => Some(target),
            Reach::Open | Reach::Seek => None,
        }
    }

    /// Everybody whom it names.
    pub fn parties(&self) -> impl Iterator<Item = &Account> {
        [Some(&self.owner), self.challenger.as_ref(), self.target()].into_iter().flatten()
    }

    pub fn is_for(&self, user: UserId) -> bool {
        self.target().is_some_and(|target| target.id == user)
    }

    /// Whether the account has made it or taken its first seat.
    pub fn is_from(&self, user: UserId) -> bool {
        self.owner.id == user || self.challenger.as_ref().is_some_and(|seated| seated.id == user)
    }

    /// Whether two challenges ask for the same game from opposite sides: equal seeks, or both players'
    /// wish for a rematch.
    pub fn pairs_with(&self, other: &Self) -> bool {
        let game =
            |it: &Self| (it.terms.time_control, it.terms.rated, it.terms.start.rules(), it.terms.start.fen());
        let meet = match (&self.reach, &other.reach) {
            (Reach::Seek, Reach::Seek) => self.owner.id != other.owner.id,
            _ => {
                let mutual = self.is_for(other.owner.id) && other.is_for(self.owner.id);
                mutual && self.rematch_of.is_some() && self.rematch_of == other.rematch_of
            }
        };
        meet && (self.wish != other.wish || self.wish == ColorChoice::Random) && game(self) == game(other)
    }

    /// The game that begins when `accepter` takes the seat facing `challenger`.
    pub fn game(
        &self,
        challenger: Account,
        accepter: Account,
        their_wish: ColorChoice,
        now: Moment,
    ) -> Match {
        let color = match (self.wish, their_wish) {
            (ColorChoice::Random, ColorChoice::White) => Color::Black,
            (ColorChoice::Random, ColorChoice::Black) => Color::White,
            _ => self.color(),
        };
        Match::new(self.id, self.terms.clone(), Sides::from(color, challenger, accepter), now)
    }

    /// The challenger's colour.
    pub fn color(&self) -> Color {
        match self.wish {
            ColorChoice::White => Color::White,
            ColorChoice::Black => Color::Black,
            ColorChoice::Random => self.toss,
        }
    }
}
