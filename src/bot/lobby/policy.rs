//! Checks a challenge against the settings, and picks the decline reason that helps its sender most.

use super::slots::SlotUsage;
use crate::bot::Settings;
use crate::bot::settings::Challenges;
use crate::rules::Position;
use crate::wire::{
    Challenge, DeclineReason, Player, START_POSITION, Speed, TimeControl, Variant, game_length,
};

/// `Ok` to accept. Otherwise the reason that the challenger is given, and the setting or cause that the log
/// names.
type PolicyResult = Result<(), (DeclineReason, &'static str)>;

fn require(holds: bool, reason: DeclineReason, cause: &'static str) -> PolicyResult {
    if holds { Ok(()) } else { Err((reason, cause)) }
}

/// `reason`, if the challenge's server can show it, and otherwise the closest of Lichess's reasons. Only the
/// built-in server names the rules in a challenge.
pub fn reason_for(challenge: &Challenge, reason: DeclineReason) -> DeclineReason {
    if challenge.trap_rules.is_some() { reason } else { reason.on_lichess() }
}

pub fn judge(challenge: &Challenge, settings: &Settings) -> PolicyResult {
    let wanted = &settings.challenges;
    // Checked first: Lichess's dialog defaults to rated, so this is what most challengers have to change.
    require(!challenge.rated || wanted.rated, DeclineReason::Casual, "challenges.rated")?;
    judge_player(challenge.challenger.as_ref().unwrap_or(&Player::default()), settings)?;
    require(challenge.rated || wanted.casual, DeclineReason::Rated, "challenges.casual")?;
    judge_position(challenge, settings)?;
    judge_clock(challenge.time_control, wanted)?;
    let affordable = SlotUsage::of_challenge(challenge).fits_budget(0, settings);
    require(affordable, DeclineReason::TooFast, "lichess.requests_per_minute")?;
    require(
        challenge.rematch_of.is_none() || wanted.rematches,
        reason_for(challenge, DeclineReason::NoRematch),
        "challenges.rematches",
    )?;
    let abortable = !challenge.rules.iter().any(|rule| rule.eq_ignore_ascii_case("noAbort"));
    require(abortable || wanted.no_abort, DeclineReason::Generic, "challenges.no_abort")
}

fn judge_player(player: &Player, settings: &Settings) -> PolicyResult {
    let wanted = &settings.challenges;
    require(!player.is_among(&wanted.block), DeclineReason::Generic, "challenges.block")?;
    if player.is_among(&wanted.allow) || player.is_bot() && player.is_among(&settings.matchmaking.opponents) {
        return Ok(());
    }
    require(!wanted.allow_only, DeclineReason::Generic, "challenges.allow_only")?;
    require(!player.is_bot() || wanted.bots, DeclineReason::NoBot, "challenges.bots")?;
    require(player.is_bot() || wanted.humans, DeclineReason::OnlyBot, "challenges.humans")?;
    require(player.id.is_some() || wanted.anonymous, DeclineReason::Generic, "challenges.anonymous")?;
    let Some(rating) = player.rating else { return Ok(()) };
    require(rating >= wanted.min_rating, DeclineReason::Generic, "challenges.min_rating")?;
    require(rating <= wanted.max_rating, DeclineReason::Generic, "challenges.max_rating")
}

pub fn judge_position(challenge: &Challenge, settings: &Settings) -> PolicyResult {
    let from_position = settings.challenges.from_position;
    let other = if from_position { DeclineReason::Variant } else { DeclineReason::Standard };
    require(challenge.variant != Variant::Other, other, "another variant")?;
    let rules = settings.rules_for(challenge.trap_rules.as_deref()).ok_or((other, "unknown rules"))?;
    let Some(fen) = challenge.initial_fen.as_deref().filter(|fen| !["", START_POSITION].contains(fen)) else {
        return Ok(());
    };
    let position = Position::from_server_fen(fen, rules);
    let (position, _) = position.map_err(|_| (DeclineReason::Standard, "the position cannot be loaded"))?;
    require(from_position || position.is_start(), DeclineReason::Standard, "challenges.from_position")?;
    require(position.outcome().is_none(), DeclineReason::Standard, "the position is already over")
}

fn judge_clock(time_control: TimeControl, wanted: &Challenges) -> PolicyResult {
    let (limit, increment) = match time_control {
        TimeControl::Clock { limit, increment } => (limit, increment),
        TimeControl::Unknown => return Err((DeclineReason::TimeControl, "unknown time control")),
        TimeControl::Correspondence { .. } | TimeControl::Unlimited => {
            let played = wanted.correspondence && wanted.max_correspondence > 0;
            return require(played, DeclineReason::TooSlow, "challenges.correspondence");
        }
    };
    let length = game_length(limit, increment);
    require(length >= wanted.min_clock, DeclineReason::TooFast, "challenges.min_clock")?;
    require(length <= wanted.max_clock, DeclineReason::TooSlow, "challenges.max_clock")?;
    let speed = time_control.speed().min(Speed::Classical);
    let hint = match (wanted.speeds.iter().min(), wanted.speeds.iter().max()) {
        (Some(&fastest), _) if speed < fastest => DeclineReason::TooFast,
        (_, Some(&slowest)) if speed > slowest => DeclineReason::TooSlow,
        _ => DeclineReason::TimeControl,
    };
    require(wanted.speeds.contains(&speed), hint, "challenges.speeds")?;
    require(increment >= wanted.min_increment, DeclineReason::TimeControl, "challenges.min_increment")?;
    require(increment <= wanted.max_increment, DeclineReason::TimeControl, "challenges.max_increment")
}
