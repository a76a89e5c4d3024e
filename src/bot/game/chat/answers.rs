//! The answer to each chat command. An answer depends only on the view, taken after the command has had its
//! effect.

use super::command::{ChatCommand, ChatCommandKind};
use super::greeting;
use crate::analysis::Lessons;
use crate::bot::game::view::GameView;
use crate::bot::game::{coach, opponent_timeout};
use crate::bot::phrases::{Phrases, packed};
use crate::bot::{Difficulty, Language};
use crate::engine::Level;
use crate::rules::{Forbidden, Piece, Position, Rules, Square};

/// The most captures that `!why` explains where the server did not say which was tried.
const MOST_CANDIDATES: usize = 3;

pub fn answer(command: ChatCommand, view: &GameView) -> Vec<String> {
    let phrases = if command.from_opponent { view.phrases() } else { view.public_phrases() };
    let say = |id| phrases.say(id);
    let level = |id| phrases.message(id).level(view.record.level);
    let is_adaptive = view.settings.difficulty == Difficulty::Adaptive;
    let history = &view.profile.history;
    let line = match command.kind {
        kind if kind.is_privileged() && !command.from_opponent => say("players-only"),
        kind if kind.is_privileged() && view.is_over() => say("game-over"),
        ChatCommandKind::Help => help(view, phrases),
        ChatCommandKind::Rules => return rules(view, phrases),
        ChatCommandKind::Why => return why(view, phrases),
        ChatCommandKind::WhySquare(Some(square)) => why_square(square, view, phrases),
        ChatCommandKind::WhySquare(None) => say("not-a-square"),
        ChatCommandKind::Trapped => trapped(command.from_opponent, view, phrases),
        ChatCommandKind::Eval => eval(command.from_opponent, view, phrases),
        ChatCommandKind::Level if view.is_over() => level("played-at").text(),
        ChatCommandKind::Level if !may_choose_level(view) => level("level").text(),
        ChatCommandKind::SetLevel(_) | ChatCommandKind::AutoLevel if view.settings.lock_difficulty => {
            say("switched-off")
        }
        ChatCommandKind::SetLevel(_) | ChatCommandKind::AutoLevel if view.forbids_help() => {
            say("casual-only")
        }
        ChatCommandKind::SetLevel(Some(chosen)) if is_allowed(chosen, view) => {
            level(if is_adaptive && view.profile_is_stored { "level-remembered" } else { "level" }).text()
        }
        ChatCommandKind::AutoLevel => level(if is_adaptive { "level-auto" } else { "level" }).text(),
        ChatCommandKind::Level | ChatCommandKind::SetLevel(_) => {
            let limits = &view.settings.challenges;
            let message = level("level-choices").with("least", limits.min_level.number());
            message.with("most", limits.max_level.number()).text()
        }
        ChatCommandKind::Stats | ChatCommandKind::Review if !command.from_opponent => say("players-only"),
        ChatCommandKind::Stats | ChatCommandKind::Review if view.record.opponent.is_bot() => {
            return Vec::new();
        }
        ChatCommandKind::Stats | ChatCommandKind::Review if view.history().is_none() => {
            say("records-unavailable")
        }
        ChatCommandKind::Stats | ChatCommandKind::Review if history.games() == 0 => say("no-games-yet"),
        ChatCommandKind::Stats => phrases.history("stats", history),
        // A review takes time, so it is answered elsewhere, unless the game has ended first.
        ChatCommandKind::Review => say("game-over"),
        ChatCommandKind::Language(None) => {
            phrases.message("languages").with("codes", Language::codes()).text()
        }
        ChatCommandKind::Language(Some(_)) => return language_changed(view),
        ChatCommandKind::Chess if view.is_orthodox() => say("already-orthodox"),
        ChatCommandKind::Chess if view.enforced => say("enforced"),
        // The referee has already answered this command.
        ChatCommandKind::Chess => return Vec::new(),
        ChatCommandKind::Trap => say(trap(view)),
        ChatCommandKind::Hint => return no_hint(view).into_iter().map(say).collect(),
        ChatCommandKind::Coach(_) if view.is_orthodox() => say("already-orthodox"),
        ChatCommandKind::Coach(_) => say(if coach::is_on(view) { "coach-on" } else { "coach-off" }),
        ChatCommandKind::Unknown => say("unknown-command"),
    };
    vec![line]
}

