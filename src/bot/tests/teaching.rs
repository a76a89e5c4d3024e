//! What a stranger is told, and how the bot plays until they know the rule.

use super::prelude::*;
use crate::bot::settings::OnRefusal;
use crate::bot::{phrases, profile};
use crate::wire::{CHAT_LIMIT, Capabilities, Player};

#[test]
fn the_profile_text_fits_and_covers_the_rule_the_mode_and_the_takeback() {
    let text = profile(Capabilities::FULL);
    assert!(text.chars().count() <= 400);
    assert!(["only if it is trapped", "Casual", "takeback"].iter().all(|words| text.contains(words)));
}

#[test]
fn both_rooms_are_given_the_rule_and_the_opponent_the_level() {
    let scene = Scene::greeted(|_| {});
    for room in [Room::Player, Room::Spectator] {
        assert!(scene.said(room).iter().any(|line| line.contains("only if it is trapped")));
    }
    assert_eq!(scene.times_said("Hi Alice"), 1);
    assert_eq!(scene.times_said("level 7 of 20"), 1);
    assert_eq!(scene.times_said("takeback"), 1);
}

#[test]
fn the_original_rules_are_taught_without_the_exceptions() {
    let mut scene = Scene::greeted(|settings| settings.rules = Rules::Original);
    scene.play("e4 e5");
    assert_eq!(scene.times_said("queen"), 0);
    assert_eq!(scene.last_search().game.position().rules(), Rules::Original);
}

#[test]
fn an_operators_lines_are_filled_in_and_the_level_is_still_said() {
    let mut scene = Scene::greeted(|settings| {
        settings.chat.greeting = "{me} greets {opponent}".to_owned();
        settings.chat.goodbye = "That was level {level}".to_owned();
    });
    assert_eq!(scene.said(Room::Player)[..2], ["TrapBot greets Alice", "I'm playing at level 7 of 20."]);
    scene.play("e4 e5");
    scene.opponent(GameCommand::Resign);
    assert_eq!(scene.said(Room::Player).last().unwrap(), "That was level 7");
}

#[test]
fn no_name_makes_a_line_too_long_or_a_link() {
    for name in ["example.com", "http://x", &"W".repeat(500), "{me}", "", "ünï\ncode"] {
        let mut scene = Scene::idle(|_| {});
        let challenger = Some(Player { name: Some(name.to_owned()), ..player("Alice") });
        scene.offer(Challenge { challenger, ..challenge(GAME, "Alice") });
        scene.wait(seconds(3));
        scene.play("e4 e5");
        scene.opponent(GameCommand::Resign);
        let lines = scene.said(Room::Player);
        assert!(lines[0].ends_with("of 20.") && lines.last().unwrap().ends_with('!'), "{lines:?}");
    }
}

#[test]
fn every_fixed_line_fits() {
    let source = include_str!("../phrases.rs").replace("\\\n    ", "");
    let constants = source.split("pub(super) const ").skip(1);
    let lines: Vec<&str> = constants.filter_map(|constant| constant.split('"').nth(1)).collect();
    assert!(lines.len() > 25);
    for line in lines {
        assert!(line.chars().count() < CHAT_LIMIT && !phrases::has_link(line), "{line}");
    }
}

#[test]
fn it_plays_cautiously_until_the_opponent_shows_that_they_know_the_rule() {
    let shows: [fn(&mut Scene); 2] = [
        |scene| scene.say("!trapped"),
        |scene| {
            scene.play("exd5");
            scene.opponent(YES);
        },
    ];
    for show in shows {
        let mut scene = Scene::greeted(|_| {});
        scene.play("e4 d5");
        assert!(scene.last_search().cautious);
        show(&mut scene);
        scene.play("a3");
        assert!(!scene.last_search().cautious);

        scene.opponent(GameCommand::Resign);
        scene.offer(challenge("second", "Alice"));
        scene.wait(seconds(3));
        scene.play("a3");
        assert!(!scene.last_search().cautious);
        assert_eq!(scene.times_said("takeback"), 0, "the greeting is shorter too");
    }
}

#[test]
fn anonymous_players_are_not_remembered() {
    let mut scene = Scene::idle(|_| {});
    scene.offer(Challenge { challenger: None, ..challenge(GAME, "nobody") });
    scene.wait(seconds(3));
    scene.play(OFFENCE);
    scene.opponent(NO);
    assert_eq!(scene.times_said("Hi friend"), 1);
    assert!(scene.memories.is_empty());
}

#[test]
fn anonymous_players_are_offered_no_commands_since_they_cannot_be_heard() {
    let mut scene = Scene::idle(|_| {});
    scene.offer(Challenge { challenger: None, ..challenge(GAME, "nobody") });
    scene.wait(seconds(3));
    scene.play(OFFENCE);
    scene.opponent(YES);
    assert_eq!((scene.times_said("Thanks!"), scene.times_said(" !")), (1, 0));
}

#[test]
fn a_bot_that_resigns_on_a_refusal_does_not_promise_ordinary_chess() {
    let mut scene = Scene::greeted(|settings| settings.referee.on_refusal = OnRefusal::Resign);
    scene.say("!help");
    scene.play(OFFENCE);
    assert_eq!((scene.times_said("the game ends"), scene.times_said("ordinary chess")), (1, 0));
}

#[test]
fn on_a_server_that_keeps_the_rule_nothing_is_refereed() {
    let mut scene = Scene::idle(|_| {});
    scene.offer(Challenge { trap_rules: Some("original".to_owned()), ..challenge(GAME, "Alice") });
    scene.play("e4 e5");
    assert!(!scene.last_search().cautious);
    assert_eq!(scene.times_said("takeback"), 0);
    assert!(scene.ask("!chess").contains("stays Trap Chess"));
    scene.play("a3");
    assert_eq!(scene.last_search().game.position().rules(), Rules::Original);
}

#[test]
fn a_game_set_up_as_ordinary_chess_is_never_called_trap_chess() {
    let mut scene = Scene::idle(|_| {});
    scene.offer(Challenge { trap_rules: Some("orthodox".to_owned()), ..challenge(GAME, "Alice") });
    for command in ["!help", "!rules", "!why", "!why e2", "!trapped", "!trap", "!chess", "!coach"] {
        assert_ne!(scene.ask(command), "", "{command}");
    }
    assert_eq!(["Hi Alice", "Trap Chess", "trapped"].map(|words| scene.times_said(words)), [1, 0, 0]);
}

#[test]
fn twenty_moves_without_a_forbidden_capture_show_that_they_know_the_rule() {
    for (moves, knows) in [(19, false), (20, true)] {
        let mut scene = Scene::greeted(|_| {});
        scene.table().plays_for_ever = true;
        ["Nf3 Nf6", "Ng1 Ng8"].iter().cycle().take(moves).for_each(|pair| scene.play(pair));
        scene.opponent(GameCommand::Resign);
        assert_eq!(scene.memory("alice").knows_rule, knows);
    }
}

#[test]
fn a_position_that_claims_what_its_board_rules_out_is_played_with_a_note() {
    let mut scene = Scene::idle(|_| {});
    scene.offer_position("6k1/5ppp/8/8/8/8/5PPP/3R2K1 w KQkq - 0 1", Color::White);
    scene.play("h3 h6");
    scene.wait(seconds(3));
    assert_eq!((scene.line().as_str(), scene.times_said("astl")), ("h3 h6", 1));
}
