//! The twenty difficulty levels.

use std::fmt;
use std::str::FromStr;

/// Each level's strength in Elo above level 1, by `lab ladder`. Levels 1 to 19 must keep the strengths that they had
/// in version 0.1, so that stored results keep their meaning. Measure level 20 again when the engine improves.
const ELO: [i32; 20] = [
    0, 156, 419, 606, 863, 1096, 1362, 1585, 1792, 2002, 2188, 2366, 2532, 2705, 2891, 3073, 3278, 3466,
    3650, 4226,
];

/// A difficulty from 1, barely above random, to 20, the full engine on the clock.
///
/// It parses from a number or from one of [`Level::NAMES`], and displays as its number. `easy`, `medium` and
/// `hard` are other names for `novice`, `club` and `master`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(u8);

impl Level {
    /// Level 1.
    pub const MIN: Self = Self(1);
    /// Level 20.
    pub const MAX: Self = Self(20);
    /// The levels that have names.
    pub const NAMES: [(&'static str, Self); 7] = [
        ("beginner", Self(1)),
        ("novice", Self(4)),
        ("casual", Self(7)),
        ("club", Self(11)),
        ("expert", Self(14)),
        ("master", Self(17)),
        ("max", Self(20)),
    ];
    /// Names that are read, but never displayed.
    const ALIASES: [(&'static str, Self); 3] = [("easy", Self(4)), ("medium", Self(11)), ("hard", Self(17))];

    /// The level with this number, if there is one.
    pub const fn new(number: u8) -> Option<Self> {
        if number >= Self::MIN.0 && number <= Self::MAX.0 { Some(Self(number)) } else { None }
    }

    /// Every level, weakest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (Self::MIN.0..=Self::MAX.0).map(Self)
    }

    /// The level's number, from 1 to 20.
    pub const fn number(self) -> u8 {
        self.0
    }

    /// The level's name, such as `club`, if it has one.
    pub fn name(self) -> Option<&'static str> {
        Self::NAMES.into_iter().find(|&(_, level)| level == self).map(|(name, _)| name)
    }

    /// The level's measured strength in Elo above level 1, with level 20 at 100 ms a move. This is not a human
    /// rating.
    pub const fn elo(self) -> i32 {
        ELO[self.0 as usize - 1]
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The error for text that is not a level's number or name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a level{reason}: use 1 to 20, easy, medium or hard, or beginner, novice, casual, club, expert, \
     master or max",
    reason = if looks_like_a_rating(.0) { " (levels are not ratings, and none has a human rating)" } else { "" }
)]
pub struct ParseLevelError(String);

/// Whether the text has a number of three or four digits, as `1500` and `800 Elo` do.
fn looks_like_a_rating(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_digit()).any(|digits| matches!(digits.len(), 3 | 4))
}

impl FromStr for Level {
    type Err = ParseLevelError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let named =
            Self::NAMES.into_iter().chain(Self::ALIASES).find(|(name, _)| text.eq_ignore_ascii_case(name));
        named
            .map(|(_, level)| level)
            .or_else(|| text.parse().ok().and_then(Self::new))
            .ok_or_else(|| ParseLevelError(text.chars().take(24).collect()))
    }
}
