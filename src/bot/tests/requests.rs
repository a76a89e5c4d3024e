//! Requests that fail, hang or are rate-limited, and searches and database look-ups that fail or hang.

use super::prelude::*;
use crate::bot::SearchKind;

/// A scenario in which the request for the bot's second move suffers each of `faults` in turn.
fn troubled(faults: &[RequestFault]) -> Scenario {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    scenario.faults.extend(faults.iter().map(|fault| (is_move as _, fault.clone())));
    scenario.play("a3");
    scenario
}

#[test]
fn a_move_that_was_not_played_is_sent_again_after_a_fresh_look() {
    let failures = [reset(), refused(502), refused(400)].map(RequestFault::Fails);
    for fault in failures.into_iter().chain([RequestFault::Hangs, RequestFault::Ignored]) {
        let mut scenario = troubled(std::slice::from_ref(&fault));
        scenario.wait(seconds(11));
        let (moves, openings) = (scenario.times_of(is_move), scenario.opened(Some(id(GAME))));
        assert_eq!((scenario.table().board.len(), moves.len()), (4, 3), "{fault:?}");
        assert!(moves[1] < openings[1] && openings[1] < moves[2], "{fault:?}");
        assert_eq!(scenario.searches().len(), 2, "the move is kept");
    }
}

#[test]
fn a_move_that_was_played_is_recognised_whatever_the_reply() {
    for fault in [RequestFault::ReplyLost, RequestFault::ReplyHangs] {
        let mut scenario = troubled(&[fault]);
        scenario.play("h3");
        assert_eq!((scenario.table().board.len(), scenario.times_of(is_move).len()), (6, 3));
    }
}

#[test]
fn a_move_played_unseen_is_not_repeated_in_the_next_position() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    scenario.engine.effort = 0.1;
    scenario.play("a3");
    scenario.silence(Some(id(GAME)));
    scenario.faults.push((is_move, RequestFault::ReplyHangs));
    scenario.wait(seconds(2));
    scenario.play("h3");
    scenario.wait(seconds(15));
    assert_eq!((scenario.table().board.len(), scenario.searches().len()), (6, 3));
}

#[test]
fn a_move_that_never_left_is_repeated_with_growing_waits() {
    let mut scenario = troubled(&vec![RequestFault::Fails(RequestError::NotSent("no route".to_owned())); 5]);
    scenario.wait(seconds(10));
    let times = scenario.times_of(is_move);
    assert_eq!((scenario.table().board.len(), scenario.opened(Some(id(GAME))).len()), (4, 1));
    assert!(times[6] - times[5] > (times[2] - times[1]) * 4);
}

#[test]
fn a_rate_limited_move_is_resent_after_the_wait_while_chat_is_held_back() {
    let mut scenario = troubled(&[RequestFault::Fails(rate_limit(Some(1)))]);
    scenario.say("!trapped");
    let times = scenario.times_of(is_move);
    assert!((seconds(1)..millis(1100)).contains(&(times[2] - times[1])));
    scenario.wait(seconds(55));
    assert_eq!(scenario.times_said("Trapped now"), 0);
    scenario.wait(seconds(5));
    assert_eq!(scenario.times_said("Trapped now"), 1);
}

#[test]
fn without_retry_after_the_wait_is_bounded_by_the_clock() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.table().state.btime = seconds(10);
    scenario.play("e4 e5");
    scenario.faults = vec![(is_move, RequestFault::Fails(rate_limit(None))); 4];
    scenario.play("a3");
    scenario.wait(seconds(5));
    assert_eq!(scenario.table().board.len(), 4);
}

#[test]
fn chat_that_fails_hangs_or_is_limited_delays_no_move() {
    for fault in
        [RequestFault::Fails(refused(400)), RequestFault::Fails(rate_limit(None)), RequestFault::Hangs]
    {
        let mut scenario = Scenario::idle(|_| {});
        scenario.faults = vec![(is_chat, fault); 20];
        scenario.offer(Challenge { final_color: Some(Color::Black), ..challenge(GAME, "Alice") });
        assert_eq!(scenario.table().board.len(), 1);
        scenario.play("a6");
        assert_eq!(scenario.table().board.len(), 3);
    }
}

#[test]
fn a_challenge_is_answered_before_waiting_chat() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.faults = vec![(is_chat, RequestFault::Hangs); 20];
    scenario.offer(challenge(GAME, "Alice"));
    scenario.offer(challenge("second", "Bob"));
    scenario.wait(seconds(5));
    assert_eq!(scenario.answer("second"), Some(Ok(())));
}

#[test]
fn a_line_that_may_have_arrived_is_not_said_twice() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.faults.push((is_chat, RequestFault::ReplyLost));
    scenario.offer(challenge(GAME, "Alice"));
    scenario.wait(seconds(10));
    assert_eq!(scenario.times_said("Hi Alice"), 1);
}

#[test]
fn a_search_that_fails_or_never_ends_costs_one_fallback_move() {
    for reported in [true, false] {
        let mut scenario = Scenario::playing(|_| {});
        scenario.engine.effort = 1000.0;
        scenario.play("e4");
        let search = scenario.log.iter().find_map(|(_, action)| match action {
            Action::Think { request_id, kind: SearchKind::Move, .. } => Some(*request_id),
            _ => None,
        });
        if reported {
            scenario.tell_bot(Event::SearchFailed(search.unwrap()));
        }
        scenario.wait(if reported { millis(50) } else { seconds(1) });
        assert_eq!(scenario.table().board.len(), 2);
        scenario.engine.effort = 0.01;
        scenario.play("a3");
        assert_eq!(scenario.table().board.len(), 4);
        assert_eq!(scenario.count(|action| matches!(action, Action::Measure(Metric::FallbackMove))), 1);
    }
}

#[test]
fn a_store_that_does_not_answer_costs_no_move_and_no_memory() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.store_works = false;
    scenario.memory("alice").refused = true;
    scenario.offer(Challenge { final_color: Some(Color::Black), ..challenge(GAME, "Alice") });
    assert_eq!(scenario.table().board.len(), 1);
    scenario.say("!help");
    assert!(scenario.memory("alice").refused);
}
