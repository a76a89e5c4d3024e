//! A challenge's JSON, and the text for each reason to decline.

use super::account::player;
use super::link;
use crate::server::domain::{Challenge, ChallengeTarget};
use crate::wire::{self, Compat, DeclineReason, Event, OpenLinks};

pub fn of(challenge: &Challenge, site: &str) -> wire::Challenge {
    let terms = &challenge.terms;
    let url = link(site, challenge.id);
    wire::Challenge {
        open_links: matches!(challenge.open_to, ChallengeTarget::Open).then(|| OpenLinks::new(&url)),
        url,
        challenger: challenge.challenger.as_ref().map(player),
        dest_user: challenge.target().map(player),
        variant: terms.variant(),
        rated: terms.rated,
        color: challenge.color_choice,
        final_color: Some(challenge.color()),
        initial_fen: terms.initial_fen(),
        rematch_of: challenge.rematch_of,
        trap_rules: Some(terms.start.rules().to_string()),
        trap_level: terms.level,
        ..wire::Challenge::new(challenge.id, terms.time_control)
    }
}

/// A challenge as one of its players sees it: `direction` is `in` for the target and `out` for the sender.
pub fn directed(challenge: &Challenge, direction: &str, site: &str) -> wire::Challenge {
    wire::Challenge { direction: Some(direction.to_owned()), ..of(challenge, site) }
}

pub fn announcement(challenge: &Challenge, site: &str) -> Event {
    let compat = Some(Compat { bot: true, board: true });
    Event::Challenge { challenge: Box::new(of(challenge, site)), compat }
}

pub fn wording(reason: DeclineReason) -> &'static str {
    match reason {
        DeclineReason::Generic => "I cannot take this challenge.",
        DeclineReason::Later => "I cannot take a game just now. Try again in a little while.",
        DeclineReason::TooFast => "That clock is too fast for me. Try a slower one.",
        DeclineReason::TooSlow => "That clock is too slow for me. Try a faster one.",
        DeclineReason::TimeControl => "I do not play with that clock. Try another.",
        DeclineReason::Rated => "I play rated games only.",
        DeclineReason::Casual => "I play casual games only.",
        DeclineReason::Standard => "I play from the usual starting position only.",
        DeclineReason::Variant => "I do not play that variant or position.",
        DeclineReason::NoBot => "I do not play against bots.",
        DeclineReason::OnlyBot => "I play against bots only.",
        DeclineReason::TooManyAborts => {
            "Your last games with me were all aborted, so please wait before starting another. The wait grows with each abort."
        }
        DeclineReason::TooManyUnfinished => {
            "You have left several games with me unfinished. Finish or resign one, or play with a clock."
        }
        DeclineReason::AlreadyPlaying => {
            "We are already playing. Finish or resign your game in progress first."
        }
        DeclineReason::NoRematch => "I do not play rematches. Start a new game instead.",
    }
}
