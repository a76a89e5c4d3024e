//! Forbidden captures, and the takebacks that settle them.

use super::prelude::*;
use crate::bot::settings::OnRefusal;

fn offended() -> Scene {
    let mut scene = Scene::greeted(|_| {});
    scene.play(OFFENCE);
    scene
}

#[track_caller]
fn assert_turned_orthodox(scene: &mut Scene, refusal: Refusal) {
    assert_eq!(scene.record().notes.refusal, Some(refusal));
    assert_eq!(scene.times_said("we both play ordinary chess"), 1);
    assert_eq!(scene.last_search().game.position().rules(), Rules::Orthodox);
    assert_eq!(scene.table().to_move(), Color::White, "the bot has moved");
}

/// From the takeback request to its withdrawal.
fn patience(scene: &mut Scene) -> u64 {
    scene.play(OFFENCE);
    scene.wait(seconds(70));
    assert_eq!(scene.commands(), [YES, NO]);
    let times = scene.times_of(is_takeback);
    (times[1] - times[0]).as_secs_f64().round() as u64
}

#[test]
fn it_names_the_escape_asks_once_and_does_not_move() {
    let mut scene = offended();
    scene.wait(seconds(10));
    assert_eq!(scene.times_said("the pawn on d5 wasn't trapped: it could go to d4"), 1);
    assert_eq!(scene.commands(), [YES]);
    assert_eq!(scene.line(), "e4 d5 exd5");
}

#[test]
fn after_the_takeback_it_replays_its_move_without_thought_or_pause() {
    let mut scene = Scene::greeted(|settings| settings.clock.pace = true);
    scene.play("e4 d5 Nc3 a6 exd5");
    let searches = scene.searches().len();
    scene.opponent_hastily(&YES);
    scene.wait(millis(50));
    assert_eq!(scene.line(), "e4 d5 Nc3 a6");
    assert_eq!(scene.searches().len(), searches);
    assert!(scene.memory("alice").knows_rule);
    assert!(scene.record().plies[3].eval.is_some());
}

#[test]
fn its_takebacks_are_outside_the_quota() {
    let mut scene = Scene::greeted(|settings| settings.referee.takebacks = 1);
    scene.play(OFFENCE);
    scene.opponent(YES);
    scene.play("a3 a6");
    scene.opponent(YES);
    assert_eq!(scene.line(), "e4 d5");
    assert_eq!(scene.record().notes.takebacks, 1);
}

#[test]
fn an_offender_who_asks_first_gets_one_yes() {
    // Their request comes with the capture, or crosses ours on the wire.
    for gap in [millis(0), millis(15), millis(55)] {
        let mut scene = Scene::greeted(|_| {});
        scene.play("e4 d5");
        let capture = scene.move_of("exd5");
        scene.opponent_hastily(&capture);
        scene.wait(gap);
        scene.opponent_hastily(&YES);
        scene.wait(seconds(40));
        assert_eq!(scene.commands(), [YES]);
        assert_eq!(scene.line(), "e4 d5");
        assert_eq!((scene.record().notes.takebacks, scene.record().notes.refusal), (0, None));
    }
}

#[test]
fn the_wait_depends_on_the_opponent_and_the_clock() {
    assert_eq!(patience(&mut Scene::greeted(|_| {})), 60);

    let mut scene = Scene::idle(|_| {});
    scene.memory("alice").knows_rule = true;
    scene.offer(challenge(GAME, "Alice"));
    assert_eq!(patience(&mut scene), 30);

    let mut scene = Scene::greeted(|_| {});
    scene.say("!rules");
    scene.table().state.btime = seconds(80);
    assert_eq!(patience(&mut scene), 20);
}

#[test]
fn a_bot_is_not_waited_for() {
    let mut scene = Scene::idle(|settings| settings.challenges.bots = true);
    scene.offer(Challenge { challenger: Some(bot_player("Robot")), ..challenge(GAME, "Robot") });
    scene.play(OFFENCE);
    assert_eq!(scene.commands(), []);
    assert_turned_orthodox(&mut scene, Refusal::NotAsked);
}

