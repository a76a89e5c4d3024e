use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

use super::{
    Adjudication, Contestant, ContestantKind, GameEnding, GameResult, Match, MatchScore, MoveStats,
    OpeningSettings, Sprt, SprtDecision, TimeControl,
};
use crate::engine::Score;
use crate::lab::analyst::AnalysisEngine;
use crate::rules::{Color, Position, Rules};

fn tally(pairs: [u32; 5]) -> MatchScore {
    use GameResult::{Draw, Loss, Win};
    let mut tally = MatchScore::default();
    for (pair, count) in
        [[Loss, Loss], [Loss, Draw], [Win, Loss], [Draw, Win], [Win, Win]].into_iter().zip(pairs)
    {
        (0..count).for_each(|_| tally.add(pair));
    }
    tally
}

#[test]
fn elo_follows_the_logistic_curve_and_its_error_the_pairs() {
    // The pairs score 0.75 on average with a deviation of 0.25, so the mean's error is 0.0025.
    let elo = tally([0, 0, 5_000, 0, 5_000]).elo();
    assert!((elo.difference - 190.85).abs() < 0.01, "{elo:?}");
    assert!((elo.error - 4.54).abs() < 0.01, "{elo:?}");
}

#[test]
fn a_clean_sweep_has_a_finite_rating_and_a_wide_error() {
    let elo = tally([0, 0, 0, 0, 30]).elo();
    assert!(elo.difference.is_finite() && elo.difference > 700.0 && elo.error > 200.0, "{elo:?}");
}

#[test]
fn the_likelihood_ratio_agrees_with_the_normal_approximation_on_a_large_sample() {
    let sample = tally([100, 400, 1_000, 450, 130]);
    let (mean, variance, high) = (0.513_221, 0.053_010, 0.514_387);
    let expected = 2_080.0 * (high - 0.5) * (2.0 * mean - 0.5 - high) / (2.0 * variance);
    let ratio = "0,10".parse::<Sprt>().unwrap().log_likelihood_ratio(&sample);
    assert!((ratio - expected).abs() < 0.1, "{ratio} against {expected}");
}

#[test]
fn the_sequential_test_waits_for_evidence() {
    let sprt: Sprt = "0,20".parse().unwrap();
    assert_eq!(sprt.decision(&MatchScore::default()), None);
    assert_eq!(sprt.decision(&tally([0, 0, 0, 0, 5])), None);
    assert_eq!(sprt.decision(&tally([10, 30, 100, 60, 40])), Some(SprtDecision::Passed));
    assert_eq!(sprt.decision(&tally([40, 60, 100, 30, 10])), Some(SprtDecision::Failed));
    assert!(["20,0", "5", "nan,1"].iter().all(|text| text.parse::<Sprt>().is_err()));
}

#[test]
fn a_seed_gives_the_same_games_on_any_number_of_threads() {
    let games = |seed, threads| {
        let mut games = Vec::new();
        let contest = Match::new([Contestant::random(), Contestant::random()], seed);
        let collect = |pair: super::GamePair| {
            assert_eq!(pair.0[0].game.moves()[..4], pair.0[1].game.moves()[..4]);
            games.extend(pair.0.map(|record| record.game.uci()));
            ControlFlow::Continue(())
        };
        contest.run(0..4, NonZeroUsize::new(threads).unwrap(), collect).unwrap();
        games
    };
    assert_eq!(games(1, 1), games(1, 3));
    assert_ne!(games(1, 1), games(2, 1));
}

#[test]
fn level_openings_are_level() {
    let (mut analyst, mut rng) = (AnalysisEngine::default(), fastrand::Rng::with_seed(1));
    let openings = OpeningSettings { plies: 3, level_within: Some(80) };
    let game = openings.draw(&Position::start(Rules::Final), &mut analyst, &mut rng);
    assert_eq!(game.len(), 3);
    assert!(analyst.centipawns(&game, 5_000).abs() <= 80);
}

#[test]
fn adjudication_needs_both_players_to_agree() {
    let judge = |white: i32, black: Option<i32>, plies: usize| {
        let stats = |by, score: Option<i32>| MoveStats {
            by,
            score: score.map(Score::Centipawns),
            nodes: 0,
            time: Duration::ZERO,
        };
        let move_stats = [stats(Color::White, Some(white)), stats(Color::Black, black)].repeat(plies / 2);
        Adjudication { winning_lead: 500 }.judge(&move_stats)
    };
    assert_eq!(judge(-600, Some(500), 6), Some(GameEnding::Adjudicated { winner: Some(Color::Black) }));
    assert_eq!(judge(-600, Some(500), 4), None);
    assert_eq!(judge(600, Some(0), 100), None);
    assert_eq!(judge(600, None, 100), None);
    assert_eq!(judge(5, Some(0), 40), None);
    assert_eq!(judge(5, Some(0), 100), Some(GameEnding::Adjudicated { winner: None }));
}

#[test]
fn players_and_clocks_are_read_from_text() {
    let ContestantKind::Uci { command, .. } = "'my engine' uci".parse::<Contestant>().unwrap().kind else {
        panic!()
    };
    assert_eq!(command, ["my engine", "uci"]);
    assert_eq!("Level:Club".parse::<Contestant>().unwrap().name, "level:11");
    assert!(["", "level:0", "'open"].iter().all(|text| text.parse::<Contestant>().is_err()));
    assert_eq!("10+0.1".parse::<TimeControl>().unwrap().increment, Duration::from_millis(100));
    assert!(["-1", "1e30", "nan", "1+"].iter().all(|text| text.parse::<TimeControl>().is_err()));
}
