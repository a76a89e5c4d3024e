//! What brings a player back: their level, their record, and a lesson after each game.

use super::prelude::*;
use crate::analysis::{Lessons, Review};
use crate::bot::Difficulty;
use crate::engine::{Control, Engine};
use crate::rules::{self, Game, Position};

fn adaptive() -> Scenario {
    Scenario::greeted(|settings| settings.difficulty = Difficulty::Adaptive)
}

/// Plays a short game, which Alice loses.
fn lose(scenario: &mut Scenario) {
    scenario.play("e4 e5 a3 a6");
    scenario.opponent(GameCommand::Resign);
}

/// Plays Betza's mate, so Alice wins.
fn win(scenario: &mut Scenario) {
    scenario.play("Nc3 Nf6 Ne4 a6 Nd6");
    scenario.wait(seconds(1));
}

/// Starts another game, and returns its greeting.
fn next_game(scenario: &mut Scenario, name: &str) -> Vec<String> {
    scenario.wait(seconds(5));
    scenario.log.clear();
    scenario.offer(challenge(name, "Alice"));
    scenario.wait(seconds(4));
    scenario.said(Room::Player)
}

/// The real review of a game in which Black allows a back-rank mate, for one side.
fn lessons_for(side: rules::Color) -> Option<Lessons> {
    let start = Position::from_fen("6k1/5ppp/8/8/8/8/r4PPP/3R2K1 b", Rules::Final).unwrap();
    let (mut review, mut engine) =
        (Review::new(Game::from_uci(start, "a2a3 d1d8").unwrap(), 100), Engine::for_analysis());
    while let Some(search) = review.next_request() {
        review.record(search.answer(&mut engine, &Control::new()));
    }
    Some(Lessons::of(&review, side, &Control::new()))
}

fn reviews(scenario: &Scenario) -> Vec<String> {
    let reviewed = scenario.log.iter().filter_map(|(_, action)| match action {
        Action::Review { record, .. } => Some(record.id.to_string()),
        _ => None,
    });
    reviewed.collect()
}

#[test]
fn a_chosen_level_is_kept_within_the_operators_limits_until_level_auto() {
    let mut scenario = adaptive();
    assert!(scenario.ask("!level 9").contains("level 9 of 20, and will in our next games too"));
    lose(&mut scenario);
    scenario.reboot();
    assert!(next_game(&mut scenario, "second")[0].contains("level 9 of 20"));
    lose(&mut scenario);

    scenario.settings.challenges.max_level = Level::new(7).unwrap();
    scenario.reboot();
    assert!(next_game(&mut scenario, "third")[0].contains("level 7 of 20"));
    assert!(scenario.ask("!level auto").contains("level 3 of 20, and will adapt"));
    lose(&mut scenario);
    next_game(&mut scenario, "fourth");
    assert!(scenario.record().notes.adaptive && scenario.record().level.number() <= 3);
}

#[test]
fn a_chosen_level_lasts_one_game_under_a_fixed_difficulty_and_none_under_a_lock() {
    let mut scenario = Scenario::greeted(|_| {});
    assert_eq!(scenario.ask("!level 9"), "I'm playing at level 9 of 20.");
    lose(&mut scenario);
    assert!(!next_game(&mut scenario, "second")[0].contains("level 9"));

    let mut scenario = adaptive();
    scenario.say("!level 9");
    lose(&mut scenario);
    scenario.settings.lock_difficulty = true;
    scenario.reboot();
    assert!(next_game(&mut scenario, "second")[0].contains("level 3 of 20"));
    assert_eq!(scenario.ask("!level auto"), "My operator has switched that off.");
}

#[test]
fn a_regular_is_greeted_with_their_record_and_congratulated_only_on_a_new_best() {
    let mut scenario =
        Scenario::greeted(|settings| settings.difficulty = Difficulty::Fixed(Level::new(5).unwrap()));
    assert_eq!(scenario.ask("!stats"), "We haven't finished a game yet.");
    scenario.say("!trapped");
    win(&mut scenario);
    assert_eq!(scenario.times_said("level 5 is the highest that you've beaten"), 1);
    next_game(&mut scenario, "second");
    win(&mut scenario);
    assert_eq!(scenario.times_said("Congratulations"), 0);
    next_game(&mut scenario, "third");
    lose(&mut scenario);

    let record = "You have 2 wins, 0 draws and 1 loss against me. The highest level that you've beaten is 5.";
    assert_eq!(next_game(&mut scenario, "fourth")[1..], [format!("Welcome back! {record}")]);
    assert_eq!(scenario.ask("!stats"), record);
}

