//! Adaptive difficulty: the level chosen for each opponent.

use super::prelude::*;
use crate::bot::adaptive::{AdaptiveResult, MoveQuality, expected_score, next_level};
use crate::bot::{Difficulty, OpponentProfile};

/// Simulates one game against an opponent of level `strength`, with the result drawn from the levels' measured
/// Elo.
fn play_simulated(memory: &mut OpponentProfile, strength: Level, random: &mut fastrand::Rng) -> Score {
    let (level, color) = (memory.level(), if random.bool() { Color::White } else { Color::Black });
    let score =
        if random.f64() < expected_score(level, Some(color), strength) { Score::Win } else { Score::Loss };
    memory.add_result(level, color, score, MoveQuality::default());
    score
}

fn adaptive() -> Scenario {
    Scenario::idle(|settings| settings.difficulty = Difficulty::Adaptive)
}

/// Plays a game in which Alice mates the bot, and returns the level of that game.
fn lose(scenario: &mut Scenario, challenge: Challenge, chat: &str) -> Level {
    scenario.offer(challenge);
    scenario.say(chat);
    scenario.play("e4 f6 d4 g5 Qh5");
    assert_eq!(scenario.record().result(), Some(Score::Loss));
    scenario.record().level
}

#[test]
fn ten_games_bring_it_within_two_levels_in_four_runs_of_five() {
    const RUNS: u64 = 500;
    for strength in [3, 10, 16] {
        let is_close = |&seed: &u64| {
            let (mut memory, mut random) = (OpponentProfile::default(), fastrand::Rng::with_seed(seed));
            for _ in 0..10 {
                play_simulated(&mut memory, level(strength), &mut random);
            }
            memory.level().number().abs_diff(strength) <= 2
        };
        let close = (0..RUNS).filter(is_close).count() as u64;
        println!("level {strength}: within two levels in {close} of {RUNS} runs");
        assert!(close * 5 >= RUNS * 4, "level {strength}: {close} of {RUNS}");
    }
}

#[test]
fn the_score_evens_out_follows_a_learner_and_the_memory_stays_small() {
    let (mut memory, mut random) = (OpponentProfile::default(), fastrand::Rng::with_seed(1));
    for strength in [5, 9] {
        let wins = (0..400)
            .filter(|_| play_simulated(&mut memory, level(strength), &mut random) == Score::Win)
            .count();
        assert!((160..=240).contains(&wins), "{wins} of 400 against level {strength}");
    }
    assert_eq!(memory.results.len(), 30);
}

#[test]
fn good_moves_raise_it_further_than_a_bare_win_but_never_after_a_loss() {
    let next = |score, errors| {
        let mut memory = OpponentProfile::default();
        memory.add_result(level(3), Color::Black, score, MoveQuality { moves: 25, errors });
        memory.level().number()
    };
    assert!((4..=6).contains(&next(Score::Loss, 370)) && (10..=13).contains(&next(Score::Loss, 160)));
    assert_eq!(next(Score::Win, 160), 3);
}

#[test]
fn a_newcomers_moves_are_judged_and_remembered_with_the_result() {
    let mut scenario = adaptive();
    scenario.offer(challenge(GAME, "Alice"));
    scenario.play("a3 a6 b3 b6 h3 a5 e4 f6 d4 g5 Qh5");
    assert_eq!(scenario.memory("alice").results[0].quality.moves, 3);
    assert_eq!(scenario.memory("alice").results[0].color, Some(Color::Black));
}

#[test]
fn the_same_results_count_for_more_if_the_opponent_had_black() {
    let next = |number, scores: &[Score], color| {
        let played = |&score| AdaptiveResult { level: number, score, quality: MoveQuality::default(), color };
        next_level(&scores.iter().map(played).collect::<Vec<_>>())
    };
    let mut told_apart = 0;
    for (number, losses) in (1..=20).flat_map(|number| (1..=5).map(move |losses| (number, losses))) {
        let scores = [vec![Score::Win; 2], vec![Score::Loss; losses]].concat();
        let levels = [Some(Color::Black), None, Some(Color::White)].map(|ours| next(number, &scores, ours));
        assert!(levels.map(Level::number).is_sorted(), "level {number}: {levels:?}");
        told_apart += usize::from(levels[0] != levels[2]);
    }
    assert!(told_apart >= 10, "{told_apart}");
}

