//! Tools for engine work.

pub mod book;
pub mod caution;
pub mod ladder;
pub mod load;
pub mod matches;
pub mod puzzles;
pub mod selfplay;
pub mod solve;
pub mod survey;
pub mod tables;
pub mod train;
pub mod tune;

mod analyst;
mod mates;
