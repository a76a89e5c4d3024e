//! How level 20 uses the opening book.

use std::collections::HashSet;
use std::time::Duration;

use trapchess::engine::{Budget, Control};
use trapchess::rules::Rules;

use crate::{chosen, engine, game, request, think};

/// For each position after one to three plies, the moves that lead to it and those within 0.3 pawns of the best.
fn early_lines() -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    let lines = include_str!("../../src/engine/book.txt").lines().map(|line| {
        let (path, listed) = line[16..].split_once(": ").unwrap();
        let scored: Vec<_> = listed.split(", ").map(|choice| choice.split_once(' ').unwrap()).collect();
        let score = |choice: &(&str, &str)| choice.1.parse::<i32>().unwrap();
        let sound = scored.iter().filter(|choice| score(choice) >= score(&scored[0]) - 30);
        (path.trim(), sound.map(|choice| choice.0).collect())
    });
    lines.filter(|(path, _)| !path.is_empty() && path.split(' ').count() <= 3)
}

#[test]
fn full_strength_avoids_the_bad_replies_to_the_queens_knight_however_short_its_search() {
    let (game, mut engine) = (game("startpos", Rules::Final, "Nc3"), engine());
    for seed in 0..40 {
        let request = request(&game, |r| (r.seed, r.depth) = (Some(seed), Some(3)));
        let reply = game.position().san(engine.think(&request, &Control::new(), |_| {}).best_move().unwrap());
        assert!(!["g6", "e6", "Nf6"].contains(&reply.as_str()), "{reply}");
    }
}

#[test]
fn a_hundred_seeds_open_in_at_least_thirty_ways() {
    let mut engine = engine();
    let opening = |seed| {
        let mut game = game("startpos", Rules::Final, "");
        while game.len() < 4 {
            let request = request(&game, |r| (r.seed, r.depth) = (Some(seed), Some(1)));
            game.push(engine.think(&request, &Control::new(), |_| {}).best_move().unwrap()).unwrap();
        }
        game.uci()
    };
    let openings: HashSet<String> = (0..100).map(opening).collect();
    assert!(openings.len() >= 30, "{openings:?}");
}

#[test]
fn the_books_only_move_is_still_searched_and_search_moves_override_it() {
    let (path, sound) = early_lines().find(|(_, sound)| sound.len() == 1).unwrap();
    let game = game("startpos", Rules::Final, path);
    let (position, limits) = (game.position(), (Some(Budget::fixed(Duration::from_secs(3_600))), Some(4)));
    let report = think(&game, |r| (r.budget, r.depth) = limits);
    assert_eq!((position.san(report.best_move().unwrap()).as_str(), report.depth), (sound[0], 4));
    let other = position.legal_moves().into_iter().find(|&mv| position.san(mv) != sound[0]).unwrap();
    assert_eq!(
        chosen(&game, |r| ((r.budget, r.depth), r.search_moves) = (limits, vec![other])),
        position.san(other)
    );
}

#[test]
fn the_book_holds_a_thousand_positions() {
    assert!(include_str!("../../src/engine/book.txt").lines().count() >= 1_000);
}
