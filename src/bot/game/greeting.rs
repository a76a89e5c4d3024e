//! What the bot says at the start and the end of a game.

use super::decision::{Decision, tell};
use super::view::View;
use crate::bot::phrases;
use crate::wire::{GameState, Room};

fn fill(template: &str, view: &View) -> Decision {
    tell(phrases::fill(
        template,
        view.record.opponent.name.as_deref(),
        &view.account.username,
        view.record.level,
    ))
}

/// Greets both rooms, unless `state` shows that an earlier run has been playing this game.
pub fn greet(state: &GameState, view: &View) -> Vec<Decision> {
    if state.status.is_over() || state.moves.split_whitespace().count() > usize::from(!view.our_turn()) {
        return Vec::new();
    }
    let greeting = &view.settings.chat.greeting;
    let mut lines = vec![fill(greeting, view)];
    if !greeting.contains("{level}") {
        lines.push(tell(phrases::level(view.record.level)));
    }
    if view.is_orthodox() {
        return lines;
    }
    let rule = phrases::rule(view.record.rules);
    let help = if view.offers_chess() { phrases::HELP_OR_CHESS } else { phrases::ASK_FOR_HELP };
    let (rule, warning, tip) = match (view.enforced, view.memory.refused, view.memory.knows_rule) {
        (false, true, _) => (&rule[..1], None, phrases::REFUSED_BEFORE),
        (_, _, true) => (&rule[..1], None, phrases::ASK_FOR_HELP),
        (true, _, false) => (rule, None, help),
        (false, false, false) => (rule, Some(phrases::TAKEBACKS), help),
    };
    lines.extend(rule.iter().copied().chain(warning).chain(view.hears_opponent().then_some(tip)).map(tell));
    lines.push(Decision::Say(Room::Spectator, phrases::FOR_SPECTATORS.to_owned()));
    lines
}

/// The last words of a game that was played to a result, once that has been noted.
pub fn goodbye(view: &View) -> Vec<Decision> {
    if view.record.result().is_none() {
        return Vec::new();
    }
    let adapted = view.record.notes.adaptive && view.record.trap_result.is_some() && view.remembered;
    let next = adapted.then(|| view.settings.challenges.limit_level(view.memory.level()));
    let news = next.filter(|&next| next != view.record.level).map(phrases::next_level);
    [fill(&view.settings.chat.goodbye, view)].into_iter().chain(news.map(tell)).collect()
}
