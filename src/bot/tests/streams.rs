//! Streams that go silent, break, repeat themselves or talk nonsense.

use super::prelude::*;
use crate::wire::{self, GameInfo, GameState, Variant};

fn gaps(times: &[Time]) -> Vec<Duration> {
    times.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[test]
fn a_silent_event_stream_is_noticed_and_the_waiting_challenge_accepted() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.wait(seconds(3600));
    let reconnects = scenario.count(|action| matches!(action, Action::Measure(Metric::Reconnect)));
    assert_eq!(reconnects, 0, "keep-alives are enough");
    scenario.silence(None);
    scenario.server.challenge(challenge(GAME, "Alice"));
    scenario.wait(seconds(25));
    assert_eq!(scenario.answer(GAME), Some(Ok(())));
}

#[test]
fn however_a_game_stream_fails_the_missed_move_is_answered_once() {
    let failures =
        [None, Some(StreamEvent::Failed(reset())), Some(StreamEvent::Ended), Some(StreamEvent::Unreadable)];
    for failure in failures {
        let mut scenario = Scenario::playing(|_| {});
        scenario.play("e4 e5");
        if let Some(news) = &failure {
            scenario.emit(Some(id(GAME)), news);
        }
        scenario.silence(Some(id(GAME)));
        scenario.play("a3");
        if failure.is_none() {
            scenario.wait(seconds(21));
        }
        assert_eq!((scenario.table().board.len(), scenario.times_of(is_move).len()), (4, 2), "{failure:?}");
    }
}

#[test]
fn silence_is_noticed_sooner_on_a_short_clock() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.table().state.btime = seconds(20);
    scenario.play("e4 e5");
    scenario.silence(Some(id(GAME)));
    scenario.play("a3");
    scenario.wait(seconds(9));
    assert_eq!(scenario.table().board.len(), 4);
}

#[test]
fn a_move_that_a_live_stream_dropped_is_found_before_the_flag_falls() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    let unheard = scenario.move_of("a3");
    scenario.opponent_instantly(&unheard);
    scenario.table().lines.clear();
    scenario.wait(seconds(160));
    assert_eq!(scenario.table().board.len(), 4);
}

#[test]
fn an_outage_shows_in_the_status_and_is_outlasted() {
    let mut scenario = Scenario::idle(|_| {});
    let began = scenario.now;
    scenario.offline = true;
    scenario.emit(None, &StreamEvent::Failed(reset()));
    scenario.wait(seconds(7200));
    let status = scenario.bot.status();
    assert!(!status.connected && status.since - began < seconds(1));
    assert_eq!(status.problem.as_deref(), Some("cannot reach the server: connection refused"));
    scenario.offline = false;
    scenario.wait(seconds(16));
    assert!(scenario.bot.status().connected && scenario.bot.status().problem.is_none());
}

#[test]
fn clean_ends_bring_growing_waits_within_the_connect_limit_and_name_a_rival() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.openings = vec![(false, StreamEvent::Ended); 60];
    scenario.emit(None, &StreamEvent::Ended);
    scenario.wait(seconds(1500));
    let waits = gaps(&scenario.opened(None)[1..]);
    assert!(waits[..4].is_sorted() && waits[5] > seconds(29), "{waits:?}");
    assert!(waits[6..].windows(2).all(|pair| pair[0] != pair[1]), "jittered: {waits:?}");
    assert!(scenario.bot.status().rival_suspected);
    scenario.openings.clear();
    scenario.wait(seconds(300));
    assert!(!scenario.bot.status().rival_suspected);
}

#[test]
fn streams_that_last_just_long_enough_to_look_healthy_stay_within_the_limit_too() {
    let mut scenario = Scenario::idle(|_| {});
    for _ in 0..30 {
        scenario.openings = vec![(false, StreamEvent::Ended); 4];
        scenario.emit(None, &StreamEvent::Ended);
        scenario.wait(seconds(95));
    }
    assert!(scenario.opened(None).len() > 30, "the audit has had something to count");
}

#[test]
fn after_a_429_the_event_stream_waits_a_minute() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.openings.push((false, StreamEvent::Failed(rate_limit(None))));
    scenario.emit(None, &StreamEvent::Ended);
    scenario.wait(seconds(90));
    assert!(gaps(&scenario.opened(None))[1] >= seconds(60));
    assert!(scenario.bot.status().connected);
}

