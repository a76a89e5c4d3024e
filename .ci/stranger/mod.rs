//! Takes the place of the release's list of tests, and keeps only its network on a fake clock.
#![allow(dead_code)]

mod stranger;

mod model {
    mod audit;
    pub mod lichess;
    mod server;
    mod world;

    pub use world::World;

    pub fn settings_on_lichess() -> crate::bot::Settings {
        crate::bot::Settings::default()
    }
}
