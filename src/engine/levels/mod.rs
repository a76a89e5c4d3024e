//! Levels 1 to 19: players of their own, which a gain at level 20 leaves as they are.
//!
//! Up to level 14 a player thinks of a few natural moves ([`shortlist`]) and calculates only those, if at
//! all. It is weak because of what it does not see. Higher levels search every move, with a little noise.
//! All of them judge positions by `judge.net` and search with frozen numbers. `tests/engine/levels.rs` pins them.

pub mod cues;
pub mod intuition;
pub(super) mod shortlist;
pub mod style;

use std::sync::LazyLock;

use super::Level;
use super::eval::Evaluation;

/// What a level judges positions by.
pub fn evaluation(level: Level) -> Evaluation {
    static JUDGE: LazyLock<Evaluation> = LazyLock::new(|| {
        Evaluation::from_bytes(include_bytes!("judge.net")).expect("the levels' network fits the engine")
    });
    if level == Level::MAX { Evaluation::Shipped } else { JUDGE.clone() }
}