#[test]
fn after_a_429_a_game_stream_returns_while_there_is_time_to_move() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.table().state.btime = seconds(40);
    scenario.play("e4 e5");
    scenario.openings.push((true, StreamEvent::Failed(rate_limit(None))));
    scenario.emit(Some(id(GAME)), &StreamEvent::Ended);
    scenario.play("a3");
    scenario.wait(seconds(11));
    assert_eq!(scenario.table().board.len(), 4);
}

#[test]
fn a_429_on_the_first_stream_of_a_resumed_game_does_not_cost_its_clock() {
    for has_record in [true, false] {
        let mut scenario = Scenario::playing(|_| {});
        scenario.table().state.btime = seconds(40);
        scenario.play("e4 e5");
        scenario.records.retain(|_, _| has_record);
        let unheard = scenario.move_of("a3");
        scenario.opponent_instantly(&unheard);
        scenario.openings.push((true, StreamEvent::Failed(rate_limit(None))));
        scenario.reboot();
        scenario.wait(seconds(11));
        assert_eq!(scenario.table().board.len(), 4, "{has_record}");
    }
}

#[test]
fn an_old_state_that_comes_late_is_no_takeback() {
    for moves in ["e2e4", "e2e4 e7e5", "e2e4 e7e5 a2a3"] {
        let mut scenario = Scenario::playing(|_| {});
        scenario.play("e4 e5 a3 a6");
        let old = GameState { moves: moves.to_owned(), ..scenario.table().state.clone() };
        scenario.table().lines.push(GameEvent::GameState(old));
        scenario.settle();
        assert_eq!((scenario.searches().len(), scenario.times_of(is_move).len()), (2, 2));
        assert_eq!((scenario.record().notes.takebacks, scenario.record().plies.len()), (0, 4));
        scenario.play("b3");
        assert_eq!(scenario.table().board.len(), 6);
    }
}

#[test]
fn a_takeback_whose_request_was_never_seen_is_believed_after_a_fresh_look() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5 a3 a6");
    let now = scenario.now;
    scenario.table().state.wtakeback = true;
    scenario.table().command(Color::Black, &YES, now).unwrap();
    scenario.settle();
    scenario.play("b3 b6");
    assert_eq!(scenario.line(), "e4 e5 b3 b6");
}

#[test]
fn repeated_game_starts_make_one_player() {
    let mut scenario = Scenario::playing(|_| {});
    let start = wire::Event::GameStart { game: scenario.table().info() };
    scenario.server.lines.extend([start.clone(), start.clone(), start.clone()]);
    scenario.emit(None, &StreamEvent::Ended);
    scenario.wait(seconds(5));
    scenario.play("e4 e5");
    scenario.opponent(GameCommand::Resign);
    scenario.server.lines.push(start);
    scenario.settle();
    assert_eq!((scenario.opened(Some(id(GAME))).len(), scenario.times_of(is_move).len()), (1, 1));
}

#[test]
fn repeated_states_make_one_move() {
    let mut scenario = Scenario::playing(|_| {});
    let first = scenario.move_of("e4");
    scenario.opponent_instantly(&first);
    (0..3).for_each(|_| scenario.table().publish());
    scenario.settle();
    assert_eq!((scenario.searches().len(), scenario.times_of(is_move).len()), (1, 1));
}

#[test]
fn a_game_whose_start_was_missed_is_found_in_the_list() {
    let mut scenario = Scenario::idle(|_| {});
    let now = scenario.now;
    scenario.server.start(Challenge { final_color: Some(Color::Black), ..challenge(GAME, "Alice") }, now);
    scenario.server.lines.clear();
    scenario.wait(seconds(300));
    assert_eq!(scenario.table().board.len(), 1);
}

#[test]
fn games_beyond_the_capped_list_are_not_taken_for_over() {
    let mut scenario = Scenario::idle(|_| {});
    let (now, time_control) = (scenario.now, TimeControl::Correspondence { days_per_turn: 1 });
    for name in (0..60).map(|number| format!("game{number}")) {
        scenario.server.start(Challenge { time_control, ..challenge(&name, &name) }, now);
    }
    scenario.wait(seconds(700));
    assert_eq!(scenario.times_of(|request| *request == Request::ListGames).len(), 2);
    assert_eq!(scenario.bot.status().games, 60);
    assert_eq!(
        scenario.count(|action| matches!(action, Action::Close(request_id) if request_id.game.is_some())),
        0
    );
}

