//! Conversions that the bot and the built-in server share: from the types of [`rules`] to API types, chat
//! sentences and PGN, and from text to durations.

mod duration;
mod pgn;

use std::fmt::Display;

pub use self::duration::parse_duration;
pub use self::pgn::{PgnHeader, clock_comment, date_and_time, result_tag, termination, time_of};
use crate::{rules, wire};

pub fn wire_color(color: rules::Color) -> wire::Color {
    match color {
        rules::Color::White => wire::Color::White,
        rules::Color::Black => wire::Color::Black,
    }
}

/// Turns a clause, such as an explanation from `rules`, into a sentence: adds a capital and a full stop.
pub fn sentence(clause: impl Display) -> String {
    let mut text = format!("{clause}.");
    if let Some(initial) = text.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    text
}
