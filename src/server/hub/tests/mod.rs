//! Tests of the hub, with a real database and a fake clock.

mod club;
mod colors;
mod dates;
mod faults;
mod games;
mod lobby;
mod results;
mod shares;
mod streams;
