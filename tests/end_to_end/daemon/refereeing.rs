//! Holding the trap rule over real HTTP, on a server that does not know it.

use std::time::Duration;

use super::scripted::Table;
use super::{Black, CAPTURE, Daemon, FREE_KNIGHT, Lichess, Setup, White};

const ORTHODOX: &str = "From here we both play ordinary chess";

/// White mates with Nd6, which only the trap rule sees: the pawns may not take the free knight.
const BEFORE_MATE: &str = "b1c3 g8f6 c3e4 a7a6";

/// After Kc7 Black's only move would take a free knight.
const BEFORE_STALEMATE: &str = "k7/8/1PK5/8/6p1/6PN/8/8 w - - 0 1";

/// For tests in which the opponent answers, however slow the machine.
const PATIENT: &str = "referee.wait = '100s'\nreferee.newcomer_wait = '100s'\n";

fn free_knight() -> Setup {
    Setup::bot_as(White).after(FREE_KNIGHT)
}

fn offend<'a>(lichess: &'a Lichess, id: &str, setup: Setup) -> Table<'a> {
    let table = lichess.start(id, setup);
    table.play(CAPTURE);
    table
}

fn answer_request(table: &Table<'_>, yes: bool) {
    table.wait("a takeback request", |game| game.takeback() == Some(White));
    table.with(|game| game.answer_takeback(Black, yes));
}

/// The capture stands, the bot has said so once, and it has moved.
#[track_caller]
fn assert_plays_on(table: &Table<'_>) {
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
fn an_offender_who_asks_first_gets_one_yes_outside_the_quota() {
    let lichess = Lichess::new();
    let table = lichess.start("game0001", Setup::bot_as(White).after("b1c3 g8f6 c3e4 f6e4"));
    table.with(|game| game.answer_takeback(Black, true));
    let _daemon = Daemon::start(&lichess, &format!("{PATIENT}referee.takebacks = 0"));
    table.wait_for_plies(3);
    assert_eq!(lichess.count("/move/"), 0);
    table.exchange_moves();
    assert_eq!(lichess.count("takeback/"), 1);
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

#[test]
fn a_cool_down_that_outlasts_the_wait_is_a_refusal() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, &format!("{PATIENT}referee.takebacks = 0"));
    let table = lichess.start("game0001", Setup { clock: Some(Duration::from_secs(120)), ..free_knight() });
    // The second request that is declined brings 40 seconds, and a quarter of the clock is 30.
    for _ in 0..2 {
        table.wait_for_turn();
        table.with(|game| {
            game.cool_until = Duration::ZERO;
            game.answer_takeback(Black, true);
        });
        table.wait("the bot to decline", |game| game.takeback().is_none());
    }
    table.play(CAPTURE);
    assert_plays_on(&table);
    assert_eq!(lichess.count("takeback/yes"), 0);
}

#[test]
fn a_capture_on_the_first_ply_cannot_be_taken_back() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, PATIENT);
    let fen = Some("4k3/p7/8/3p4/4P3/8/8/4K3 w - - 0 1");
    let table = lichess.start("game0001", Setup { fen, ..Setup::bot_as(Black) });
    table.play("e4d5");
    table.wait_for_chat(ORTHODOX);
    table.wait_for_plies(2);
    assert_eq!(lichess.count("takeback/"), 0);
}

#[test]
fn a_forbidden_capture_that_mates_is_explained_and_leaves_no_trap_result() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, "");
    let fen = Some("3r2k1/5ppp/8/8/8/8/8/3R2K1 w - - 0 1");
    let table = lichess.start("game0001", Setup { fen, ..Setup::bot_as(Black) });
    table.play("d1d8");
    table.wait_for_chat("the rook on d8 wasn't trapped");
    assert!(daemon.wait_for_pgn("[Result \"1-0\"]").contains("[TrapResult \"*\"]"));
}

#[test]
fn the_same_capture_twice_running_is_a_refusal() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, PATIENT);
    let table = offend(&lichess, "game0001", free_knight());
    answer_request(&table, true);
    table.play(CAPTURE);
    assert_plays_on(&table);
    assert_eq!(lichess.count("takeback/"), 1);
}

