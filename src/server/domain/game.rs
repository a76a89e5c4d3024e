//! One game: what its players may do, and how it ends.
//!
//! A refused action changes nothing. The history holds only legal moves.

use std::time::Duration;

use super::account::{Account, AccountKind};
use super::action::{Action, ActionResult, NOT_YOUR_TURN};
use super::clock::Clocks;
use super::ending::{EndCause, EndReason, Ending};
use super::error::{ApiError, ForbiddenCapture};
use super::offers::Offers;
use super::rating::{Rating, UnratedReason};
use super::sides::{ByColor, COLORS, Timestamp};
use super::terms::{GameTerms, MOVE_WITHIN, absence_limit, first_move_within};
use crate::convert::wire_color;
use crate::rules::{self, Move, Position};
use crate::wire::{Color, GameId, Speed, Status, UserId};

/// A game is drawn when it reaches this many plies.
pub const MAX_PLIES: usize = 600;

/// A game between two accounts on this server: the moves, clocks, offers and result.
#[derive(Debug, Clone)]
pub struct HostedGame {
    pub id: GameId,
    pub terms: GameTerms,
    /// The two accounts, with their ratings from before the game.
    pub players: ByColor<Account>,
    /// The wall-clock time at which the game started.
    pub created_at: Timestamp,
    /// The wall-clock time of the start, or of the latest move, takeback or result. Database formats 1 and 2
    /// did not store it.
    pub last_move_at: Option<Timestamp>,
    pub history: rules::Game,
    pub clocks: Clocks,
    pub offers: Offers,
    pub ending: Option<Ending>,
    /// Whether the bot is adapting its level to its opponent's strength.
    pub adaptive: bool,
    /// Whether the game appears in public lists. False for games from database format 1, whose players were
    /// promised that a game can be found only by its id.
    pub listed: bool,
    pub unrated: Option<UnratedReason>,
    pub rating_diff: Option<ByColor<i32>>,
}

impl HostedGame {
    pub fn new(id: GameId, terms: GameTerms, players: ByColor<Account>, now: Timestamp) -> Self {
        let has_guest = COLORS.iter().any(|&side| players[side].kind == AccountKind::Guest);
        Self {
            id,
            players,
            created_at: now,
            last_move_at: None,
            history: rules::Game::new(terms.start.clone()),
            clocks: Clocks::new(terms.time_control, now),
            offers: Offers::default(),
            ending: None,
            adaptive: false,
            listed: true,
            unrated: (terms.rated && has_guest).then_some(UnratedReason::Guest),
            rating_diff: None,
            terms,
        }
    }

    pub fn ply(&self) -> usize {
        self.history.len()
    }

    pub fn last_move_date(&self) -> Timestamp {
        self.last_move_at.unwrap_or(self.clocks.turn_began)
    }

    pub fn turn(&self) -> Color {
        wire_color(self.history.position().side_to_move())
    }

    pub fn status(&self) -> Status {
        self.ending.map_or(Status::Started, |ending| ending.status)
    }

    pub fn winner(&self) -> Option<Color> {
        self.ending?.winner
    }

    pub fn side_of(&self, user: UserId) -> Option<Color> {
        COLORS.into_iter().find(|&side| self.players[side].id == user)
    }

    pub fn is_between_people(&self) -> bool {
        COLORS.iter().all(|&side| self.players[side].kind != AccountKind::Bot)
    }

    /// Whether the result changes ratings. In database format 1, `rated` was only a label, so those games
    /// never do.
    pub fn is_rated(&self) -> bool {
        self.terms.rated && self.listed && self.unrated.is_none()
    }

    /// The fixed rating of the built-in bot's level, if the bot plays `side` and the level has such a rating.
    pub fn fixed_rating(&self, side: Color) -> Option<Rating> {
        self.terms.level.filter(|_| self.players[side].is_builtin_bot()).and_then(Rating::fixed_rating)
    }

    /// The time allowed for the current move when no clock is running. `None` while a clock runs.
    pub fn idle_limit(&self) -> Option<Duration> {
        let limit = if self.ply() < 2 { first_move_within(self.clocks.is_real_time()) } else { MOVE_WITHIN };
        self.clocks.flag_fall_time(self.turn()).is_none().then_some(limit)
    }

    /// Whether `side` may be away before the first moves without the built-in bot being told. The bot would
    /// abort the game within a minute, although a game without a running clock allows days for a first move.
    pub fn waits_for_first_move_of(&self, side: Color) -> bool {
        self.ply() < 2 && !self.clocks.is_real_time() && self.players[!side].is_builtin_bot()
    }

    /// When the game ends by itself unless somebody moves.
    pub fn deadline(&self) -> Timestamp {
        self.clocks.turn_began + self.idle_limit().unwrap_or(self.clocks.remaining[self.turn()])
    }

