//! One game: what its players may do, and how it ends.
//!
//! A refused command changes nothing. The history holds only moves that the rules allow.

use std::time::Duration;

use super::offers::Offers;
use super::{COLORS, Clock, ForbiddenCapture, Moment, Refusal, Sides, Terms};
use crate::rules::{self, Outcome};
use crate::server::account::{Account, Kind};
use crate::translate::wire_color;
use crate::wire::{Color, GameId, Speed, Status, TimeControl, UserId};

/// A game is drawn when it gets this long.
pub const MOST_PLIES: usize = 600;

/// A game in which a side has not moved at all is aborted after this time.
const START_WITHIN: Duration = Duration::from_secs(86_400);

/// In a game without a clock, the side to move loses after this time.
const MOVE_WITHIN: Duration = Duration::from_secs(21 * 86_400);

#[derive(Debug, Clone)]
pub struct Game {
    pub id: GameId,
    pub terms: Terms,
    pub players: Sides<Account>,
    pub created_at: Moment,
    pub history: rules::Game,
    pub clock: Clock,
    pub offers: Offers,
    pub ending: Option<Ending>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ending {
    pub status: Status,
    pub winner: Option<Color>,
}

/// What a player asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Move {
        uci: String,
        offering_draw: bool,
    },
    Abort,
    Resign,
    Draw(bool),
    Takeback(bool),
    /// Ends a game that the opponent has left, as a win or else as a draw.
    Claim {
        victory: bool,
    },
    GiveTime(Duration),
}

/// What became of a command that was not refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Changed,
    /// Lichess answers 200 to these too, and clients expect it.
    Ignored(&'static str),
}

impl Game {
    pub fn new(id: GameId, terms: Terms, players: Sides<Account>, now: Moment) -> Self {
        Self {
            id,
            players,
            created_at: now,
            history: rules::Game::new(terms.start.clone()),
            clock: Clock::new(terms.time_control, now),
            offers: Offers::default(),
            ending: None,
            terms,
        }
    }

    pub fn ply(&self) -> usize {
        self.history.len()
    }

    pub fn turn(&self) -> Color {
        wire_color(self.history.position().side_to_move())
    }

    pub fn side_of(&self, user: UserId) -> Option<Color> {
        COLORS.into_iter().find(|&side| self.players[side].id == user)
    }

    /// When the game ends by itself unless somebody moves.
    pub fn deadline(&self) -> Moment {
        let idle = if self.ply() < 2 { START_WITHIN } else { MOVE_WITHIN };
        self.clock.flag_falls(self.turn()).unwrap_or(self.clock.turn_began + idle)
    }

    /// Ends a game that is past its [`deadline`](Self::deadline).
    pub fn run_out(&mut self, now: Moment) {
        let waiting = !self.turn();
        if self.clock.flag_falls(self.turn()).is_none() {
            self.abandon(self.turn(), now);
        } else {
            let wins = self.can_mate(waiting) && self.offers.draw != Some(waiting);
            self.end(Status::OutOfTime, wins.then_some(waiting), now);
        }
    }

    /// Ends the game against a side that has left.
    pub fn abandon(&mut self, side: Color, now: Moment) {
        if self.ply() < 2 {
            self.end(Status::Aborted, None, now);
        } else {
            self.end(Status::Timeout, self.can_mate(!side).then_some(!side), now);
        }
    }

    /// After what absence of `side` the opponent may claim the game, as things stand.
    pub fn patience(&self, side: Color, guest_absence: Duration) -> Option<Duration> {
        let seconds = match self.terms.time_control.speed() {
            _ if self.ply() < 2 => return None,
            _ if self.players[side].kind == Kind::Guest => return Some(guest_absence),
            _ if self.turn() != side || !self.clock.is_real_time() => return None,
            Speed::Rapid => 80,
            Speed::Classical | Speed::Correspondence => 120,
            _ => 40,
        };
        Some(Duration::from_secs(seconds))
    }

