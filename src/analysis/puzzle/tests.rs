//! Tests of the built-in puzzles, checked against the rules.

use std::collections::HashSet;
use std::sync::Arc;

use super::{AttemptResult, Puzzle, PuzzleRating, PuzzleRecord, SHIPPED, Theme, daily, entries, find, pick};
use crate::analysis::{SearchRequest, tempting_capture};
use crate::engine::{Control, Engine, Table};
use crate::rules::{Game, Position};

fn shipped() -> Vec<PuzzleRecord<'static>> {
    entries(SHIPPED).map(Result::unwrap).collect()
}

fn first(theme: Theme) -> Puzzle {
    shipped().into_iter().find(|entry| entry.theme == theme).unwrap().puzzle().unwrap()
}

#[test]
fn every_puzzles_line_is_legal_and_does_what_its_theme_says() {
    let mut ids = HashSet::new();
    for entry in shipped() {
        let (puzzle, id) = (entry.puzzle().expect(entry.id), entry.id);
        let position = puzzle.position();
        assert!(puzzle.id() == id && ids.insert(id) && entry.color() == position.side_to_move(), "{id}");
        let mut game = puzzle.game.clone();
        for &mv in &puzzle.solution {
            assert!(game.outcome().is_none() && game.position().is_legal(mv), "{id}");
            game.push(mv).unwrap();
        }
        assert!(puzzle.fits_theme() && puzzle.solution.len() % 2 == 1, "{id}");
    }
    assert!(ids.len() >= 2_000);
    for theme in Theme::all() {
        assert!(shipped().iter().filter(|entry| entry.theme == theme).count() >= 100, "{theme:?}");
    }
}

#[test]
fn a_puzzle_is_written_as_it_was_read() {
    let line = SHIPPED.lines().skip(1).find(|line| line.split(' ').count() > 5).unwrap();
    let puzzle = entries(line).next().unwrap().unwrap().puzzle().unwrap();
    assert_eq!(PuzzleRecord::write(&puzzle).as_deref(), Some(line));
    let answer = [&puzzle.solution[..puzzle.solution.len() - 1], &puzzle.alternatives[..1]].concat();
    assert_eq!(puzzle.judge(&answer), Some(AttemptResult::Solved));
}

#[test]
fn a_try_is_right_wrong_or_forbidden() {
    let puzzle = first(Theme::Mate(2));
    let (solution, position) = (&puzzle.solution, puzzle.position());
    assert_eq!(puzzle.judge(&solution[..1]), Some(AttemptResult::Right(solution[1])));
    assert_eq!((puzzle.judge(solution), puzzle.judge(&solution[..2])), (Some(AttemptResult::Solved), None));
    let mut engine = Engine::new(Arc::new(Table::new(1)));
    for wrong in position.legal_moves().into_iter().filter(|&mv| mv != solution[0]).take(4) {
        assert_eq!(puzzle.judge(&[wrong]), Some(AttemptResult::Wrong));
        let mut tried = Game::new(position.clone());
        tried.push(wrong).unwrap();
        let (reply, why) = puzzle.refute(
            &tried,
            &SearchRequest::new(tried.clone(), None, 100).answer(&mut engine, &Control::new()),
            &Control::new(),
        );
        let after = tried.position().after(reply.unwrap());
        assert!(!after.legal_moves().into_iter().any(|mv| after.after(mv).is_checkmate()), "{why:?}");
        assert!(why.text.contains(&Position::san(tried.position(), reply.unwrap())), "{why:?}");
    }

    let decoy = first(Theme::ForbiddenCapture);
    let (capture, reason) = tempting_capture(decoy.position()).unwrap();
    assert_eq!(decoy.judge(&[capture]), Some(AttemptResult::Forbidden(reason)));
}

#[test]
fn puzzles_are_picked_at_random_near_a_rating_and_one_for_each_day() {
    let rated: Vec<_> = shipped().into_iter().map(|entry| (entry, f64::from(entry.rating))).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for wanted in [900, 1600] {
        let picked: Vec<_> = (0..10).flat_map(|_| pick(rated.clone(), wanted.into(), 1, &mut rng)).collect();
        assert!(picked.iter().all(|entry| entry.rating.abs_diff(wanted) < 100), "{picked:?}");
        assert!(picked.iter().map(|entry| entry.id).collect::<HashSet<_>>().len() > 5);
    }
    let (today, tomorrow) = (daily(20_000).unwrap(), daily(20_001).unwrap());
    assert!(today.id != tomorrow.id && find(today.id).is_some() && find("?????").is_none());
}

#[test]
fn a_solvers_rating_finds_their_level() {
    let mut solver = PuzzleRating::NEWCOMER;
    for _ in 0..40 {
        let puzzle = PuzzleRating::estimated(solver.points() as u16);
        let (after, changed) = solver.after(puzzle, puzzle.rating < 1500.0);
        assert!((after.rating > solver.rating) == (changed.rating < puzzle.rating));
        solver = after;
    }
    assert!((solver.rating - 1500.0).abs() < 30.0 && !solver.is_provisional(), "{solver:?}");
}
