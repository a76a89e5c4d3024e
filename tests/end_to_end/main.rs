//! Runs the built binary as its users do, against servers on loopback.

mod cli;
mod daemon;
mod lab;
#[path = "../lichess/mod.rs"]
mod lichess;
mod server;
mod support;

// The mock Lichess server needs `crate::wire` and `crate::rules`.
#[allow(dead_code, unused_imports, reason = "the model uses a part of it")]
#[path = "../../src/wire/mod.rs"]
mod wire;
use trapchess::rules;
