//! Reads the terms of a game from a request.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use crate::rules::{FenNote, Position, Rules};
use crate::server::domain::{ApiError, GameTerms};
use crate::server::http::Params;
use crate::server::view::coach::sentences;
use crate::wire::{ColorChoice, START_POSITION, TimeControl};

/// The rule sets that the server hosts.
const RULE_SETS: [(&str, Rules); 2] = [("final", Rules::Final), ("original", Rules::Original)];

pub fn terms(params: &Params, default_rules: Rules) -> Result<GameTerms, ApiError> {
    params.choice("variant", &[("standard", ()), ("fromPosition", ())])?;
    if params.text("rules").is_some() {
        return Err(ApiError::invalid(
            "Restrictions in `rules` are not supported. The rule set goes in `trapRules`",
        ));
    }
    Ok(GameTerms {
        start: start(params, params.choice("trapRules", &RULE_SETS)?.unwrap_or(default_rules))?.0,
        time_control: time_control(params)?,
        rated: params.flag("rated"),
        level: params.number("trapLevel", 1..=20)?,
    })
}

/// Parses the `fen` parameter, and returns the position with notes on what was repaired in it.
pub fn start(params: &Params, rules: Rules) -> Result<(Position, Vec<FenNote>), ApiError> {
    match params.text("fen").map(str::trim) {
        None | Some("" | START_POSITION) => Ok((Position::start(rules), Vec::new())),
        Some(fen) => Position::read_fen(fen, rules).map_err(ApiError::invalid),
    }
}

/// Adds to a response the `notes` on what was repaired in the request's `fen`, if there are any.
pub fn with_notes(answer: impl Serialize, params: &Params) -> Value {
    let mut answer = json!(answer);
    if let Some((_, notes)) = start(params, Rules::default()).ok().filter(|(_, notes)| !notes.is_empty()) {
        answer["notes"] = json!(sentences(&notes));
    }
    answer
}

pub fn color_choice(params: &Params) -> Result<ColorChoice, ApiError> {
    let choices =
        [("white", ColorChoice::White), ("black", ColorChoice::Black), ("random", ColorChoice::Random)];
    Ok(params.choice("color", &choices)?.unwrap_or_default())
}

/// A challenge gives `clock.limit` in seconds, and a seek `time` in minutes.
fn time_control(params: &Params) -> Result<TimeControl, ApiError> {
    let minutes = params.number("time", 0.0..=180.0)?.map(|minutes: f64| (minutes * 60.0).round() as u64);
    let limit = params.number("clock.limit", 0..=10_800)?.or(minutes);
    let increment = params.number("clock.increment", 0..=180)?.or(params.number("increment", 0..=180)?);
    match (limit, increment, params.number("days", 1..=14)?) {
        (None, None, None) => Ok(TimeControl::Unlimited),
        (None, None, Some(days_per_turn)) => Ok(TimeControl::Correspondence { days_per_turn }),
        (_, _, Some(_)) => Err(ApiError::invalid("Give either a clock or days, not both")),
        (None, Some(_), _) => Err(ApiError::invalid("clock.increment needs a clock.limit")),
        (Some(0), None | Some(0), _) => Err(ApiError::invalid("A clock needs some time or an increment")),
        (Some(limit), increment, _) => Ok(TimeControl::Clock {
            limit: Duration::from_secs(limit),
            increment: Duration::from_secs(increment.unwrap_or(0)),
        }),
    }
}
