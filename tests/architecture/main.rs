//! Checks that the source follows the dependency rules in `docs/architecture.md`.

mod cycles;
mod layers;
mod source;
