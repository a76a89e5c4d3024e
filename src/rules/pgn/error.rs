//! Why a game cannot be read, and where.

use std::fmt;

use crate::rules::{Color, FenError, MoveError, ParseRulesError};

/// The maximum number of plies in one game, including those of its variations.
pub const MAX_MOVES: usize = 10_000;
/// How deep variations may be nested.
pub const MAX_DEPTH: usize = 64;
/// The most tags in one game.
pub const MAX_TAGS: usize = 200;

/// What is wrong with a game.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PgnFault {
    /// A move of the main line cannot be played.
    #[error("move {number}{} (ply {ply}): {cause}", if *.color == Color::White { "" } else { "..." })]
    Move {
        /// The move's number on the score sheet.
        number: u16,
        /// The side that makes the move.
        color: Color,
        /// The ply of the game at which the move failed, counted from 1.
        ply: usize,
        /// What is wrong with the move.
        cause: MoveError,
    },
    /// The starting position cannot be read.
    #[error(transparent)]
    Fen(#[from] FenError),
    /// The `TrapRules` tag names no rule set.
    #[error("the TrapRules tag: {0}")]
    Rules(#[from] ParseRulesError),
    /// The `Variant` tag names another game.
    #[error("its variant is {0:?}: only Trap Chess and ordinary chess can be read")]
    Variant(String),
    /// A comment or variation is never closed.
    #[error("{what} {place} is never closed: add the closing bracket")]
    Unclosed {
        /// What was left open: a comment or a variation.
        what: String,
        /// Where it was opened, such as `after 12... Nf6`.
        place: String,
    },
    /// A closing bracket has no opening one. The string says where, such as `after 12... Nf6`.
    #[error("the bracket {0} closes no variation: remove it")]
    StrayBracket(String),
    /// The game exceeds the limit on tags, plies or nesting.
    #[error(
        "it is too long: a game may have {MAX_TAGS} tags and {MAX_MOVES} plies with its variations, \
         nested {MAX_DEPTH} deep"
    )]
    TooLong,
}

/// A game that cannot be read. Displays as `game 2 (Ann - Bob), line 14: move 12... (ply 24): ...`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PgnError {
    /// The game's number within the text, from 1.
    pub game: usize,
    /// The game's players, if its tags name them.
    pub players: Option<String>,
    /// The line of the text, from 1.
    pub line: usize,
    /// What is wrong with the game.
    pub fault: Box<PgnFault>,
}

impl std::error::Error for PgnError {}

impl fmt::Display for PgnError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "game {}", self.game)?;
        if let Some(players) = &self.players {
            write!(f, " ({players})")?;
        }
        if self.line > 1 {
            write!(f, ", line {}", self.line)?;
        }
        write!(f, ": {}", self.fault)
    }
}
