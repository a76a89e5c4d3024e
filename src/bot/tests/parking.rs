//! Games without a clock, of which only a few have a stream where a budget is in force.

use std::collections::BTreeSet;

use super::budget::timed;
use super::prelude::*;
use crate::wire::GameId;

/// That many games of three days a move, each after 1. e4 e5 and each livelier than the one before.
fn crowded(games: usize) -> Scene {
    let mut scene = Scene::idle(|settings| settings.requests_per_minute = Some(150));
    for name in (0..games).map(|number| format!("game{number:02}")) {
        let (now, time_control) = (scene.now, TimeControl::Correspondence { days_per_turn: 3 });
        scene.server.start(timed(&name, time_control), now);
        scene.game = id(&name);
        scene.play("e4 e5");
        scene.wait_until(seconds(60), |scene| scene.table().board.len() == 2);
        scene.wait(seconds(8));
    }
    scene
}

/// The games that have a stream now, and the most that ever had.
fn streams(scene: &Scene) -> (BTreeSet<GameId>, usize) {
    let (mut open, mut most) = (BTreeSet::new(), 0);
    for (_, action) in &scene.log {
        match action {
            Action::Open(request_id) => open.extend(request_id.game),
            Action::Close(request_id) => open.retain(|&game| Some(game) != request_id.game),
            _ => {}
        }
        most = most.max(open.len());
    }
    (open, most)
}

/// Makes a game that has no stream the scenario's.
fn turn_to_parked(scene: &mut Scene, last: bool) {
    let open = streams(scene).0;
    let games = scene.server.running().filter(|table| table.board.len() == 2).map(|table| table.challenge.id);
    let parked: Vec<GameId> = games.filter(|game| !open.contains(game)).collect();
    scene.game = parked[if last { parked.len() - 1 } else { 0 }];
}

#[test]
fn the_liveliest_keep_their_streams_and_a_move_in_any_other_is_answered_within_two_minutes() {
    let mut scene = crowded(20);
    scene.wait(seconds(600));
    assert!((13..20).all(|number| streams(&scene).0.contains(&id(&format!("game{number}")))));
    for pause in [0, 13, 29, 47, 59] {
        scene.wait(seconds(pause));
        turn_to_parked(&mut scene, false);
        scene.play("a3");
        scene.wait_until(seconds(70), |scene| scene.table().board.len() == 4);
        assert!(streams(&scene).0.contains(&scene.game), "it is now the liveliest");
    }
    assert_eq!(streams(&scene).1, 8);
}

#[test]
fn a_move_is_noticed_in_a_game_that_the_list_leaves_out() {
    let mut scene = crowded(60);
    // With its move the game would come first in the list, were there one.
    scene.mishaps = vec![(|request| *request == Request::ListGames, Mishap::Fails(refused(404))); 100];
    for pause in [0, 40, 80] {
        scene.wait(seconds(pause));
        turn_to_parked(&mut scene, true);
        scene.play("a3");
        scene.wait_until(seconds(119), |scene| scene.table().board.len() == 4);
    }
    assert_eq!((streams(&scene).1, scene.bot.status().games), (8, 60));
    assert!(scene.server.limits.address.peak <= 150);
}

#[test]
fn a_game_with_an_open_case_keeps_its_stream_however_quiet_it_is() {
    let mut scene = crowded(12);
    turn_to_parked(&mut scene, false);
    let case = scene.game;
    scene.play("Qh5 a6");
    scene.wait_until(seconds(120), |scene| scene.table().board.len() == 4);
    scene.play("Bxa6");
    scene.wait_until(seconds(10), |scene| scene.table().state.btakeback);
    let openings = scene.opened(Some(case)).len();
    for game in Vec::from_iter(scene.server.tables.keys().copied().filter(|&game| game != case)) {
        scene.game = game;
        scene.play("a3");
    }
    scene.wait(seconds(600));
    assert!(streams(&scene).0.contains(&case) && scene.opened(Some(case)).len() == openings);
}

