//! Enforcing the trap rule over real HTTP, on a server that does not know the rule. The many other cases are
//! tested on a fake clock, in `src/bot/tests`.

use super::scripted::OpponentSeat;
use super::{Black, CAPTURE, Daemon, FREE_KNIGHT, Lichess, Setup, White};

const ORTHODOX: &str = "From here we both play ordinary chess";

/// Settings that make the bot wait for the opponent's answer even on a slow machine.
const PATIENT: &str = "referee.wait = '100s'\nreferee.newcomer_wait = '100s'\n";

fn free_knight() -> Setup {
    Setup::bot_as(White).after(FREE_KNIGHT)
}

fn offend<'a>(lichess: &'a Lichess, id: &str, setup: Setup) -> OpponentSeat<'a> {
    let table = lichess.start(id, setup);
    table.play(CAPTURE);
    table
}

fn answer_request(table: &OpponentSeat<'_>, yes: bool) {
    table.wait("a takeback request", |game| game.takeback() == Some(White));
    table.with(|game| game.answer_takeback(Black, yes));
}

/// Asserts that the capture stands, that the bot has said so once, and that the bot has moved.
#[track_caller]
fn assert_plays_on(table: &OpponentSeat<'_>) {
    table.wait_for_chat(ORTHODOX);
    table.wait_for_plies(5);
    table.with(|game| assert_eq!((game.moves()[3].as_str(), game.said(ORTHODOX).len()), (CAPTURE, 1)));
}

#[test]
fn explains_a_forbidden_capture_has_it_taken_back_and_replays_its_move() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, PATIENT);
    let table = offend(&lichess, "game0001", free_knight());
    table.wait_for_chat("the knight on e4 wasn't trapped: it could go to");
    assert_eq!(lichess.count("/move/"), 0);
    answer_request(&table, true);
    table.wait_for_plies(3);
    assert_eq!(table.with(|game| game.moves().join(" ")), FREE_KNIGHT);
    table.exchange_moves();
    assert_eq!((lichess.count("takeback/"), table.with(|game| game.forbidden_captures())), (1, 0));
    daemon.wait_for_metric("trapchess_forbidden_captures_total 1");
}

#[test]
fn a_declined_takeback_turns_the_game_orthodox_and_is_remembered_after_a_restart() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, PATIENT);
    let first = offend(&lichess, "game0001", free_knight());
    answer_request(&first, false);
    assert_plays_on(&first);
    first.with(|game| game.resign(Black));
    let pgn = daemon.wait_for_pgn("[Result \"1-0\"]");
    assert!(pgn.contains("[TrapResult \"*\"]") && pgn.contains("Forbidden: the knight on e4"), "{pgn}");

    daemon.restart(&lichess, PATIENT);
    assert_plays_on(&offend(&lichess, "game0002", free_knight()));
    assert_eq!(lichess.count("game0002/takeback"), 0);
}
