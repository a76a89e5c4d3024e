//! The three rule sets.

use std::fmt;
use std::str::FromStr;

/// Which captures are allowed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Rules {
    /// Only trapped pieces may be taken, except that a king may take, and a queen be taken, freely.
    #[default]
    Final,
    /// Betza's first draft: only trapped pieces may be taken, with no exception.
    Original,
    /// Ordinary chess.
    Orthodox,
}

impl Rules {
    /// Every rule set.
    pub const ALL: [Self; 3] = [Self::Final, Self::Original, Self::Orthodox];

    /// The name used in files, flags and the API.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Final => "final",
            Self::Original => "original",
            Self::Orthodox => "orthodox",
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The error for text that is not the name of a rule set.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a rule set: use final, original or orthodox")]
pub struct ParseRulesError(String);

impl FromStr for Rules {
    type Err = ParseRulesError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .into_iter()
            .find(|rules| text.trim().eq_ignore_ascii_case(rules.name()))
            .ok_or_else(|| ParseRulesError(super::text::excerpt(text)))
    }
}