#[test]
fn somebody_who_refused_before_is_not_waited_for_until_they_ask() {
    let mut scene = offended();
    scene.opponent(NO);
    scene.opponent(GameCommand::Resign);
    scene.offer(challenge("second", "Alice"));
    scene.play(OFFENCE);
    assert_eq!(scene.commands(), []);
    assert_turned_orthodox(&mut scene, Refusal::NotAsked);

    scene.opponent(GameCommand::Resign);
    scene.offer(challenge("third", "Alice"));
    scene.wait(seconds(3));
    assert_eq!(scene.times_said("Type !trap"), 1);
    scene.say("!trap");
    scene.play(OFFENCE);
    assert_eq!(scene.commands(), [YES]);
}

#[test]
fn with_seconds_left_it_plays_on_at_once_and_holds_no_grudge() {
    let mut scene = Scene::greeted(|_| {});
    scene.table().state.btime = seconds(3);
    scene.play(OFFENCE);
    assert_turned_orthodox(&mut scene, Refusal::NotAsked);
    assert!(!scene.memory("alice").refused);
}

#[test]
fn a_cool_down_that_ends_within_the_wait_is_sat_out() {
    let mut scene = Scene::greeted(|settings| settings.referee.takebacks = 0);
    scene.play("e4 d5");
    scene.opponent(YES);
    scene.play("exd5");
    assert_eq!(scene.commands(), [NO]);
    scene.wait(seconds(10));
    assert_eq!(scene.commands(), [NO, YES]);
    scene.opponent(YES);
    assert_eq!(scene.line(), "e4 d5");
}

#[test]
fn a_longer_cool_down_is_a_refusal_at_once() {
    let mut scene = Scene::greeted(|settings| {
        (settings.referee.takebacks, settings.referee.wait) = (0, Some(seconds(30)))
    });
    scene.play("e4 d5");
    scene.opponent(YES);
    scene.wait(seconds(11));
    scene.opponent(YES);
    scene.play("exd5");
    assert_eq!(scene.commands(), [NO, NO]);
    assert_turned_orthodox(&mut scene, Refusal::Blocked);
}

#[test]
fn a_declined_takeback_is_a_refusal() {
    let mut scene = offended();
    scene.opponent(NO);
    assert_turned_orthodox(&mut scene, Refusal::Declined);
    assert_eq!(scene.commands(), [YES]);
}

#[test]
fn a_blocked_takeback_is_a_refusal_within_seconds() {
    let mut scene = Scene::greeted(|_| {});
    scene.table().allows_takebacks = false;
    scene.play(OFFENCE);
    scene.wait(seconds(4));
    assert_turned_orthodox(&mut scene, Refusal::Blocked);
    assert_eq!(scene.commands(), [YES]);
}

#[test]
fn an_ignored_takeback_is_withdrawn_before_the_move() {
    let mut scene = offended();
    scene.wait(seconds(61));
    assert_turned_orthodox(&mut scene, Refusal::Ignored);
    assert!(scene.times_of(is_takeback)[1] < scene.times_of(is_move)[1]);
}

#[test]
fn an_acceptance_that_overtakes_the_withdrawal_counts_even_on_a_dead_stream() {
    let mut scene = offended();
    scene.mishaps.push((is_takeback, Mishap::Late(seconds(1))));
    scene.wait(millis(59_600));
    assert_eq!(scene.commands(), [YES, NO]);
    scene.silence(Some(id(GAME)));
    scene.opponent(YES);
    assert_eq!(scene.times_of(is_move).len(), 1, "no move before the outcome is known");
    scene.wait(seconds(5));
    assert_eq!(scene.line(), "e4 d5");
    assert_eq!(scene.record().notes.refusal, None);
}

#[test]
fn a_request_of_unknown_fate_is_repeated_only_if_it_did_not_arrive() {
    for (mishap, sent) in [(Mishap::Fails(reset()), 2), (Mishap::ReplyLost, 1)] {
        let mut scene = Scene::greeted(|_| {});
        scene.mishaps.push((is_takeback, mishap));
        scene.play(OFFENCE);
        assert_eq!(scene.commands(), vec![YES; sent]);
        assert!(scene.table().state.btakeback);
        assert_eq!(scene.times_said("Please accept my takeback"), 1);
    }
}

#[test]
fn the_same_capture_twice_running_is_a_refusal() {
    let mut scene = offended();
    scene.opponent(YES);
    scene.play("exd5");
    assert_turned_orthodox(&mut scene, Refusal::Repeated);
    assert_eq!(scene.commands(), [YES]);
}

