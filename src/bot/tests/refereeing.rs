//! Forbidden captures, and the takebacks that settle them.

use super::prelude::*;
use crate::bot::settings::OnRefusal;

fn offended() -> Scenario {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.play(FORBIDDEN_CAPTURE);
    scenario
}

#[track_caller]
fn assert_turned_orthodox(scenario: &mut Scenario, refusal: Refusal) {
    assert_eq!(scenario.record().notes.refusal, Some(refusal));
    assert_eq!(scenario.times_said("we both play ordinary chess"), 1);
    assert_eq!(scenario.last_search().game.position().rules(), Rules::Orthodox);
    assert_eq!(scenario.table().to_move(), Color::White, "the bot has moved");
}

/// The seconds from the takeback request to its withdrawal.
fn takeback_wait(scenario: &mut Scenario) -> u64 {
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.wait(seconds(70));
    assert_eq!(scenario.commands(), [YES, NO]);
    let times = scenario.times_of(is_takeback);
    (times[1] - times[0]).as_secs_f64().round() as u64
}

#[test]
fn it_names_the_escape_asks_once_and_does_not_move() {
    let mut scenario = offended();
    scenario.wait(seconds(10));
    assert_eq!(scenario.times_said("the pawn on d5 wasn't trapped: it could go to d4"), 1);
    assert_eq!(scenario.commands(), [YES]);
    assert_eq!(scenario.line(), "e4 d5 exd5");
}

#[test]
fn after_the_takeback_it_replays_its_move_without_thought_or_pause() {
    let mut scenario = Scenario::greeted(|settings| settings.clock.pace = true);
    scenario.play("e4 d5 Nc3 a6 exd5");
    let searches = scenario.searches().len();
    scenario.opponent_instantly(&YES);
    scenario.wait(millis(50));
    assert_eq!(scenario.line(), "e4 d5 Nc3 a6");
    assert_eq!(scenario.searches().len(), searches);
    assert!(scenario.memory("alice").knows_rule);
    assert!(scenario.record().plies[3].eval.is_some());
}

#[test]
fn its_takebacks_are_outside_the_quota() {
    let mut scenario = Scenario::greeted(|settings| settings.referee.takebacks = 1);
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.opponent(YES);
    scenario.play("a3 a6");
    scenario.opponent(YES);
    assert_eq!(scenario.line(), "e4 d5");
    assert_eq!(scenario.record().notes.takebacks, 1);
}

#[test]
fn an_offender_who_asks_first_gets_one_yes() {
    // Their request comes with the capture, or crosses ours on the wire.
    for gap in [millis(0), millis(15), millis(55)] {
        let mut scenario = Scenario::greeted(|_| {});
        scenario.play("e4 d5");
        let capture = scenario.move_of("exd5");
        scenario.opponent_instantly(&capture);
        scenario.wait(gap);
        scenario.opponent_instantly(&YES);
        scenario.wait(seconds(40));
        assert_eq!(scenario.commands(), [YES]);
        assert_eq!(scenario.line(), "e4 d5");
        assert_eq!((scenario.record().notes.takebacks, scenario.record().notes.refusal), (0, None));
    }
}

#[test]
fn the_wait_depends_on_the_opponent_and_the_clock() {
    assert_eq!(takeback_wait(&mut Scenario::greeted(|_| {})), 60);

    let mut scenario = Scenario::idle(|_| {});
    scenario.memory("alice").knows_rule = true;
    scenario.offer(challenge(GAME, "Alice"));
    assert_eq!(takeback_wait(&mut scenario), 30);

    let mut scenario = Scenario::greeted(|_| {});
    scenario.say("!rules");
    scenario.table().state.btime = seconds(80);
    assert_eq!(takeback_wait(&mut scenario), 20);
}

#[test]
fn a_bot_is_not_waited_for() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.bots = true);
    scenario.offer(Challenge { challenger: Some(bot_player("Robot")), ..challenge(GAME, "Robot") });
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(scenario.commands(), []);
    assert_turned_orthodox(&mut scenario, Refusal::NotAsked);
}

