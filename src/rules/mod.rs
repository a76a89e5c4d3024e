//! The rules of Trap Chess: ordinary chess in which only a trapped piece may be captured.
//!
//! Every Trap Chess move is also an ordinary move, so a move is judged in two steps. Parsing accepts
//! any move of ordinary chess, and [`Position::forbidden`] then says whether the trap rule forbids it.
//!
//! ```
//! use trapchess::rules::{Game, Position, Rules};
//!
//! let mut game = Game::new(Position::start(Rules::Final));
//! game.push_line("1. Nc3 Nf6 2. Ne4")?;
//! let capture = game.position().parse_move("Nxe4")?;
//! let reason = game.position().forbidden(capture).expect("the knight can run");
//! assert_eq!(reason.to_string(), "the knight on e4 isn't trapped: it can go to c3");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This is the only module that touches the board crate, whose own idea of legality is orthodox.

pub(crate) mod attacks;

mod fen;
mod fen_repair;
mod game;
mod mate;
mod move_set;
mod moves;
mod notation;
mod outcome;
mod pgn;
mod position;
mod rule_set;
mod text;
mod trap;
mod verdict;

pub use cozy_chess::{BitBoard, Color, File, Move, Piece, Rank, Square};

pub use fen::FenError;
pub use fen_repair::FenNote;
pub use game::{Game, LineError, Ply};
pub(crate) use mate::MateSolver;
pub use move_set::MoveSet;
pub use moves::perft;
pub(crate) use moves::perft_by_move;
pub use notation::MoveError;
pub use outcome::Outcome;
pub(crate) use pgn::ORTHODOX_FROM_HERE;
pub use pgn::{GameTree, Node, Pgn, PgnError, PgnFault, PgnReader};
pub use position::Position;
pub use rule_set::{ParseRulesError, Rules};
pub use verdict::{DeadEnd, Escape, Forbidden, Obstacle, PlacedPiece, Verdict};
pub(crate) use verdict::{color_name, piece_name};
