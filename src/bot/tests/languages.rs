//! The bot's languages: the operator's default, and each opponent's choice.

use super::prelude::*;
use crate::bot::Language;
use crate::wire::Player;

#[test]
fn lang_repeats_the_rule_is_remembered_and_does_not_count_as_knowing_it() {
    let mut scenario = Scenario::greeted(|_| {});
    assert!(scenario.ask("!lang xx").contains(&Language::codes()));
    assert!(scenario.ask("!lang ES").starts_with("La regla: "));
    assert!(!scenario.memory("Alice").knows_rule);
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(scenario.times_said("el peón de d5 no estaba atrapado: podía ir a d4"), 1);
    scenario.opponent(GameCommand::Resign);

    scenario.reboot();
    scenario.log.clear();
    scenario.offer(challenge("second", "Alice"));
    scenario.wait(seconds(4));
    assert!(scenario.said(Room::Player)[0].starts_with("¡Hola, Alice!"));
    assert!(scenario.said(Room::Spectator)[0].starts_with("This is Trap Chess"));
    assert_eq!(scenario.times_said("!lang"), 0);
}

#[test]
fn a_newcomer_is_offered_the_other_languages_within_five_lines() {
    for language in Language::all() {
        let mut scenario = Scenario::playing(|settings| settings.chat.language = language);
        scenario.wait(seconds(4));
        let lines = scenario.said(Room::Player);
        let is_offered =
            |other: Language| lines.last().unwrap().contains(&format!("{}: !lang {other}", other.name()));
        assert!(
            lines.len() <= 5 && Language::all().all(|other| is_offered(other) != (other == language)),
            "{lines:?}"
        );
    }
}

#[test]
fn an_anonymous_player_is_offered_no_commands_and_the_operators_greeting_wins() {
    let mut scenario = Scenario::idle(|settings| {
        settings.chat.language = "de".parse().unwrap();
        settings.chat.greeting = "Servus {opponent}, Stufe {level}".to_owned();
    });
    scenario.offer(Challenge { challenger: None::<Player>, ..challenge(GAME, "Alice") });
    scenario.wait(seconds(4));
    let lines = scenario.said(Room::Player);
    assert!(lines[0].starts_with("Servus Gast") && lines[1].starts_with("Die Regel"), "{lines:?}");
    assert_eq!(scenario.times_said("!lang"), 0);
}

/// Prints a refereed game in each language, for a translator to read.
#[test]
fn a_whole_refereed_game_is_in_one_language() {
    for language in Language::all() {
        let mut scenario = Scenario::playing(|settings| settings.chat.language = language);
        scenario.wait(seconds(4));
        scenario.play(FORBIDDEN_CAPTURE);
        scenario.opponent(YES);
        for command in ["!help", "!why", "!why a1", "!why g1", "!trapped", "!level 9", "!eval", "!stats"] {
            scenario.say(command);
            scenario.wait(seconds(3));
        }
        scenario.play("exd5");
        scenario.opponent(GameCommand::Resign);
        let chat = scenario.said(Room::Player).join("\n");
        println!("== {language}\n{chat}");
        let has_english = [" the ", " you ", " is "].iter().any(|word| chat.contains(word));
        assert!(chat.lines().count() > 20 && has_english == (language == Language::ENGLISH), "{chat}");
    }
}
