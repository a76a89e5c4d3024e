//! Timeouts: on silent streams, unanswered requests, and opponents who do nothing.

use super::prelude::*;

const ORTHODOX: &str = "From here we both play ordinary chess";

#[test]
fn streams_that_go_silent_together_are_each_opened_again_once() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    scenario.silence(None);
    scenario.silence(Some(id(GAME)));
    scenario.server.challenge(Challenge { final_color: Some(Color::Black), ..challenge("second", "Bob") });
    scenario.play("a3");
    scenario.wait(seconds(25));
    let plies = [GAME, "second"].map(|game| scenario.server.tables[&id(game)].board.len());
    assert_eq!((plies, scenario.opened(None).len(), scenario.times_of(is_move).len()), ([4, 1], 2, 3));
}

#[test]
fn streams_that_end_at_once_are_opened_ever_more_slowly_and_a_429_costs_a_minute() {
    let mut scenario = Scenario::idle(|_| {});
    let log = warnings_of(|| {
        scenario.openings = vec![(false, StreamEvent::Ended); 3];
        scenario.openings.push((false, StreamEvent::Failed(rate_limit(None))));
        scenario.log.clear();
        scenario.reboot();
        scenario.wait(seconds(60));
    });
    let opened = scenario.opened(None);
    assert_eq!(opened.len(), 4);
    for (pair, least) in opened.windows(2).zip([500, 1000, 2000]) {
        assert!(pair[1] - pair[0] >= millis(least), "{opened:?}");
    }
    let line = log.lines().find(|line| line.contains("the server answered 429")).unwrap();
    let wait: f64 = line.rsplit("next try in ").next().unwrap().trim_end_matches('s').parse().unwrap();
    assert!(wait >= 60.0, "{line}");
    assert!(log.contains("a second daemon"), "repeated evictions name a second daemon: {log}");
}

#[test]
fn an_absent_opponent_is_aborted_or_if_that_is_refused_left_alone() {
    let mut scenario = Scenario::playing(|settings| settings.challenges.max_games = 1);
    scenario.wait(seconds(60));
    assert_eq!(scenario.table().state.status, Status::Aborted);
    scenario.offer(challenge("second", "Carol"));
    scenario.table().challenge.rules.push("noAbort".to_owned());
    let log = warnings_of(|| scenario.wait(seconds(120)));
    assert!(log.contains("the game stays as it is") && scenario.commands().len() <= 2, "{log}");
    scenario.offer(Challenge { final_color: Some(Color::Black), ..challenge("third", "Bob") });
    assert_eq!(scenario.table().board.len(), 1);
}

#[test]
fn an_acceptance_that_beats_an_ignored_withdrawal_does_not_misplace_a_move() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.faults = vec![(|request| matches!(request, Request::Play(_, NO)), RequestFault::Ignored); 10];
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.wait_until(seconds(100), |scenario| scenario.commands() == [YES, NO]);
    // The stream goes silent, so the next line is lost.
    scenario.silence(Some(id(GAME)));
    scenario.opponent(YES);
    scenario.wait(seconds(25));
    assert_eq!((scenario.line().as_str(), scenario.times_of(is_move).len()), ("e4 d5", 2));
}

#[test]
fn a_newcomer_who_never_sees_the_chat_gets_a_game_of_chess() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.engine.plan.push_back("Nf6".to_owned());
    scenario.wait_until(seconds(100), |scenario| scenario.line() == "e4 d5 exd5 Nf6");
    scenario.play("Bb5 c6 dxc6 Qb6 cxb7 Qxb5 bxa8=Q Qe5");
    scenario.opponent(GameCommand::Resign);
    assert_eq!(scenario.table().board.len(), 12);
    assert_eq!((scenario.commands(), scenario.times_said(ORTHODOX)), (vec![YES, NO], 1));
    assert_eq!(scenario.times_said("Thanks for the game"), 1);
}

#[test]
fn in_a_trap_only_stalemate_it_says_so_and_plays_on_if_no_draw_is_agreed() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.engine.plan.push_back("Ka8".to_owned());
    scenario.offer_position("1k6/8/1PK5/8/6p1/6PN/8/8 b - - 0 1", Color::White);
    scenario.play("Kd7 Kb8 Kc6 Ka8 Kc7");
    scenario.wait_until(seconds(100), |scenario| scenario.line().ends_with("Kc7 gxh3"));
    scenario.settle();
    assert_eq!((scenario.times_said("stalemate in Trap Chess"), scenario.times_said(ORTHODOX)), (1, 1));
}
