//! The options that choose among the recorded games, and the way to those games.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, anyhow};

use super::exit;
use crate::convert::parse_duration;
use crate::daemon::{Archive, Selection};
use crate::store::Cause;
use crate::wire::{GameId, UserId};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, clap::Args)]
pub(super) struct Filter {
    /// Only games begun since then, in UTC: 2027-01-31, "2027-01-31 18:00", today, yesterday, or 7d for the
    /// last seven days
    #[arg(long, value_name = "WHEN", value_parser = when)]
    since: Option<Span>,
    /// Only games begun up to then; a day or a month counts whole
    #[arg(long, value_name = "WHEN", value_parser = when)]
    until: Option<Span>,
    /// Only games against this player
    #[arg(long, value_name = "NAME", value_parser = user)]
    opponent: Option<UserId>,
    /// Only games of this account of the bot
    #[arg(long, value_name = "NAME", value_parser = user)]
    account: Option<UserId>,
}

impl Filter {
    pub(super) fn selection(&self) -> anyhow::Result<Selection> {
        let (from, before) = (self.since.map(|span| span.start), self.until.map(|span| span.end));
        if from.zip(before).is_some_and(|(from, before)| from >= before) {
            return Err(exit::usage(anyhow!("--since is later than --until, so no game could match")));
        }
        Ok(Selection { from, before, opponent: self.opponent, account: self.account, ..Selection::default() })
    }
}

/// `None` if nothing has been recorded yet.
pub(super) fn archive(state_dir: &Path) -> anyhow::Result<Option<Archive>> {
    match Archive::open(state_dir) {
        Err(error) if matches!(error.cause, Cause::Missing) => Ok(None),
        archive => Ok(Some(archive?)),
    }
}

/// A name as people write it, with or without an `@`.
pub(super) fn user(text: &str) -> anyhow::Result<UserId> {
    Ok(text.trim().trim_start_matches('@').parse()?)
}

/// A game's id, or its address as a browser shows it.
pub(super) fn game(text: &str) -> anyhow::Result<GameId> {
    let path = text.trim().split(['#', '?']).next().unwrap_or_default();
    let id = path.rsplit('/').find(|part| !["", "white", "black"].contains(part)).unwrap_or_default();
    // A player's own address on Lichess has four more letters.
    let id = if id.len() == 12 && path.contains('/') { id.get(..8).unwrap_or(id) } else { id };
    Ok(id.parse()?)
}

/// The time that a date stands for, in milliseconds since 1970. It includes its start and not its end.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Span {
    start: u64,
    end: u64,
}

fn when(text: &str) -> anyhow::Result<Span> {
    span(&text.trim().to_lowercase(), UNIX_EPOCH.elapsed().unwrap_or_default()).context(
        "write a date like 2027-01-31, a time in UTC like \"2027-01-31 18:00\", or a length of time like 7d or 12h",
    )
}

fn span(text: &str, now: Duration) -> Option<Span> {
    let since_1970 = |stamp: &str| {
        humantime::parse_rfc3339_weak(stamp)
            .ok()
            .and_then(|time: SystemTime| time.duration_since(UNIX_EPOCH).ok())
    };
    let midnight = Duration::from_secs(now.as_secs() - now.as_secs() % DAY.as_secs());
    let stamp = text.trim_end_matches("+00:00").trim_end_matches('z').replacen('t', " ", 1);
    let (start, length) = match text {
        "today" => (midnight, DAY),
        "yesterday" => (midnight.saturating_sub(DAY), DAY),
        _ if text.as_bytes().get(4) != Some(&b'-') => {
            let length = text.trim_end_matches(" ago");
            // A bare number is more likely a year or a count of days than of seconds.
            if length.parse::<f64>().is_ok() {
                return None;
            }
            let ago = parse_duration(length).ok()?;
            (now.saturating_sub(ago), Duration::ZERO)
        }
        _ => match stamp.len() {
            7 => {
                let days =
                    (28..=31).rev().find(|day| since_1970(&format!("{stamp}-{day} 00:00:00")).is_some())?;
                (since_1970(&format!("{stamp}-01 00:00:00"))?, DAY * days)
            }
            10 => (since_1970(&format!("{stamp} 00:00:00"))?, DAY),
            16 => (since_1970(&format!("{stamp}:00"))?, Duration::from_secs(60)),
            // The parser would pass over an offset from UTC.
            _ if stamp.get(19..)?.contains(['+', '-']) => return None,
            _ => (since_1970(&stamp)?, Duration::from_secs(1)),
        },
    };
    Some(Span { start: start.as_millis() as u64, end: (start + length).as_millis() as u64 })
}

#[cfg(test)]
mod tests {
    use super::{Duration, game, span};
    use crate::convert::date_and_time;

    #[test]
    fn a_date_stands_for_all_the_time_that_it_names() {
        let now = Duration::from_secs(1_767_323_045);
        let read = |text| {
            let ends = span(text, now).map(|span| [span.start, span.end].map(date_and_time))?;
            Some(ends.map(|(date, time)| format!("{date} {time}")).join(" to "))
        };
        for (text, expected) in [
            ("2024-02", "2024-02-01 00:00:00 to 2024-03-01 00:00:00"),
            ("2026-01-31", "2026-01-31 00:00:00 to 2026-02-01 00:00:00"),
            ("2026-01-31 18:00", "2026-01-31 18:00:00 to 2026-01-31 18:01:00"),
            ("2026-01-31t18:00:05z", "2026-01-31 18:00:05 to 2026-01-31 18:00:06"),
            ("yesterday", "2026-01-01 00:00:00 to 2026-01-02 00:00:00"),
            ("2 days ago", "2025-12-31 03:04:05 to 2025-12-31 03:04:05"),
            ("900years", "1970-01-01 00:00:00 to 1970-01-01 00:00:00"),
        ] {
            assert_eq!(read(text).as_deref(), Some(expected));
        }
        for text in ["", "7", "01/02/2026", "2026-02-30", "2026-13", "2026-01-31t18:00:05+02:00", "2026-é"] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn a_game_is_named_by_its_id_or_its_address() {
        for text in ["AbCd1234", "https://lichess.org/AbCd1234/black#12", "lichess.org/AbCd1234wxyz"] {
            assert_eq!(game(text).unwrap().as_str(), "AbCd1234");
        }
    }
}
