//! Restarts, new settings and shutting down.

use super::prelude::*;
use crate::bot::Difficulty;

fn has_exited(scene: &Scene) -> bool {
    scene.count(|action| matches!(action, Action::Exit)) == 1
}

#[test]
fn a_restart_resumes_every_game_shortest_clock_first_and_takes_no_more() {
    let mut scene = Scene::idle(|settings| settings.challenges.max_games = 10);
    let names: Vec<String> = (0..10).map(|number| format!("game{number}")).collect();
    for (name, minutes) in names.iter().zip((5..15).rev()) {
        scene.memory(name).knows_rule = true;
        scene.offer(Challenge { time_control: clock(60 * minutes, 0), ..challenge(name, name) });
        scene.play("e4 e5");
    }
    scene.wait(seconds(3));
    for name in &names {
        scene.game = id(name);
        let unheard = scene.move_of("a3");
        scene.opponent_hastily(&unheard);
    }
    scene.server.challenge(challenge("new", "Bob"));
    scene.log.clear();
    let changed = |settings: &mut Settings| {
        (settings.challenges.max_games, settings.difficulty) = (2, Difficulty::Fixed(Level::MAX));
    };
    scene.restart(settings(changed), seconds(3));
    scene.wait(seconds(5));
    assert!(scene.server.running().all(|table| table.board.len() == 4));
    assert!(scene.searches().iter().map(|search| search.0).eq(names.iter().rev().map(|name| id(name))));
    assert!(scene.searches().iter().all(|search| search.1.level == level(7)));
    assert_eq!((scene.answer("new"), scene.times_of(is_chat).len()), (None, 0));
}

#[test]
fn a_game_that_ended_while_the_bot_was_down_gets_its_result() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    scene.opponent_hastily(&GameCommand::Resign);
    scene.reboot();
    assert_eq!((scene.record().trap_result, scene.bot.status().games), (Some(Score::Win), 0));
}

#[test]
fn a_recorded_game_that_the_server_has_forgotten_is_closed() {
    let mut scene = Scene::playing(|_| {});
    scene.server.tables.clear();
    scene.reboot();
    scene.wait(seconds(10));
    assert_eq!((scene.record().status, scene.record().result()), (Status::UnknownFinish, None));
}

#[test]
fn new_settings_apply_to_new_games_only() {
    let mut scene = Scene::playing(|_| {});
    let changed = settings(|settings| {
        (settings.difficulty, settings.rules) = (Difficulty::Fixed(level(2)), Rules::Original)
    });
    scene.tell_bot(Event::Reload(Box::new(changed)));
    scene.play("e4");
    assert_eq!((scene.last_search().level, scene.record().rules), (level(7), Rules::Final));
    scene.offer(challenge("second", "Bob"));
    scene.play("e4");
    assert_eq!((scene.last_search().level, scene.record().rules), (level(2), Rules::Original));
}

#[test]
fn draining_declines_all_challenges_and_finishes_the_games() {
    let mut scene = Scene::idle(|settings| settings.challenges.max_games = 2);
    scene.thinker.effort = 3.0;
    for name in ["a", "b"] {
        scene.offer(challenge(name, name));
        scene.play("e4");
    }
    scene.server.challenge(challenge("queued", "Carol"));
    scene.wait(millis(50));
    scene.tell_bot(Event::Shutdown);
    scene.offer(challenge("new", "Dave"));
    assert_eq!(["queued", "new"].map(|name| scene.answer(name)), [Some(Err(DeclineReason::Later)); 2]);
    for name in ["a", "b"] {
        assert!(scene.bot.status().draining && !has_exited(&scene));
        scene.game = id(name);
        assert_eq!(scene.table().board.len(), 2);
        scene.opponent(GameCommand::Resign);
        assert_eq!((scene.record().status, scene.times_said("Thanks for the game")), (Status::Resign, 1));
    }
    assert!(has_exited(&scene));
}

#[test]
fn draining_ends_at_its_deadline_without_resigning() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    scene.tell_bot(Event::Shutdown);
    scene.wait(seconds(119));
    assert!(!has_exited(&scene));
    scene.wait(millis(1100));
    assert!(has_exited(&scene));
    assert_eq!(scene.commands(), []);
}

#[test]
fn a_second_signal_ends_it_at_once() {
    let mut scene = Scene::playing(|_| {});
    scene.tell_bot(Event::Shutdown);
    scene.tell_bot(Event::Shutdown);
    assert!(has_exited(&scene));
    assert_eq!(scene.bot.next_deadline(), None);
}

#[test]
fn nothing_but_a_real_time_game_delays_the_exit() {
    let mut unlimited = Scene::idle(|_| {});
    unlimited.offer(Challenge { time_control: TimeControl::Unlimited, ..challenge(GAME, "Alice") });
    let undrained = Scene::playing(|settings| settings.shutdown.drain = Duration::ZERO);
    for mut scene in [Scene::idle(|_| {}), unlimited, undrained] {
        scene.tell_bot(Event::Shutdown);
        // Time for a word to the opponent.
        scene.wait(millis(100));
        assert!(has_exited(&scene));
    }
}

#[test]
fn the_status_describes_each_game() {
    let mut scene = Scene::playing(|_| {});
    scene.play(OFFENCE);
    let games = scene.bot.games(scene.now + seconds(10));
    let [game] = games.as_slice() else { panic!("{games:?}") };
    assert_eq!((game.opponent.as_str(), game.ply, game.our_turn, game.connected), ("Alice", 3, true, true));
    assert_eq!(game.clock.unwrap().as_secs(), 289);
}