    /// How long `side` may be disconnected before the game ends automatically. `None` means no limit.
    pub fn absence_limit(&self, side: Color, guest_absence: Option<Duration>) -> Option<Duration> {
        match self.players[side].kind {
            AccountKind::Guest => absence_limit(self.clocks.is_real_time(), guest_absence),
            // Against a bot, a member gets a guest's default limit. Otherwise registering would let the bot
            // claim the game after the much shorter `claim_delay`.
            AccountKind::Member if !self.is_between_people() => {
                absence_limit(self.clocks.is_real_time(), None)
            }
            _ => None,
        }
    }

    /// How long `side` must be disconnected before the opponent may claim the game. `None` if no claim is
    /// possible in the current state.
    pub fn claim_delay(&self, side: Color, guest_absence: Option<Duration>) -> Option<Duration> {
        let seconds = match (self.absence_limit(side, guest_absence), self.terms.time_control.speed()) {
            _ if self.ply() < 2 => return None,
            (Some(limit), _) => return Some(limit),
            _ if self.turn() != side || !self.clocks.is_real_time() => return None,
            (_, Speed::Rapid) => 80,
            (_, Speed::Classical | Speed::Correspondence) => 120,
            _ => 40,
        };
        Some(Duration::from_secs(seconds))
    }

    /// Ends a game that is past its [`deadline`](Self::deadline).
    pub fn end_on_timeout(&mut self, now: Timestamp) {
        let (late, waiting) = (self.turn(), !self.turn());
        let (winner, reason) = match self.idle_limit() {
            Some(limit) => {
                let reason = if self.ply() < 2 { EndReason::NoStart } else { EndReason::Idle };
                return self.abandon(late, reason.after(late, limit), now);
            }
            None if !self.can_mate(waiting) => (None, EndReason::FlagNoMate),
            None if self.offers.draw == Some(waiting) => (None, EndReason::FlagDrawOffered),
            None => (Some(waiting), EndReason::Flag),
        };
        self.end(Status::OutOfTime, winner, reason.by(late), now);
    }

    /// Ends the game as a forfeit by `side`. Before both sides have moved, the game is aborted instead. It is
    /// drawn if the opponent could never mate.
    pub fn abandon(&mut self, side: Color, cause: EndCause, now: Timestamp) {
        if self.ply() < 2 {
            self.end(Status::Aborted, None, cause, now);
        } else {
            self.end(Status::Timeout, self.can_mate(!side).then_some(!side), cause, now);
        }
    }

    /// Ends the game as a forfeit by `side`, whose account is banned or deleted.
    pub fn forfeit_removed_player(&mut self, side: Color, now: Timestamp) {
        self.abandon(side, EndReason::Removed.by(side), now);
    }

    /// Applies an action of `side`. If the opponent has been away for longer than the
    /// [`claim_delay`](Self::claim_delay), `exceeded_absence` holds that delay.
    pub fn apply(
        &mut self,
        side: Color,
        action: &Action,
        exceeded_absence: Option<Duration>,
        now: Timestamp,
    ) -> Result<ActionResult, ApiError> {
        if self.has_played(side, action) {
            return Ok(ActionResult::Unchanged);
        }
        if self.ending.is_some() {
            return action.too_late();
        }
        if now >= self.deadline() {
            self.end_on_timeout(now);
            return Ok(ActionResult::TimeExpired);
        }
        match *action {
            Action::Move { ply: Some(ply), .. } if ply != self.ply() => {
                return Err(ApiError::invalid("That move was meant for another position"));
            }
            Action::Move { ref uci, offering_draw, .. } => self.make_move(side, uci, offering_draw, now)?,
            Action::Abort | Action::Resign if self.ply() < 2 => {
                self.abandon(side, EndReason::Abort.by(side), now)
            }
            Action::Abort => return action.too_late(),
            Action::Resign => self.end(Status::Resign, Some(!side), EndReason::Resign.by(side), now),
            Action::Draw(yes) => return Ok(self.draw(side, yes, now)),
            Action::Takeback(yes) => return Ok(self.takeback(side, yes, now)),
            Action::Claim { victory } => {
                let limit = exceeded_absence
                    .ok_or(ApiError::invalid("Your opponent has not been gone long enough"))?;
                if victory {
                    self.abandon(!side, EndReason::Absence.after(!side, limit), now);
                } else {
                    self.end(Status::Timeout, None, EndReason::ClaimedDraw.after(!side, limit), now);
                }
            }
            Action::GiveTime(gift) if self.clocks.is_real_time() => self.clocks.remaining[!side] += gift,
            Action::GiveTime(_) => return Err(ApiError::invalid("This game has no running clock")),
            Action::SetLevel { level, adaptive } => return self.set_level(side, level, adaptive),
            Action::TakeHint if self.is_between_people() => {
                return Err(ApiError::Denied("A running game between people has no hints"));
            }
            Action::TakeHint if self.is_rated() => self.unrate(UnratedReason::Hint),
            Action::TakeHint => return Ok(ActionResult::Unchanged),
        }
        Ok(ActionResult::Changed)
    }

