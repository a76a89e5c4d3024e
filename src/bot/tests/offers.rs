//! Draws, resignations, takebacks on request, and opponents who are not there.

use super::prelude::*;
use crate::bot::settings::Resign;
use crate::engine::Score::{Centipawns, Mate};

const QUIET_MOVES: &str = "a3 a6 b3 b6 c3 c6 d3 d6";

fn gone(scenario: &mut Scenario, gone: bool, claim_win_in_seconds: Option<u32>) {
    scenario.table().set_gone(gone, claim_win_in_seconds);
    scenario.settle();
}

fn early_draws(settings: &mut Settings) {
    settings.draws.from_move = 3;
    settings.draws.moves = 2;
}

#[test]
fn a_draw_is_accepted_only_when_level_for_long_or_worse() {
    type Change = fn(&mut Settings);
    let cases: [(Change, engine::Score, bool); 6] = [
        (|_| {}, Centipawns(0), false),
        (early_draws, Centipawns(0), true),
        (early_draws, Centipawns(200), false),
        (|_| {}, Centipawns(-300), true),
        (|_| {}, Mate(-4), true),
        (|settings| settings.draws.accept = false, Centipawns(-300), false),
    ];
    for (change, score, accepted) in cases {
        let mut scenario = Scenario::playing(|settings| {
            settings.draws.offer = false;
            change(settings);
        });
        scenario.engine.score = score;
        scenario.play(QUIET_MOVES);
        scenario.opponent(GameCommand::Draw(true));
        scenario.wait(seconds(10));
        assert_eq!(scenario.commands(), [GameCommand::Draw(accepted)], "{score}");
        assert_eq!(scenario.table().is_over(), accepted);
    }
}

#[test]
fn an_offer_that_a_move_has_declined_is_not_answered_again() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    // In time trouble the bot declines by moving.
    scenario.table().state.btime = seconds(15);
    scenario.opponent(GameCommand::Move { uci: "a2a3".to_owned(), offering_draw: true });
    scenario.wait(seconds(2));
    assert_eq!((scenario.table().board.len(), scenario.commands()), (4, vec![]));
}

#[test]
fn a_level_game_brings_one_offer_and_no_nagging() {
    let mut scenario = Scenario::playing(early_draws);
    scenario.engine.score = Centipawns(10);
    scenario.play(QUIET_MOVES);
    scenario.play("e3 e6 f3 f6");
    let offers = |request: &Request| {
        matches!(request, Request::Play(_, GameCommand::Move { offering_draw: true, .. }))
    };
    assert_eq!(scenario.times_of(offers).len(), 1);
}

#[test]
fn a_lost_game_is_resigned_to_those_whom_the_operator_names() {
    for (resign, challenger, resigns) in [
        (Resign::Bots, player("Alice"), false),
        (Resign::Bots, bot_player("Robot"), true),
        (Resign::Always, player("Alice"), true),
        (Resign::Never, bot_player("Robot"), false),
    ] {
        let mut scenario = Scenario::idle(|settings| {
            settings.draws.resign = resign;
            settings.draws.resign_moves = 4;
            settings.challenges.bots = true;
        });
        scenario.engine.score = Centipawns(-1200);
        scenario.offer(Challenge { challenger: Some(challenger), ..challenge(GAME, "Alice") });
        scenario.play(QUIET_MOVES);
        assert!(!scenario.table().is_over());
        scenario.play("e3");
        assert_eq!(scenario.table().is_over(), resigns);
    }
}

#[test]
fn a_person_has_three_takebacks_a_game_even_across_a_restart() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    for _ in 0..4 {
        scenario.play("a3 a6");
        scenario.opponent(YES);
        scenario.reboot();
    }
    assert_eq!(scenario.commands(), [YES, YES, YES, NO]);
    assert_eq!(scenario.line(), "e4 e5 a3 a6");
}

#[test]
fn bots_and_rated_games_have_no_takebacks() {
    for (challenger, rated) in [(bot_player("Robot"), false), (player("Alice"), true)] {
        let mut scenario =
            Scenario::idle(|settings| (settings.challenges.bots, settings.challenges.rated) = (true, true));
        scenario.offer(Challenge { challenger: Some(challenger), rated, ..challenge(GAME, "Alice") });
        scenario.play("e4 e5");
        scenario.opponent(YES);
        assert_eq!(scenario.commands(), [NO]);
    }
}

#[test]
fn a_takeback_in_mid_search_is_answered_at_once_and_the_search_dropped() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    scenario.engine.effort = 1.0;
    scenario.play("a3");
    scenario.opponent(YES);
    assert_eq!(scenario.line(), "e4 e5");
    assert_eq!(scenario.count(|action| matches!(action, Action::Cancel(_))), 1);
    // The old search's answer comes while the new one runs.
    scenario.play("h3");
    scenario.engine.effort = 0.01;
    scenario.wait(seconds(60));
    assert_eq!(scenario.times_of(is_move).len(), 2);
}

