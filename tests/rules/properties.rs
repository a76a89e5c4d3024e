//! What must hold in every position, tried on seeded random games and random boards.

use std::collections::BTreeSet;

use fastrand::Rng;
use trapchess::rules::{Move, Position, Rules};

use crate::literal::ReferenceRules;
use crate::random_game;

const STARTS: [&str; 4] = [
    "startpos",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    "4k3/p1p1p1p1/8/1P1P1P1P/p1p1p1p1/8/1P1P1P1P/R3K2R w KQ - 0 1",
];

/// Every position of `games` random games under each rule set.
fn positions(seed: u64, games: usize) -> impl Iterator<Item = Position> {
    let mut rng = Rng::with_seed(seed);
    let starts = STARTS.into_iter().cycle().take(games);
    starts
        .flat_map(|fen| Rules::ALL.map(|rules| Position::from_fen(fen, rules).unwrap()))
        .flat_map(move |start| random_game(start, 100, &mut rng).positions().to_vec())
}

/// Random boards with the pieces packed into a few ranks, where chains and stand-offs are far more common than
/// in play.
fn crowded_boards(seed: u64) -> impl Iterator<Item = Position> {
    let mut rng = Rng::with_seed(seed);
    let attempts = std::iter::repeat_with(move || {
        let mut board = ['1'; 64];
        for _ in 0..rng.usize(8..28) {
            board[rng.usize(16..48)] = rng.choice(b"PPPPNBRQppppnbrq").copied().unwrap().into();
        }
        board[rng.usize(..24)] = 'k';
        board[rng.usize(40..64)] = 'K';
        let ranks: Vec<String> = board.chunks(8).map(String::from_iter).collect();
        let fen = format!("{} {}", ranks.join("/"), if rng.bool() { 'w' } else { 'b' });
        Position::from_fen(&fen, if rng.bool() { Rules::Final } else { Rules::Original }).ok()
    });
    attempts.flatten()
}

pub fn assert_agrees_with_literal_rules(position: &Position) {
    let literal = ReferenceRules::new(&position.fen(), position.rules());
    let (allowed, forbidden) = literal.moves();
    let ordinary = position.with_rules(Rules::Orthodox).legal_moves();
    let those = |test: &dyn Fn(Move) -> bool| -> BTreeSet<String> {
        ordinary.iter().filter(|&&mv| test(mv)).map(|&mv| position.uci(mv)).collect()
    };
    let generated = position.legal_moves();
    assert_eq!(generated.len(), allowed.len(), "{position:?}");
    assert_eq!(those(&|mv| generated.contains(&mv)), allowed, "{position:?}");
    assert_eq!(those(&|mv| position.is_legal(mv)), allowed, "{position:?}");
    assert_eq!(those(&|mv| position.forbidden(mv).is_some()), forbidden, "{position:?}");
    assert_eq!(position.is_check(), literal.in_check(), "{position:?}");

    let trapped = literal.trapped();
    let fast: BTreeSet<String> = position.trapped().into_iter().map(|square| square.to_string()).collect();
    assert_eq!(fast, trapped, "{position:?}");
    for verdict in position.occupied().into_iter().filter_map(|square| position.verdict(square)) {
        let expected = trapped.contains(&verdict.subject.square.to_string());
        assert_eq!(verdict.is_trapped(), expected, "{verdict} in {position:?}");
        assert!(verdict.to_string().len() <= 120, "{verdict}");
    }
}

#[test]
fn the_fast_rules_equal_the_literal_ones_in_random_games() {
    positions(1, 4).for_each(|position| assert_agrees_with_literal_rules(&position));
}

#[test]
fn the_fast_rules_equal_the_literal_ones_on_crowded_boards() {
    crowded_boards(2).take(600).for_each(|position| assert_agrees_with_literal_rules(&position));
}

#[test]
#[ignore = "needs an optimised build"]
fn the_fast_rules_equal_the_literal_ones_at_length() {
    let positions = positions(3, 200).chain(crowded_boards(4).take(50_000));
    positions.for_each(|position| assert_agrees_with_literal_rules(&position));
}

#[test]
fn positions_and_moves_survive_a_round_trip_through_text() {
    for position in positions(5, 4).step_by(3).chain(crowded_boards(6).take(100)) {
        assert_eq!(Position::from_fen(&position.fen(), position.rules()).as_ref(), Ok(&position));
        for mv in position.with_rules(Rules::Orthodox).legal_moves() {
            assert_eq!(position.parse_uci(&position.uci(mv)), Ok(mv), "{position:?}");
            assert_eq!(position.parse_move(&position.uci(mv)), Ok(mv), "{position:?}");
            assert_eq!(position.parse_move(&position.san(mv)), Ok(mv), "{position:?}");
        }
    }
}
