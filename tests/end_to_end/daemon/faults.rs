//! The ways in which networks and servers fail, staged on real sockets.

use std::time::Duration;

use super::{Black, Chunk, Daemon, Fault, Lichess, Setup, White};

/// The opponent is to move in a game that is under way.
fn under_way() -> Setup {
    Setup::bot_as(White).after("a2a3 h7h6 b2b3")
}

#[test]
fn a_game_stream_that_breaks_is_rebuilt_and_each_move_is_made_once() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, "");
    let table = lichess.start("game0001", under_way());
    let half_a_line = || Chunk::text(r#"{"type":"gameState","moves":"a2a3 h7"#);
    let breaks = [vec![half_a_line(), Chunk::Reset], vec![Chunk::End], vec![half_a_line(), Chunk::End]];
    for chunks in breaks {
        table.wait_for_turn();
        table.with(|game| chunks.into_iter().for_each(|chunk| game.send(chunk)));
        table.exchange_moves();
    }
    assert_eq!(lichess.count("/move/"), 3);
}

#[test]
fn a_move_is_sent_again_only_if_it_was_not_played() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, "");
    let table = lichess.start("game0001", Setup { clock: Some(Duration::from_secs(60)), ..under_way() });
    let mut expected = 0;
    for (fault, requests) in
        [(Fault::ResetBefore, 2), (Fault::ResetAfter, 1), (Fault::Status(502), 2), (Fault::Ignore, 2)]
    {
        lichess.fault("/move/", 1, fault);
        table.exchange_moves();
        expected += requests;
        assert_eq!(lichess.count("/move/"), expected, "{fault:?}");
    }
}

#[test]
fn a_move_that_is_never_answered_holds_up_no_other_game() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, "");
    lichess.fault("game0001/move/", 1, Fault::Hang);
    let stuck = lichess.start("game0001", Setup::bot_as(White));
    lichess.wait_for_requests("game0001/move/", 1);
    lichess.start("game0002", under_way().against("Bob")).exchange_moves();
    stuck.wait_for_plies(1);
    assert!(lichess.with(|world| world.times("game0002/move/")[0] < world.times("game0001/move/")[1]));
}

#[test]
fn an_outage_shows_in_the_status_and_passes() {
    let mut lichess = Lichess::refusing_connections();
    let daemon = Daemon::start(&lichess, "");
    let offline = daemon.wait_for_status("a problem", |status| status["problem"].is_string());
    assert_eq!((daemon.get("/healthz").0, &offline["account"]), (503, &serde_json::Value::Null));
    assert!(daemon.command(&["status"]).exits_with(1).stdout.contains("disconnected since 2"));

    lichess.fault("/api/account", 2, Fault::Status(503));
    lichess.listen();
    daemon.wait_for_status("health", |status| status["healthy"] == true);
    let table = lichess.start("game0001", under_way());
    table.exchange_moves();
    assert_eq!(daemon.get("/healthz").0, 200);

    lichess.with(|world| world.go_down());
    daemon.wait_for_metric("trapchess_connected 0");
    let (code, body) = daemon.get("/healthz");
    assert!(code == 503 && body.starts_with("disconnected since"), "{body}");
    lichess.with(|world| world.down = false);
    table.exchange_moves();
    daemon.wait_for_metric("trapchess_connected 1");
    let shown = daemon.command(&["status"]).success().stdout;
    assert!(
        shown.contains("TrapBot on http://") && shown.contains("game0001  White against Alice"),
        "{shown}"
    );
}

#[test]
fn a_rate_limited_move_is_sent_again_after_the_wait_while_chat_is_held() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, "");
    let table = lichess.start("game0001", under_way());
    lichess.fault("/move/", 1, Fault::RetryAfter(1));
    table.exchange_moves();
    let sent = lichess.with(|world| world.times("/move/"));
    assert!(sent.len() == 2 && sent[1] - sent[0] >= Duration::from_secs(1));
    table.with(|game| game.say("!level"));
    table.exchange_moves();
    assert!(lichess.with(|world| world.times("/chat").iter().all(|&time| time < sent[1])));
    daemon.wait_for_metric("trapchess_rate_limits_total 1");
}

#[test]
fn a_burst_of_challenges_takes_one_slot_and_a_challenge_that_comes_to_nothing_frees_it() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, "challenges.max_games = 1\nchallenges.queue = 1");
    daemon.wait_for_status("health", |status| status["healthy"] == true);
    lichess.fault("/accept", 1, Fault::Ignore);
    let ids = ["game0001", "game0002", "game0003", "game0004", "game0005"];
    lichess.with(|world| world.challenge(&ids.map(|id| (id, Setup::bot_as(White).against(id)))));
    lichess.wait_for_requests("reason=later", 3);
    assert_eq!(lichess.count("/accept"), 1);
    lichess.with(|world| world.cancel("game0001"));
    lichess.table("game0002").wait_for_plies(1);
}

