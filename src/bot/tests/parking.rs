//! Games without a clock, of which only a few have a stream under a request limit.

use std::collections::BTreeSet;

use super::prelude::*;
use super::rate_limit::timed;
use crate::wire::GameId;

/// Starts `games` games of three days a move, each after 1. e4 e5 and each more recently active than the one
/// before.
fn crowded(games: usize) -> Scenario {
    let mut scenario = Scenario::idle(|settings| settings.requests_per_minute = Some(150));
    for name in (0..games).map(|number| format!("game{number:02}")) {
        let (now, time_control) = (scenario.now, TimeControl::Correspondence { days_per_turn: 3 });
        scenario.server.start(timed(&name, time_control), now);
        scenario.game = id(&name);
        scenario.play("e4 e5");
        scenario.wait_until(seconds(60), |scenario| scenario.table().board.len() == 2);
        scenario.wait(seconds(8));
    }
    scenario
}

/// The games that have a stream now, and the most that ever had.
fn streams(scenario: &Scenario) -> (BTreeSet<GameId>, usize) {
    let (mut open, mut most) = (BTreeSet::new(), 0);
    for (_, action) in &scenario.log {
        match action {
            Action::Open(request_id) => open.extend(request_id.game),
            Action::Close(request_id) => open.retain(|&game| Some(game) != request_id.game),
            _ => {}
        }
        most = most.max(open.len());
    }
    (open, most)
}

/// Makes a game that has no stream the scenario's current game.
fn turn_to_parked(scenario: &mut Scenario, last: bool) {
    let open = streams(scenario).0;
    let games =
        scenario.server.running().filter(|table| table.board.len() == 2).map(|table| table.challenge.id);
    let parked: Vec<GameId> = games.filter(|game| !open.contains(game)).collect();
    scenario.game = parked[if last { parked.len() - 1 } else { 0 }];
}

#[test]
fn the_liveliest_keep_their_streams_and_a_move_in_any_other_is_answered_within_two_minutes() {
    let mut scenario = crowded(20);
    scenario.wait(seconds(600));
    assert!((13..20).all(|number| streams(&scenario).0.contains(&id(&format!("game{number}")))));
    for pause in [0, 13, 29, 47, 59] {
        scenario.wait(seconds(pause));
        turn_to_parked(&mut scenario, false);
        scenario.play("a3");
        scenario.wait_until(seconds(70), |scenario| scenario.table().board.len() == 4);
        assert!(streams(&scenario).0.contains(&scenario.game), "it is now the liveliest");
    }
    assert_eq!(streams(&scenario).1, 8);
}

#[test]
fn a_move_is_noticed_in_a_game_that_the_list_leaves_out() {
    let mut scenario = crowded(60);
    // The list of games would show the move at once, so make the list fail.
    scenario.faults =
        vec![(|request| *request == Request::ListGames, RequestFault::Fails(refused(404))); 100];
    for pause in [0, 40, 80] {
        scenario.wait(seconds(pause));
        turn_to_parked(&mut scenario, true);
        scenario.play("a3");
        scenario.wait_until(seconds(119), |scenario| scenario.table().board.len() == 4);
    }
    assert_eq!((streams(&scenario).1, scenario.bot.status().games), (8, 60));
    assert!(scenario.server.limits.address.peak <= 150);
}

#[test]
fn a_game_with_an_open_case_keeps_its_stream_however_quiet_it_is() {
    let mut scenario = crowded(12);
    turn_to_parked(&mut scenario, false);
    let case = scenario.game;
    scenario.play("Qh5 a6");
    scenario.wait_until(seconds(120), |scenario| scenario.table().board.len() == 4);
    scenario.play("Bxa6");
    scenario.wait_until(seconds(10), |scenario| scenario.table().state.btakeback);
    let openings = scenario.opened(Some(case)).len();
    for game in Vec::from_iter(scenario.server.tables.keys().copied().filter(|&game| game != case)) {
        scenario.game = game;
        scenario.play("a3");
    }
    scenario.wait(seconds(600));
    assert!(streams(&scenario).0.contains(&case) && scenario.opened(Some(case)).len() == openings);
}