    /// Carries out a command of `side`. `deserted` says whether the opponent has outstayed our
    /// [`patience`](Self::patience).
    pub fn obey(
        &mut self,
        side: Color,
        command: &Command,
        deserted: bool,
        now: Moment,
    ) -> Result<Effect, Refusal> {
        if self.ending.is_some() {
            return command.too_late();
        }
        if now >= self.deadline() {
            self.run_out(now);
            return Ok(Effect::Changed);
        }
        match *command {
            Command::Move { ref uci, offering_draw } => self.play(side, uci, offering_draw, now)?,
            Command::Abort | Command::Resign if self.ply() < 2 => self.end(Status::Aborted, None, now),
            Command::Abort => return command.too_late(),
            Command::Resign => self.end(Status::Resign, Some(!side), now),
            Command::Draw(yes) => return Ok(self.draw(side, yes, now)),
            Command::Takeback(yes) => return Ok(self.takeback(side, yes, now)),
            Command::Claim { .. } if !deserted => {
                return Err(Refusal::invalid("Your opponent has not been gone long enough"));
            }
            Command::Claim { victory: true } => self.abandon(!side, now),
            Command::Claim { victory: false } => self.end(Status::Timeout, None, now),
            Command::GiveTime(gift) => match self.terms.time_control {
                TimeControl::Clock { .. } => self.clock.banked[!side] += gift,
                _ => return Err(Refusal::invalid("This game has no running clock")),
            },
        }
        Ok(Effect::Changed)
    }

    fn play(&mut self, side: Color, uci: &str, offering_draw: bool, now: Moment) -> Result<(), Refusal> {
        if side != self.turn() {
            return Err(Refusal::invalid(NOT_YOUR_TURN));
        }
        let position = self.history.position();
        // As on Lichess, a promotion that names no piece makes a queen.
        let mv = position
            .parse_uci(uci)
            .or_else(|error| position.parse_uci(&format!("{uci}q")).map_err(|_| Refusal::invalid(error)))?;
        if let Some(capture) = ForbiddenCapture::of(position, mv) {
            return Err(Refusal::Forbidden(Box::new(capture)));
        }
        if offering_draw {
            self.draw(side, true, now);
            if self.ending.is_some() {
                return Ok(());
            }
        }

        self.history.push(mv).map_err(Refusal::invalid)?;
        self.clock.press(side, now);
        self.offers.moved(side, now);
        match self.history.outcome() {
            Some(Outcome::Checkmate { .. }) => self.end(Status::Mate, Some(side), now),
            Some(Outcome::Stalemate) => self.end(Status::Stalemate, None, now),
            Some(_) => self.end(Status::Draw, None, now),
            None if self.ply() >= MOST_PLIES => self.end(Status::Draw, None, now),
            None => {}
        }
        Ok(())
    }

    fn draw(&mut self, side: Color, yes: bool, now: Moment) -> Effect {
        match (yes, self.offers.draw == Some(!side)) {
            (true, true) => self.end(Status::Draw, None, now),
            (true, false) => {
                return self
                    .offers
                    .offer_draw(side, self.ply())
                    .map_or_else(Effect::Ignored, |()| Effect::Changed);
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
        self.clock.rewind(ply, self.turn(), now);
        Effect::Changed
    }

    fn can_mate(&self, side: Color) -> bool {
        let side = if side == Color::White { rules::Color::White } else { rules::Color::Black };
        self.history.position().wins_on_time(side)
    }

    fn end(&mut self, status: Status, winner: Option<Color>, now: Moment) {
        self.clock.stop(self.turn(), now);
        self.offers = Offers::default();
        self.ending = Some(Ending { status, winner });
    }
}

const NOT_YOUR_TURN: &str = "Not your turn, or game already over";

impl Command {
    /// The answer once the time for this command has passed.
    fn too_late(&self) -> Result<Effect, Refusal> {
        match self {
            Self::Move { .. } => Err(Refusal::invalid(NOT_YOUR_TURN)),
            Self::Abort => Err(Refusal::invalid("This game can no longer be aborted")),
            Self::Resign => Err(Refusal::invalid("This game cannot be resigned")),
            _ => Ok(Effect::Ignored("The game is over")),
        }
    }
}
