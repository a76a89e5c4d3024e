//! The answer to each chat command. An answer depends only on the view, taken after the command has had its
//! effect.

use super::command::{ChatCommand, ChatCommandKind};
use crate::bot::game::view::GameView;
use crate::bot::game::{coach, opponent_timeout};
use crate::bot::phrases;
use crate::convert::sentence;
use crate::engine::Level;
use crate::rules::{Piece, Position, Rules, Square};

/// The most captures that `!why` explains where the server did not say which was tried.
const MOST_CANDIDATES: usize = 3;

pub fn answer(command: ChatCommand, view: &GameView) -> Vec<String> {
    let line = match command.kind {
        kind if kind.is_privileged() && !command.from_opponent => phrases::PLAYERS_ONLY.to_owned(),
        kind if kind.is_privileged() && view.is_over() => phrases::GAME_OVER.to_owned(),
        ChatCommandKind::Help => help(view),
        ChatCommandKind::Rules => return rules(view),
        ChatCommandKind::Why => return why(view),
        ChatCommandKind::WhySquare(Some(square)) => why_square(square, view),
        ChatCommandKind::WhySquare(None) => phrases::NOT_A_SQUARE.to_owned(),
        ChatCommandKind::Trapped => trapped(command.from_opponent, view),
        ChatCommandKind::Eval => eval(command.from_opponent, view),
        ChatCommandKind::Level if view.is_over() => phrases::played_at(view.record.level),
        ChatCommandKind::Level if !may_choose_level(view) => phrases::level(view.record.level),
        ChatCommandKind::SetLevel(_) if view.settings.lock_difficulty => phrases::SWITCHED_OFF.to_owned(),
        ChatCommandKind::SetLevel(_) if view.forbids_help() => phrases::CASUAL_ONLY.to_owned(),
        ChatCommandKind::SetLevel(Some(level)) if is_allowed(level, view) => {
            phrases::level(view.record.level)
        }
        ChatCommandKind::Level | ChatCommandKind::SetLevel(_) => {
            let limits = &view.settings.challenges;
            phrases::level_choices(view.record.level, limits.min_level, limits.max_level)
        }
        ChatCommandKind::Chess if view.is_orthodox() => phrases::ALREADY_ORTHODOX.to_owned(),
        ChatCommandKind::Chess if view.enforced => phrases::ENFORCED.to_owned(),
        // The referee has already answered this command.
        ChatCommandKind::Chess => return Vec::new(),
        ChatCommandKind::Trap => trap(view),
        ChatCommandKind::Hint => return no_hint(view).into_iter().map(str::to_owned).collect(),
        ChatCommandKind::Coach(_) if view.is_orthodox() => phrases::ALREADY_ORTHODOX.to_owned(),
        ChatCommandKind::Coach(_) => {
            if coach::is_on(view) { phrases::COACH_ON } else { phrases::COACH_OFF }.to_owned()
        }
        ChatCommandKind::Unknown => phrases::UNKNOWN_COMMAND.to_owned(),
    };
    vec![line]
}

pub fn is_allowed(level: Level, view: &GameView) -> bool {
    may_choose_level(view) && view.settings.challenges.limit_level(level) == level
}

fn may_choose_level(view: &GameView) -> bool {
    !view.forbids_help() && !view.settings.lock_difficulty
}

/// The reason why no hint can be given now, or `None` if one can.
pub fn no_hint(view: &GameView) -> Option<&'static str> {
    help_denied(view.settings.chat.hint, view)
        .or_else(|| view.our_turn().then_some(phrases::NOT_YOUR_MOVE))
        .or_else(|| view.board.position().move_set().is_empty().then_some(phrases::NO_MOVE))
}

/// The reason why `!hint` or `!eval` is not allowed in this game, or `None` if it is.
pub fn help_denied(switched_on: bool, view: &GameView) -> Option<&'static str> {
    if view.forbids_help() {
        Some(phrases::CASUAL_ONLY)
    } else {
        (!switched_on).then_some(phrases::SWITCHED_OFF)
    }
}

fn help(view: &GameView) -> String {
    let (chat, running, has_rule) = (&view.settings.chat, !view.is_over(), !view.is_orthodox());
    let commands = [
        (true, "!rules"),
        (has_rule, "!trapped"),
        (has_rule, "!why e4 (is it trapped?)"),
        (has_rule && running, "!coach (tips on or off)"),
        (running && may_choose_level(view), "!level 5"),
        (running && help_denied(chat.hint, view).is_none(), "!hint"),
        (help_denied(chat.eval, view).is_none(), "!eval"),
        (has_rule && running && view.offers_chess(), "!chess (switch to ordinary chess)"),
    ];
    let offered: Vec<&str> = commands.into_iter().filter_map(|(on, command)| on.then_some(command)).collect();
    format!("Try {}.", offered.join(", "))
}

