//! Opponents who start a game without a clock, and close the tab.

use super::budget::timed;
use super::prelude::*;
use crate::bot::ResignReason;
use crate::wire::Player;

const HOUR: Duration = seconds(3600);
const DAYS: TimeControl = TimeControl::Correspondence { days_per_turn: 3 };

fn on_lichess(change: impl FnOnce(&mut Settings)) -> Scene {
    Scene::idle(|settings| {
        settings.requests_per_minute = Some(150);
        change(settings);
    })
}

/// The challenger plays one move, and is silent for a little over a minute.
fn walk_away(scene: &mut Scene, challenge: Challenge) {
    scene.offer(challenge);
    scene.wait_until(seconds(30), |scene| scene.server.tables.contains_key(&scene.game));
    scene.play("e4 e5");
    scene.wait_until(seconds(60), |scene| scene.table().board.len() == 2);
    scene.wait(seconds(65));
}

fn from(game: &str, challenger: Option<Player>, time_control: TimeControl) -> Challenge {
    Challenge { challenger, ..timed(game, time_control) }
}

fn running(scene: &Scene) -> Vec<String> {
    scene.server.running().map(|table| table.challenge.id.to_string()).collect()
}

#[test]
fn games_that_were_left_keep_nobody_out_and_can_be_resumed() {
    let mut scene = on_lichess(|_| {});
    for number in 0..25 {
        let time_control = if number % 5 == 0 { DAYS } else { TimeControl::Unlimited };
        walk_away(&mut scene, timed(&format!("left{number}"), time_control));
    }
    walk_away(&mut scene, from("guest1", None, TimeControl::Unlimited));
    scene.reboot();
    for challenge in [
        timed("newcomer", TimeControl::Unlimited),
        from("again", Some(player("left1")), clock(300, 0)),
        from("guest2", None, TimeControl::Unlimited),
    ] {
        scene.offer(challenge);
        scene.wait_until(seconds(30), |scene| scene.answer(scene.game.as_str()).is_some());
        assert_eq!(scene.answer(scene.game.as_str()), Some(Ok(())), "{}", scene.game);
    }
    scene.wait(2 * HOUR);
    scene.game = id("left2");
    scene.play("a3");
    scene.wait_until(seconds(120), |scene| scene.table().board.len() == 4);
}

#[test]
fn a_game_counts_until_the_minute_is_over_and_again_once_it_is_resumed() {
    let mut scene = on_lichess(|_| {});
    let ask = |scene: &mut Scene, game: &str| {
        scene.server.challenge(from(game, Some(player(GAME)), clock(300, 0)));
        scene.settle();
        scene.answer(game)
    };
    scene.offer(timed(GAME, TimeControl::Unlimited));
    scene.play("e4 e5");
    scene.wait(seconds(50));
    assert_eq!(ask(&mut scene, "early"), Some(Err(DeclineReason::Later)));
    scene.wait(seconds(20));
    scene.play("a3 a6");
    assert_eq!(ask(&mut scene, "resumed"), Some(Err(DeclineReason::Later)));
    scene.wait(seconds(61));
    assert_eq!(ask(&mut scene, "late"), Some(Ok(())));
}

#[test]
fn a_game_that_was_left_during_a_takeback_request_keeps_nobody_out() {
    let mut scene = on_lichess(|settings| settings.challenges.max_correspondence = 1);
    scene.offer(timed(GAME, TimeControl::Unlimited));
    scene.play(OFFENCE);
    scene.wait(seconds(65));
    assert!(scene.table().shows_takeback_request());
    scene.offer(timed("second", TimeControl::Unlimited));
    assert_eq!(scene.answer("second"), Some(Ok(())));
}

#[test]
fn a_named_player_may_leave_three_games_and_can_still_play_on_a_clock() {
    let mut scene = on_lichess(|_| {});
    for number in 0..4 {
        walk_away(&mut scene, from(&format!("guest{number}"), None, TimeControl::Unlimited));
    }
    for game in ["a", "b", "c"] {
        walk_away(&mut scene, from(game, Some(player("Alice")), TimeControl::Unlimited));
    }
    scene.offer(from("d", Some(player("Alice")), DAYS));
    scene.offer(from("e", Some(player("Alice")), clock(300, 0)));
    assert_eq!([scene.answer("d"), scene.answer("e")], [Some(Err(DeclineReason::Later)), Some(Ok(()))]);
}

/// A request limit of 20 a minute can follow 15 games.
fn small() -> Scene {
    Scene::idle(|settings| {
        settings.requests_per_minute = Some(20);
        settings.challenges.max_correspondence = 5;
        settings.challenges.rated = true;
    })
}

#[test]
fn beyond_what_can_be_followed_the_longest_idle_casual_unlimited_game_is_closed_as_nobodys_win() {
    let mut scene = small();
    walk_away(&mut scene, timed("days", DAYS));
    walk_away(&mut scene, Challenge { rated: true, ..timed("rated", TimeControl::Unlimited) });
    for number in 0..13 {
        walk_away(&mut scene, timed(&format!("left{number}"), TimeControl::Unlimited));
    }
    scene.wait(2 * HOUR);
    assert_eq!(running(&scene).len(), 15);
    // How long each has been idle survives a restart.
    scene.reboot();
    scene.wait(seconds(300));
    walk_away(&mut scene, timed("newcomer", TimeControl::Unlimited));
    assert!(running(&scene).len() == 15 && !running(&scene).contains(&"left0".to_owned()));
    scene.game = id("left0");
    let record = scene.record();
    assert_eq!(
        (record.notes.left, record.result(), record.trap_result),
        (Some(ResignReason::Idle), None, None)
    );
    assert_eq!(scene.times_said("too many games open"), 1);
}

#[test]
fn no_game_is_closed_before_it_has_been_idle_for_an_hour() {
    let mut scene = small();
    let began = scene.now;
    for number in 0..16 {
        walk_away(&mut scene, timed(&format!("left{number}"), TimeControl::Unlimited));
    }
    scene.offer(timed("refused", TimeControl::Unlimited));
    scene.wait(seconds(90));
    assert_eq!((scene.answer("refused"), running(&scene).len()), (Some(Err(DeclineReason::Later)), 16));
    scene.wait_until(HOUR, |scene| running(scene).len() == 15);
    assert!(scene.now - began >= HOUR);
}

#[test]
fn the_time_that_a_game_may_stand_still_is_counted_across_restarts() {
    let mut scene = on_lichess(|settings| settings.clock.max_idle = HOUR);
    walk_away(&mut scene, timed(GAME, TimeControl::Unlimited));
    scene.wait(HOUR / 2);
    scene.reboot();
    scene.wait(HOUR / 2);
    assert_eq!((scene.record().status, scene.record().result()), (Status::Resign, None));
}
