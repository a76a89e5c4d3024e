//! Reads and writes the settings that are written as text: levels, durations, speeds and clocks.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::convert::parse_duration;
use crate::engine::Level;
use crate::wire::{Speed, TimeControl};

pub(super) const SPEEDS: [Speed; 4] = [Speed::Bullet, Speed::Blitz, Speed::Rapid, Speed::Classical];

/// How strongly the bot plays unless its opponent asks for a level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Difficulty {
    Fixed(Level),
    /// A level for each opponent, steered toward an even score.
    #[default]
    Adaptive,
}

impl FromStr for Difficulty {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("adaptive") {
            return Ok(Self::Adaptive);
        }
        text.parse().map(Self::Fixed).map_err(|error| format!("{error}, or adaptive"))
    }
}

impl fmt::Display for Difficulty {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(level) => level.fmt(formatter),
            Self::Adaptive => formatter.write_str("adaptive"),
        }
    }
}

impl<'de> Deserialize<'de> for Difficulty {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(Error::custom)
    }
}

impl Serialize for Difficulty {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Fixed(level) => level_number(level, serializer),
            Self::Adaptive => serializer.collect_str(self),
        }
    }
}

/// `"90s"`, `"2m"` and the like, or a bare number of seconds.
pub(super) fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    parse_duration(&String::deserialize(deserializer)?).map_err(Error::custom)
}

pub(super) fn some_duration<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Duration>, D::Error> {
    duration(deserializer).map(Some)
}

pub(super) fn level<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Level, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(Error::custom)
}

pub(super) fn level_number<S: Serializer>(level: &Level, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u8(level.number())
}

/// Only the speeds that a bot can play in real time.
pub(super) fn speeds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Speed>, D::Error> {
    let parse = |word: &String| {
        let speed = SPEEDS.into_iter().find(|speed| speed.name().eq_ignore_ascii_case(word));
        speed.ok_or_else(|| Error::custom(format!("{word:?} is not one of bullet, blitz, rapid, classical")))
    };
    Vec::<String>::deserialize(deserializer)?.iter().map(parse).collect()
}

/// Reads a clock such as `5+3`, in minutes and seconds, if Lichess would let a bot offer it.
pub fn parse_clock(text: &str) -> Result<TimeControl, String> {
    let read = || {
        let (minutes, increment) = text.split_once('+')?;
        let limit = Duration::try_from_secs_f64(minutes.trim().parse::<f64>().ok()? * 60.0).ok()?;
        Some((limit, Duration::from_secs(increment.trim().parse().ok()?)))
    };
    let (limit, increment) =
        read().ok_or_else(|| format!("{text:?} is not a clock; write minutes and increment like \"5+3\""))?;
    let whole = limit.as_secs();
    let is_offered = limit.subsec_nanos() == 0 && (whole % 60 == 0 || [15, 30, 45, 90].contains(&whole));
    if !is_offered || whole > 3 * 3600 || increment.as_secs() > 60 {
        Err(format!(
            "{text:?} is not offered: take 0.25, 0.5, 0.75, 1.5 or up to 180 whole minutes, and up to 60 seconds"
        ))
    } else if !SPEEDS.contains(&Speed::of_clock(limit, increment).min(Speed::Classical)) {
        Err(format!("{text:?} is too fast for a bot"))
    } else {
        Ok(TimeControl::Clock { limit, increment })
    }
}

pub(super) fn clock<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TimeControl, D::Error> {
    parse_clock(&String::deserialize(deserializer)?).map_err(Error::custom)
}

pub(super) fn clock_text<S: Serializer>(clock: &TimeControl, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(clock)
}

/// Writes a length of time as the config file reads it, such as `1m 30s` or `7d`.
pub fn format_duration(time: Duration) -> String {
    // Left to itself, humantime writes 365 days as months, days, hours, minutes and seconds.
    match (time.as_secs() / 86_400, time.as_secs() % 86_400) {
        (days @ 1.., 0) => format!("{days}d"),
        _ => humantime::format_duration(time).to_string(),
    }
}
