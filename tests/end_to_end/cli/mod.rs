//! Tests of the behaviour that all subcommands share, and of `init`, `check`, `games` and `stats`.

mod archive;
mod check;
mod conventions;
mod init;
#[cfg(unix)]
mod service;
mod variables;
