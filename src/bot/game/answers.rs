//! The answers to those chat commands that only ask. Each follows from the view alone.

use super::view::View;
use crate::bot::phrases;
use crate::rules::{Piece, Position, Rules, Square};
use crate::translate::sentence;

pub fn help(view: &View) -> String {
    let chat = &view.settings.chat;
    let commands = [
        (true, "!rules"),
        (true, "!trapped (what can be captured)"),
        (true, "!why e4 (is it trapped?)"),
        (!view.record.rated, "!level 5"),
        (withheld(chat.hint, view).is_none(), "!hint"),
        (withheld(chat.eval, view).is_none(), "!eval"),
        (view.offers_chess(), "!chess (switch to ordinary chess)"),
    ];
    let offered: Vec<&str> = commands.into_iter().filter_map(|(on, command)| on.then_some(command)).collect();
    format!("Try {}.", offered.join(", "))
}

pub fn rules(view: &View) -> Vec<String> {
    let last = if view.is_orthodox() { phrases::ALREADY_ORTHODOX } else { phrases::CHECKS };
    let mut lines: Vec<String> =
        phrases::rule(view.record.rules).iter().map(|&line| line.to_owned()).collect();
    lines.push(last.to_owned());
    lines.dedup();
    lines
}

pub fn why(argument: Option<&str>, view: &View) -> String {
    let Some(word) = argument else {
        let offence = view.record.notes.last_offence.as_ref();
        return offence.map_or(phrases::NOTHING_TO_EXPLAIN.to_owned(), |offence| sentence(&offence.why));
    };
    // People name the piece too, as in "Nd6".
    let square = word.get(word.len().saturating_sub(2)..).and_then(|name| name.parse::<Square>().ok());
    let Some(square) = square else { return phrases::NOT_A_SQUARE.to_owned() };
    let position = position_in_question(view);
    match (position.piece_on(square), position.verdict(square)) {
        (Some(Piece::Queen), Some(verdict)) if view.record.rules == Rules::Final && !verdict.is_trapped() => {
            phrases::free_queen(square)
        }
        (_, Some(verdict)) => sentence(verdict),
        (Some(_), None) => phrases::KING_IS_NEVER_TAKEN.to_owned(),
        (None, None) => phrases::empty_square(square),
    }
}

pub fn trapped(to_opponent: bool, view: &View) -> String {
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

pub fn eval(view: &View) -> String {
    match withheld(view.settings.chat.eval, view) {
        Some(reason) => reason.to_owned(),
        None => view.evals().next().map_or(phrases::NO_OPINION.to_owned(), phrases::eval),
    }
}

pub fn level(view: &View) -> String {
    let limits = &view.settings.challenges;
    phrases::level_choices(view.record.level, limits.min_level, limits.max_level)
}

/// Why the engine's help may not be had, if it may not.
pub fn withheld(switched_on: bool, view: &View) -> Option<&'static str> {
    if view.record.rated {
        Some(phrases::CASUAL_ONLY)
    } else {
        (!switched_on).then_some(phrases::SWITCHED_OFF)
    }
}

/// While a capture is being refereed, questions are about the position in which it was made.
fn position_in_question(view: &View) -> Position {
    let ply = view.board.len().saturating_sub(view.is_contested().into());
    view.board.positions()[ply].with_rules(view.record.rules)
}