/// The answer to `!review`. `lessons` is `None` if the review could not be made.
pub fn review(lessons: Option<&Lessons>, phrases: Phrases) -> Vec<String> {
    match lessons.map(|lessons| (&lessons.moments[..], &lessons.winning_move)) {
        None => vec![phrases.say("too-busy")],
        Some(([], None)) => vec![phrases.say("no-moments")],
        Some(([], Some(winning_move))) => vec![phrases.lesson(winning_move)],
        Some((moments, _)) => moments.iter().map(|moment| phrases.moment(moment)).collect(),
    }
}

/// Repeats in the new language what the greeting said about the rule.
fn language_changed(view: &GameView) -> Vec<String> {
    let phrases = view.phrases();
    if view.is_rule_off() {
        return vec![phrases.say("language-set")];
    }
    let closing = greeting::how_it_is_refereed(true, view).into_iter().chain([phrases.say("ask-for-help")]);
    phrases.rule(view.record.rules).into_iter().chain(packed(closing)).collect()
}

pub fn is_allowed(level: Level, view: &GameView) -> bool {
    may_choose_level(view) && view.settings.challenges.limit_level(level) == level
}

pub fn may_choose_level(view: &GameView) -> bool {
    !view.forbids_help() && !view.settings.lock_difficulty
}

/// The message that says why no hint can be given now, or `None` if one can.
pub fn no_hint(view: &GameView) -> Option<&'static str> {
    help_denied(view.settings.chat.hint, view)
        .or_else(|| view.our_turn().then_some("not-your-move"))
        .or_else(|| view.board.position().move_set().is_empty().then_some("no-move"))
}

/// The message that says why `!hint` or `!eval` is not allowed in this game, or `None` if it is.
pub fn help_denied(switched_on: bool, view: &GameView) -> Option<&'static str> {
    if view.forbids_help() { Some("casual-only") } else { (!switched_on).then_some("switched-off") }
}

fn help(view: &GameView, phrases: Phrases) -> String {
    let (chat, running, has_rule) = (&view.settings.chat, !view.is_over(), !view.is_orthodox());
    let commands = [
        (true, "!rules"),
        (has_rule, "!trapped"),
        (has_rule, "!why e4"),
        (has_rule && running, &phrases.say("help-coach")),
        (running && may_choose_level(view), "!level 5"),
        (running && help_denied(chat.hint, view).is_none(), "!hint"),
        (help_denied(chat.eval, view).is_none(), "!eval"),
        (true, "!stats"),
        (true, "!review"),
        (running, "!lang"),
        (has_rule && running && view.offers_chess(), &phrases.say("help-chess")),
    ];
    let offered: Vec<&str> = commands.into_iter().filter_map(|(on, command)| on.then_some(command)).collect();
    phrases.message("help").with("commands", offered.join(", ")).text()
}

fn rules(view: &GameView, phrases: Phrases) -> Vec<String> {
    let mut lines = phrases.rule(view.record.rules);
    lines.push(phrases.say(if view.is_orthodox() { "already-orthodox" } else { "checks" }));
    lines.dedup();
    lines
}

fn why(view: &GameView, phrases: Phrases) -> Vec<String> {
    let made = view.board.forbidden_capture().map(|(_, capture)| capture);
    vec![match (made.or_else(|| taken_back(view)), &view.record.notes.last_offence) {
        (Some(capture), _) => phrases.message("was-free").capture(&capture).text(),
        // Further takebacks have removed the capture's position.
        (None, Some(_)) => return ruled_out(view, phrases),
        _ if view.is_orthodox() => phrases.say("already-orthodox"),
        _ if view.enforced => return ruled_out(view, phrases),
        _ => phrases.say("nothing-to-explain"),
    }]
}

