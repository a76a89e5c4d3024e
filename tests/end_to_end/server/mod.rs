//! `serve`, `token` and `lab load`, over real HTTP.

mod api;
mod bot;
mod coach;
mod deletion;
mod faults;
mod identity;
mod lifecycle;
mod members;
#[cfg(unix)]
mod operator;
mod page;
#[cfg(unix)]
mod privacy;
mod security;
mod shares;
mod site;
mod slow_readers;
