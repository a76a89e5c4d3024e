//! Waits that run out: on silent streams, requests without an answer, and opponents who do nothing.

use super::prelude::*;

const ORTHODOX: &str = "From here we both play ordinary chess";

#[test]
fn streams_that_go_silent_together_are_each_opened_again_once() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    scene.silence(None);
    scene.silence(Some(id(GAME)));
    scene.server.challenge(Challenge { final_color: Some(Color::Black), ..challenge("second", "Bob") });
    scene.play("a3");
    scene.wait(seconds(25));
    let plies = [GAME, "second"].map(|game| scene.server.tables[&id(game)].board.len());
    assert_eq!((plies, scene.opened(None).len(), scene.times_of(is_move).len()), ([4, 1], 2, 3));
}

#[test]
fn streams_that_end_at_once_are_opened_ever_more_slowly_and_a_429_costs_a_minute() {
    let mut scene = Scene::idle(|_| {});
    let log = warnings_of(|| {
        scene.openings = vec![(false, StreamEvent::Ended); 3];
        scene.openings.push((false, StreamEvent::Failed(rate_limit(None))));
        scene.log.clear();
        scene.reboot();
        scene.wait(seconds(60));
    });
    let opened = scene.opened(None);
    assert_eq!(opened.len(), 4);
    for (pair, least) in opened.windows(2).zip([500, 1000, 2000]) {
        assert!(pair[1] - pair[0] >= millis(least), "{opened:?}");
    }
    let line = log.lines().find(|line| line.contains("HTTP 429")).unwrap();
    let wait: f64 = line.rsplit("next try in ").next().unwrap().trim_end_matches('s').parse().unwrap();
    assert!(wait >= 60.0, "{line}");
    assert!(log.contains("a second daemon"), "repeated evictions name a second daemon: {log}");
}

#[test]
fn an_absent_opponent_is_aborted_or_if_that_is_refused_left_alone() {
    let mut scene = Scene::playing(|settings| settings.challenges.max_games = 1);
    scene.wait(seconds(60));
    assert_eq!(scene.table().state.status, Status::Aborted);
    scene.offer(challenge("second", "Carol"));
    scene.table().challenge.rules.push("noAbort".to_owned());
    let log = warnings_of(|| scene.wait(seconds(120)));
    assert!(log.contains("the game stays as it is") && scene.commands().len() <= 2, "{log}");
    scene.offer(Challenge { final_color: Some(Color::Black), ..challenge("third", "Bob") });
    assert_eq!(scene.table().board.len(), 1);
}

#[test]
fn an_acceptance_that_beats_an_ignored_withdrawal_does_not_misplace_a_move() {
    let mut scene = Scene::playing(|_| {});
    scene.mishaps = vec![(|request| matches!(request, Request::Play(_, NO)), Mishap::Ignored); 10];
    scene.play(OFFENCE);
    scene.wait_until(seconds(100), |scene| scene.commands() == [YES, NO]);
    // The stream dies with the news in it.
    scene.silence(Some(id(GAME)));
    scene.opponent(YES);
    scene.wait(seconds(25));
    assert_eq!((scene.line().as_str(), scene.times_of(is_move).len()), ("e4 d5", 2));
}

#[test]
fn a_newcomer_who_never_sees_the_chat_gets_a_game_of_chess() {
    let mut scene = Scene::playing(|_| {});
    scene.play(OFFENCE);
    scene.thinker.plan.push_back("Nf6".to_owned());
    scene.wait_until(seconds(100), |scene| scene.line() == "e4 d5 exd5 Nf6");
    scene.play("Bb5 c6 dxc6 Qb6 cxb7 Qxb5 bxa8=Q Qe5");
    scene.opponent(GameCommand::Resign);
    assert_eq!(scene.table().board.len(), 12);
    assert_eq!((scene.commands(), scene.times_said(ORTHODOX)), (vec![YES, NO], 1));
    assert_eq!(scene.times_said("Thanks for the game"), 1);
}

#[test]
fn in_a_trap_only_stalemate_it_says_so_and_plays_on_if_no_draw_is_agreed() {
    let mut scene = Scene::idle(|_| {});
    scene.thinker.plan.push_back("Ka8".to_owned());
    scene.offer_position("1k6/8/1PK5/8/6p1/6PN/8/8 b - - 0 1", Color::White);
    scene.play("Kd7 Kb8 Kc6 Ka8 Kc7");
    scene.wait_until(seconds(100), |scene| scene.line().ends_with("Kc7 gxh3"));
    scene.settle();
    assert_eq!((scene.times_said("stalemate in Trap Chess"), scene.times_said(ORTHODOX)), (1, 1));
}
