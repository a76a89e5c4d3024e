//! Levels 1 to 19, which are kept separate so that improvements to level 20 do not change them.
//!
//! Levels up to 14 pick a few natural-looking moves ([`candidates`]) and search only those, if they search at
//! all. They are weak because of the moves that they overlook. Levels 15 to 19 search every move, with a little
//! noise. All of them evaluate with `judge.net` and use frozen search parameters. `tests/engine/levels.rs` pins
//! their play.

pub(super) mod candidates;
pub mod policy;
pub mod policy_features;
pub mod style;

use std::sync::LazyLock;

use super::Level;
use super::eval::EvalSource;

/// The evaluation that a level uses.
pub fn evaluation(level: Level) -> EvalSource {
    static LEVEL_NETWORK: LazyLock<EvalSource> = LazyLock::new(|| {
        EvalSource::from_bytes(include_bytes!("judge.net")).expect("the levels' network fits the engine")
    });
    if level == Level::MAX { EvalSource::Shipped } else { LEVEL_NETWORK.clone() }
}