#[test]
fn an_offer_and_an_end_in_a_parked_game_are_noticed_within_five_minutes() {
    let mut scenario = crowded(12);
    turn_to_parked(&mut scenario, false);
    scenario.opponent(GameCommand::Draw(true));
    scenario.wait_until(seconds(300), |scenario| scenario.commands() == [GameCommand::Draw(false)]);

    turn_to_parked(&mut scenario, false);
    scenario.silence(None);
    scenario.opponent(GameCommand::Resign);
    scenario.wait_until(seconds(120), |scenario| scenario.record().status == Status::Resign);
}

#[test]
fn chat_is_caught_up_with_at_every_return() {
    let mut scenario = crowded(10);
    turn_to_parked(&mut scenario, false);
    let talker = scenario.game;
    for (times, push) in [(1, "a3"), (2, "b3")] {
        assert!(!streams(&scenario).0.contains(&talker));
        scenario.game = talker;
        scenario.say("!trapped");
        scenario.wait_until(seconds(300), |scenario| scenario.times_said("Trapped now") == times);
        for game in Vec::from_iter(scenario.server.tables.keys().copied().filter(|&game| game != talker)) {
            scenario.game = game;
            scenario.play(&format!("{push} {}6", &push[..1]));
            scenario.wait_until(seconds(120), |scenario| scenario.table().to_move() != scenario.table().bot);
        }
        scenario.wait_until(seconds(300), |scenario| !streams(scenario).0.contains(&talker));
    }
    scenario.game = talker;
    scenario.wait(seconds(900));
    assert_eq!(scenario.times_said("Trapped now"), 2);
}

#[test]
fn chat_is_caught_up_with_when_the_history_is_full() {
    let mut scenario = crowded(10);
    turn_to_parked(&mut scenario, false);
    let name = scenario.game.to_string();
    (0..200).for_each(|number| scenario.table().chat(&name, Room::Player, &format!("line {number}")));
    scenario.wait(seconds(300));
    for game in Vec::from_iter(scenario.server.tables.keys().copied().filter(|&game| game != id(&name))) {
        scenario.game = game;
        scenario.play("a3 a6");
        scenario.wait_until(seconds(120), |scenario| scenario.table().board.len() == 4);
    }
    scenario.game = id(&name);
    scenario.wait_until(seconds(300), |scenario| !streams(scenario).0.contains(&scenario.game));
    scenario.say("!trapped");
    scenario.wait_until(seconds(600), |scenario| scenario.times_said("Trapped now") == 1);
}

#[test]
fn after_a_restart_every_game_is_served_through_eight_streams() {
    let mut scenario = crowded(20);
    scenario.reboot();
    scenario.log.clear();
    for game in Vec::from_iter(scenario.server.tables.keys().copied()) {
        scenario.game = game;
        let command = scenario.move_of("a3");
        scenario.opponent_instantly(&command);
    }
    scenario
        .wait_until(seconds(120), |scenario| scenario.server.running().all(|table| table.board.len() == 4));
    assert!(streams(&scenario).1 <= 8);
}

#[test]
fn without_a_budget_every_game_has_its_stream() {
    let mut scenario = crowded(12);
    scenario.tell_bot(Event::Reload(Box::new(settings(|_| {}))));
    scenario.settle();
    assert_eq!(streams(&scenario).0.len(), 12);
    scenario.tell_bot(Event::Reload(Box::new(settings(|settings| settings.requests_per_minute = Some(150)))));
    assert_eq!(streams(&scenario).0.len(), 8);
}

#[test]
fn a_game_without_a_clock_keeps_nobody_out_while_its_opponent_is_gone() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.max_correspondence = 1);
    // Only our own server reports that.
    let unlimited =
        |game| Challenge { trap_rules: Some("final".to_owned()), ..timed(game, TimeControl::Unlimited) };
    scenario.offer(unlimited(GAME));
    scenario.server.challenge(unlimited("second"));
    scenario.settle();
    assert_eq!(scenario.answer("second"), None);
    scenario.table().set_gone(true, None);
    scenario.settle();
    assert_eq!(scenario.answer("second"), Some(Ok(())));
}
