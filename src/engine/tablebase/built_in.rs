//! The tablebases embedded in the program. They are copies of what `lab tables` writes, as `lab tables --check`
//! confirms.
//!
//! A lone bishop or knight cannot mate, and so needs no table.

use super::ending::Ending;
use super::file::TableFile;
use crate::rules::{Color, Piece, Rules};

macro_rules! either {
    ($rules:expr, $name:literal) => {
        match $rules {
            Rules::Original => include_bytes!(concat!("built-in/original/", $name, ".table")),
            // Against a bare king, the final rules and ordinary chess allow the same captures, so they share a
            // table.
            Rules::Final | Rules::Orthodox => include_bytes!(concat!("built-in/final/", $name, ".table")),
        }
    };
}

/// The built-in table of an ending, if there is one.
pub fn built_in(rules: Rules, ending: Ending) -> Option<TableFile> {
    let bytes: &[u8] = match (ending.first, ending.second) {
        (Piece::Queen, None) => either!(rules, "KQK"),
        (Piece::Rook, None) => either!(rules, "KRK"),
        (Piece::Pawn, None) => either!(rules, "KPK"),
        (Piece::Knight, Some((Piece::Knight, Color::White))) => either!(rules, "KNNK"),
        _ => return None,
    };
    Some(TableFile::built_in(rules, ending, bytes))
}
