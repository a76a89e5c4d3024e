//! Opponents who start a game without a clock, and close the tab.

use super::prelude::*;
use super::rate_limit::timed;
use crate::bot::ResignReason;
use crate::wire::Player;

const HOUR: Duration = seconds(3600);
const DAYS: TimeControl = TimeControl::Correspondence { days_per_turn: 3 };

fn on_lichess(change: impl FnOnce(&mut Settings)) -> Scenario {
    Scenario::idle(|settings| {
        settings.requests_per_minute = Some(150);
        change(settings);
    })
}

/// The challenger plays one move, and is silent for a little over a minute.
fn walk_away(scenario: &mut Scenario, challenge: Challenge) {
    scenario.offer(challenge);
    scenario.wait_until(seconds(30), |scenario| scenario.server.tables.contains_key(&scenario.game));
    scenario.play("e4 e5");
    scenario.wait_until(seconds(60), |scenario| scenario.table().board.len() == 2);
    scenario.wait(seconds(65));
}

fn from(game: &str, challenger: Option<Player>, time_control: TimeControl) -> Challenge {
    Challenge { challenger, ..timed(game, time_control) }
}

fn running(scenario: &Scenario) -> Vec<String> {
    scenario.server.running().map(|table| table.challenge.id.to_string()).collect()
}

#[test]
fn games_that_were_left_keep_nobody_out_and_can_be_resumed() {
    let mut scenario = on_lichess(|_| {});
    for number in 0..25 {
        let time_control = if number % 5 == 0 { DAYS } else { TimeControl::Unlimited };
        walk_away(&mut scenario, timed(&format!("left{number}"), time_control));
    }
    walk_away(&mut scenario, from("guest1", None, TimeControl::Unlimited));
    scenario.reboot();
    for challenge in [
        timed("newcomer", TimeControl::Unlimited),
        from("again", Some(player("left1")), clock(300, 0)),
        from("guest2", None, TimeControl::Unlimited),
    ] {
        scenario.offer(challenge);
        scenario.wait_until(seconds(30), |scenario| scenario.answer(scenario.game.as_str()).is_some());
        assert_eq!(scenario.answer(scenario.game.as_str()), Some(Ok(())), "{}", scenario.game);
    }
    scenario.wait(2 * HOUR);
    scenario.game = id("left2");
    scenario.play("a3");
    scenario.wait_until(seconds(120), |scenario| scenario.table().board.len() == 4);
}

#[test]
fn a_game_counts_until_the_minute_is_over_and_again_once_it_is_resumed() {
    let mut scenario = on_lichess(|_| {});
    let ask = |scenario: &mut Scenario, game: &str| {
        scenario.server.challenge(from(game, Some(player(GAME)), clock(300, 0)));
        scenario.settle();
        scenario.answer(game)
    };
    scenario.offer(timed(GAME, TimeControl::Unlimited));
    scenario.play("e4 e5");
    scenario.wait(seconds(50));
    assert_eq!(ask(&mut scenario, "early"), Some(Err(DeclineReason::Later)));
    scenario.wait(seconds(20));
    scenario.play("a3 a6");
    assert_eq!(ask(&mut scenario, "resumed"), Some(Err(DeclineReason::Later)));
    scenario.wait(seconds(61));
    assert_eq!(ask(&mut scenario, "late"), Some(Ok(())));
}

#[test]
fn a_game_that_was_left_during_a_takeback_request_keeps_nobody_out() {
    let mut scenario = on_lichess(|settings| settings.challenges.max_correspondence = 1);
    scenario.offer(timed(GAME, TimeControl::Unlimited));
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.wait(seconds(65));
    assert!(scenario.table().shows_takeback_request());
    scenario.offer(timed("second", TimeControl::Unlimited));
    assert_eq!(scenario.answer("second"), Some(Ok(())));
}

#[test]
fn a_named_player_may_leave_three_games_and_can_still_play_on_a_clock() {
    let mut scenario = on_lichess(|_| {});
    for number in 0..4 {
        walk_away(&mut scenario, from(&format!("guest{number}"), None, TimeControl::Unlimited));
    }
    for game in ["a", "b", "c"] {
        walk_away(&mut scenario, from(game, Some(player("Alice")), TimeControl::Unlimited));
    }
    scenario.offer(from("d", Some(player("Alice")), DAYS));
    scenario.offer(from("e", Some(player("Alice")), clock(300, 0)));
    assert_eq!([scenario.answer("d"), scenario.answer("e")], [Some(Err(DeclineReason::Later)), Some(Ok(()))]);
}

/// A bot with a limit of 20 requests a minute, which can track 15 games.
fn small() -> Scenario {
    Scenario::idle(|settings| {
        settings.requests_per_minute = Some(20);
        settings.challenges.max_correspondence = 5;
        settings.challenges.rated = true;
    })
}

#[test]
fn beyond_what_can_be_followed_the_longest_idle_casual_unlimited_game_is_closed_as_nobodys_win() {
    let mut scenario = small();
    walk_away(&mut scenario, timed("days", DAYS));
    walk_away(&mut scenario, Challenge { rated: true, ..timed("rated", TimeControl::Unlimited) });
    for number in 0..13 {
        walk_away(&mut scenario, timed(&format!("left{number}"), TimeControl::Unlimited));
    }
    scenario.wait(2 * HOUR);
    assert_eq!(running(&scenario).len(), 15);
    // How long each has been idle survives a restart.
    scenario.reboot();
    scenario.wait(seconds(300));
    walk_away(&mut scenario, timed("newcomer", TimeControl::Unlimited));
    assert!(running(&scenario).len() == 15 && !running(&scenario).contains(&"left0".to_owned()));
    scenario.game = id("left0");
    let record = scenario.record();
    assert_eq!(
        (record.notes.left, record.result(), record.trap_result),
        (Some(ResignReason::Idle), None, None)
    );
    assert_eq!(scenario.times_said("too many games open"), 1);
}

#[test]
fn no_game_is_closed_before_it_has_been_idle_for_an_hour() {
    let mut scenario = small();
    let began = scenario.now;
    for number in 0..16 {
        walk_away(&mut scenario, timed(&format!("left{number}"), TimeControl::Unlimited));
    }
    scenario.offer(timed("refused", TimeControl::Unlimited));
    scenario.wait(seconds(90));
    assert_eq!((scenario.answer("refused"), running(&scenario).len()), (Some(Err(DeclineReason::Later)), 16));
    scenario.wait_until(HOUR, |scenario| running(scenario).len() == 15);
    assert!(scenario.now - began >= HOUR);
}

#[test]
fn the_time_that_a_game_may_stand_still_is_counted_across_restarts() {
    let mut scenario = on_lichess(|settings| settings.clock.max_idle = HOUR);
    walk_away(&mut scenario, timed(GAME, TimeControl::Unlimited));
    scenario.wait(HOUR / 2);
    scenario.reboot();
    scenario.wait(HOUR / 2);
    assert_eq!((scenario.record().status, scenario.record().result()), (Status::Resign, None));
}
