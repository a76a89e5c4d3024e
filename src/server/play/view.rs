//! Games and challenges as the API shows them.

use serde::Serialize;

use super::{Challenge, Game, Moment, Terms};
use crate::rules::{Move, Position};
use crate::server::account::RATING;
use crate::translate::{sentence, wire_color};
use crate::wire::{
    self, Color, Compat, GameFull, GameInfo, GameState, Opponent, Status, TimeControl, Variant,
};

/// A capture that chess would allow and Trap Chess does not, with the reason.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ForbiddenCapture {
    pub uci: String,
    pub san: String,
    pub victim: String,
    pub escapes: Vec<String>,
    pub text: String,
}

impl ForbiddenCapture {
    /// `None` if the move is allowed.
    pub fn of(position: &Position, mv: Move) -> Option<Self> {
        let forbidden = position.forbidden(mv)?;
        Some(Self {
            uci: position.uci(mv),
            san: position.san(mv),
            victim: forbidden.victim.square.to_string(),
            escapes: forbidden.escapes.iter().map(|escape| escape.to.to_string()).collect(),
            text: sentence(forbidden),
        })
    }
}

impl Terms {
    /// The starting position, unless it is the usual one.
    pub fn initial_fen(&self) -> Option<String> {
        (!self.start.is_start()).then(|| self.start.fen())
    }

    pub fn variant(&self) -> Variant {
        if self.start.is_start() { Variant::Standard } else { Variant::FromPosition }
    }

    pub fn clock(&self) -> Option<wire::Clock> {
        match self.time_control {
            TimeControl::Clock { limit, increment } => Some(wire::Clock { initial: limit, increment }),
            _ => None,
        }
    }

    pub fn days_per_turn(&self) -> Option<u32> {
        match self.time_control {
            TimeControl::Correspondence { days_per_turn } => Some(days_per_turn),
            _ => None,
        }
    }
}

impl Challenge {
    pub fn view(&self, url: String) -> wire::Challenge {
        wire::Challenge {
            url,
            challenger: self.challenger.as_ref().map(|account| account.player()),
            dest_user: self.target.as_ref().map(|account| account.player()),
            variant: self.terms.variant(),
            rated: self.terms.rated,
            color: self.wish,
            final_color: Some(self.color()),
            initial_fen: self.terms.initial_fen(),
            rematch_of: self.rematch_of,
            trap_rules: Some(self.terms.start.rules().to_string()),
            trap_level: self.terms.level,
            ..wire::Challenge::new(self.id, self.terms.time_control)
        }
    }
}

impl Game {
    pub fn status(&self) -> Status {
        self.ending.map_or(Status::Started, |ending| ending.status)
    }

    pub fn winner(&self) -> Option<Color> {
        self.ending?.winner
    }

    pub fn state(&self, now: Moment) -> GameState {
        let mut times = self.clock.banked;
        if self.ending.is_none() {
            times[self.turn()] = self.clock.left(self.turn(), now);
        }
        let takeback = self.offers.takeback.map(|takeback| takeback.by);
        GameState {
            moves: self.history.uci(),
            wtime: times.white,
            btime: times.black,
            winc: self.clock.increment(),
            binc: self.clock.increment(),
            status: self.status(),
            winner: self.winner(),
            wdraw: self.offers.draw == Some(Color::White),
            bdraw: self.offers.draw == Some(Color::Black),
            wtakeback: takeback == Some(Color::White),
            btakeback: takeback == Some(Color::Black),
            expiration: None,
        }
    }

    pub fn full(&self, now: Moment) -> GameFull {
        let speed = self.terms.time_control.speed();
        GameFull {
            id: self.id,
            variant: self.terms.variant(),
            speed,
            perf: speed.into(),
            rated: self.terms.rated,
            created_at: self.created_at.as_millis() as u64,
            white: self.players.white.player(),
            black: self.players.black.player(),
            initial_fen: self.terms.initial_fen().unwrap_or_else(|| wire::START_POSITION.to_owned()),
            clock: self.terms.clock(),
            days_per_turn: self.terms.days_per_turn(),
            tournament_id: None,
            trap_rules: Some(self.terms.start.rules().to_string()),
            trap_level: self.terms.level,
            state: self.state(now),
        }
    }

    /// The game as `side` finds it in events and lists.
    pub fn info(&self, side: Color, now: Moment) -> GameInfo {
        let (speed, opponent) = (self.terms.time_control.speed(), &self.players[!side]);
        let timed = self.terms.time_control != TimeControl::Unlimited;
        let starts = wire_color(self.terms.start.side_to_move()) == side;
        GameInfo {
            // Lichess's last four characters are a key to the seat. Here they unlock nothing.
            full_id: Some(format!("{}{}", self.id, if side == Color::White { "wwww" } else { "bbbb" })),
            color: Some(side),
            fen: self.history.position().fen(),
            last_move: self.history.plies().next_back().map(|ply| ply.before.uci(ply.mv)).unwrap_or_default(),
            source: "friend".to_owned(),
            status: self.status(),
            variant: self.terms.variant(),
            speed,
            perf: speed,
            rated: self.terms.rated,
            has_moved: self.ply() > usize::from(!starts),
            is_my_turn: self.ending.is_none() && self.turn() == side,
            opponent: Opponent {
                id: Some(opponent.id),
                username: opponent.name.to_string(),
                rating: Some(RATING),
                ai: None,
            },
            seconds_left: timed.then(|| self.state(now).time(side).as_secs() as u32),
            winner: self.winner(),
            compat: Some(Compat { bot: true, board: true }),
            trap_rules: Some(self.terms.start.rules().to_string()),
            trap_level: self.terms.level,
            ..GameInfo::new(self.id)
        }
    }
}
