//! A line of chat is delivered when the stream shows it, and not when the server says 200.

use super::prelude::*;
use crate::bot::RuleOutcome;

fn has_recorded(scene: &Scene, words: &str) -> bool {
    scene.record().notes.chat.iter().any(|said| said.text.contains(words))
}

#[test]
fn a_reason_that_the_server_discards_brings_no_request_no_grudge_and_no_line_in_the_record() {
    let mut scene = Scene::greeted(|_| {});
    scene.table().drops_chat = true;
    scene.play(OFFENCE);
    let warnings = warnings_of(|| scene.wait(seconds(15)));
    assert_eq!(
        (scene.record().fate(), scene.commands()),
        (RuleOutcome::Dropped(Refusal::Unexplained), vec![])
    );
    assert_eq!((scene.table().board.len(), scene.memory("alice").refused), (4, false));
    assert!(has_recorded(&scene, "Hi Alice") && !has_recorded(&scene, "isn't allowed"));
    assert!(warnings.contains("discarded a line"), "{warnings}");
}

#[test]
fn the_request_waits_for_an_echo_that_comes_late_and_tidied() {
    let mut scene = Scene::greeted(|_| {});
    scene.play("e4 d5");
    scene.table().drops_chat = true;
    let before = scene.said(Room::Player).len();
    scene.play("exd5");
    assert_eq!(scene.commands(), []);
    for line in scene.said(Room::Player).split_off(before) {
        scene.table().chat("TrapBot", Room::Player, &line.to_lowercase());
    }
    scene.settle();
    assert_eq!(scene.commands(), [YES]);
}

#[test]
fn the_200_has_to_do_where_the_stream_breaks_or_has_never_echoed() {
    for breaks in [true, false] {
        let mut scene = if breaks { Scene::greeted(|_| {}) } else { Scene::playing(|_| {}) };
        scene.table().drops_chat = true;
        scene.wait(seconds(3));
        scene.play(OFFENCE);
        if breaks {
            scene.emit(Some(id(GAME)), &StreamEvent::Ended);
            scene.wait(seconds(2));
        }
        assert_eq!(scene.commands(), [YES], "{breaks}");
    }
}

#[test]
fn in_kid_mode_the_rule_is_kept_although_only_the_spectators_room_echoes() {
    let mut scene = Scene::playing(|_| {});
    scene.table().drops_chat = true;
    scene.wait(seconds(3));
    let greeting = scene.said(Room::Spectator).remove(0);
    scene.table().chat("TrapBot", Room::Spectator, &greeting);
    scene.play(OFFENCE);
    assert_eq!(scene.commands(), [YES]);
}

#[test]
fn a_capture_that_a_new_stream_reveals_needs_the_echo_of_its_reason_too() {
    for is_muted in [true, false] {
        let mut scene = Scene::greeted(|_| {});
        scene.play("e4 d5");
        scene.silence(Some(id(GAME)));
        scene.table().drops_chat = is_muted;
        scene.play("exd5");
        assert_eq!(scene.times_said("isn't allowed"), 0);
        scene.wait(seconds(45));
        assert_eq!(scene.commands().contains(&YES), !is_muted);
        assert_eq!(has_recorded(&scene, "isn't allowed"), !is_muted);
        assert_eq!(scene.record().fate() == RuleOutcome::Dropped(Refusal::Unexplained), is_muted);
    }
}