#[test]
fn a_takeback_request_is_declined_once_its_sender_has_moved_on() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5 a3 a6");
    // The answer to the draw offer is still in flight when the move arrives.
    let next = scenario.move_of("b3");
    for command in [GameCommand::Draw(true), YES, next] {
        scenario.opponent_instantly(&command);
    }
    scenario.settle();
    assert_eq!(scenario.commands(), [GameCommand::Draw(false), NO]);
    assert_eq!(scenario.table().board.len(), 6);
}

#[test]
fn an_acceptance_that_became_a_proposal_is_withdrawn() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    scenario.table().state.wtakeback = true;
    scenario.table().publish();
    scenario.table().state.wtakeback = false;
    scenario.table().publish();
    scenario.settle();
    assert_eq!(scenario.commands(), [YES, NO]);
    assert!(!scenario.table().state.btakeback);
}

#[test]
fn a_no_show_is_aborted_within_a_minute_with_either_colour() {
    for (color, time_control) in [(Color::White, clock(300, 0)), (Color::Black, TimeControl::Unlimited)] {
        let mut scenario = Scenario::idle(|_| {});
        scenario.offer(Challenge { final_color: Some(color), time_control, ..challenge(GAME, "Alice") });
        scenario.wait(seconds(45));
        assert!(!scenario.table().is_over());
        scenario.wait(seconds(14));
        assert_eq!((scenario.record().status, scenario.record().trap_result), (Status::Aborted, None));
        assert_eq!(scenario.times_said("the game was aborted"), 1);
    }
}

#[test]
fn with_days_for_a_move_a_no_show_is_given_one() {
    let mut scenario = Scenario::idle(|_| {});
    let time_control = TimeControl::Correspondence { days_per_turn: 3 };
    scenario.offer(Challenge { time_control, ..challenge(GAME, "Alice") });
    scenario.wait(seconds(24 * 3600 - 10));
    assert_eq!(scenario.commands(), []);
    scenario.wait(seconds(20));
    assert_eq!(scenario.record().status, Status::Aborted);
}

#[test]
fn a_guest_who_is_connected_need_not_be_hurried() {
    let mut scenario = Scenario::idle(|settings| settings.clock.abort_if_present = false);
    scenario.offer(Challenge { trap_rules: Some("final".to_owned()), ..challenge(GAME, "Alice") });
    gone(&mut scenario, true, None);
    // The guest comes back while the stream is down.
    scenario.emit(Some(id(GAME)), &StreamEvent::Ended);
    scenario.wait(seconds(600));
    gone(&mut scenario, true, None);
    scenario.wait(seconds(45));
    assert_eq!(scenario.commands(), []);
    scenario.wait(seconds(10));
    assert_eq!(scenario.commands(), [GameCommand::Abort]);
}

#[test]
fn a_no_show_is_aborted_where_the_server_cannot_say_whether_they_are_present() {
    for time_control in [clock(300, 0), TimeControl::Unlimited] {
        let mut scenario = Scenario::idle(|settings| settings.clock.abort_if_present = false);
        scenario.offer(Challenge { time_control, ..challenge(GAME, "Alice") });
        gone(&mut scenario, true, None);
        scenario.wait(seconds(55));
        assert_eq!(scenario.record().status, Status::Aborted);
    }
}

#[test]
fn a_game_that_cannot_be_aborted_is_parked_and_may_still_come_to_life() {
    let mut scenario =
        Scenario::idle(|settings| (settings.challenges.no_abort, settings.challenges.max_games) = (true, 1));
    scenario.offer(Challenge { rules: vec!["noAbort".to_owned()], ..challenge(GAME, "Alice") });
    scenario.wait(seconds(3600));
    assert_eq!((scenario.commands(), scenario.times_said("abort")), (vec![GameCommand::Abort], 0));
    scenario.server.challenge(challenge("second", "Bob"));
    scenario.settle();
    scenario.play("e4 e5");
    assert_eq!(scenario.answer("second"), Some(Ok(())));
    assert_eq!(scenario.line(), "e4 e5");
}

#[test]
fn the_win_is_claimed_from_an_opponent_who_stays_away() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    gone(&mut scenario, true, Some(10));
    gone(&mut scenario, false, None);
    scenario.wait(seconds(20));
    gone(&mut scenario, true, Some(10));
    scenario.wait(seconds(8));
    assert_eq!(scenario.commands(), []);
    scenario.wait(seconds(2));
    assert_eq!((scenario.record().status, scenario.record().result()), (Status::Timeout, Some(Score::Win)));
}

#[test]
fn a_claim_that_is_refused_is_not_repeated_for_ever() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    gone(&mut scenario, true, Some(1));
    scenario.table().opponent_gone = false;
    scenario.wait(seconds(200));
    assert_eq!(scenario.commands(), vec![GameCommand::ClaimVictory; 4]);
}

#[test]
fn an_unlimited_game_is_given_up_when_it_has_stood_still_too_long() {
    let mut scenario = Scenario::idle(|settings| settings.clock.max_idle = seconds(3600));
    scenario.offer(Challenge { time_control: TimeControl::Unlimited, ..challenge(GAME, "Alice") });
    scenario.play("e4 e5");
    scenario.wait(seconds(3590));
    assert_eq!(scenario.commands(), []);
    scenario.wait(seconds(20));
    assert_eq!((scenario.commands(), scenario.record().trap_result), (vec![GameCommand::Resign], None));
}