#[test]
fn the_tenth_offence_is_a_refusal() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, PATIENT);
    let table = lichess.start("game0001", Setup::bot_as(White).after("b1c3 g8f6 a2a3 d7d5 c3e4"));
    for offence in 1..=10 {
        table.play(if offence % 2 == 0 { CAPTURE } else { "d5e4" });
        if offence < 10 {
            answer_request(&table, true);
        }
    }
    table.wait_for_plies(7);
    assert_eq!(lichess.count("takeback/yes"), 9);
}

#[test]
fn a_bot_is_not_waited_for() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, PATIENT);
    assert_plays_on(&offend(&lichess, "game0001", Setup { title: Some("BOT"), ..free_knight() }));
    assert_eq!(lichess.count("takeback/"), 0);
}

#[test]
fn the_chess_command_ends_a_wait_and_withdraws_the_request() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, PATIENT);
    let table = offend(&lichess, "game0001", free_knight());
    table.wait("a takeback request", |game| game.takeback().is_some());
    table.with(|game| game.say("!chess"));
    assert_plays_on(&table);
    assert_eq!(lichess.count("takeback/no"), 1);
}

#[test]
fn resigns_on_a_refusal_if_so_configured() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, &format!("{PATIENT}referee.on_refusal = 'resign'"));
    let table = offend(&lichess, "game0001", free_knight());
    answer_request(&table, false);
    assert_eq!((table.wait_for_end(), lichess.count("/move/")), ("resign", 0));
    table.wait_for_chat("I resign");
}

#[test]
fn a_restart_during_the_wait_does_not_ask_again() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, PATIENT);
    let table = offend(&lichess, "game0001", free_knight());
    table.wait_for_chat("Please accept my takeback");
    table.wait("a takeback request", |game| game.takeback().is_some());
    daemon.wait_for_pgn("Nxe4");
    daemon.restart(&lichess, PATIENT);
    daemon.process.wait_for_log("game resumed");
    answer_request(&table, true);
    table.wait_for_plies(3);
    table.exchange_moves();
    assert_eq!((lichess.count("takeback/"), table.with(|game| game.said("wasn't trapped").len())), (1, 1));
}

#[test]
fn mated_only_under_the_trap_rule_it_explains_and_resigns() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, "");
    let table = lichess.start("game0001", Setup::bot_as(Black).after(BEFORE_MATE));
    table.play("e4d6");
    assert_eq!((table.wait_for_end(), lichess.count("/move/")), ("resign", 0));
    table.wait_for_chat("checkmate in Trap Chess");
    assert!(daemon.wait_for_pgn("[TrapResult \"1-0\"]").contains("Nd6#"));
}

#[test]
fn having_mated_it_invites_resignation_and_keeps_that_result_if_play_goes_on() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, "difficulty = 'club'");
    let table = lichess.start("game0001", Setup::bot_as(White).after(BEFORE_MATE));
    table.wait_for_chat("please resign");
    table.play("c7d6");
    table.wait_for_chat(ORTHODOX);
    table.wait_for_plies(7);
    assert_eq!(lichess.count("takeback/"), 0);
    table.with(|game| game.resign(White));
    assert!(daemon.wait_for_pgn("[Result \"0-1\"]").contains("[TrapResult \"1-0\"]"));
}

#[test]
fn in_a_trap_only_stalemate_it_offers_a_draw() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, PATIENT);
    let setup = Setup { fen: Some(BEFORE_STALEMATE), ..Setup::bot_as(Black) };
    let table = lichess.start("game0001", setup.after("h3g1 a8b8 g1h3 b8a8"));
    table.play("c6c7");
    table.wait("a draw offer", |game| game.draw() == Some(Black));
    table.with(|game| game.answer_draw(White, true));
    assert_eq!(table.wait_for_end(), "draw");
}

#[test]
fn a_move_out_of_a_trap_only_stalemate_is_a_refusal_and_the_draw_stands() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, PATIENT);
    let setup = Setup { fen: Some(BEFORE_STALEMATE), ..Setup::bot_as(White) };
    let table = lichess.start("game0001", setup.after("h3g1 a8b8 g1h3 b8a8 c6c7"));
    table.wait("a draw offer", |game| game.draw() == Some(White));
    table.play("g4h3");
    table.wait_for_chat(ORTHODOX);
    table.wait_for_plies(7);
    assert_eq!(lichess.count("takeback/"), 0);
    daemon.wait_for_pgn("[TrapResult \"1/2-1/2\"]");
}
