//! Game reviews, explanations of why a move fails, and puzzles.
//!
//! This module has no threads or I/O. A [`Review`] hands out [`SearchRequest`]s and is given their results, so
//! the caller decides where and when the engine runs.

mod annotate;
mod assessment;
mod cause;
mod chances;
mod estimate;
mod gain;
mod lesson;
mod material;
mod motif;
mod position_eval;
mod purpose;
mod reason;
mod review;
mod tally;
#[cfg(test)]
mod tests;
mod view;

pub mod puzzle;

pub use annotate::annotate;
pub use assessment::{Assessment, PlayerSummary};
pub use chances::chance;
pub use lesson::{Lesson, Lessons, Moment, MomentCause};
pub use material::{MaterialCount, capture_of, piece_value};
pub use motif::{tempting_capture, threatened};
pub use position_eval::SearchRequest;
pub use purpose::purpose;
pub use review::{DEFAULT_NODES, Review};
pub use view::{Eval, LineMove};