#[test]
fn raising_the_level_just_before_the_mate_beats_only_the_lower_one() {
    let mut scenario =
        Scenario::greeted(|settings| settings.difficulty = Difficulty::Fixed(Level::new(2).unwrap()));
    scenario.play("Nc3 Nf6 Ne4 a5");
    scenario.say("!level 20");
    scenario.play("Nd6");
    scenario.wait(seconds(1));
    assert_eq!(scenario.times_said("level 2 is the highest"), 1);
}

#[test]
fn a_loser_hears_where_the_game_turned_and_a_winner_the_move_that_won() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.lessons = lessons_for(rules::Color::Black);
    lose(&mut scenario);
    scenario.wait(seconds(3));
    let lesson = scenario.said(Room::Player).pop().unwrap();
    assert!(
        lesson.starts_with("The game turned at 1... Ra3: it allows mate in 1. ")
            && lesson.ends_with(" was better.")
    );
    assert_eq!(scenario.record().notes.chat.last().unwrap().text, lesson);

    scenario.lessons = lessons_for(rules::Color::White);
    next_game(&mut scenario, "second");
    win(&mut scenario);
    scenario.wait(seconds(3));
    assert_eq!(scenario.times_said("The move that won was 2. Rd8#, after my mistake 1... Ra3."), 1);
}

#[test]
fn nothing_is_said_without_a_clear_lesson_and_nothing_is_reviewed_for_a_bot_or_without_a_goodbye() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.lessons = Some(Lessons::default());
    lose(&mut scenario);
    scenario.wait(seconds(3));
    assert_eq!(
        (reviews(&scenario).len(), scenario.said(Room::Player).pop().unwrap()),
        (1, "Thanks for the game, Alice!".to_owned())
    );

    let mut scenario = Scenario::greeted(|settings| settings.chat.goodbye.clear());
    lose(&mut scenario);
    assert!(scenario.record().status.is_over() && reviews(&scenario).is_empty());

    let mut scenario = Scenario::idle(|settings| settings.challenges.bots = true);
    scenario.offer(Challenge { challenger: Some(bot_player("Twin")), ..challenge(GAME, "Twin") });
    lose(&mut scenario);
    assert!(scenario.record().status.is_over() && reviews(&scenario).is_empty());
}

#[test]
fn review_is_about_the_last_finished_game_and_is_made_once() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.lessons = lessons_for(rules::Color::Black);
    assert_eq!(scenario.ask("!review"), "We haven't finished a game yet.");
    lose(&mut scenario);
    scenario.reboot();
    next_game(&mut scenario, "second");
    for times in 1..=2 {
        scenario.say("!review");
        scenario.wait(seconds(4));
        assert_eq!((reviews(&scenario), scenario.times_said("1... Ra3")), (vec![GAME.to_owned()], times));
    }
    scenario.say("!stats");
    assert!(!scenario.memory("Alice").knows_rule);
}

#[test]
fn two_games_at_once_share_the_opponents_choices_and_results() {
    let mut scenario = Scenario::greeted(|settings| settings.challenges.max_games_per_opponent = 2);
    next_game(&mut scenario, "second");
    scenario.say("!lang de");
    lose(&mut scenario);
    scenario.game = id(GAME);
    scenario.say("!trapped");
    assert!(scenario.ask("!stats").contains("1 Niederlage"));
    assert_eq!(scenario.memory("Alice").language.as_deref(), Some("de"));
}

#[test]
fn a_remembered_level_does_not_apply_to_a_rated_game() {
    let mut scenario = Scenario::greeted(|settings| {
        settings.difficulty = Difficulty::Adaptive;
        settings.challenges.rated = true;
    });
    scenario.say("!level 9");
    lose(&mut scenario);
    scenario.offer(Challenge { rated: true, ..challenge("second", "Alice") });
    assert!(scenario.record().notes.adaptive && scenario.record().level.number() != 9);
}

#[test]
fn the_end_of_a_game_takes_at_most_two_requests_beside_the_goodbye() {
    let mut scenario = adaptive();
    scenario.lessons = lessons_for(rules::Color::White);
    win(&mut scenario);
    scenario.wait(seconds(10));
    let lines = scenario.said(Room::Player);
    let after_goodbye: Vec<_> =
        lines.iter().skip_while(|line| !line.starts_with("Thanks for the game")).skip(1).collect();
    assert!(after_goodbye.len() == 2 && after_goodbye[0].contains("Congratulations"), "{after_goodbye:?}");
}
