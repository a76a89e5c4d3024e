//! Draws, resignations, takebacks on request, and opponents who are not there.

use super::prelude::*;
use crate::bot::settings::Resign;
use crate::engine::Score::{Centipawns, Mate};

const QUIET_MOVES: &str = "a3 a6 b3 b6 c3 c6 d3 d6";

fn gone(scene: &mut Scene, gone: bool, claim_win_in_seconds: Option<u32>) {
    scene.table().set_gone(gone, claim_win_in_seconds);
    scene.settle();
}

fn early_draws(settings: &mut Settings) {
    (settings.draws.from_move, settings.draws.moves) = (3, 2);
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
        let mut scene = Scene::playing(|settings| {
            settings.draws.offer = false;
            change(settings);
        });
        scene.thinker.score = score;
        scene.play(QUIET_MOVES);
        scene.opponent(GameCommand::Draw(true));
        scene.wait(seconds(10));
        assert_eq!(scene.commands(), [GameCommand::Draw(accepted)], "{score}");
        assert_eq!(scene.table().is_over(), accepted);
    }
}

#[test]
fn an_offer_that_a_move_has_declined_is_not_answered_again() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    // In time trouble the bot declines by moving.
    scene.table().state.btime = seconds(15);
    scene.opponent(GameCommand::Move { uci: "a2a3".to_owned(), offering_draw: true });
    scene.wait(seconds(2));
    assert_eq!((scene.table().board.len(), scene.commands()), (4, vec![]));
}

#[test]
fn a_level_game_brings_one_offer_and_no_nagging() {
    let mut scene = Scene::playing(early_draws);
    scene.thinker.score = Centipawns(10);
    scene.play(QUIET_MOVES);
    scene.play("e3 e6 f3 f6");
    let offers = |request: &Request| {
        matches!(request, Request::Play(_, GameCommand::Move { offering_draw: true, .. }))
    };
    assert_eq!(scene.times_of(offers).len(), 1);
}

#[test]
fn a_lost_game_is_resigned_to_those_whom_the_operator_names() {
    for (resign, challenger, resigns) in [
        (Resign::Bots, player("Alice"), false),
        (Resign::Bots, bot_player("Robot"), true),
        (Resign::Always, player("Alice"), true),
        (Resign::Never, bot_player("Robot"), false),
    ] {
        let mut scene = Scene::idle(|settings| {
            (settings.draws.resign, settings.draws.resign_moves, settings.challenges.bots) =
                (resign, 4, true);
        });
        scene.thinker.score = Centipawns(-1200);
        scene.offer(Challenge { challenger: Some(challenger), ..challenge(GAME, "Alice") });
        scene.play(QUIET_MOVES);
        assert!(!scene.table().is_over());
        scene.play("e3");
        assert_eq!(scene.table().is_over(), resigns);
    }
}

#[test]
fn a_person_has_three_takebacks_a_game_even_across_a_restart() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    for _ in 0..4 {
        scene.play("a3 a6");
        scene.opponent(YES);
        scene.reboot();
    }
    assert_eq!(scene.commands(), [YES, YES, YES, NO]);
    assert_eq!(scene.line(), "e4 e5 a3 a6");
}

#[test]
fn bots_and_rated_games_have_no_takebacks() {
    for (challenger, rated) in [(bot_player("Robot"), false), (player("Alice"), true)] {
        let mut scene =
            Scene::idle(|settings| (settings.challenges.bots, settings.challenges.rated) = (true, true));
        scene.offer(Challenge { challenger: Some(challenger), rated, ..challenge(GAME, "Alice") });
        scene.play("e4 e5");
        scene.opponent(YES);
        assert_eq!(scene.commands(), [NO]);
    }
}

#[test]
fn a_takeback_in_mid_search_is_answered_at_once_and_the_search_dropped() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    scene.thinker.effort = 1.0;
    scene.play("a3");
    scene.opponent(YES);
    assert_eq!(scene.line(), "e4 e5");
    assert_eq!(scene.count(|action| matches!(action, Action::Cancel(_))), 1);
    // The old search's answer comes while the new one runs.
    scene.play("h3");
    scene.thinker.effort = 0.01;
    scene.wait(seconds(60));
    assert_eq!(scene.times_of(is_move).len(), 2);
}

#[test]
fn a_takeback_request_is_declined_once_its_sender_has_moved_on() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5 a3 a6");
    // The lane is busy with the draw offer until the move has come too.
    let next = scene.move_of("b3");
    for command in [GameCommand::Draw(true), YES, next] {
        scene.opponent_hastily(&command);
    }
    scene.settle();
    assert_eq!(scene.commands(), [GameCommand::Draw(false), NO]);
    assert_eq!(scene.table().board.len(), 6);
}

