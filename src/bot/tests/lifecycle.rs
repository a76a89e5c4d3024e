//! Restarts, new settings and shutting down.

use super::prelude::*;
use crate::bot::Difficulty;

fn has_exited(scenario: &Scenario) -> bool {
    scenario.count(|action| matches!(action, Action::Exit)) == 1
}

#[test]
fn a_restart_resumes_every_game_shortest_clock_first_and_takes_no_more() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.max_games = 10);
    let names: Vec<String> = (0..10).map(|number| format!("game{number}")).collect();
    for (name, minutes) in names.iter().zip((5..15).rev()) {
        scenario.memory(name).knows_rule = true;
        scenario.offer(Challenge { time_control: clock(60 * minutes, 0), ..challenge(name, name) });
        scenario.play("e4 e5");
    }
    scenario.wait(seconds(3));
    for name in &names {
        scenario.game = id(name);
        let unheard = scenario.move_of("a3");
        scenario.opponent_instantly(&unheard);
    }
    scenario.server.challenge(challenge("new", "Bob"));
    scenario.log.clear();
    let changed = |settings: &mut Settings| {
        settings.challenges.max_games = 2;
        settings.difficulty = Difficulty::Fixed(Level::MAX);
    };
    scenario.restart(settings(changed), seconds(3));
    scenario.wait(seconds(5));
    assert!(scenario.server.running().all(|table| table.board.len() == 4));
    assert!(scenario.searches().iter().map(|search| search.0).eq(names.iter().rev().map(|name| id(name))));
    assert!(scenario.searches().iter().all(|search| search.1.level == level(7)));
    assert_eq!((scenario.answer("new"), scenario.times_of(is_chat).len()), (None, 0));
}

#[test]
fn a_game_that_ended_while_the_bot_was_down_gets_its_result() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    scenario.opponent_instantly(&GameCommand::Resign);
    scenario.reboot();
    assert_eq!((scenario.record().trap_result, scenario.bot.status().games), (Some(Score::Win), 0));
}

#[test]
fn a_recorded_game_that_the_server_has_forgotten_is_closed() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.server.tables.clear();
    scenario.reboot();
    scenario.wait(seconds(10));
    assert_eq!((scenario.record().status, scenario.record().result()), (Status::UnknownFinish, None));
}

#[test]
fn new_settings_apply_to_new_games_only() {
    let mut scenario = Scenario::playing(|_| {});
    let changed = settings(|settings| {
        settings.difficulty = Difficulty::Fixed(level(2));
        settings.rules = Rules::Original;
    });
    scenario.tell_bot(Event::Reload(Box::new(changed)));
    scenario.play("e4");
    assert_eq!((scenario.last_search().level, scenario.record().rules), (level(7), Rules::Final));
    scenario.offer(challenge("second", "Bob"));
    scenario.play("e4");
    assert_eq!((scenario.last_search().level, scenario.record().rules), (level(2), Rules::Original));
}

#[test]
fn draining_declines_all_challenges_and_finishes_the_games() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.max_games = 2);
    scenario.engine.effort = 3.0;
    for name in ["a", "b"] {
        scenario.offer(challenge(name, name));
        scenario.play("e4");
    }
    scenario.server.challenge(challenge("queued", "Carol"));
    scenario.wait(millis(50));
    scenario.tell_bot(Event::Shutdown);
    scenario.offer(challenge("new", "Dave"));
    assert_eq!(["queued", "new"].map(|name| scenario.answer(name)), [Some(Err(DeclineReason::Later)); 2]);
    for name in ["a", "b"] {
        assert!(scenario.bot.status().draining && !has_exited(&scenario));
        scenario.game = id(name);
        assert_eq!(scenario.table().board.len(), 2);
        scenario.opponent(GameCommand::Resign);
        assert_eq!(
            (scenario.record().status, scenario.times_said("Thanks for the game")),
            (Status::Resign, 1)
        );
    }
    assert!(has_exited(&scenario));
}

#[test]
fn draining_ends_at_its_deadline_without_resigning() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    scenario.tell_bot(Event::Shutdown);
    scenario.wait(seconds(119));
    assert!(!has_exited(&scenario));
    scenario.wait(millis(1100));
    assert!(has_exited(&scenario));
    assert_eq!(scenario.commands(), []);
}

#[test]
fn a_second_signal_ends_it_at_once() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.tell_bot(Event::Shutdown);
    scenario.tell_bot(Event::Shutdown);
    assert!(has_exited(&scenario));
    assert_eq!(scenario.bot.next_deadline(), None);
}

#[test]
fn nothing_but_a_real_time_game_delays_the_exit() {
    let mut unlimited = Scenario::idle(|_| {});
    unlimited.offer(Challenge { time_control: TimeControl::Unlimited, ..challenge(GAME, "Alice") });
    let undrained = Scenario::playing(|settings| settings.shutdown.drain = Duration::ZERO);
    for mut scenario in [Scenario::idle(|_| {}), unlimited, undrained] {
        scenario.tell_bot(Event::Shutdown);
        // Give the bot time to tell the opponent.
        scenario.wait(millis(100));
        assert!(has_exited(&scenario));
    }
}

#[test]
fn the_status_describes_each_game() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play(FORBIDDEN_CAPTURE);
    let games = scenario.bot.games(scenario.now + seconds(10));
    let [game] = games.as_slice() else { panic!("{games:?}") };
    assert_eq!((game.opponent.as_str(), game.ply, game.our_turn, game.connected), ("Alice", 3, true, true));
    assert_eq!(game.clock.unwrap().as_secs(), 289);
}
