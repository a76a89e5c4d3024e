//! The commands for engine work, with `explain` and `uci`.

mod analyse;
mod bench;
mod explain;
mod matches;
mod studies;
mod tables;
