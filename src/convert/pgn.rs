//! The tags and comments of a game that was played on a server.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::rules::{Game, Pgn};
use crate::wire::{Color, GameId, Status, TimeControl};

/// What every exported game says of itself.
pub struct PgnHeader<'a> {
    pub event: &'a str,
    pub site: &'a str,
    /// For a `GameId` tag.
    pub id: Option<GameId>,
    /// Milliseconds since 1970.
    pub created_at: u64,
    pub white: &'a str,
    pub black: &'a str,
    pub time_control: TimeControl,
    pub status: Status,
    pub winner: Option<Color>,
}

impl PgnHeader<'_> {
    /// The game under this heading. The caller may add tags and comments, or replace them.
    pub fn over<'g>(&self, game: &'g Game) -> Pgn<'g> {
        let (date, time) = date_and_time(self.created_at);
        let time_control = match self.time_control {
            TimeControl::Clock { limit, increment } => format!("{}+{}", limit.as_secs(), increment.as_secs()),
            TimeControl::Correspondence { days_per_turn: days } => format!("1/{}", u64::from(days) * 86_400),
            TimeControl::Unlimited | TimeControl::Unknown => "-".to_owned(),
        };
        let mut pgn = Pgn::new(game)
            .tag("Event", self.event)
            .tag("Site", self.site)
            .tag("Date", date.replace('-', "."))
            .tag("Round", "-")
            .tag("White", self.white)
            .tag("Black", self.black)
            .tag("Result", result_tag(self.status, self.winner));
        if let Some(id) = self.id {
            pgn = pgn.tag("GameId", id);
        }
        pgn.tag("UTCTime", time).tag("TimeControl", time_control).tag("Termination", termination(self.status))
    }
}

/// `*` for a game that is running, or was not played to a result.
pub fn result_tag(status: Status, winner: Option<Color>) -> &'static str {
    match (status, winner) {
        (Status::Created | Status::Started | Status::Aborted | Status::NoStart, _) => "*",
        (_, Some(Color::White)) => "1-0",
        (_, Some(Color::Black)) => "0-1",
        (Status::UnknownFinish, None) => "*",
        (_, None) => "1/2-1/2",
    }
}

/// The `Termination` tag, capitalised as on Lichess.
pub fn termination(status: Status) -> &'static str {
    match status {
        Status::Created | Status::Started | Status::UnknownFinish => "Unterminated",
        Status::Aborted | Status::NoStart | Status::Timeout => "Abandoned",
        Status::OutOfTime => "Time forfeit",
        Status::Cheat => "Rules infraction",
        _ => "Normal",
    }
}

/// What the mover had left, as `[%clk 0:03:00]`.
pub fn clock_comment(left: Duration) -> String {
    let seconds = left.as_secs();
    format!("[%clk {}:{:02}:{:02}]", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// A count of milliseconds since 1970 in UTC, as `2001-02-03` and `04:05:06`.
pub fn date_and_time(milliseconds: u64) -> (String, String) {
    let stamp = humantime::format_rfc3339_seconds(time_of(milliseconds)).to_string();
    let (date, time) = stamp.trim_end_matches('Z').split_once('T').unwrap_or_default();
    (date.to_owned(), time.to_owned())
}

/// A server's count of milliseconds since 1970, kept within the years that have four digits.
pub fn time_of(milliseconds: u64) -> SystemTime {
    const LATEST: u64 = 253_402_300_799_000;
    UNIX_EPOCH + Duration::from_millis(milliseconds.min(LATEST))
}
