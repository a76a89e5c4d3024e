//! Reads the terms of a game from a request.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use crate::rules::{FenNote, Position, Rules};
use crate::server::domain::{Refusal, Terms};
use crate::server::http::Fields;
use crate::server::view::coach::sentences;
use crate::wire::{ColorChoice, START_POSITION, TimeControl};

/// The rule sets that the server hosts.
const RULE_SETS: [(&str, Rules); 2] = [("final", Rules::Final), ("original", Rules::Original)];

pub fn terms(fields: &Fields, default_rules: Rules) -> Result<Terms, Refusal> {
    fields.choice("variant", &[("standard", ()), ("fromPosition", ())])?;
    if fields.text("rules").is_some() {
        return Err(Refusal::invalid(
            "Restrictions in `rules` are not supported. The rule set goes in `trapRules`",
        ));
    }
    Ok(Terms {
        start: start(fields, fields.choice("trapRules", &RULE_SETS)?.unwrap_or(default_rules))?.0,
        time_control: time_control(fields)?,
        rated: fields.flag("rated"),
        level: fields.number("trapLevel", 1..=20)?,
    })
}

/// Parses the `fen` parameter, and returns the position with notes on what was repaired in it.
pub fn start(fields: &Fields, rules: Rules) -> Result<(Position, Vec<FenNote>), Refusal> {
    match fields.text("fen").map(str::trim) {
        None | Some("" | START_POSITION) => Ok((Position::start(rules), Vec::new())),
        Some(fen) => Position::read_fen(fen, rules).map_err(Refusal::invalid),
    }
}

/// Adds to a response the `notes` on what was repaired in the request's `fen`, if there are any.
pub fn with_notes(answer: impl Serialize, fields: &Fields) -> Value {
    let mut answer = json!(answer);
    if let Some((_, notes)) = start(fields, Rules::default()).ok().filter(|(_, notes)| !notes.is_empty()) {
        answer["notes"] = json!(sentences(&notes));
    }
    answer
}

pub fn wish(fields: &Fields) -> Result<ColorChoice, Refusal> {
    let choices =
        [("white", ColorChoice::White), ("black", ColorChoice::Black), ("random", ColorChoice::Random)];
    Ok(fields.choice("color", &choices)?.unwrap_or_default())
}

/// A challenge gives `clock.limit` in seconds, and a seek `time` in minutes.
fn time_control(fields: &Fields) -> Result<TimeControl, Refusal> {
    let minutes = fields.number("time", 0.0..=180.0)?.map(|minutes: f64| (minutes * 60.0).round() as u64);
    let limit = fields.number("clock.limit", 0..=10_800)?.or(minutes);
    let increment = fields.number("clock.increment", 0..=180)?.or(fields.number("increment", 0..=180)?);
    match (limit, increment, fields.number("days", 1..=14)?) {
        (None, None, None) => Ok(TimeControl::Unlimited),
        (None, None, Some(days_per_turn)) => Ok(TimeControl::Correspondence { days_per_turn }),
        (_, _, Some(_)) => Err(Refusal::invalid("Give either a clock or days, not both")),
        (None, Some(_), _) => Err(Refusal::invalid("clock.increment needs a clock.limit")),
        (Some(0), None | Some(0), _) => Err(Refusal::invalid("A clock needs some time or an increment")),
        (Some(limit), increment, _) => Ok(TimeControl::Clock {
            limit: Duration::from_secs(limit),
            increment: Duration::from_secs(increment.unwrap_or(0)),
        }),
    }
}
