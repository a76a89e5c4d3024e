//! Signals that come close together, as when a wrapper and its host each send one.

use std::time::Duration;

use super::{Daemon, Lichess, Setup, White};
use crate::support::Signal;

#[test]
fn signals_within_a_second_count_as_one_and_a_later_one_stops_at_once() {
    for first in [Signal::SIGTERM, Signal::SIGINT] {
        let lichess = Lichess::new();
        let mut daemon = Daemon::start(&lichess, "shutdown.drain = '1h'");
        let table = lichess.challenge("game0001", Setup::bot_as(White));
        table.exchange_moves();

        daemon.process.signal(first);
        // Without a gap, the system may merge the two by itself.
        std::thread::sleep(Duration::from_millis(20));
        daemon.process.signal(Signal::SIGTERM);
        daemon.process.wait_for_log("playing on for up to");
        table.exchange_moves();
        table.exchange_moves();

        daemon.process.signal_until_exit(Signal::SIGTERM);
        daemon.process.wait().success();
        assert_eq!(table.with(|game| game.status()), "started");
    }
}
