//! What the bot says at the start and the end of a game, and when it has to go.

use std::time::Duration;

use super::decision::{Decision, Note, Topic, tell};
use super::timing;
use super::view::View;
use crate::bot::time::seconds;
use crate::bot::{Disclosure, Time, phrases};
use crate::convert::sentence;
use crate::rules::FenNote;
use crate::wire::{Room, Status};

/// Lichess's page and app never show what was said before they had opened.
const PAGE_OPENS: Duration = seconds(3);
/// Without a running clock, an opponent who has not moved for this long will not notice a restart.
const STILL_THERE: Duration = seconds(600);

/// When the greeting is due. A server that keeps the rule loses no chat.
pub fn deadline(view: &View) -> Option<Time> {
    let delay = if view.enforced { Duration::ZERO } else { PAGE_OPENS };
    view.record.notes.owes_greeting.then(|| view.loaded_at + delay)
}

/// Greets both rooms, if that is due.
pub fn greet(view: &View) -> Vec<Decision> {
    if !deadline(view).is_some_and(|moment| view.has_reached(moment)) {
        return Vec::new();
    }
    let greeting = match view.settings.chat.greeting.as_str() {
        phrases::GREETING if view.is_orthodox() => phrases::CHESS_GREETING,
        greeting => greeting,
    };
    let mut lines = vec![Note::Greeted.into(), fill(greeting, view)];
    if !greeting.contains("{level}") {
        lines.push(tell(phrases::level(view.record.level)));
    }
    if !view.is_rule_off() {
        lines.extend(lesson(view).into_iter().map(|line| Topic::Rule.tell(line)));
        lines.push(Topic::Rule.say(Room::Spectator, phrases::FOR_SPECTATORS));
    }
    // The other notes change nothing on the board, and may quote what the challenger typed.
    let dropped =
        view.repairs.iter().filter(|repair| matches!(repair, FenNote::Castling(_) | FenNote::EnPassant(_)));
    lines.extend(dropped.map(|repair| tell(sentence(repair))));
    lines
}

/// As much of the rule, and of how it is kept, as this opponent needs.
fn lesson(view: &View) -> Vec<String> {
    let (rule, memory) = (phrases::rule(view.record.rules), view.memory);
    let is_refereed = !view.enforced && !view.record.opponent.is_bot() && !timing::is_never_asked(view);
    let has_refused = is_refereed && memory.refused;
    let is_new = !memory.knows_rule && !has_refused;
    let takebacks = match (is_refereed && !has_refused, view.takebacks_off) {
        (true, true) => Some(phrases::no_takebacks(view.server)),
        (true, false) if is_new => Some(phrases::takebacks(view.server)),
        _ => None,
    };
    let tip = match (has_refused, is_new && view.offers_chess()) {
        (true, _) => phrases::REFUSED_BEFORE,
        (false, true) => phrases::HELP_OR_CHESS,
        (false, false) => phrases::ASK_FOR_HELP,
    };
    let rule = if is_new { rule } else { &rule[..1] };
    let tip = view.hears_opponent().then(|| tip.to_owned());
    rule.iter().map(|&line| line.to_owned()).chain(takebacks).chain(tip).collect()
}

/// Tells a server that keeps the rule which level is in force, unless it has named that level itself.
pub fn disclose_level(named: Option<u8>, view: &View) -> Option<Decision> {
    let (level, adaptive) = (view.record.level, view.record.notes.adaptive);
    (named != Some(level.number())).then_some(Decision::Disclose(Disclosure::Level { level, adaptive }))
}

/// Tells the opponent of a resignation that their page may not show.
pub fn point_out_resignation(view: &View) -> Option<Decision> {
    let has_resigned = view.record.status == Status::Resign && view.record.winner == Some(!view.us());
    (has_resigned && !view.server.announces_resignation).then(|| tell(phrases::RESIGNED_UNSEEN))
}

/// The last words of a game that was played to a result, once that has been noted.
pub fn goodbye(view: &View) -> Vec<Decision> {
    let was_played = view.record.is_result_unknown() && view.board.len() >= 2;
    if view.record.result().is_none() && !was_played {
        return Vec::new();
    }
    let adapted = view.record.notes.adaptive && view.record.trap_result.is_some() && view.remembered;
    let next = adapted.then(|| view.settings.challenges.limit_level(view.memory.level()));
    let news = next.filter(|&next| next != view.record.level).map(phrases::next_level);
    [fill(&view.settings.chat.goodbye, view)].into_iter().chain(news.map(tell)).collect()
}

/// The bot stops when the time that is `left` has passed. It waits only for games with a running clock.
pub fn shutting_down(left: Duration, view: &View) -> Option<Decision> {
    match (view.record.clock, left.is_zero()) {
        (Some(_), false) => Some(tell(phrases::shutting_down(left))),
        (Some(_), true) => Some(tell(phrases::GOING_OFFLINE)),
        (None, true) => {
            let has_played = view.turn_began > view.loaded_at;
            (has_played && view.now - view.turn_began < STILL_THERE).then(|| tell(phrases::GOING_OFFLINE))
        }
        (None, false) => None,
    }
}

fn fill(template: &str, view: &View) -> Decision {
    tell(phrases::fill(
        template,
        view.record.opponent.name.as_deref(),
        &view.account.username,
        view.record.level,
    ))
}
