//! Requests that fail, hang or are rate-limited, and the search and the store doing likewise.

use super::prelude::*;
use crate::bot::Purpose;

/// The bot's second move meets each of `mishaps` in turn.
fn troubled(mishaps: &[Mishap]) -> Scene {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    scene.mishaps.extend(mishaps.iter().map(|mishap| (is_move as _, mishap.clone())));
    scene.play("a3");
    scene
}

#[test]
fn a_move_that_was_not_played_is_sent_again_after_a_fresh_look() {
    let failures = [reset(), refused(502), refused(400)].map(Mishap::Fails);
    for mishap in failures.into_iter().chain([Mishap::Hangs, Mishap::Ignored]) {
        let mut scene = troubled(std::slice::from_ref(&mishap));
        scene.wait(seconds(11));
        let (moves, openings) = (scene.times_of(is_move), scene.opened(Some(id(GAME))));
        assert_eq!((scene.table().board.len(), moves.len()), (4, 3), "{mishap:?}");
        assert!(moves[1] < openings[1] && openings[1] < moves[2], "{mishap:?}");
        assert_eq!(scene.searches().len(), 2, "the move is kept");
    }
}

#[test]
fn a_move_that_was_played_is_recognised_whatever_the_reply() {
    for mishap in [Mishap::ReplyLost, Mishap::ReplyHangs] {
        let mut scene = troubled(&[mishap]);
        scene.play("h3");
        assert_eq!((scene.table().board.len(), scene.times_of(is_move).len()), (6, 3));
    }
}

#[test]
fn a_move_played_unseen_is_not_repeated_in_the_next_position() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    scene.thinker.effort = 0.1;
    scene.play("a3");
    scene.silence(Some(id(GAME)));
    scene.mishaps.push((is_move, Mishap::ReplyHangs));
    scene.wait(seconds(2));
    scene.play("h3");
    scene.wait(seconds(15));
    assert_eq!((scene.table().board.len(), scene.searches().len()), (6, 3));
}

#[test]
fn a_move_that_never_left_is_repeated_with_growing_waits() {
    let mut scene = troubled(&vec![Mishap::Fails(Failure::NotSent("no route".to_owned())); 5]);
    scene.wait(seconds(10));
    let times = scene.times_of(is_move);
    assert_eq!((scene.table().board.len(), scene.opened(Some(id(GAME))).len()), (4, 1));
    assert!(times[6] - times[5] > (times[2] - times[1]) * 4);
}

#[test]
fn a_rate_limited_move_is_resent_after_the_wait_while_chat_is_held_back() {
    let mut scene = troubled(&[Mishap::Fails(rate_limit(Some(1)))]);
    scene.say("!trapped");
    let times = scene.times_of(is_move);
    assert!((seconds(1)..millis(1100)).contains(&(times[2] - times[1])));
    scene.wait(seconds(55));
    assert_eq!(scene.times_said("Trapped now"), 0);
    scene.wait(seconds(5));
    assert_eq!(scene.times_said("Trapped now"), 1);
}

#[test]
fn without_retry_after_the_wait_is_bounded_by_the_clock() {
    let mut scene = Scene::playing(|_| {});
    scene.table().state.btime = seconds(10);
    scene.play("e4 e5");
    scene.mishaps = vec![(is_move, Mishap::Fails(rate_limit(None))); 4];
    scene.play("a3");
    scene.wait(seconds(5));
    assert_eq!(scene.table().board.len(), 4);
}

#[test]
fn chat_that_fails_hangs_or_is_limited_delays_no_move() {
    for mishap in [Mishap::Fails(refused(400)), Mishap::Fails(rate_limit(None)), Mishap::Hangs] {
        let mut scene = Scene::idle(|_| {});
        scene.mishaps = vec![(is_chat, mishap); 20];
        scene.offer(Challenge { final_color: Some(Color::Black), ..challenge(GAME, "Alice") });
        assert_eq!(scene.table().board.len(), 1);
        scene.play("a6");
        assert_eq!(scene.table().board.len(), 3);
    }
}

#[test]
fn a_challenge_is_answered_before_waiting_chat() {
    let mut scene = Scene::idle(|_| {});
    scene.mishaps = vec![(is_chat, Mishap::Hangs); 20];
    scene.offer(challenge(GAME, "Alice"));
    scene.offer(challenge("second", "Bob"));
    scene.wait(seconds(5));
    assert_eq!(scene.answer("second"), Some(Ok(())));
}

#[test]
fn a_line_that_may_have_arrived_is_not_said_twice() {
    let mut scene = Scene::idle(|_| {});
    scene.mishaps.push((is_chat, Mishap::ReplyLost));
    scene.offer(challenge(GAME, "Alice"));
    scene.wait(seconds(10));
    assert_eq!(scene.times_said("Hi Alice"), 1);
}

#[test]
fn a_search_that_fails_or_never_ends_costs_one_fallback_move() {
    for reported in [true, false] {
        let mut scene = Scene::playing(|_| {});
        scene.thinker.effort = 1000.0;
        scene.play("e4");
        let search = scene.log.iter().find_map(|(_, action)| match action {
            Action::Think { request_id, purpose: Purpose::Move { .. }, .. } => Some(*request_id),
            _ => None,
        });
        if reported {
            scene.tell_bot(Event::SearchFailed(search.unwrap()));
        }
        scene.wait(if reported { millis(50) } else { seconds(1) });
        assert_eq!(scene.table().board.len(), 2);
        scene.thinker.effort = 0.01;
        scene.play("a3");
        assert_eq!(scene.table().board.len(), 4);
        assert_eq!(scene.count(|action| matches!(action, Action::Measure(Metric::FallbackMove))), 1);
    }
}

#[test]
fn a_store_that_does_not_answer_costs_no_move_and_no_memory() {
    let mut scene = Scene::idle(|_| {});
    scene.store_works = false;
    scene.memory("alice").refused = true;
    scene.offer(Challenge { final_color: Some(Color::Black), ..challenge(GAME, "Alice") });
    assert_eq!(scene.table().board.len(), 1);
    scene.say("!help");
    assert!(scene.memory("alice").refused);
}
