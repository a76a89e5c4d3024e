//! One game: what its players may do, and how it ends.
//!
//! A refused action changes nothing. The history holds only legal moves.

use std::time::Duration;

use super::account::{Account, Kind};
use super::act::{Act, Effect, NOT_YOUR_TURN};
use super::clock::Clocks;
use super::ending::{Cause, Ending, Reason};
use super::offers::Offers;
use super::rating::{Rating, Unrated};
use super::refusal::{ForbiddenCapture, Refusal};
use super::sides::{COLORS, Moment, Sides};
use super::terms::{MOVE_WITHIN, Terms, absence_limit, first_move_within};
use crate::convert::wire_color;
use crate::rules::{self, Move, Position};
use crate::wire::{Color, GameId, Speed, Status, UserId};

/// A game is drawn when it reaches this many plies.
pub const MOST_PLIES: usize = 600;

/// A game between two accounts on this server: the moves, clocks, offers and result.
#[derive(Debug, Clone)]
pub struct Match {
    pub id: GameId,
    pub terms: Terms,
    /// The two accounts, with their ratings from before the game.
    pub players: Sides<Account>,
    /// The wall-clock time at which the game started.
    pub created_at: Moment,
    /// The wall-clock time of the start, or of the latest move, takeback or result. Database formats 1 and 2
    /// did not store it.
    pub last_move_at: Option<Moment>,
    pub history: rules::Game,
    pub clocks: Clocks,
    pub offers: Offers,
    pub ending: Option<Ending>,
    /// Whether the bot is adapting its level to its opponent's strength.
    pub adaptive: bool,
    /// Whether the game appears in public lists. False for games from database format 1, whose players were
    /// promised that a game can be found only by its id.
    pub listed: bool,
    pub unrated: Option<Unrated>,
    pub rating_diff: Option<Sides<i32>>,
}