/// The last forbidden capture, which has been taken back.
fn taken_back(view: &GameView) -> Option<Forbidden> {
    let violation = view.record.notes.last_offence.as_ref()?;
    let before = view.board.positions().get(violation.ply.checked_sub(1)?);
    let explain = |position: &Position| {
        let position = position.with_rules(view.record.rules);
        position.forbidden(position.parse_uci(&violation.uci).ok()?)
    };
    before
        .into_iter()
        .chain(view.undone_position)
        .filter_map(explain)
        .find(|it| it.in_hindsight() == violation.why)
}

/// Explains the forbidden captures of the last position in which the opponent had any. A server that enforces
/// the rule rejects a capture without telling the bot, so the bot cannot know which one was tried.
fn ruled_out(view: &GameView, phrases: Phrases) -> Vec<String> {
    let current = view.board.position();
    let positions = view.undone_position.into_iter().chain(view.board.positions());
    let theirs = positions.filter(|position| !view.is_ours(position.side_to_move()));
    let found =
        theirs.map(|position| (position, position.forbidden_captures())).filter(|(_, it)| !it.is_empty());
    let latest = found.max_by_key(|&(position, _)| (position == current, position.move_number()));
    let Some((position, mut captures)) = latest else { return vec![phrases.say("nothing-forbidden")] };
    captures.sort_by_key(|(_, capture)| std::cmp::Reverse((capture.victim.piece, capture.victim.square)));
    captures.dedup_by_key(|(_, capture)| capture.victim);
    let id = if position == current { "is-free" } else { "was-free-at-move" };
    let explain =
        |capture| phrases.message(id).capture(capture).with("number", position.move_number()).text();
    captures.iter().take(MOST_CANDIDATES).map(|(_, capture)| explain(capture)).collect()
}

fn why_square(square: Square, view: &GameView, phrases: Phrases) -> String {
    let position = position_in_question(view);
    let about_square = |id| phrases.message(id).with("square", square.to_string()).text();
    match (position.piece_on(square), position.verdict(square)) {
        _ if view.is_orthodox() => phrases.say("already-orthodox"),
        (Some(Piece::Queen), Some(verdict)) if view.record.rules == Rules::Final && !verdict.is_trapped() => {
            about_square("free-queen")
        }
        (_, Some(verdict)) => phrases.verdict(&verdict),
        (Some(_), None) => phrases.say("king-is-never-taken"),
        (None, None) => about_square("empty-square"),
    }
}

fn trapped(to_opponent: bool, view: &GameView, phrases: Phrases) -> String {
    if view.is_orthodox() {
        return phrases.say("already-orthodox");
    }
    let position = position_in_question(view);
    let trapped: Vec<_> =
        position.trapped().into_iter().filter_map(|square| position.placed(square)).collect();
    let list = |ours| phrases.pieces(trapped.iter().filter(|placed| view.is_ours(placed.color) == ours));
    let message = phrases.message("trapped").flag("to-opponent", to_opponent);
    message.with("mine", list(true)).with("theirs", list(false)).text()
}

fn eval(to_opponent: bool, view: &GameView, phrases: Phrases) -> String {
    match (help_denied(view.settings.chat.eval, view), view.evals().next()) {
        (Some(reason), _) => phrases.say(reason),
        (None, Some(eval)) => phrases.eval(eval, to_opponent),
        (None, None) => phrases.say("eval-none"),
    }
}

/// The message that answers `!trap`.
fn trap(view: &GameView) -> &'static str {
    match (view.enforced, view.is_rule_off()) {
        (true, true) => "stays-chess",
        (true, false) => "enforced",
        (false, true) => "will-referee-next-time",
        (false, false) if view.record.opponent.is_bot() => "bots-are-not-asked",
        (false, false) if opponent_timeout::is_never_asked(view) => "nobody-is-asked",
        (false, false) if view.takebacks_off => "no-takebacks",
        (false, false) => "will-referee",
    }
}

/// The position that a question refers to: the current one, or the one before a capture that is being refereed.
fn position_in_question(view: &GameView) -> Position {
    let ply = view.board.len().saturating_sub(view.is_contested().into());
    view.board.positions()[ply].with_rules(view.record.rules)
}
