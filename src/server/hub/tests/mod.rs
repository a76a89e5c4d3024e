//! The hub with a real database and a clock that the test moves.

mod club;
mod colors;
mod dates;
mod faults;
mod games;
mod lobby;
mod results;
mod shares;
mod streams;
