//! What a puzzle is about.

/// The kind of task that a puzzle sets. Each puzzle has exactly one theme.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Theme {
    /// Mate in this many moves, from 1 to 4.
    Mate(usize),
    TrapPiece,
    SavePiece,
    /// The capture that a chess player would make is forbidden.
    ForbiddenCapture,
}

/// Each theme with its letter in a file, and its name in the API.
const NAMES: [(Theme, &str, &str); 7] = [
    (Theme::Mate(4), "4", "mateIn4"),
    (Theme::Mate(3), "3", "mateIn3"),
    (Theme::Mate(2), "2", "mateIn2"),
    (Theme::Mate(1), "1", "mateIn1"),
    (Theme::TrapPiece, "t", "trapPiece"),
    (Theme::SavePiece, "s", "savePiece"),
    (Theme::ForbiddenCapture, "f", "forbiddenCapture"),
];

impl Theme {
    /// Every theme, with the longest mates first.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(theme, ..)| theme)
    }

    pub fn name(self) -> &'static str {
        NAMES.into_iter().find(|row| row.0 == self).map_or("mate", |row| row.2)
    }

    /// The theme's API name, plus any more general name that Lichess clients know it by.
    pub fn names(self) -> Vec<&'static str> {
        match self {
            Self::Mate(_) => vec![self.name(), "mate"],
            Self::TrapPiece => vec![self.name(), "trappedPiece"],
            _ => vec![self.name()],
        }
    }

    pub(super) fn letter(self) -> &'static str {
        NAMES.into_iter().find(|row| row.0 == self).map_or("?", |row| row.1)
    }

    pub(super) fn from_letter(letter: &str) -> Option<Self> {
        NAMES.into_iter().find(|row| row.1 == letter).map(|row| row.0)
    }
}
