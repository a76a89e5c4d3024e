//! PGN tags and comments for a game that was played on a server.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::rules::{Game, Pgn};
use crate::wire::{Color, GameId, Status, TimeControl};

/// The data for the PGN tags that every exported game has.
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
    /// Builds the PGN of `game` with these tags. The caller may add or replace tags and comments.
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

/// The PGN `Result` tag, which is `*` for a game that is running or ended without a result.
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

/// The PGN comment for a player's remaining time after a move, such as `[%clk 0:03:00]`.
pub fn clock_comment(left: Duration) -> String {
    let seconds = left.as_secs();
    format!("[%clk {}:{:02}:{:02}]", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// Formats milliseconds since 1970 as a UTC date and time, such as `2001-02-03` and `04:05:06`.
pub fn date_and_time(milliseconds: u64) -> (String, String) {
    let stamp = humantime::format_rfc3339_seconds(time_of(milliseconds)).to_string();
    let (date, time) = stamp.trim_end_matches('Z').split_once('T').unwrap_or_default();
    (date.to_owned(), time.to_owned())
}

/// Converts milliseconds since 1970 to a time, capped at the end of the year 9999 so that it can be
/// formatted.
pub fn time_of(milliseconds: u64) -> SystemTime {
    const LATEST: u64 = 253_402_300_799_000;
    UNIX_EPOCH + Duration::from_millis(milliseconds.min(LATEST))
}