#[test]
fn an_offer_and_an_end_in_a_parked_game_are_noticed_within_five_minutes() {
    let mut scene = crowded(12);
    turn_to_parked(&mut scene, false);
    scene.opponent(GameCommand::Draw(true));
    scene.wait_until(seconds(300), |scene| scene.commands() == [GameCommand::Draw(false)]);

    turn_to_parked(&mut scene, false);
    scene.silence(None);
    scene.opponent(GameCommand::Resign);
    scene.wait_until(seconds(120), |scene| scene.record().status == Status::Resign);
}

#[test]
fn chat_is_caught_up_with_at_every_return() {
    let mut scene = crowded(10);
    turn_to_parked(&mut scene, false);
    let talker = scene.game;
    for (times, push) in [(1, "a3"), (2, "b3")] {
        assert!(!streams(&scene).0.contains(&talker));
        scene.game = talker;
        scene.say("!trapped");
        scene.wait_until(seconds(300), |scene| scene.times_said("Trapped now") == times);
        for game in Vec::from_iter(scene.server.tables.keys().copied().filter(|&game| game != talker)) {
            scene.game = game;
            scene.play(&format!("{push} {}6", &push[..1]));
            scene.wait_until(seconds(120), |scene| scene.table().to_move() != scene.table().bot);
        }
        scene.wait_until(seconds(300), |scene| !streams(scene).0.contains(&talker));
    }
    scene.game = talker;
    scene.wait(seconds(900));
    assert_eq!(scene.times_said("Trapped now"), 2);
}

#[test]
fn chat_is_caught_up_with_when_the_history_is_full() {
    let mut scene = crowded(10);
    turn_to_parked(&mut scene, false);
    let name = scene.game.to_string();
    (0..200).for_each(|number| scene.table().chat(&name, Room::Player, &format!("line {number}")));
    scene.wait(seconds(300));
    for game in Vec::from_iter(scene.server.tables.keys().copied().filter(|&game| game != id(&name))) {
        scene.game = game;
        scene.play("a3 a6");
        scene.wait_until(seconds(120), |scene| scene.table().board.len() == 4);
    }
    scene.game = id(&name);
    scene.wait_until(seconds(300), |scene| !streams(scene).0.contains(&scene.game));
    scene.say("!trapped");
    scene.wait_until(seconds(600), |scene| scene.times_said("Trapped now") == 1);
}

#[test]
fn after_a_restart_every_game_is_served_through_eight_streams() {
    let mut scene = crowded(20);
    scene.reboot();
    scene.log.clear();
    for game in Vec::from_iter(scene.server.tables.keys().copied()) {
        scene.game = game;
        let command = scene.move_of("a3");
        scene.opponent_hastily(&command);
    }
    scene.wait_until(seconds(120), |scene| scene.server.running().all(|table| table.board.len() == 4));
    assert!(streams(&scene).1 <= 8);
}

#[test]
fn without_a_budget_every_game_has_its_stream() {
    let mut scene = crowded(12);
    scene.tell_bot(Event::Reload(Box::new(settings(|_| {}))));
    scene.settle();
    assert_eq!(streams(&scene).0.len(), 12);
    scene.tell_bot(Event::Reload(Box::new(settings(|settings| settings.requests_per_minute = Some(150)))));
    assert_eq!(streams(&scene).0.len(), 8);
}

#[test]
fn a_game_without_a_clock_keeps_nobody_out_while_its_opponent_is_gone() {
    let mut scene = Scene::idle(|settings| settings.challenges.max_correspondence = 1);
    // Only our own server reports that.
    let unlimited =
        |game| Challenge { trap_rules: Some("final".to_owned()), ..timed(game, TimeControl::Unlimited) };
    scene.offer(unlimited(GAME));
    scene.server.challenge(unlimited("second"));
    scene.settle();
    assert_eq!(scene.answer("second"), None);
    scene.table().set_gone(true, None);
    scene.settle();
    assert_eq!(scene.answer("second"), Some(Ok(())));
}
