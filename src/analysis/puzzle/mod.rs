//! Puzzles: positions from the engine's games with one right answer, and the collection that is built in.

mod collection;
mod exercise;
mod rating;
#[cfg(test)]
mod tests;
mod theme;

pub use collection::{PuzzleRecord, SHIPPED, daily, entries, find, pick};
pub use exercise::{AttemptResult, Puzzle};
pub use rating::PuzzleRating;
pub use theme::Theme;
