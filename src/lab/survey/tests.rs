use std::time::Duration;

use fastrand::Rng;

use super::games::GameStats;
use super::{Statistics, regression, values};
use crate::engine::Score;
use crate::lab::matches::{GameEnding, GameRecord, GameResult, MoveStats};
use crate::rules::{Color, Game, Piece, Position, Rules};

#[test]
fn the_regression_recovers_known_values() {
    let (mut rng, truth) = (Rng::with_seed(1), [60.0, 250.0, -30.0]);
    let mut game = || {
        let inputs = [rng.i8(-2..=2).into(), rng.i8(-1..=1).into(), 1.0];
        let elo: f64 = inputs.iter().zip(truth).map(|(input, worth)| input * worth).sum();
        (inputs, f64::from(rng.f64() < 1.0 / (1.0 + 10_f64.powf(-elo / 400.0))))
    };
    let samples: Vec<_> = (0..3_000).map(|_| game()).collect();
    for (found, truth) in regression::fit(&samples).into_iter().zip(truth) {
        assert!(
            (found.difference - truth).abs() < 1.5 * found.error && found.error < 25.0,
            "{found} for {truth}"
        );
    }
}

#[test]
fn the_regression_stays_finite_on_too_little_evidence() {
    let fitted = regression::fit(&[([1.0, 0.0], 1.0), ([-1.0, 0.0], 0.0)]);
    assert!(fitted.iter().all(|elo| elo.difference.is_finite() && elo.error > 500.0), "{fitted:?}");
}

#[test]
fn odds_are_given_in_every_kind_of_piece() {
    let mut rng = Rng::with_seed(1);
    let starts: Vec<Position> = (0..100).map(|_| values::start_at_odds(Rules::Final, &mut rng)).collect();
    for piece in values::PIECES {
        let count = |start: &Position, color| (start.pieces(piece) & start.side(color)).len();
        assert!(
            starts.iter().any(|start| count(start, Color::White) != count(start, Color::Black)),
            "{piece}"
        );
    }
    assert!(starts.iter().all(|start| start.pieces(Piece::King).len() == 2));
}

#[test]
fn a_game_is_measured_from_its_last_level_position() {
    let mut game = Game::new(Position::start(Rules::Final));
    game.push_line("Nc3 Nf6 Ne4 a6 Nd6").unwrap();
    let stats = |by, score| MoveStats { by, score: Some(score), nodes: 0, time: Duration::ZERO };
    let move_stats = vec![stats(Color::Black, Score::Centipawns(-20)), stats(Color::White, Score::Mate(1))];
    let ending = GameEnding::OnTheBoard(game.outcome().unwrap());
    let mut statistics = Statistics::default();
    statistics.add(&GameRecord { names: Default::default(), game, move_stats, ending });

    let stats =
        GameStats { white: GameResult::Win, plies: 5, captures: 0, plies_from_level_to_mate: Some(2) };
    assert_eq!(statistics.games, [stats]);
    assert_eq!(statistics.by_first_move["Nc3"], [GameResult::Win]);
    assert!(matches!(statistics.fatal_shares[..], [share] if share > 0.5 && share < 1.0), "{statistics:?}");
}
