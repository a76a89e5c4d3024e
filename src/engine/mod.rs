//! The engine: an alpha-beta search over a small neural network, and the levels that weaken it.
//!
//! ```
//! use std::sync::Arc;
//! use trapchess::engine::{Control, Engine, Request, Score, Table};
//! use trapchess::rules::{Game, Position, Rules};
//!
//! let mut game = Game::new(Position::start(Rules::Final));
//! game.push_line("Nc3 Nf6 Ne4 a6")?;
//! let mut request = Request::new(game);
//! request.depth = Some(3);
//!
//! let mut engine = Engine::new(Arc::new(Table::new(16)));
//! let report = engine.think(&request, &Control::new(), |_| {});
//! assert_eq!(report.score(), Some(Score::Mate(1)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod bench;
pub(crate) mod book;
mod budget;
mod caution;
mod control;
pub(crate) mod eval;
mod helpers;
mod level;
pub(crate) mod levels;
pub(crate) mod lines;
pub(crate) mod logit;
mod plan;
pub(crate) mod prior;
mod report;
mod request;
mod score;
mod search;
mod see;
pub(crate) mod tablebase;
mod think;
mod transposition;
#[doc(hidden)]
pub mod uci;

pub use budget::{Budget, Clock};
pub use control::Control;
pub(crate) use helpers::HelperDataPool;
pub use level::{Level, ParseLevelError};
pub use report::{Line, Report};
pub use request::Request;
pub use score::Score;
pub(crate) use search::tuning;
pub use think::{Engine, fallback};
pub use transposition::Table;
