//! The options that filter recorded games for `games` and `stats`, and the parsers for user names, game ids
//! and dates.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, anyhow};

use super::exit;
use crate::convert::parse_duration;
use crate::daemon::{Archive, GameFilter};
use crate::store::Cause;
use crate::wire::{GameId, UserId};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, clap::Args)]
pub(super) struct FilterArgs {
    /// Only games started at or after this time, in UTC: 2027-01-31, "2027-01-31 18:00", today, yesterday, or
    /// 7d for the last seven days
    #[arg(long, value_name = "WHEN", value_parser = parse_when)]
    since: Option<TimeRange>,
    /// Only games started up to this time. A day or a month is included in full
    #[arg(long, value_name = "WHEN", value_parser = parse_when)]
    until: Option<TimeRange>,
    /// Only games against this player
    #[arg(long, value_name = "NAME", value_parser = parse_user)]
    opponent: Option<UserId>,
    /// Only games that the bot played under this account
    #[arg(long, value_name = "NAME", value_parser = parse_user)]
    account: Option<UserId>,
}

impl FilterArgs {
    pub(super) fn to_filter(&self) -> anyhow::Result<GameFilter> {
        let from = self.since.map(|range| range.start);
        let before = self.until.map(|range| range.end);
        if from.zip(before).is_some_and(|(from, before)| from >= before) {
            return Err(exit::usage(anyhow!("--since is later than --until, so no game could match")));
        }
        Ok(GameFilter {
            from,
            before,
            opponent: self.opponent,
            account: self.account,
            ..GameFilter::default()
        })
    }
}

/// Opens the database of recorded games. `None` if the database does not exist yet.
pub(super) fn open_archive(state_dir: &Path) -> anyhow::Result<Option<Archive>> {
    match Archive::open(state_dir) {
        Err(error) if matches!(error.cause, Cause::Missing) => Ok(None),
        archive => Ok(Some(archive?)),
    }
}

/// Parses a user name, with or without a leading `@`.
pub(super) fn parse_user(text: &str) -> anyhow::Result<UserId> {
    Ok(text.trim().trim_start_matches('@').parse()?)
}

/// Parses a game id, or extracts the id from a game's URL.
pub(super) fn parse_game_id(text: &str) -> anyhow::Result<GameId> {
    let path = text.trim().split(['#', '?']).next().unwrap_or_default();
    let id = path.rsplit('/').find(|part| !["", "white", "black"].contains(part)).unwrap_or_default();
    // On Lichess, the URL that a player sees has four extra characters after the 8-character game id.
    let id = if id.len() == 12 && path.contains('/') { id.get(..8).unwrap_or(id) } else { id };
    Ok(id.parse()?)
}

/// The interval `start..end` that a date argument covers, in milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq)]
struct TimeRange {
    start: u64,
    end: u64,
}

fn parse_when(text: &str) -> anyhow::Result<TimeRange> {
    parse_range(&text.trim().to_lowercase(), UNIX_EPOCH.elapsed().unwrap_or_default()).context(
        "write a date like 2027-01-31, a time in UTC like \"2027-01-31 18:00\", or a length of time like 7d or 12h",
    )
}

/// Parses a lower-case date, time or duration. `now` is the time since the Unix epoch.
fn parse_range(text: &str, now: Duration) -> Option<TimeRange> {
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
            // Reject a number without a unit. It would be parsed as seconds, but probably means a year or a
            // number of days.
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
            // Reject a UTC offset, which `humantime` would silently ignore.
            _ if stamp.get(19..)?.contains(['+', '-']) => return None,
            _ => (since_1970(&stamp)?, Duration::from_secs(1)),
        },
    };
    Some(TimeRange { start: start.as_millis() as u64, end: (start + length).as_millis() as u64 })
}

#[cfg(test)]
mod tests {
    use super::{Duration, parse_game_id, parse_range};
    use crate::convert::date_and_time;

    #[test]
    fn a_date_stands_for_all_the_time_that_it_names() {
        let now = Duration::from_secs(1_767_323_045);
        let read = |text| {
            let ends = parse_range(text, now).map(|range| [range.start, range.end].map(date_and_time))?;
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
            assert_eq!(parse_game_id(text).unwrap().as_str(), "AbCd1234");
        }
    }
}
