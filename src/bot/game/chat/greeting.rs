//! What the bot says at the start and the end of a game, and when it shuts down.

use std::time::Duration;

use crate::bot::game::decision::{ChatTopic, Decision, RecordChange, tell};
use crate::bot::game::opponent_timeout;
use crate::bot::game::view::GameView;
use crate::bot::phrases::{Phrases, packed, template};
use crate::bot::time::seconds;
use crate::bot::{Disclosure, Language, Time};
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
    let phrases = view.phrases();
    let translated = if view.is_orthodox() { "chess-greeting" } else { "greeting" };
    let greeting = own_or_translated(&view.settings.chat.greeting, ["greeting", translated], view);
    let mut lines = vec![RecordChange::Greeted.into(), tell(fill(&greeting, view))];
    if !greeting.contains("{level}") {
        lines.push(tell(phrases.message("level").level(view.record.level).text()));
    }
    // A newcomer has enough to read.
    if view.profile.history.games() > 0 && (view.is_rule_off() || !is_newcomer(view)) {
        lines.push(tell(phrases.history("welcome-back", &view.profile.history)));
    }
    if !view.is_rule_off() {
        lines.extend(introduction(view).into_iter().map(|line| ChatTopic::Rule.tell(line)));
        lines.push(ChatTopic::Rule.say(Room::Spectator, view.public_phrases().say("for-spectators")));
    }
    // The other repairs of the FEN change nothing on the board, and may quote what the challenger typed.
    lines.extend(view.repairs.iter().filter_map(|repair| match repair {
        FenNote::Castling(rights) => {
            Some(tell(phrases.message("castling-dropped").with("rights", rights.clone()).text()))
        }
        FenNote::EnPassant(square) => {
            Some(tell(phrases.message("en-passant-dropped").with("square", square.clone()).text()))
        }
        _ => None,
    }));
    lines
}

fn is_refereed(view: &GameView) -> bool {
    !view.enforced && !view.record.opponent.is_bot() && !opponent_timeout::is_never_asked(view)
}

fn has_refused(view: &GameView) -> bool {
    is_refereed(view) && view.profile.refused
}

/// Whether the opponent needs the whole rule. A server that enforces the rule has taught it in their first game.
fn is_newcomer(view: &GameView) -> bool {
    let has_learnt = view.profile.knows_rule || view.enforced && view.profile.history.games() > 0;
    !has_learnt && !has_refused(view)
}

/// The lines that explain the rule and how it is refereed, as far as this opponent needs them.
fn introduction(view: &GameView) -> Vec<String> {
    let (phrases, is_new) = (view.phrases(), is_newcomer(view));
    let mut rule = phrases.rule(view.record.rules);
    // Another trapchess bot recognises us by the first line.
    let is_regular = view.profile.history.games() > 0 && !has_refused(view);
    if !is_new {
        rule.truncate(usize::from(!is_regular));
    }
    let tip = match (has_refused(view), is_new && view.offers_chess()) {
        (true, _) => Some("refused-before"),
        (false, true) => Some("help-or-chess"),
        (false, false) => (is_new || !is_regular).then_some("ask-for-help"),
    };
    let offers_languages = is_new && view.profile.language.is_none() && !view.record.opponent.is_bot();
    let commands =
        tip.map(|id| phrases.say(id)).into_iter().chain(offers_languages.then(|| phrases.other_languages()));
    let closing =
        how_it_is_refereed(is_new, view).into_iter().chain(commands.filter(|_| view.hears_opponent()));
    rule.into_iter().chain(packed(closing)).collect()
}

/// What happens after a forbidden capture. An opponent who is not new hears only that takebacks are off.
pub fn how_it_is_refereed(is_new: bool, view: &GameView) -> Option<String> {
    let id = if view.takebacks_off { "no-takebacks" } else { "takebacks" };
    (is_refereed(view) && !has_refused(view) && (is_new || view.takebacks_off))
        .then(|| view.phrases().say(id))
}

/// Tells a server that enforces the rule which level is in force, unless the server named that level itself.
pub fn disclose_level(named: Option<u8>, view: &GameView) -> Option<Decision> {
    let (level, adaptive) = (view.record.level, view.record.notes.adaptive);
    (named != Some(level.number())).then_some(Decision::Disclose(Disclosure::Level { level, adaptive }))
}

/// Tells the opponent of a resignation that their page may not show.
pub fn point_out_resignation(view: &GameView) -> Option<Decision> {
    let has_resigned = view.record.status == Status::Resign && view.record.winner == Some(!view.us());
    (has_resigned && !view.server.announces_resignation).then(|| tell(view.phrases().say("resigned-unseen")))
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
    let with_level = |id, level| view.phrases().message(id).level(level).text();
    let is_best = |level: &_| view.history().is_some_and(|history| Some(*level) > history.best_level);
    let best = view.record.beaten_level().filter(is_best).filter(|_| !view.record.opponent.is_bot());
    let goodbye = fill(&own_or_translated(&view.settings.chat.goodbye, ["goodbye"; 2], view), view);
    let best = best.map(|level| with_level("new-best", level));
    let next = next.filter(|&next| next != view.record.level).map(|level| with_level("next-level", level));
    [goodbye].into_iter().chain(packed(best.into_iter().chain(next))).map(tell).collect()
}

/// Warns that the bot will shut down after `left`. Shutdown waits only for games with a running clock.
pub fn shutting_down(left: Duration, view: &GameView) -> Option<Decision> {
    match (view.record.clock, left.is_zero()) {
        (Some(_), false) => Some(tell(view.phrases().shutting_down(left))),
        (Some(_), true) => Some(tell(view.phrases().say("going-offline"))),
        (None, true) => {
            let has_played = view.turn_began > view.loaded_at;
            (has_played && view.now - view.turn_began < RECENT_ACTIVITY)
                .then(|| tell(view.phrases().say("going-offline")))
        }
        (None, false) => None,
    }
}

/// The operator's template, unless that is still the English `default`. Then it is the message `translated`.
fn own_or_translated(configured: &str, [default, translated]: [&'static str; 2], view: &GameView) -> String {
    let is_default = configured == Phrases::new(Language::ENGLISH, false).template(default);
    if is_default { view.phrases().template(translated) } else { configured.to_owned() }
}

fn fill(text: &str, view: &GameView) -> String {
    let name =
        view.record.opponent.name.as_deref().map(template::plain_name).filter(|name| !name.trim().is_empty());
    let name = name.unwrap_or_else(|| view.phrases().message("friend").fragment());
    template::fill(text, &name, &template::plain_name(&view.account.username), view.record.level)
}