#[test]
fn an_acceptance_that_became_a_proposal_is_withdrawn() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    scene.table().state.wtakeback = true;
    scene.table().publish();
    scene.table().state.wtakeback = false;
    scene.table().publish();
    scene.settle();
    assert_eq!(scene.commands(), [YES, NO]);
    assert!(!scene.table().state.btakeback);
}

#[test]
fn a_no_show_is_aborted_within_a_minute_with_either_colour() {
    for (color, time_control) in [(Color::White, clock(300, 0)), (Color::Black, TimeControl::Unlimited)] {
        let mut scene = Scene::idle(|_| {});
        scene.offer(Challenge { final_color: Some(color), time_control, ..challenge(GAME, "Alice") });
        scene.wait(seconds(45));
        assert!(!scene.table().is_over());
        scene.wait(seconds(14));
        assert_eq!((scene.record().status, scene.record().trap_result), (Status::Aborted, None));
        assert_eq!(scene.times_said("the game was aborted"), 1);
    }
}

#[test]
fn with_days_for_a_move_a_no_show_is_given_one() {
    let mut scene = Scene::idle(|_| {});
    let time_control = TimeControl::Correspondence { days_per_turn: 3 };
    scene.offer(Challenge { time_control, ..challenge(GAME, "Alice") });
    scene.wait(seconds(24 * 3600 - 10));
    assert_eq!(scene.commands(), []);
    scene.wait(seconds(20));
    assert_eq!(scene.record().status, Status::Aborted);
}

#[test]
fn a_guest_who_is_connected_need_not_be_hurried() {
    let mut scene = Scene::idle(|settings| settings.clock.abort_if_present = false);
    scene.offer(Challenge { trap_rules: Some("final".to_owned()), ..challenge(GAME, "Alice") });
    gone(&mut scene, true, None);
    // The guest comes back while the stream is down.
    scene.emit(Some(id(GAME)), &StreamEvent::Ended);
    scene.wait(seconds(600));
    gone(&mut scene, true, None);
    scene.wait(seconds(45));
    assert_eq!(scene.commands(), []);
    scene.wait(seconds(10));
    assert_eq!(scene.commands(), [GameCommand::Abort]);
}

#[test]
fn a_no_show_is_aborted_where_the_server_cannot_say_whether_they_are_present() {
    for time_control in [clock(300, 0), TimeControl::Unlimited] {
        let mut scene = Scene::idle(|settings| settings.clock.abort_if_present = false);
        scene.offer(Challenge { time_control, ..challenge(GAME, "Alice") });
        gone(&mut scene, true, None);
        scene.wait(seconds(55));
        assert_eq!(scene.record().status, Status::Aborted);
    }
}

#[test]
fn a_game_that_cannot_be_aborted_is_parked_and_may_still_come_to_life() {
    let mut scene =
        Scene::idle(|settings| (settings.challenges.no_abort, settings.challenges.max_games) = (true, 1));
    scene.offer(Challenge { rules: vec!["noAbort".to_owned()], ..challenge(GAME, "Alice") });
    scene.wait(seconds(3600));
    assert_eq!((scene.commands(), scene.times_said("abort")), (vec![GameCommand::Abort], 0));
    scene.server.challenge(challenge("second", "Bob"));
    scene.settle();
    scene.play("e4 e5");
    assert_eq!(scene.answer("second"), Some(Ok(())));
    assert_eq!(scene.line(), "e4 e5");
}

#[test]
fn the_win_is_claimed_from_an_opponent_who_stays_away() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    gone(&mut scene, true, Some(10));
    gone(&mut scene, false, None);
    scene.wait(seconds(20));
    gone(&mut scene, true, Some(10));
    scene.wait(seconds(8));
    assert_eq!(scene.commands(), []);
    scene.wait(seconds(2));
    assert_eq!((scene.record().status, scene.record().result()), (Status::Timeout, Some(Score::Win)));
}

#[test]
fn a_claim_that_is_refused_is_not_repeated_for_ever() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    gone(&mut scene, true, Some(1));
    scene.table().opponent_gone = false;
    scene.wait(seconds(200));
    assert_eq!(scene.commands(), vec![GameCommand::ClaimVictory; 4]);
}

#[test]
fn an_unlimited_game_is_given_up_when_it_has_stood_still_too_long() {
    let mut scene = Scene::idle(|settings| settings.clock.max_idle = seconds(3600));
    scene.offer(Challenge { time_control: TimeControl::Unlimited, ..challenge(GAME, "Alice") });
    scene.play("e4 e5");
    scene.wait(seconds(3590));
    assert_eq!(scene.commands(), []);
    scene.wait(seconds(20));
    assert_eq!((scene.commands(), scene.record().trap_result), (vec![GameCommand::Resign], None));
}