impl Match {
    pub fn new(id: GameId, terms: Terms, players: Sides<Account>, now: Moment) -> Self {
        let has_guest = COLORS.iter().any(|&side| players[side].kind == Kind::Guest);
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
            unrated: (terms.rated && has_guest).then_some(Unrated::Guest),
            rating_diff: None,
            terms,
        }
    }

    pub fn ply(&self) -> usize {
        self.history.len()
    }

    pub fn last_move_date(&self) -> Moment {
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
        COLORS.iter().all(|&side| self.players[side].kind != Kind::Bot)
    }

    /// Whether the result changes ratings. In database format 1, `rated` was only a label, so those games
    /// never do.
    pub fn is_rated(&self) -> bool {
        self.terms.rated && self.listed && self.unrated.is_none()
    }

    /// The fixed rating of the built-in bot's level, if the bot plays `side` and the level has such a rating.
    pub fn anchor(&self, side: Color) -> Option<Rating> {
        self.terms.level.filter(|_| self.players[side].is_house_bot()).and_then(Rating::anchor)
    }

    /// The time allowed for the current move when no clock is running. `None` while a clock runs.
    pub fn idle_limit(&self) -> Option<Duration> {
        let limit = if self.ply() < 2 { first_move_within(self.clocks.is_real_time()) } else { MOVE_WITHIN };
        self.clocks.flag_falls(self.turn()).is_none().then_some(limit)
    }

    /// When the game ends by itself unless somebody moves.
    pub fn deadline(&self) -> Moment {
        self.clocks.turn_began + self.idle_limit().unwrap_or(self.clocks.banked[self.turn()])
    }

    /// How long `side` may be disconnected before the game ends automatically. `None` means no limit.
    pub fn absence_limit(&self, side: Color, guest_absence: Option<Duration>) -> Option<Duration> {
        match self.players[side].kind {
            Kind::Guest => absence_limit(self.clocks.is_real_time(), guest_absence),
            // A member keeps the default guest limit against a bot, so that an absent member does not hold
            // the bot's slot.
            Kind::Member if !self.is_between_people() => absence_limit(self.clocks.is_real_time(), None),
            _ => None,
        }
    }

    /// How long `side` must be disconnected before the opponent may claim the game. `None` if no claim is
    /// possible in the current state.
    pub fn patience(&self, side: Color, guest_absence: Option<Duration>) -> Option<Duration> {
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
    pub fn run_out(&mut self, now: Moment) {
        let (late, waiting) = (self.turn(), !self.turn());
        let (winner, reason) = match self.idle_limit() {
            Some(limit) => {
                let reason = if self.ply() < 2 { Reason::NoStart } else { Reason::Idle };
                return self.abandon(late, reason.after(late, limit), now);
            }
            None if !self.can_mate(waiting) => (None, Reason::FlagNoMate),
            None if self.offers.draw == Some(waiting) => (None, Reason::FlagDrawOffered),
            None => (Some(waiting), Reason::Flag),
        };
        self.end(Status::OutOfTime, winner, reason.by(late), now);
    }

    /// Ends the game as a forfeit by `side`. It is aborted instead if both sides have not yet moved, and
    /// drawn if the opponent could never mate.
    pub fn abandon(&mut self, side: Color, cause: Cause, now: Moment) {
        if self.ply() < 2 {
            self.end(Status::Aborted, None, cause, now);
        } else {
            self.end(Status::Timeout, self.can_mate(!side).then_some(!side), cause, now);
        }
    }

    /// Ends the game as a forfeit by `side`, whose account is banned or deleted.
    pub fn expel(&mut self, side: Color, now: Moment) {
        self.abandon(side, Reason::Removed.by(side), now);
    }

    /// Applies an action of `side`. If the opponent has been away for longer than the
    /// [`claim_delay`](Self::claim_delay), `exceeded_absence` holds that delay.
    pub fn obey(
        &mut self,
        side: Color,
        act: &Act,
        outstayed: Option<Duration>,
        now: Moment,
    ) -> Result<Effect, Refusal> {
        if self.has_played(side, act) {
            return Ok(Effect::Granted);
        }
        if self.ending.is_some() {
            return act.too_late();
        }
        if now >= self.deadline() {
            self.run_out(now);
            return Ok(Effect::Overtaken);
        }
        match *act {
            Act::Move { ply: Some(ply), .. } if ply != self.ply() => {
                return Err(Refusal::invalid("That move was meant for another position"));
            }
            Act::Move { ref uci, offering_draw, .. } => self.make_move(side, uci, offering_draw, now)?,
            Act::Abort | Act::Resign if self.ply() < 2 => self.abandon(side, Reason::Abort.by(side), now),
            Act::Abort => return act.too_late(),
            Act::Resign => self.end(Status::Resign, Some(!side), Reason::Resign.by(side), now),
            Act::Draw(yes) => return Ok(self.draw(side, yes, now)),
            Act::Takeback(yes) => return Ok(self.takeback(side, yes, now)),
            Act::Claim { victory } => {
                let limit =
                    outstayed.ok_or(Refusal::invalid("Your opponent has not been gone long enough"))?;
                if victory {
                    self.abandon(!side, Reason::Absence.after(!side, limit), now);
                } else {
                    self.end(Status::Timeout, None, Reason::ClaimedDraw.after(!side, limit), now);
                }
            }
            Act::GiveTime(gift) if self.clocks.is_real_time() => self.clocks.banked[!side] += gift,
            Act::GiveTime(_) => return Err(Refusal::invalid("This game has no running clock")),
            Act::SetLevel { level, adaptive } => return self.set_level(side, level, adaptive),
            Act::TakeHint if self.is_between_people() => {
                return Err(Refusal::Denied("A running game between people has no hints"));
            }
            Act::TakeHint if self.is_rated() => self.unrate(Unrated::Hint),
            Act::TakeHint => return Ok(Effect::Granted),
        }
        Ok(Effect::Changed)
    }

    /// Whether the action repeats a move that `side` has already played at the ply that the action names.
    fn has_played(&self, side: Color, act: &Act) -> bool {
        let Act::Move { uci, ply: Some(ply), .. } = act else { return false };
        self.history.plies().nth(*ply).is_some_and(|played| {
            wire_color(played.before.side_to_move()) == side && read_move(played.before, uci) == Ok(played.mv)
        })
    }

    fn make_move(&mut self, side: Color, uci: &str, offering_draw: bool, now: Moment) -> Result<(), Refusal> {
        if side != self.turn() {
            return Err(Refusal::invalid(NOT_YOUR_TURN));
        }
        let mv = read_move(self.history.position(), uci)?;
        if let Some(capture) = ForbiddenCapture::of(self.history.position(), mv) {
            return Err(Refusal::Forbidden(Box::new(capture)));
        }
        if offering_draw {
            self.draw(side, true, now);
            if self.ending.is_some() {
                return Ok(());
            }
        }

        self.history.push(mv).map_err(Refusal::invalid)?;
        self.clocks.press(side, now);
        self.offers.moved(side, now);
        let too_long = (self.ply() >= MOST_PLIES).then_some(Reason::TooLong);
        let Some(reason) = self.history.outcome().map(Reason::from).or(too_long) else { return Ok(()) };
        let status = match reason {
            Reason::Mate => Status::Mate,
            Reason::Stalemate => Status::Stalemate,
            _ => Status::Draw,
        };
        self.end(status, (status == Status::Mate).then_some(side), reason.alone(), now);
        Ok(())
    }

    fn draw(&mut self, side: Color, yes: bool, now: Moment) -> Effect {
        match (yes, self.offers.draw == Some(!side)) {
            (true, true) => self.end(Status::Draw, None, Reason::Agreement.alone(), now),
            (true, false) => {
                let offered = self.offers.offer_draw(side, self.ply());
                return offered.map_or_else(Effect::Ignored, |()| Effect::Changed);
            }
            (false, true) => self.offers.draw = None,
            (false, false) => return Effect::Ignored("No draw is on offer"),
        }
        Effect::Changed
    }

    fn takeback(&mut self, side: Color, yes: bool, now: Moment) -> Effect {
        if !yes {
            let dropped = self.offers.drop_takeback(now);
            return if dropped { Effect::Changed } else { Effect::Ignored("No takeback is proposed") };
        }
        let Some(ply) = self.offers.accept_takeback_of(!side) else {
            let proposed = self.offers.propose_takeback(side, self.turn(), self.ply(), now);
            return proposed.map_or_else(Effect::Ignored, |()| Effect::Changed);
        };
        self.history.truncate(ply);
        self.clocks.rewind(ply, self.turn(), now);
        self.unrate(Unrated::Takeback);
        Effect::Changed
    }

    /// A change of level makes the game unrated, but only once both sides have moved. Before that, it amounts
    /// to choosing another opponent.
    fn set_level(&mut self, side: Color, level: u8, adaptive: bool) -> Result<Effect, Refusal> {
        if self.players[side].kind != Kind::Bot {
            return Err(Refusal::Denied("Only a bot has a level"));
        }
        if self.players[!side].is_house_bot() {
            return Ok(Effect::Ignored("This game's level is that of the site's own bot"));
        }
        if (self.terms.level, self.adaptive) == (Some(level), adaptive) {
            return Ok(Effect::Granted);
        }
        let changes = self.ply() >= 2 && self.terms.level.is_some_and(|before| before != level);
        (self.terms.level, self.adaptive) = (Some(level), adaptive);
        if changes || self.lacks_anchor() {
            self.unrate(Unrated::Level);
        }
        Ok(Effect::Changed)
    }

    fn lacks_anchor(&self) -> bool {
        COLORS.iter().any(|&side| self.players[side].is_house_bot() && self.anchor(side).is_none())
    }

    fn unrate(&mut self, why: Unrated) {
        if self.is_rated() {
            self.unrated = Some(why);
        }
    }

    fn can_mate(&self, side: Color) -> bool {
        let side = if side == Color::White { rules::Color::White } else { rules::Color::Black };
        self.history.position().wins_on_time(side)
    }

    fn end(&mut self, status: Status, winner: Option<Color>, cause: Cause, now: Moment) {
        self.clocks.stop(self.turn(), now);
        self.offers = Offers::default();
        if self.lacks_anchor() {
            self.unrate(Unrated::Level);
        }
        self.ending = Some(Ending { status, winner, cause });
    }
}

/// As on Lichess, a promotion that names no piece makes a queen.
fn read_move(position: &Position, uci: &str) -> Result<Move, Refusal> {
    let as_queen = |error| position.parse_uci(&format!("{uci}q")).map_err(|_| Refusal::invalid(error));
    position.parse_uci(uci).or_else(as_queen)
}
