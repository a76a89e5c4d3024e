//! The answer to each chat command. It follows from the view alone, once the command has had its effect.

use super::order::{Order, Wish};
use super::view::View;
use super::{coach, timing};
use crate::bot::phrases;
use crate::convert::sentence;
use crate::engine::Level;
use crate::rules::{Piece, Position, Rules, Square};

/// The most captures that `!why` explains where the server did not say which was tried.
const MOST_CANDIDATES: usize = 3;

pub fn answer(order: Order, view: &View) -> Vec<String> {
    let line = match order.wish {
        wish if wish.is_privileged() && !order.from_opponent => phrases::PLAYERS_ONLY.to_owned(),
        wish if wish.is_privileged() && view.is_over() => phrases::GAME_OVER.to_owned(),
        Wish::Help => help(view),
        Wish::Rules => return rules(view),
        Wish::Why => return why(view),
        Wish::WhySquare(Some(square)) => why_square(square, view),
        Wish::WhySquare(None) => phrases::NOT_A_SQUARE.to_owned(),
        Wish::Trapped => trapped(order.from_opponent, view),
        Wish::Eval => eval(order.from_opponent, view),
        Wish::Level if view.is_over() => phrases::played_at(view.record.level),
        Wish::Level if view.is_strict() => phrases::level(view.record.level),
        Wish::SetLevel(_) if view.is_strict() => phrases::CASUAL_ONLY.to_owned(),
        Wish::SetLevel(Some(level)) if is_allowed(level, view) => phrases::level(view.record.level),
        Wish::Level | Wish::SetLevel(_) => {
            let limits = &view.settings.challenges;
            phrases::level_choices(view.record.level, limits.min_level, limits.max_level)
        }
        Wish::Chess if view.is_orthodox() => phrases::ALREADY_ORTHODOX.to_owned(),
        Wish::Chess if view.enforced => phrases::ENFORCED.to_owned(),
        // The referee has answered.
        Wish::Chess => return Vec::new(),
        Wish::Trap => trap(view),
        Wish::Hint => return no_hint(view).into_iter().map(str::to_owned).collect(),
        Wish::Coach(_) if view.is_orthodox() => phrases::ALREADY_ORTHODOX.to_owned(),
        Wish::Coach(_) => if coach::is_on(view) { phrases::COACH_ON } else { phrases::COACH_OFF }.to_owned(),
        Wish::Unknown => phrases::UNKNOWN_COMMAND.to_owned(),
    };
    vec![line]
}

pub fn is_allowed(level: Level, view: &View) -> bool {
    !view.is_strict() && view.settings.challenges.limit_level(level) == level
}

/// Why there can be no hint now, if there cannot.
pub fn no_hint(view: &View) -> Option<&'static str> {
    withheld(view.settings.chat.hint, view)
        .or_else(|| view.our_turn().then_some(phrases::NOT_YOUR_MOVE))
        .or_else(|| view.board.position().move_set().is_empty().then_some(phrases::NO_MOVE))
}

/// Why the engine's help may not be had, if it may not.
pub fn withheld(switched_on: bool, view: &View) -> Option<&'static str> {
    if view.is_strict() {
        Some(phrases::CASUAL_ONLY)
    } else {
        (!switched_on).then_some(phrases::SWITCHED_OFF)
    }
}

fn help(view: &View) -> String {
    let (chat, running, has_rule) = (&view.settings.chat, !view.is_over(), !view.is_orthodox());
    let commands = [
        (true, "!rules"),
        (has_rule, "!trapped"),
        (has_rule, "!why e4 (is it trapped?)"),
        (has_rule && running, "!coach (tips on or off)"),
        (running && !view.is_strict(), "!level 5"),
        (running && withheld(chat.hint, view).is_none(), "!hint"),
        (withheld(chat.eval, view).is_none(), "!eval"),
        (has_rule && running && view.offers_chess(), "!chess (switch to ordinary chess)"),
    ];
    let offered: Vec<&str> = commands.into_iter().filter_map(|(on, command)| on.then_some(command)).collect();
    format!("Try {}.", offered.join(", "))
}

fn rules(view: &View) -> Vec<String> {
    let last = if view.is_orthodox() { phrases::ALREADY_ORTHODOX } else { phrases::CHECKS };
    let mut lines: Vec<String> =
        phrases::rule(view.record.rules).iter().map(|&line| line.to_owned()).collect();
    lines.push(last.to_owned());
    lines.dedup();
    lines
}

fn why(view: &View) -> Vec<String> {
    let recorded = view.record.notes.last_offence.as_ref().map(|offence| offence.why.clone());
    let made = view.board.forbidden_capture().map(|(_, capture)| capture.in_hindsight());
    vec![match made.or(recorded) {
        Some(why) => sentence(why),
        None if view.is_orthodox() => phrases::ALREADY_ORTHODOX.to_owned(),
        None if view.enforced => return ruled_out(view),
        None => phrases::NOTHING_TO_EXPLAIN.to_owned(),
    }]
}

/// A server that keeps the rule refuses a capture without telling the bot. So this explains those of the
/// last position in which the opponent had any to try.
fn ruled_out(view: &View) -> Vec<String> {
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

fn why_square(square: Square, view: &View) -> String {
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

fn trapped(to_opponent: bool, view: &View) -> String {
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

fn eval(to_opponent: bool, view: &View) -> String {
    match (withheld(view.settings.chat.eval, view), view.evals().next()) {
        (Some(reason), _) => reason.to_owned(),
        (None, Some(eval)) => phrases::eval(eval, to_opponent),
        (None, None) => phrases::NO_OPINION.to_owned(),
    }
}

fn trap(view: &View) -> String {
    let line = match (view.enforced, view.is_rule_off()) {
        (true, true) => phrases::STAYS_CHESS,
        (true, false) => phrases::ENFORCED,
        (false, true) => phrases::WILL_REFEREE_NEXT_TIME,
        (false, false) if view.record.opponent.is_bot() => phrases::BOTS_ARE_NOT_ASKED,
        (false, false) if timing::is_never_asked(view) => phrases::NOBODY_IS_ASKED,
        (false, false) if view.takebacks_off => return phrases::no_takebacks(view.server),
        (false, false) => phrases::WILL_REFEREE,
    };
    line.to_owned()
}

/// While a capture is being refereed, questions are about the position in which it was made.
fn position_in_question(view: &View) -> Position {
    let ply = view.board.len().saturating_sub(view.is_contested().into());
    view.board.positions()[ply].with_rules(view.record.rules)
}
