//! What the bot says at the start and the end of a game, and when it shuts down.

use std::time::Duration;

use crate::bot::game::decision::{ChatTopic, Decision, RecordChange, tell};
use crate::bot::game::opponent_timeout;
use crate::bot::game::view::GameView;
use crate::bot::time::seconds;
use crate::bot::{Disclosure, Time, phrases};
use crate::convert::sentence;
use crate::rules::FenNote;
use crate::wire::{Room, Status};

/// The greeting waits this long, since Lichess's page and app never show what was said before they opened.
const GREETING_DELAY: Duration = seconds(3);
/// Without a running clock, an opponent who has not moved for this long will not notice a restart.
const RECENT_ACTIVITY: Duration = seconds(600);

/// When the greeting is due. The built-in server loses no chat, so there it is due at once.
pub fn deadline(view: &GameView) -> Option<Time> {
    let delay = if view.enforced { Duration::ZERO } else { GREETING_DELAY };
    view.record.notes.owes_greeting.then(|| view.loaded_at + delay)
}

/// Greets both rooms, if that is due.
pub fn greet(view: &GameView) -> Vec<Decision> {
    if !deadline(view).is_some_and(|moment| view.has_reached(moment)) {
        return Vec::new();
    }
    let greeting = match view.settings.chat.greeting.as_str() {
        phrases::GREETING if view.is_orthodox() => phrases::CHESS_GREETING,
        greeting => greeting,
    };
    let mut lines = vec![RecordChange::Greeted.into(), fill(greeting, view)];
    if !greeting.contains("{level}") {
        lines.push(tell(phrases::level(view.record.level)));
    }
    if !view.is_rule_off() {
        lines.extend(lesson(view).into_iter().map(|line| ChatTopic::Rule.tell(line)));
        lines.push(ChatTopic::Rule.say(Room::Spectator, phrases::FOR_SPECTATORS));
    }
    // The other repairs of the FEN change nothing on the board, and may quote what the challenger typed.
    let dropped =
        view.repairs.iter().filter(|repair| matches!(repair, FenNote::Castling(_) | FenNote::EnPassant(_)));
    lines.extend(dropped.map(|repair| tell(sentence(repair))));
    lines
}

/// The lines that explain the rule and how it is refereed, as far as this opponent needs them.
fn lesson(view: &GameView) -> Vec<String> {
    let (rule, profile) = (phrases::rule(view.record.rules), view.profile);
    let is_refereed =
        !view.enforced && !view.record.opponent.is_bot() && !opponent_timeout::is_never_asked(view);
    let has_refused = is_refereed && profile.refused;
    let is_new = !profile.knows_rule && !has_refused;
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

/// Tells a server that enforces the rule which level is in force, unless the server named that level itself.
pub fn disclose_level(named: Option<u8>, view: &GameView) -> Option<Decision> {
    let (level, adaptive) = (view.record.level, view.record.notes.adaptive);
    (named != Some(level.number())).then_some(Decision::Disclose(Disclosure::Level { level, adaptive }))
}

/// Tells the opponent of a resignation that their page may not show.
pub fn point_out_resignation(view: &GameView) -> Option<Decision> {
    let has_resigned = view.record.status == Status::Resign && view.record.winner == Some(!view.us());
    (has_resigned && !view.server.announces_resignation).then(|| tell(phrases::RESIGNED_UNSEEN))
}

/// The goodbye after a game that was played to a result. Call this after the result has been recorded.
pub fn goodbye(view: &GameView) -> Vec<Decision> {
    let was_played = view.record.is_result_unknown() && view.board.len() >= 2;
    if view.record.result().is_none() && !was_played {
        return Vec::new();
    }
    let adapted = view.record.notes.adaptive && view.record.trap_result.is_some() && view.profile_is_stored;
    // The news of the next level also offers `!level`.
    let next = (adapted && !view.settings.lock_difficulty)
        .then(|| view.settings.challenges.limit_level(view.profile.level()));
    let news = next.filter(|&next| next != view.record.level).map(phrases::next_level);
    [fill(&view.settings.chat.goodbye, view)].into_iter().chain(news.map(tell)).collect()
}

/// Warns that the bot will shut down after `left`. Shutdown waits only for games with a running clock.
pub fn shutting_down(left: Duration, view: &GameView) -> Option<Decision> {
    match (view.record.clock, left.is_zero()) {
        (Some(_), false) => Some(tell(phrases::shutting_down(left))),
        (Some(_), true) => Some(tell(phrases::GOING_OFFLINE)),
        (None, true) => {
            let has_played = view.turn_began > view.loaded_at;
            (has_played && view.now - view.turn_began < RECENT_ACTIVITY).then(|| tell(phrases::GOING_OFFLINE))
        }
        (None, false) => None,
    }
}

fn fill(template: &str, view: &GameView) -> Decision {
    tell(phrases::fill(
        template,
        view.record.opponent.name.as_deref(),
        &view.account.username,
        view.record.level,
    ))
}
