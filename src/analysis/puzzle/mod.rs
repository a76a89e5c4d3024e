//! Puzzles: positions from the engine's games with one right answer, and the collection that is built in.

mod collection;
mod exercise;
mod rating;
#[cfg(test)]
mod tests;
mod theme;

pub use collection::{Entry, SHIPPED, daily, entries, find, pick};
pub use exercise::{Attempt, Puzzle};
pub use rating::Standing;
pub use theme::Theme;