#[test]
fn the_tenth_offence_is_a_refusal() {
    let mut scene = Scene::greeted(|_| {});
    scene.play("e4 d5 Nc3 a6");
    for capture in ["exd5", "Nxd5"].into_iter().cycle().take(9) {
        scene.play(capture);
        scene.opponent(YES);
    }
    assert_eq!(scene.record().notes.refusal, None);
    scene.play("Nxd5");
    assert_turned_orthodox(&mut scene, Refusal::TooMany);
    assert_eq!((scene.commands().len(), scene.times_said("Please accept my takeback")), (9, 1));
}

#[test]
fn asking_for_chess_during_the_wait_withdraws_the_request_and_plays_on() {
    let mut scene = offended();
    scene.say("!chess");
    assert_turned_orthodox(&mut scene, Refusal::Requested);
    assert_eq!(scene.commands(), [YES, NO]);
}

#[test]
fn after_a_refusal_nothing_more_is_refereed_and_no_trap_result_is_kept() {
    let mut scene = Scene::greeted(|_| {});
    scene.say("!chess");
    scene.play("e4 d5 exd5 Nf6 a3 Nxd5");
    scene.opponent(GameCommand::Resign);
    assert_eq!(scene.commands(), []);
    assert_eq!(scene.times_said("isn't allowed"), 0);
    assert_eq!((scene.record().result(), scene.record().trap_result), (Some(Score::Win), None));
}

#[test]
fn the_operator_may_have_it_resign_instead() {
    let mut scene = Scene::greeted(|settings| settings.referee.on_refusal = OnRefusal::Resign);
    scene.play(OFFENCE);
    scene.opponent(NO);
    assert_eq!(scene.commands(), [YES, GameCommand::Resign]);
    assert_eq!(scene.times_said("so I resign"), 1);
    assert_eq!((scene.record().result(), scene.record().trap_result), (Some(Score::Loss), None));
}

#[test]
fn a_capture_on_the_first_ply_cannot_be_taken_back() {
    let mut scene = Scene::idle(|_| {});
    scene.offer_position("4k3/8/8/3p4/4P3/8/8/4K3 w - - 0 1", Color::White);
    scene.play("exd5");
    assert_eq!(scene.commands(), []);
    assert_turned_orthodox(&mut scene, Refusal::Blocked);
}

#[test]
fn a_restart_during_the_wait_neither_asks_nor_explains_again() {
    let mut scene = offended();
    scene.reboot();
    assert_eq!(scene.commands(), [YES]);
    assert_eq!(scene.times_said("wasn't trapped"), 1);
    scene.opponent(YES);
    assert_eq!(scene.line(), "e4 d5");
    assert_eq!(scene.record().notes.offences, 1);
}

#[test]
fn a_takeback_accepted_while_the_bot_was_down_is_followed_by_the_same_move() {
    let mut scene = offended();
    scene.opponent_hastily(&YES);
    scene.reboot();
    assert_eq!(scene.line(), "e4 d5");
    assert_eq!(scene.searches().len(), 1);
}

#[test]
fn without_a_record_the_rules_in_force_follow_from_the_moves() {
    let mut scene = offended();
    scene.opponent(NO);
    scene.records.clear();
    scene.reboot();
    scene.play("a3");
    assert_eq!(scene.last_search().game.position().rules(), Rules::Orthodox);
    assert_eq!(scene.commands(), [YES]);
    assert_eq!(scene.times_said("Hi Alice"), 1);
}

#[test]
fn an_agreement_to_play_chess_survives_a_restart_and_a_takeback() {
    let mut scene = Scene::greeted(|_| {});
    scene.play("e4 d5 a3 a6");
    scene.say("!chess");
    scene.reboot();
    scene.opponent(YES);
    scene.play("exd5");
    assert_eq!(scene.commands(), [YES]);
    assert_eq!(scene.table().board.len(), 4);
}

#[test]
fn a_draw_offer_that_comes_with_the_capture_or_after_it_is_answered_so_that_the_request_shows() {
    for with_capture in [true, false] {
        let mut scene = Scene::greeted(|_| {});
        scene.play("e4 d5");
        scene.opponent(GameCommand::Move { uci: "e4d5".to_owned(), offering_draw: with_capture });
        if !with_capture {
            scene.opponent(GameCommand::Draw(true));
        }
        let decline = GameCommand::Draw(false);
        assert_eq!(scene.commands(), if with_capture { [decline, YES] } else { [YES, decline] });
        assert!(scene.table().shows_takeback_request());
    }
}