fn rules(view: &GameView) -> Vec<String> {
    let last = if view.is_orthodox() { phrases::ALREADY_ORTHODOX } else { phrases::CHECKS };
    let mut lines: Vec<String> =
        phrases::rule(view.record.rules).iter().map(|&line| line.to_owned()).collect();
    lines.push(last.to_owned());
    lines.dedup();
    lines
}

fn why(view: &GameView) -> Vec<String> {
    let recorded = view.record.notes.last_offence.as_ref().map(|offence| offence.why.clone());
    let made = view.board.forbidden_capture().map(|(_, capture)| capture.in_hindsight());
    vec![match made.or(recorded) {
        Some(why) => sentence(why),
        None if view.is_orthodox() => phrases::ALREADY_ORTHODOX.to_owned(),
        None if view.enforced => return ruled_out(view),
        None => phrases::NOTHING_TO_EXPLAIN.to_owned(),
    }]
}

/// Explains the forbidden captures of the last position in which the opponent had any. A server that enforces
/// the rule rejects a capture without telling the bot, so the bot cannot know which one was tried.
fn ruled_out(view: &GameView) -> Vec<String> {
    let theirs = view
        .board
        .positions()
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, position)| !view.is_ours(position.side_to_move()));
    let mut found = theirs.map(|(ply, position)| (ply, position.forbidden_captures()));
    let Some((ply, mut captures)) = found.find(|(_, captures)| !captures.is_empty()) else {
        return vec![phrases::NOTHING_FORBIDDEN.to_owned()];
    };
    captures.sort_by_key(|(_, capture)| std::cmp::Reverse((capture.victim.piece, capture.victim.square)));
    captures.dedup_by_key(|(_, capture)| capture.victim);
    let number = view.board.positions()[ply].move_number();
    let explained = captures.iter().take(MOST_CANDIDATES).map(|(_, capture)| {
        if ply == view.board.len() {
            sentence(capture)
        } else {
            format!("At move {number}, {}.", capture.in_hindsight())
        }
    });
    explained.collect()
}

fn why_square(square: Square, view: &GameView) -> String {
    let position = position_in_question(view);
    match (position.piece_on(square), position.verdict(square)) {
        _ if view.is_orthodox() => phrases::ALREADY_ORTHODOX.to_owned(),
        (Some(Piece::Queen), Some(verdict)) if view.record.rules == Rules::Final && !verdict.is_trapped() => {
            phrases::free_queen(square)
        }
        (_, Some(verdict)) => sentence(verdict),
        (Some(_), None) => phrases::KING_IS_NEVER_TAKEN.to_owned(),
        (None, None) => phrases::empty_square(square),
    }
}

fn trapped(to_opponent: bool, view: &GameView) -> String {
    if view.is_orthodox() {
        return phrases::ALREADY_ORTHODOX.to_owned();
    }
    let position = position_in_question(view);
    let trapped: Vec<_> =
        position.trapped().into_iter().filter_map(|square| position.placed(square)).collect();
    let list = |ours| phrases::pieces(trapped.iter().filter(|placed| view.is_ours(placed.color) == ours));
    let theirs = if to_opponent { "Yours" } else { "Theirs" };
    format!("Trapped now. Mine: {}. {theirs}: {}.", list(true), list(false))
}

fn eval(to_opponent: bool, view: &GameView) -> String {
    match (help_denied(view.settings.chat.eval, view), view.evals().next()) {
        (Some(reason), _) => reason.to_owned(),
        (None, Some(eval)) => phrases::eval(eval, to_opponent),
        (None, None) => phrases::NO_OPINION.to_owned(),
    }
}

fn trap(view: &GameView) -> String {
    let line = match (view.enforced, view.is_rule_off()) {
        (true, true) => phrases::STAYS_CHESS,
        (true, false) => phrases::ENFORCED,
        (false, true) => phrases::WILL_REFEREE_NEXT_TIME,
        (false, false) if view.record.opponent.is_bot() => phrases::BOTS_ARE_NOT_ASKED,
        (false, false) if opponent_timeout::is_never_asked(view) => phrases::NOBODY_IS_ASKED,
        (false, false) if view.takebacks_off => return phrases::no_takebacks(view.server),
        (false, false) => phrases::WILL_REFEREE,
    };
    line.to_owned()
}

/// The position that a question refers to: the current one, or the one before a capture that is being refereed.
fn position_in_question(view: &GameView) -> Position {
    let ply = view.board.len().saturating_sub(view.is_contested().into());
    view.board.positions()[ply].with_rules(view.record.rules)
}