#[test]
fn results_stored_without_a_colour_are_read_and_kept_as_they_are() {
    let stored = r#"{"level":7,"score":"loss","quality":{"moves":9,"errors":80}}"#;
    let played: AdaptiveResult = serde_json::from_str(stored).unwrap();
    assert_eq!((played.color, serde_json::to_string(&played).unwrap().as_str()), (None, stored));
}

#[test]
fn it_is_the_default_starts_low_and_rises_for_that_opponent_alone() {
    assert_eq!(Settings::default().difficulty, Difficulty::Adaptive);
    let mut scenario = adaptive();
    assert_eq!(lose(&mut scenario, challenge("a", "Alice"), "hello"), level(3));
    assert_eq!(scenario.times_said("Next time I'll play at level 7"), 1);
    scenario.reboot();
    assert_eq!(lose(&mut scenario, challenge("b", "Alice"), "hello"), level(7));
    assert_eq!(scenario.times_said("level 7 of 20"), 1);
    assert_eq!(lose(&mut scenario, challenge("c", "Bob"), "hello"), level(3));
}

#[test]
fn only_trap_chess_results_at_its_own_levels_count() {
    let mut scenario = adaptive();
    assert_eq!(lose(&mut scenario, challenge("a", "Alice"), "!chess"), level(3));
    assert_eq!(lose(&mut scenario, challenge("b", "Alice"), "!level 9"), level(9));
    assert_eq!(
        lose(&mut scenario, Challenge { trap_level: Some(1), ..challenge("c", "Alice") }, "hello"),
        level(1)
    );
    assert_eq!(scenario.memory("alice").results, []);
}

#[test]
fn it_keeps_to_the_operators_limits() {
    let mut scenario = Scenario::idle(|settings| {
        settings.difficulty = Difficulty::Adaptive;
        settings.challenges.min_level = level(6);
    });
    assert_eq!(lose(&mut scenario, challenge(GAME, "Alice"), "hello"), level(6));
}

#[test]
fn a_move_taken_from_a_hint_is_not_judged_and_a_win_made_of_them_does_not_count() {
    for (hinted, judged) in [(&["e4"][..], Some(2)), (&["a3", "b3", "e4"], None)] {
        let mut scenario = adaptive();
        scenario.offer(challenge(GAME, "Alice"));
        for pair in ["a3 a6", "b3 b6", "h3 a5", "e4 f6", "d4 g5", "Qh5"] {
            // Every move has a hint, and the others are not followed.
            let followed = hinted.iter().find(|san| pair.starts_with(**san));
            scenario.engine.plan.push_back((*followed.unwrap_or(&"Nf3")).to_owned());
            scenario.ask("!hint");
            scenario.play(pair);
        }
        assert_eq!(scenario.record().result(), Some(Score::Loss));
        assert_eq!(scenario.memory("alice").results.first().map(|played| played.quality.moves), judged);
    }
}

#[test]
fn the_servers_own_hints_count_likewise_unless_they_came_too_late() {
    for (lateness, results) in [(0, 0), (2, 1)] {
        let mut scenario = adaptive();
        scenario.offer(challenge(GAME, "Alice"));
        for (turn, (pair, uci)) in
            [("e4 f6", "e2e4"), ("d4 g5", "d2d4"), ("Qh5", "d1h5")].into_iter().enumerate()
        {
            let ply = (2 * turn).saturating_sub(lateness);
            scenario.table().lines.push(GameEvent::TrapHint { ply, uci: uci.to_owned() });
            scenario.play(pair);
        }
        assert_eq!(
            (scenario.record().result(), scenario.memory("alice").results.len()),
            (Some(Score::Loss), results)
        );
    }
}
