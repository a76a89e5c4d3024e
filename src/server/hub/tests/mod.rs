//! Tests of the hub, with a real database and a fake clock.

mod colors;
mod dates;
mod faults;
mod fixture;
mod games;
mod lobby;
mod results;
mod shares;
mod streams;