    /// Whether the action repeats a move that `side` has already played at the ply that the action names.
    fn has_played(&self, side: Color, action: &Action) -> bool {
        let Action::Move { uci, ply: Some(ply), .. } = action else { return false };
        self.history.ply(*ply).is_some_and(|played| {
            wire_color(played.before.side_to_move()) == side && read_move(played.before, uci) == Ok(played.mv)
        })
    }

    fn make_move(
        &mut self,
        side: Color,
        uci: &str,
        offering_draw: bool,
        now: Timestamp,
    ) -> Result<(), ApiError> {
        if side != self.turn() {
            return Err(ApiError::invalid(NOT_YOUR_TURN));
        }
        let mv = read_move(self.history.position(), uci)?;
        if let Some(capture) = ForbiddenCapture::of(self.history.position(), mv) {
            return Err(ApiError::ForbiddenCapture(Box::new(capture)));
        }
        if offering_draw {
            self.draw(side, true, now);
            if self.ending.is_some() {
                return Ok(());
            }
        }

        self.history.push(mv).map_err(ApiError::invalid)?;
        self.clocks.press(side, now);
        self.offers.moved(side, now);
        let too_long = (self.ply() >= MAX_PLIES).then_some(EndReason::TooLong);
        let Some(reason) = self.history.outcome().map(EndReason::from).or(too_long) else { return Ok(()) };
        let status = match reason {
            EndReason::Mate => Status::Mate,
            EndReason::Stalemate => Status::Stalemate,
            _ => Status::Draw,
        };
        self.end(status, (status == Status::Mate).then_some(side), reason.alone(), now);
        Ok(())
    }

    fn draw(&mut self, side: Color, yes: bool, now: Timestamp) -> ActionResult {
        match (yes, self.offers.draw == Some(!side)) {
            (true, true) => self.end(Status::Draw, None, EndReason::Agreement.alone(), now),
            (true, false) => {
                let offered = self.offers.offer_draw(side, self.ply());
                return offered.map_or_else(ActionResult::Ignored, |()| ActionResult::Changed);
            }
            (false, true) => self.offers.draw = None,
            (false, false) => return ActionResult::Ignored("No draw is on offer"),
        }
        ActionResult::Changed
    }

    fn takeback(&mut self, side: Color, yes: bool, now: Timestamp) -> ActionResult {
        if !yes {
            let dropped = self.offers.drop_takeback(now);
            return if dropped {
                ActionResult::Changed
            } else {
                ActionResult::Ignored("No takeback is proposed")
            };
        }
        let Some(ply) = self.offers.accept_takeback_of(!side) else {
            let proposed = self.offers.propose_takeback(side, self.turn(), self.ply(), now);
            return proposed.map_or_else(ActionResult::Ignored, |()| ActionResult::Changed);
        };
        self.history.truncate(ply);
        self.clocks.rewind(ply, self.turn(), now);
        self.unrate(UnratedReason::Takeback);
        ActionResult::Changed
    }

    /// A change of level makes the game unrated, but only once both sides have moved. Before that, it amounts
    /// to choosing another opponent.
    fn set_level(&mut self, side: Color, level: u8, adaptive: bool) -> Result<ActionResult, ApiError> {
        if self.players[side].kind != AccountKind::Bot {
            return Err(ApiError::Denied("Only a bot has a level"));
        }
        if self.players[!side].is_builtin_bot() {
            return Ok(ActionResult::Ignored("This game's level is that of the site's own bot"));
        }
        if (self.terms.level, self.adaptive) == (Some(level), adaptive) {
            return Ok(ActionResult::Unchanged);
        }
        let changes = self.ply() >= 2 && self.terms.level.is_some_and(|before| before != level);
        self.terms.level = Some(level);
        self.adaptive = adaptive;
        if changes || self.lacks_fixed_rating() {
            self.unrate(UnratedReason::Level);
        }
        Ok(ActionResult::Changed)
    }

    fn lacks_fixed_rating(&self) -> bool {
        COLORS.iter().any(|&side| self.players[side].is_builtin_bot() && self.fixed_rating(side).is_none())
    }

    fn unrate(&mut self, why: UnratedReason) {
        if self.is_rated() {
            self.unrated = Some(why);
        }
    }

    fn can_mate(&self, side: Color) -> bool {
        let side = if side == Color::White { rules::Color::White } else { rules::Color::Black };
        self.history.position().wins_on_time(side)
    }

    fn end(&mut self, status: Status, winner: Option<Color>, cause: EndCause, now: Timestamp) {
        self.clocks.stop(self.turn(), now);
        self.offers = Offers::default();
        if self.lacks_fixed_rating() {
            self.unrate(UnratedReason::Level);
        }
        self.ending = Some(Ending { status, winner, cause });
    }
}

/// As on Lichess, a promotion that names no piece makes a queen.
fn read_move(position: &Position, uci: &str) -> Result<Move, ApiError> {
    let as_queen = |error| position.parse_uci(&format!("{uci}q")).map_err(|_| ApiError::invalid(error));
    position.parse_uci(uci).or_else(as_queen)
}
