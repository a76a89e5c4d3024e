//! What the full engine must be able to do.

use trapchess::engine::{Control, Score, fallback};
use trapchess::rules::{Color, Outcome, Rules};

use crate::{chosen, engine, game, request, think};

#[test]
fn finds_every_listed_mate_within_100_000_nodes() {
    let mut engine = engine();
    let rows: Vec<Vec<&str>> = include_str!("../rules/data/mates.tsv")
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect())
        .collect();
    assert_eq!(rows.len(), 100);
    for row in rows {
        let (game, moves) = (game(row[0], Rules::Final, ""), row[1].parse().unwrap());
        engine.reset();
        let request = request(&game, |r| (r.nodes, r.mate) = (Some(100_000), Some(moves)));
        let report = engine.think(&request, &Control::new(), |_| {});
        assert_eq!(report.score(), Some(Score::Mate(moves as i32)), "{}", row[0]);
        assert!(row[2].contains(&game.position().uci(report.best_move().unwrap())), "{}", row[0]);
    }
}

#[test]
fn the_leaves_of_the_search_see_a_promotion_to_a_knight_on_an_attacked_square() {
    // After a waiting move, b8=N is mate: the rook may not take a knight that has an escape.
    let game = game("3r4/1P1k4/3p4/7p/8/8/8/2R1R1K1 b", Rules::Final, "");
    let waiting = game.position().parse_move("h4").unwrap();
    let report = think(&game, |r| (r.depth, r.search_moves) = (Some(1), vec![waiting]));
    assert_eq!(report.score(), Some(Score::Mate(-1)));
}

#[test]
fn mates_a_bare_king_with_queen_or_rook() {
    for fen in ["8/8/8/4k3/8/8/8/KQ6 w", "8/8/8/4k3/8/8/8/KR6 w"] {
        let (mut engine, mut game) = (engine(), game(fen, Rules::Final, ""));
        while game.outcome().is_none() {
            let report = engine.think(&request(&game, |r| r.nodes = Some(4_000)), &Control::new(), |_| {});
            game.push(report.best_move().unwrap()).unwrap();
        }
        assert_eq!(game.outcome(), Some(Outcome::Checkmate { winner: Color::White }), "{}", game.uci());
    }
}

#[test]
fn one_table_serves_all_rule_sets_without_mixing_them() {
    let mut engine = engine();
    for (rules, mates) in [(Rules::Final, true), (Rules::Orthodox, false), (Rules::Original, true)] {
        let game = game("startpos", rules, "Nc3 Nf6 Ne4 a6");
        let report = engine.think(&request(&game, |r| r.depth = Some(5)), &Control::new(), |_| {});
        assert_eq!(report.score() == Some(Score::Mate(1)), mates, "{rules}");
    }
}

#[test]
fn plays_ordinary_chess_when_the_game_has_turned_orthodox() {
    let best = |line| chosen(&game("startpos", Rules::Final, line), |r| r.depth = Some(6));
    assert_eq!(best("e4 Nf6 Nc3 d6 Nd5 a6 Nxf6+").split_at(1).1, "xf6");
    let fork = game("r3k3/8/8/3N4/8/8/4P3/4K3 w", Rules::Orthodox, "");
    assert_eq!(chosen(&fork, |r| r.depth = Some(6)), "Nc7+");
}

#[test]
fn repeats_a_position_when_losing_and_not_when_winning() {
    let fen = "6nk/8/8/8/8/8/R7/RQ4K1 w";
    let losing = game(fen, Rules::Final, "Kf1 Ne7 Kg1 Ng8 Kf1 Ne7 Kg1");
    let report = think(&losing, |r| r.depth = Some(4));
    assert_eq!(losing.position().san(report.best_move().unwrap()), "Ng8");
    assert_eq!(report.score(), Some(Score::Centipawns(0)));

    let winning = game("6nk/8/8/8/8/8/R7/RQ4K1 b", Rules::Final, "Ne7 Kf1 Ng8 Kg1 Ne7 Kf1 Ng8");
    assert_ne!(chosen(&winning, |r| r.depth = Some(4)), "Kg1");
}

#[test]
fn the_fallback_gives_and_avoids_a_mate_in_one() {
    let mut game = game("startpos", Rules::Final, "Nc3 Nf6 Ne4");
    let defended = game.position().after(fallback(&game).unwrap());
    assert!(defended.legal_moves().into_iter().all(|mv| defended.after(mv).outcome().is_none()));
    game.push_line("a6").unwrap();
    assert_eq!(game.position().san(fallback(&game).unwrap()), "Nd6#");
}
