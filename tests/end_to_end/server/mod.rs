//! `serve`, `token` and `lab load`, over real HTTP.

mod api;
mod bot;
mod coach;
mod guards;
mod lifecycle;
mod machine;
mod members;
#[cfg(unix)]
mod operator;
mod page;
mod site;