#[test]
fn somebody_who_refused_before_is_not_waited_for_until_they_ask() {
    let mut scenario = offended();
    scenario.opponent(NO);
    scenario.opponent(GameCommand::Resign);
    scenario.offer(challenge("second", "Alice"));
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(scenario.commands(), []);
    assert_turned_orthodox(&mut scenario, Refusal::NotAsked);

    scenario.opponent(GameCommand::Resign);
    scenario.offer(challenge("third", "Alice"));
    scenario.wait(seconds(3));
    assert_eq!(scenario.times_said("Type !trap"), 1);
    scenario.say("!trap");
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(scenario.commands(), [YES]);
}

#[test]
fn with_seconds_left_it_plays_on_at_once_and_holds_no_grudge() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.table().state.btime = seconds(3);
    scenario.play(FORBIDDEN_CAPTURE);
    assert_turned_orthodox(&mut scenario, Refusal::NotAsked);
    assert!(!scenario.memory("alice").refused);
}

#[test]
fn a_cool_down_that_ends_within_the_wait_is_sat_out() {
    let mut scenario = Scenario::greeted(|settings| settings.referee.takebacks = 0);
    scenario.play("e4 d5");
    scenario.opponent(YES);
    scenario.play("exd5");
    assert_eq!(scenario.commands(), [NO]);
    scenario.wait(seconds(10));
    assert_eq!(scenario.commands(), [NO, YES]);
    scenario.opponent(YES);
    assert_eq!(scenario.line(), "e4 d5");
}

#[test]
fn a_longer_cool_down_is_a_refusal_at_once() {
    let mut scenario = Scenario::greeted(|settings| {
        settings.referee.takebacks = 0;
        settings.referee.wait = Some(seconds(30));
    });
    scenario.play("e4 d5");
    scenario.opponent(YES);
    scenario.wait(seconds(11));
    scenario.opponent(YES);
    scenario.play("exd5");
    assert_eq!(scenario.commands(), [NO, NO]);
    assert_turned_orthodox(&mut scenario, Refusal::Blocked);
}

#[test]
fn a_declined_takeback_is_a_refusal() {
    let mut scenario = offended();
    scenario.opponent(NO);
    assert_turned_orthodox(&mut scenario, Refusal::Declined);
    assert_eq!(scenario.commands(), [YES]);
}

#[test]
fn a_blocked_takeback_is_a_refusal_within_seconds() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.table().allows_takebacks = false;
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.wait(seconds(4));
    assert_turned_orthodox(&mut scenario, Refusal::Blocked);
    assert_eq!(scenario.commands(), [YES]);
}

#[test]
fn an_ignored_takeback_is_withdrawn_before_the_move() {
    let mut scenario = offended();
    scenario.wait(seconds(61));
    assert_turned_orthodox(&mut scenario, Refusal::Ignored);
    assert!(scenario.times_of(is_takeback)[1] < scenario.times_of(is_move)[1]);
}

#[test]
fn an_acceptance_that_overtakes_the_withdrawal_counts_even_on_a_dead_stream() {
    let mut scenario = offended();
    scenario.faults.push((is_takeback, RequestFault::Late(seconds(1))));
    scenario.wait(millis(59_600));
    assert_eq!(scenario.commands(), [YES, NO]);
    scenario.silence(Some(id(GAME)));
    scenario.opponent(YES);
    assert_eq!(scenario.times_of(is_move).len(), 1, "no move before the outcome is known");
    scenario.wait(seconds(5));
    assert_eq!(scenario.line(), "e4 d5");
    assert_eq!(scenario.record().notes.refusal, None);
}

#[test]
fn a_request_of_unknown_fate_is_repeated_only_if_it_did_not_arrive() {
    for (fault, sent) in [(RequestFault::Fails(reset()), 2), (RequestFault::ReplyLost, 1)] {
        let mut scenario = Scenario::greeted(|_| {});
        scenario.faults.push((is_takeback, fault));
        scenario.play(FORBIDDEN_CAPTURE);
        assert_eq!(scenario.commands(), vec![YES; sent]);
        assert!(scenario.table().state.btakeback);
        assert_eq!(scenario.times_said("Please accept my takeback"), 1);
    }
}

#[test]
fn the_same_capture_twice_running_is_a_refusal() {
    let mut scenario = offended();
    scenario.opponent(YES);
    scenario.play("exd5");
    assert_turned_orthodox(&mut scenario, Refusal::Repeated);
    assert_eq!(scenario.commands(), [YES]);
}