#[test]
fn repeated_game_starts_make_one_player() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, "");
    let table = lichess.start("game0001", under_way());
    table.wait_for_turn();
    lichess.with(|world| {
        (0..3).for_each(|_| world.announce("game0001"));
        world.send(Chunk::End);
    });
    lichess.challenge("game0002", Setup::bot_as(White).against("Bob")).wait_for_plies(1);
    table.exchange_moves();
    assert_eq!((lichess.count("stream/game0001"), lichess.count("game0001/move/")), (1, 1));
}

#[test]
fn a_takeback_stops_a_long_search_and_its_move_is_never_sent() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, "difficulty = 'max'\nengine.threads = 1");
    let three_hours = Some(Duration::from_secs(3 * 3600));
    let table = lichess.start("game0001", Setup { clock: three_hours, ..under_way() });
    table.play("g7g6");
    daemon.wait_for_status("the bot's turn", |status| status["games"][0]["our_turn"] == true);

    // Another game's first move is short even on such a clock, and need not wait for the only thread.
    let other =
        lichess.start("game0002", Setup { clock: three_hours, ..Setup::bot_as(White).against("Bob") });
    other.wait_for_plies(1);
    daemon.wait_for_metric("trapchess_preemptions_total 1");

    table.with(|game| game.answer_takeback(Black, true));
    table.wait_for_plies(3);
    table.with(|game| game.say("!level"));
    table.wait_for_chat("level 20");
    assert_eq!(lichess.count("game0001/move/"), 0);
}

#[test]
fn castling_is_read_in_both_spellings() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, "");
    let fen = Some("r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQkq - 0 1");
    for (id, moves) in [("game0001", "e1g1 e8c8"), ("game0002", "e1h1 e8a8"), ("game0003", "e1a1 e8g8")] {
        lichess.start(id, Setup { fen, ..Setup::bot_as(White).against(id).after(moves) }).wait_for_plies(3);
    }
    assert_eq!(lichess.count("/move/"), 3);
}

#[test]
fn chat_that_fails_or_hangs_costs_no_move() {
    for fault in [Fault::Status(400), Fault::Status(429), Fault::Hang] {
        let lichess = Lichess::new();
        lichess.fault("/chat", usize::MAX, fault);
        let _daemon = Daemon::start(&lichess, "");
        let table = lichess.challenge("game0001", Setup::bot_as(White));
        lichess.wait_for_requests("/chat", 1);
        table.exchange_moves();
        assert_eq!(lichess.count("/move/"), 2);
    }
}

#[test]
fn games_without_a_clock_are_all_served_through_one_slot() {
    let lichess = Lichess::new();
    let ids = ["game0001", "game0002", "game0003", "game0004", "game0005", "game0006"];
    let tables = ids.map(|id| lichess.start(id, Setup { clock: None, ..Setup::bot_as(White).against(id) }));
    let _daemon = Daemon::start(&lichess, "challenges.max_games = 1");
    tables.iter().for_each(|table| table.wait_for_plies(1));
    tables.iter().for_each(|table| table.exchange_moves());
}

#[test]
fn nonsense_on_the_streams_is_survived() {
    let lichess = Lichess::new();
    let _daemon = Daemon::start(&lichess, "");
    let table = lichess.start("game0001", under_way());
    let nonsense = [
        b"<html>Bad gateway</html>\n\xff\xfe\x00\nnull\n[]\n{\"type\":\"newThing\"}\n{\"type\":7}\n".to_vec(),
        br#"{"type":"gameStart","game":{"gameId":"../../account"}}"#.iter().chain(b"\n").copied().collect(),
        b"{\"type\":\"gameState\",\"moves\":\"a2a3 zz99 e1e8\",\"status\":\"started\"}\n".to_vec(),
        format!("{}\n", "[".repeat(100_000)).into_bytes(),
        vec![b'x'; 1 << 20],
    ];
    for bytes in nonsense {
        table.wait_for_turn();
        table.with(|game| game.send(Chunk::text(bytes.clone())));
        lichess.with(|world| world.send(Chunk::text(bytes)));
        table.exchange_moves();
    }
    lichess.challenge("game0002", Setup::bot_as(White).against("Bob")).wait_for_plies(1);
    assert_eq!((lichess.count("game0001/move/"), lichess.count("..")), (5, 0));
}
