//! Holds the source to `docs/architecture.md`.

mod circles;
mod layers;
mod source;
