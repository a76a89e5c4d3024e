//! What a stranger is told, and how the bot plays until they know the rule.

use super::prelude::*;
use crate::bot::profile;
use crate::bot::settings::OnRefusal;
use crate::wire::{Capabilities, Player};

#[test]
fn the_profile_text_fits_and_covers_the_rule_the_mode_and_the_takeback() {
    let text = profile(Capabilities::FULL);
    assert!(text.chars().count() <= 400);
    assert!(["only if it is trapped", "Casual", "takeback"].iter().all(|words| text.contains(words)));
}

#[test]
fn both_rooms_are_given_the_rule_and_the_opponent_the_level() {
    let scenario = Scenario::greeted(|_| {});
    for room in [Room::Player, Room::Spectator] {
        assert!(scenario.said(room).iter().any(|line| line.contains("only if it is trapped")));
    }
    assert_eq!(scenario.times_said("Hi Alice"), 1);
    assert_eq!(scenario.times_said("level 7 of 20"), 1);
    assert_eq!(scenario.times_said("takeback"), 1);
}

#[test]
fn the_original_rules_are_taught_without_the_exceptions() {
    let mut scenario = Scenario::greeted(|settings| settings.rules = Rules::Original);
    scenario.play("e4 e5");
    assert_eq!(scenario.times_said("queen"), 0);
    assert_eq!(scenario.last_search().game.position().rules(), Rules::Original);
}

#[test]
fn an_operators_lines_are_filled_in_and_the_level_is_still_said() {
    let mut scenario = Scenario::greeted(|settings| {
        settings.chat.greeting = "{me} greets {opponent}".to_owned();
        settings.chat.goodbye = "That was level {level}".to_owned();
    });
    assert_eq!(scenario.said(Room::Player)[..2], ["TrapBot greets Alice", "I'm playing at level 7 of 20."]);
    scenario.play("e4 e5");
    scenario.opponent(GameCommand::Resign);
    assert_eq!(scenario.said(Room::Player).last().unwrap(), "That was level 7");
}

#[test]
fn no_name_makes_a_line_too_long_or_a_link() {
    for name in ["example.com", "http://x", &"W".repeat(500), "{me}", "", "ünï\ncode"] {
        let mut scenario = Scenario::idle(|_| {});
        let challenger = Some(Player { name: Some(name.to_owned()), ..player("Alice") });
        scenario.offer(Challenge { challenger, ..challenge(GAME, "Alice") });
        scenario.wait(seconds(3));
        scenario.play("e4 e5");
        scenario.opponent(GameCommand::Resign);
        let lines = scenario.said(Room::Player);
        assert!(lines[0].ends_with("of 20.") && lines.last().unwrap().ends_with('!'), "{lines:?}");
    }
}

#[test]
fn it_plays_cautiously_until_the_opponent_shows_that_they_know_the_rule() {
    let shows: [fn(&mut Scenario); 2] = [
        |scenario| scenario.say("!trapped"),
        |scenario| {
            scenario.play("exd5");
            scenario.opponent(YES);
        },
    ];
    for show in shows {
        let mut scenario = Scenario::greeted(|_| {});
        scenario.play("e4 d5");
        assert!(scenario.last_search().cautious);
        show(&mut scenario);
        scenario.play("a3");
        assert!(!scenario.last_search().cautious);

        scenario.opponent(GameCommand::Resign);
        scenario.offer(challenge("second", "Alice"));
        scenario.wait(seconds(3));
        scenario.play("a3");
        assert!(!scenario.last_search().cautious);
        assert_eq!(scenario.times_said("takeback"), 0, "the greeting is shorter too");
    }
}

#[test]
fn anonymous_players_are_not_remembered() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer(Challenge { challenger: None, ..challenge(GAME, "nobody") });
    scenario.wait(seconds(3));
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.opponent(NO);
    assert_eq!(scenario.times_said("Hi friend"), 1);
    assert!(scenario.profiles.is_empty());
}

#[test]
fn anonymous_players_are_offered_no_commands_since_they_cannot_be_heard() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer(Challenge { challenger: None, ..challenge(GAME, "nobody") });
    scenario.wait(seconds(3));
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.opponent(YES);
    assert_eq!((scenario.times_said("Thanks!"), scenario.times_said(" !")), (1, 0));
}

#[test]
fn a_bot_that_resigns_on_a_refusal_does_not_promise_ordinary_chess() {
    let mut scenario = Scenario::greeted(|settings| settings.referee.on_refusal = OnRefusal::Resign);
    scenario.say("!help");
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!((scenario.times_said("the game ends"), scenario.times_said("ordinary chess")), (1, 0));
}

#[test]
fn on_a_server_that_keeps_the_rule_nothing_is_refereed() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer(Challenge { trap_rules: Some("original".to_owned()), ..challenge(GAME, "Alice") });
    scenario.play("e4 e5");
    assert!(!scenario.last_search().cautious);
    assert_eq!(scenario.times_said("takeback"), 0);
    assert!(scenario.ask("!chess").contains("stays Trap Chess"));
    scenario.play("a3");
    assert_eq!(scenario.last_search().game.position().rules(), Rules::Original);
}

#[test]
fn a_game_set_up_as_ordinary_chess_is_never_called_trap_chess() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer(Challenge { trap_rules: Some("orthodox".to_owned()), ..challenge(GAME, "Alice") });
    for command in ["!help", "!rules", "!why", "!why e2", "!trapped", "!trap", "!chess", "!coach"] {
        assert_ne!(scenario.ask(command), "", "{command}");
    }
    assert_eq!(["Hi Alice", "Trap Chess", "trapped"].map(|words| scenario.times_said(words)), [1, 0, 0]);
}

#[test]
fn twenty_moves_without_a_forbidden_capture_show_that_they_know_the_rule() {
    for (moves, knows) in [(19, false), (20, true)] {
        let mut scenario = Scenario::greeted(|_| {});
        scenario.table().plays_for_ever = true;
        ["Nf3 Nf6", "Ng1 Ng8"].iter().cycle().take(moves).for_each(|pair| scenario.play(pair));
        scenario.opponent(GameCommand::Resign);
        assert_eq!(scenario.memory("alice").knows_rule, knows);
    }
}

#[test]
fn a_position_that_claims_what_its_board_rules_out_is_played_with_a_note() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer_position("6k1/5ppp/8/8/8/8/5PPP/3R2K1 w KQkq - 0 1", Color::White);
    scenario.play("h3 h6");
    scenario.wait(seconds(3));
    assert_eq!((scenario.line().as_str(), scenario.times_said("astl")), ("h3 h6", 1));
}
