//! What all commands share, and the commands that set a bot up.

mod archive;
mod check;
mod conventions;
mod init;
#[cfg(unix)]
mod service;
mod variables;
