//! Why a game cannot be read, and where.

use std::fmt;

use crate::rules::{Color, FenError, MoveError, ParseRulesError};

/// The most moves in one game, those of its variations included, counting each side's apart.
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
        /// Its number on the score sheet.
        number: u16,
        /// Whose it is.
        color: Color,
        /// Which ply of the game it would have been, from 1.
        ply: usize,
        /// What is wrong with it.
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
        /// What was opened.
        what: String,
        /// Where, such as `after 12... Nf6`.
        place: String,
    },
    /// A bracket closes nothing. It holds the place, such as `after 12... Nf6`.
    #[error("the bracket {0} closes no variation: remove it")]
    StrayBracket(String),
    /// The game is past a limit.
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
    /// Which game of the text it is, from 1.
    pub game: usize,
    /// Who played it, if its tags say.
    pub players: Option<String>,
    /// The line of the text, from 1.
    pub line: usize,
    /// What is wrong.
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
