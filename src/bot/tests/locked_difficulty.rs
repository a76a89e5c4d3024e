//! `lock_difficulty`: an opponent can change the level neither in chat nor in a challenge.

use super::prelude::*;
use crate::bot::Difficulty;

#[test]
fn chat_neither_changes_a_locked_level_nor_offers_to() {
    let mut scenario = Scenario::greeted(|settings| settings.lock_difficulty = true);
    for command in ["!level 20", "!level easy", "!level 7", "!level tough"] {
        assert!(scenario.ask(command).contains("switched that off"), "{command}");
    }
    assert!(scenario.ask("!level").contains("level 7 of 20"));
    assert!(scenario.ask("!help").contains("!rules"));
    assert_eq!(scenario.times_said("!level"), 0);
    scenario.play("e4");
    assert_eq!(scenario.last_search().level, level(7));
}

#[test]
fn a_challenge_cannot_name_another_level() {
    for (difficulty, expected) in [(Difficulty::Fixed(level(4)), 4), (Difficulty::Adaptive, 3)] {
        let mut scenario = Scenario::idle(|settings| {
            settings.difficulty = difficulty;
            settings.lock_difficulty = true;
        });
        scenario.offer(Challenge { trap_level: Some(20), ..challenge(GAME, "Alice") });
        scenario.play("e4");
        assert_eq!(scenario.last_search().level, level(expected));
    }
}

#[test]
fn a_locked_adaptive_level_still_follows_the_results() {
    let mut scenario = Scenario::idle(|settings| {
        settings.difficulty = Difficulty::Adaptive;
        settings.lock_difficulty = true;
    });
    let levels = ["a", "b"].map(|game| {
        scenario.offer(challenge(game, "Alice"));
        scenario.say("!level 20");
        scenario.play("e4 f6 d4 g5 Qh5");
        scenario.wait(seconds(10));
        assert_eq!(scenario.times_said("!level"), 0);
        scenario.record().level
    });
    assert_eq!(levels, [level(3), level(7)]);
}