#[test]
fn only_a_games_own_stream_proves_it_over() {
    let mut scenario = Scenario::playing(|_| {});
    let game = scenario.table().info();
    scenario.server.lines.push(wire::Event::GameFinish { game });
    scenario.wait(seconds(3));
    scenario.play("e4 e5");
    assert_eq!(scenario.line(), "e4 e5");

    scenario.silence(Some(id(GAME)));
    scenario.opponent(GameCommand::Resign);
    scenario.wait(seconds(2));
    assert_eq!(scenario.record().status, Status::Resign);
}

#[test]
fn a_game_that_the_server_denies_gives_its_slot_back() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.max_games = 1);
    scenario.server.lines.push(wire::Event::GameStart { game: GameInfo::new(id("ghost")) });
    scenario.offer(challenge(GAME, "Alice"));
    scenario.wait(seconds(10));
    assert_eq!(scenario.answer(GAME), Some(Ok(())));
    assert_eq!(scenario.opened(Some(id("ghost"))).len(), 5);
}

#[test]
fn a_running_game_outlasts_a_short_spell_of_denials_but_not_a_long_one() {
    for (denials, plies, games) in [(7, 4, 1), (100, 3, 0)] {
        let mut scenario = Scenario::playing(|_| {});
        scenario.play("e4 e5");
        scenario.openings = vec![(true, StreamEvent::Failed(refused(403))); denials];
        scenario.emit(Some(id(GAME)), &StreamEvent::Ended);
        scenario.play("a3");
        scenario.wait(seconds(100));
        assert_eq!((scenario.table().board.len(), scenario.bot.status().games), (plies, games));
    }
}

#[test]
fn a_game_that_cannot_be_played_is_left_politely() {
    let unplayable = [
        Challenge { variant: Variant::Other, ..challenge(GAME, "Alice") },
        Challenge { initial_fen: Some("nonsense".to_owned()), ..challenge(GAME, "Alice") },
    ];
    for challenge in unplayable {
        let mut scenario = Scenario::idle(|_| {});
        let now = scenario.now;
        scenario.server.start(challenge, now);
        scenario.settle();
        assert_eq!((scenario.commands(), scenario.bot.status().games), (vec![GameCommand::Resign], 0));
    }
}

#[test]
fn impossible_moves_and_absurd_clocks_do_no_harm() {
    let mut scenario = Scenario::playing(|_| {});
    for moves in ["e2e5", "e2e4 \u{0} ♞", "e1g1"] {
        let state = GameState { moves: moves.to_owned(), ..GameState::default() };
        scenario.table().lines.push(GameEvent::GameState(state));
        scenario.wait(seconds(2));
    }
    assert!(scenario.searches().is_empty());
    let (wtime, btime, binc) = (Duration::MAX, Duration::MAX, Duration::MAX);
    let state = GameState { moves: "e2e4".to_owned(), wtime, btime, binc, ..GameState::default() };
    scenario.table().lines.push(GameEvent::GameState(state));
    scenario.table().publish();
    scenario.settle();
    scenario.play("d4 d5");
    assert_eq!(scenario.line(), "d4 d5");
}

#[test]
fn both_spellings_of_castling_give_one_position_and_a_rook_move_stays_one() {
    let after = |fen: &str, color, uci: &str| {
        let mut scenario = Scenario::idle(|_| {});
        scenario.offer_position(fen, color);
        scenario.opponent(GameCommand::Move { uci: uci.to_owned(), offering_draw: false });
        scenario.last_search().game.position().fen()
    };
    let (white, black) = ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1", "r3k2r/8/8/8/8/8/8/R3K2R b KQkq - 0 1");
    for (fen, color, short, long) in [
        (white, Color::White, "e1g1", "e1h1"),
        (white, Color::White, "e1c1", "e1a1"),
        (black, Color::Black, "e8g8", "e8h8"),
        (black, Color::Black, "e8c8", "e8a8"),
    ] {
        assert_eq!(after(fen, color, short), after(fen, color, long));
    }
    assert!(after("k7/p7/8/8/8/8/8/K3R3 w - - 0 1", Color::White, "e1h1").contains("/K6R b"));
}

#[test]
fn a_change_in_the_spelling_of_castling_is_no_takeback() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer_position("r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1", Color::White);
    scenario.play("O-O Kd8");
    scenario.table().state.moves = "e1h1 e8d8".to_owned();
    scenario.table().publish();
    scenario.settle();
    assert_eq!(scenario.record().notes.takebacks, 0);
}