#[test]
fn the_tenth_offence_is_a_refusal() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.play("e4 d5 Nc3 a6");
    for capture in ["exd5", "Nxd5"].into_iter().cycle().take(9) {
        scenario.play(capture);
        scenario.opponent(YES);
    }
    assert_eq!(scenario.record().notes.refusal, None);
    scenario.play("Nxd5");
    assert_turned_orthodox(&mut scenario, Refusal::TooMany);
    assert_eq!((scenario.commands().len(), scenario.times_said("Please accept my takeback")), (9, 1));
}

#[test]
fn asking_for_chess_during_the_wait_withdraws_the_request_and_plays_on() {
    let mut scenario = offended();
    scenario.say("!chess");
    assert_turned_orthodox(&mut scenario, Refusal::Requested);
    assert_eq!(scenario.commands(), [YES, NO]);
}

#[test]
fn after_a_refusal_nothing_more_is_refereed_and_no_trap_result_is_kept() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.say("!chess");
    scenario.play("e4 d5 exd5 Nf6 a3 Nxd5");
    scenario.opponent(GameCommand::Resign);
    assert_eq!(scenario.commands(), []);
    assert_eq!(scenario.times_said("isn't allowed"), 0);
    assert_eq!((scenario.record().result(), scenario.record().trap_result), (Some(Score::Win), None));
}

#[test]
fn the_operator_may_have_it_resign_instead() {
    let mut scenario = Scenario::greeted(|settings| settings.referee.on_refusal = OnRefusal::Resign);
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.opponent(NO);
    assert_eq!(scenario.commands(), [YES, GameCommand::Resign]);
    assert_eq!(scenario.times_said("so I resign"), 1);
    assert_eq!((scenario.record().result(), scenario.record().trap_result), (Some(Score::Loss), None));
}

#[test]
fn a_capture_on_the_first_ply_cannot_be_taken_back() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer_position("4k3/8/8/3p4/4P3/8/8/4K3 w - - 0 1", Color::White);
    scenario.play("exd5");
    assert_eq!(scenario.commands(), []);
    assert_turned_orthodox(&mut scenario, Refusal::Blocked);
}

#[test]
fn a_restart_during_the_wait_neither_asks_nor_explains_again() {
    let mut scenario = offended();
    scenario.reboot();
    assert_eq!(scenario.commands(), [YES]);
    assert_eq!(scenario.times_said("wasn't trapped"), 1);
    scenario.opponent(YES);
    assert_eq!(scenario.line(), "e4 d5");
    assert_eq!(scenario.record().notes.offences, 1);
}

#[test]
fn a_takeback_accepted_while_the_bot_was_down_is_followed_by_the_same_move() {
    let mut scenario = offended();
    scenario.opponent_instantly(&YES);
    scenario.reboot();
    assert_eq!(scenario.line(), "e4 d5");
    assert_eq!(scenario.searches().len(), 1);
}

#[test]
fn without_a_record_the_rules_in_force_follow_from_the_moves() {
    let mut scenario = offended();
    scenario.opponent(NO);
    scenario.records.clear();
    scenario.reboot();
    scenario.play("a3");
    assert_eq!(scenario.last_search().game.position().rules(), Rules::Orthodox);
    assert_eq!(scenario.commands(), [YES]);
    assert_eq!(scenario.times_said("Hi Alice"), 1);
}

#[test]
fn an_agreement_to_play_chess_survives_a_restart_and_a_takeback() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.play("e4 d5 a3 a6");
    scenario.say("!chess");
    scenario.reboot();
    scenario.opponent(YES);
    scenario.play("exd5");
    assert_eq!(scenario.commands(), [YES]);
    assert_eq!(scenario.table().board.len(), 4);
}

#[test]
fn a_draw_offer_that_comes_with_the_capture_or_after_it_is_answered_so_that_the_request_shows() {
    for with_capture in [true, false] {
        let mut scenario = Scenario::greeted(|_| {});
        scenario.play("e4 d5");
        scenario.opponent(GameCommand::Move { uci: "e4d5".to_owned(), offering_draw: with_capture });
        if !with_capture {
            scenario.opponent(GameCommand::Draw(true));
        }
        let decline = GameCommand::Draw(false);
        assert_eq!(scenario.commands(), if with_capture { [decline, YES] } else { [YES, decline] });
        assert!(scenario.table().shows_takeback_request());
    }
}
