//! Warnings before a forbidden capture, and the first capture that is allowed.

use super::prelude::*;

const WARNING: &str = "so it can't be taken";
/// After each of Black's moves another pawn or the knight only seems to hang.
const TEMPTING: &str = "e4 d5 Nf3 e5 d4 c5 g4 h5 Bd3 f5 b4 a5";

fn greeted(challenge: Challenge, knows_rule: bool) -> Scenario {
    let mut scenario = Scenario::idle(|settings| settings.challenges.bots = true);
    scenario.memory("alice").knows_rule = knows_rule;
    scenario.offer(challenge);
    scenario.wait(seconds(3));
    scenario
}

fn newcomer() -> Scenario {
    greeted(challenge(GAME, "Alice"), false)
}

#[test]
fn a_newcomer_is_warned_before_an_inviting_capture_once_for_each_piece() {
    let mut scenario = newcomer();
    scenario.play("e4 Nf6 e5 a6 a3 a5");
    assert_eq!(scenario.times_said("My knight on f6 can still escape to "), 1);
    assert_eq!(scenario.times_said(WARNING), 1);
}

#[test]
fn there_are_four_warnings_at_most_even_across_a_restart_unless_more_are_asked_for() {
    let mut scenario = newcomer();
    scenario.play(TEMPTING);
    scenario.reboot();
    assert_eq!(scenario.times_said(WARNING), 4);
    scenario.say("!coach on");
    scenario.play("a3 b6");
    assert!(scenario.times_said(WARNING) > 4);
}

#[test]
fn warnings_stop_once_they_have_shown_that_they_know() {
    let mut scenario = newcomer();
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.opponent(YES);
    scenario.play("Nf3 e5");
    assert_eq!(scenario.times_said(WARNING), 1);
}

#[test]
fn somebody_who_asks_for_help_is_still_a_newcomer() {
    for command in ["!help", "!rules", "!level", "!level 2"] {
        let mut scenario = newcomer();
        scenario.ask(command);
        scenario.play("e4 Nf6 e5 a6 a3 a5");
        assert_eq!(
            (scenario.times_said(WARNING), scenario.memory("alice").knows_rule),
            (1, false),
            "{command}"
        );
    }
}

#[test]
fn bots_those_who_know_and_players_whose_server_keeps_the_rule_are_not_coached() {
    let bot = Challenge { challenger: Some(bot_player("Robot")), ..challenge(GAME, "Robot") };
    let enforced = Challenge { trap_rules: Some("final".to_owned()), ..challenge(GAME, "Alice") };
    for (challenge, knows_rule) in [(bot, false), (enforced, false), (challenge(GAME, "Alice"), true)] {
        let mut scenario = greeted(challenge, knows_rule);
        scenario.play(TEMPTING);
        assert_eq!((scenario.times_said(WARNING), scenario.times_said("lets you take it")), (0, 0));
    }
}

#[test]
fn coach_switches_the_warnings_over_and_is_remembered() {
    let mut scenario = newcomer();
    assert!(scenario.ask("!coach").starts_with("No more tips"));
    scenario.play("e4 d5");
    assert_eq!(scenario.times_said(WARNING), 0);
    let answer = scenario.ask("!coach");
    assert!(answer.starts_with("I'll warn you") && answer.contains("My pawn on d5"), "{answer}");

    scenario.opponent(GameCommand::Resign);
    scenario.offer(challenge("second", "Alice"));
    scenario.play("e4 d5");
    scenario.wait(seconds(3));
    assert_eq!(scenario.times_said(WARNING), 1);
}

#[test]
fn the_first_capture_that_is_allowed_is_pointed_out_with_its_true_reason() {
    for (fen, reason) in [
        ("4k3/8/8/p7/P7/8/8/4BK2 w - - 0 1", "My pawn on a5 is trapped"),
        ("4k3/8/8/q7/8/8/8/4BK2 w - - 0 1", "My queen on a5 is an exception"),
        ("4k3/8/8/8/8/8/P3n3/5K2 w - - 0 1", "My knight on e2 is undefended and next to your king"),
    ] {
        let mut scenario = Scenario::idle(|_| {});
        scenario.offer_position(fen, Color::White);
        scenario.wait(seconds(3));
        scenario.reboot();
        assert_eq!((scenario.times_said(reason), scenario.times_said("lets you take it")), (1, 1), "{fen}");
    }
}

#[test]
fn a_warning_that_went_stale_unsaid_is_given_again_and_counts_once() {
    let mut scenario = newcomer();
    scenario.faults.push((is_chat, RequestFault::Fails(rate_limit(None))));
    scenario.play("e4 d5 a3 a6 h3 h6");
    scenario.wait(seconds(61));
    let heard =
        scenario.table().visible_chat().into_iter().filter(|line| line.contains("My pawn on d5")).count();
    assert_eq!((heard, scenario.record().notes.warnings), (1, 1));
}
