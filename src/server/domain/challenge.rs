//! A challenge: the offer of a game, to one account or to anybody.

use std::time::Duration;

use super::account::{Account, AccountKind};
use super::error::ApiError;
use super::game::HostedGame;
use super::sides::{ByColor, Timestamp};
use super::terms::GameTerms;
use crate::wire::{Color, ColorChoice, GameId, Speed, TimeControl, UserId};

const REAL_TIME_TTL: Duration = Duration::from_secs(20);
const LONG_TTL: Duration = Duration::from_secs(86_400);

/// Who may accept a challenge.
#[derive(Debug, Clone, PartialEq)]
pub enum ChallengeTarget {
    Named(Account),
    /// Anybody who has the challenge's link.
    Open,
    /// Anybody who finds the challenge in the lobby, or who seeks a game on the same terms.
    Seek,
}

/// When a challenge expires.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expiry {
    At(Timestamp),
    /// When the HTTP request that created the challenge closes.
    WhileConnected,
    /// Shortly after the owner goes offline. Holds the time at which the owner was last online.
    WhileOnline(Timestamp),
}

#[derive(Debug, Clone)]
pub struct Challenge {
    pub id: GameId,
    pub terms: GameTerms,
    /// The account that created the challenge, and may cancel it.
    pub owner: Account,
    /// The player in the first seat. Normally the owner, but in an open challenge that the owner does not
    /// play in, this is `None` until somebody accepts.
    pub challenger: Option<Account>,
    pub open_to: ChallengeTarget,
    pub color_choice: ColorChoice,
    /// The challenger's colour if they chose "random": the colour that they are due, or else a coin toss.
    pub default_color: Color,
    pub rematch_of: Option<GameId>,
    pub expiry: Expiry,
}

impl Challenge {
    /// Refuses a challenge that could never become a game.
    pub fn validate(&self) -> Result<(), ApiError> {
        let has_bot = self.parties().any(|account| account.kind == AccountKind::Bot);
        if self.is_for(self.owner.id) {
            Err(ApiError::invalid("You cannot challenge yourself"))
        } else if self.terms.start.outcome().is_some() {
            Err(ApiError::invalid("The game is already over in that position; choose another"))
        } else if has_bot && self.terms.time_control.speed() == Speed::UltraBullet {
            Err(ApiError::invalid("Bots do not play ultraBullet; choose a clock of 30 seconds or more"))
        } else {
            Ok(())
        }
    }

    /// Whether the game could be rated, judging by the position and the players known so far.
    pub fn can_be_rated(&self) -> bool {
        self.terms.start.is_start() && self.parties().all(|account| account.kind != AccountKind::Guest)
    }

    /// The expiry of a challenge that is not tied to an open request. `owner_waits` means that the owner
    /// waits on the page to play it.
    pub fn expiry_without_connection(
        &self,
        owner_waits: bool,
        guest_absence: Option<Duration>,
        now: Timestamp,
    ) -> Expiry {
        let span = match (&self.open_to, self.terms.time_control) {
            (ChallengeTarget::Open, _) | (_, TimeControl::Correspondence { .. }) if owner_waits => LONG_TTL,
            _ if owner_waits => return Expiry::WhileOnline(now),
            (ChallengeTarget::Named(_), TimeControl::Clock { .. }) => REAL_TIME_TTL,
            _ => guest_absence.filter(|_| self.owner.kind == AccountKind::Guest).unwrap_or(LONG_TTL),
        };
        Expiry::At(now + span)
    }

    /// Whether the challenge expires late enough to be worth storing, so that it survives a restart.
    pub fn is_worth_storing(&self, now: Timestamp) -> bool {
        matches!(self.expiry, Expiry::At(end) if end > now + REAL_TIME_TTL)
    }

    pub fn target(&self) -> Option<&Account> {
        match &self.open_to {
            ChallengeTarget::Named(target) => Some(target),
            ChallengeTarget::Open | ChallengeTarget::Seek => None,
        }
    }

    /// The owner, the challenger and the target, where known. An account may appear twice.
    pub fn parties(&self) -> impl Iterator<Item = &Account> {
        [Some(&self.owner), self.challenger.as_ref(), self.target()].into_iter().flatten()
    }

    pub fn is_for(&self, user: UserId) -> bool {
        self.target().is_some_and(|target| target.id == user)
    }

    /// Whether `user` created the challenge or has taken its first seat.
    pub fn is_from(&self, user: UserId) -> bool {
        self.owner.id == user || self.challenger.as_ref().is_some_and(|seated| seated.id == user)
    }

    /// Whether two challenges can be paired into a game: seeks on the same terms, or both players' rematch
    /// offers.
    pub fn pairs_with(&self, other: &Self) -> bool {
        let game =
            |it: &Self| (it.terms.time_control, it.terms.rated, it.terms.start.rules(), it.terms.start.fen());
        let meet = match (&self.open_to, &other.open_to) {
            (ChallengeTarget::Seek, ChallengeTarget::Seek) => self.owner.id != other.owner.id,
            _ => {
                let mutual = self.is_for(other.owner.id) && other.is_for(self.owner.id);
                mutual && self.rematch_of.is_some() && self.rematch_of == other.rematch_of
            }
        };
        meet && (self.color_choice != other.color_choice || self.color_choice == ColorChoice::Random)
            && game(self) == game(other)
    }

    /// Creates the game that starts when `accepter` accepts the challenge of `challenger`.
    pub fn game(
        &self,
        challenger: Account,
        accepter: Account,
        accepter_choice: ColorChoice,
        now: Timestamp,
    ) -> HostedGame {
        let color = match (self.color_choice, accepter_choice) {
            (ColorChoice::Random, ColorChoice::White) => Color::Black,
            (ColorChoice::Random, ColorChoice::Black) => Color::White,
            _ => self.color(),
        };
        HostedGame::new(self.id, self.terms.clone(), ByColor::from(color, challenger, accepter), now)
    }

    /// The challenger's colour.
    pub fn color(&self) -> Color {
        match self.color_choice {
            ColorChoice::White => Color::White,
            ColorChoice::Black => Color::Black,
            ColorChoice::Random => self.default_color,
        }
    }
}
