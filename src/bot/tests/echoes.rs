//! A line of chat is delivered when the stream shows it, and not when the server says 200.

use super::prelude::*;
use crate::bot::RuleOutcome;

fn has_recorded(scenario: &Scenario, words: &str) -> bool {
    scenario.record().notes.chat.iter().any(|said| said.text.contains(words))
}

#[test]
fn a_reason_that_the_server_discards_brings_no_request_no_grudge_and_no_line_in_the_record() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.table().drops_chat = true;
    scenario.play(FORBIDDEN_CAPTURE);
    let warnings = warnings_of(|| scenario.wait(seconds(15)));
    assert_eq!(
        (scenario.record().fate(), scenario.commands()),
        (RuleOutcome::Dropped(Refusal::Unexplained), vec![])
    );
    assert_eq!((scenario.table().board.len(), scenario.memory("alice").refused), (4, false));
    assert!(has_recorded(&scenario, "Hi Alice") && !has_recorded(&scenario, "isn't allowed"));
    assert!(warnings.contains("discarded a line"), "{warnings}");
}

#[test]
fn the_request_waits_for_an_echo_that_comes_late_and_tidied() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.play("e4 d5");
    scenario.table().drops_chat = true;
    let before = scenario.said(Room::Player).len();
    scenario.play("exd5");
    assert_eq!(scenario.commands(), []);
    for line in scenario.said(Room::Player).split_off(before) {
        scenario.table().chat("TrapBot", Room::Player, &line.to_lowercase());
    }
    scenario.settle();
    assert_eq!(scenario.commands(), [YES]);
}

#[test]
fn the_200_has_to_do_where_the_stream_breaks_or_has_never_echoed() {
    for breaks in [true, false] {
        let mut scenario = if breaks { Scenario::greeted(|_| {}) } else { Scenario::playing(|_| {}) };
        scenario.table().drops_chat = true;
        scenario.wait(seconds(3));
        scenario.play(FORBIDDEN_CAPTURE);
        if breaks {
            scenario.emit(Some(id(GAME)), &StreamEvent::Ended);
            scenario.wait(seconds(2));
        }
        assert_eq!(scenario.commands(), [YES], "{breaks}");
    }
}

#[test]
fn in_kid_mode_the_rule_is_kept_although_only_the_spectators_room_echoes() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.table().drops_chat = true;
    scenario.wait(seconds(3));
    let greeting = scenario.said(Room::Spectator).remove(0);
    scenario.table().chat("TrapBot", Room::Spectator, &greeting);
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(scenario.commands(), [YES]);
}

#[test]
fn a_capture_that_a_new_stream_reveals_needs_the_echo_of_its_reason_too() {
    for is_muted in [true, false] {
        let mut scenario = Scenario::greeted(|_| {});
        scenario.play("e4 d5");
        scenario.silence(Some(id(GAME)));
        scenario.table().drops_chat = is_muted;
        scenario.play("exd5");
        assert_eq!(scenario.times_said("isn't allowed"), 0);
        scenario.wait(seconds(45));
        assert_eq!(scenario.commands().contains(&YES), !is_muted);
        assert_eq!(has_recorded(&scenario, "isn't allowed"), !is_muted);
        assert_eq!(scenario.record().fate() == RuleOutcome::Dropped(Refusal::Unexplained), is_muted);
    }
}
