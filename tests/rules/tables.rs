//! Every row of the tables in `data/`.
//!
//! The rows too slow for an unoptimised build are in ignored tests, which CI runs in release mode.

use std::collections::BTreeSet;
use std::ops::RangeBounds;

use trapchess::rules::{Move, Outcome, Position, Rules, perft};

use crate::game;
use crate::literal::ReferenceRules;

const QUICK_PERFT_NODES: u64 = 250_000;
const QUICK_MATE_MOVES: u32 = 2;

fn rows<const COLUMNS: usize>(table: &'static str, count: usize) -> Vec<[&'static str; COLUMNS]> {
    let rows: Vec<_> =
        table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>().try_into().unwrap()).collect();
    assert_eq!(rows.len(), count);
    rows
}

fn rule_sets(column: &str) -> Vec<Rules> {
    if column == "both" { vec![Rules::Final, Rules::Original] } else { vec![column.parse().unwrap()] }
}

fn list(column: &str) -> BTreeSet<String> {
    column.split(' ').filter(|&item| item != "-").map(str::to_owned).collect()
}

fn status(position: &Position) -> &'static str {
    match position.outcome() {
        Some(Outcome::Checkmate { .. }) => "checkmate",
        Some(Outcome::Stalemate) => "stalemate",
        _ if position.is_check() => "check",
        _ => "playing",
    }
}

fn verdict(position: &Position, text: &str) -> &'static str {
    let Ok(mv) = position.parse_uci(text) else { return "forbidden" };
    let allowed = position.legal_moves().contains(&mv);
    assert_eq!(position.is_legal(mv), allowed);
    assert_eq!(position.forbidden(mv).is_none(), allowed);
    if allowed { "legal" } else { "forbidden" }
}

/// Whether playing `mv` forces mate, counting it as the first of `moves`.
fn forces_mate(position: &Position, mv: Move, moves: u32) -> bool {
    is_mated_within(&position.after(mv), moves - 1)
}

fn is_mated_within(position: &Position, moves: u32) -> bool {
    if moves == 0 {
        return position.is_check() && position.move_set().is_empty();
    }
    let defences = position.move_set();
    if defences.is_empty() {
        return position.is_check();
    }
    defences.iter().all(|defence| mates_within(&position.after(defence), moves))
}

fn mates_within(position: &Position, moves: u32) -> bool {
    position.move_set().iter().any(|mv| forces_mate(position, mv, moves))
}

#[test]
fn edge_cases() {
    for [name, rules, fen, text, expected, _why] in rows(include_str!("data/cases.tsv"), 35) {
        for rules in rule_sets(rules) {
            let position = Position::from_fen(fen, rules).unwrap();
            let found = if text == "-" { status(&position) } else { verdict(&position, text) };
            assert_eq!(found, expected, "{name} under {rules}");
            crate::properties::assert_agrees_with_literal_rules(&position);
        }
    }
}

#[test]
fn positions_from_games() {
    for [rules, fen, expected, legal, trapped, forbidden] in rows(include_str!("data/positions.tsv"), 980) {
        let position = Position::from_fen(fen, rules.parse().unwrap()).unwrap();
        let squares: BTreeSet<_> = position.trapped().into_iter().map(|square| square.to_string()).collect();
        let captures: BTreeSet<_> =
            position.forbidden_captures().iter().map(|it| position.uci(it.0)).collect();
        assert_eq!(status(&position), expected, "{position:?}");
        assert_eq!(position.legal_moves().len().to_string(), legal, "{position:?}");
        assert_eq!((squares, captures), (list(trapped), list(forbidden)), "{position:?}");
    }
}

/// The reference implementation is only useful if it is right itself.
#[test]
fn the_literal_rules_hold_on_positions_from_games() {
    for [rules, fen, _, legal, trapped, forbidden] in rows(include_str!("data/positions.tsv"), 980) {
        let literal = ReferenceRules::new(fen, rules.parse().unwrap());
        let (allowed, barred) = literal.moves();
        assert_eq!(allowed.len().to_string(), legal, "{fen}");
        assert_eq!((literal.trapped(), barred), (list(trapped), list(forbidden)), "{fen}");
    }
}

fn check_perft(sizes: impl RangeBounds<u64>) {
    for [rules, fen, depth, nodes] in rows(include_str!("data/perft.tsv"), 96) {
        let nodes: u64 = nodes.parse().unwrap();
        if sizes.contains(&nodes) {
            let position = Position::from_fen(fen, rules.parse().unwrap()).unwrap();
            assert_eq!(perft(&position, depth.parse().unwrap()), nodes, "{position:?} at depth {depth}");
        }
    }
}

#[test]
fn shallow_perft() {
    check_perft(..=QUICK_PERFT_NODES);
}

#[test]
#[ignore = "needs an optimised build"]
fn deep_perft() {
    check_perft(QUICK_PERFT_NODES + 1..);
}

fn check_mates(lengths: impl RangeBounds<u32>) {
    for [fen, moves, first_moves] in rows(include_str!("data/mates.tsv"), 100) {
        let (position, moves) = (crate::position(fen), moves.parse().unwrap());
        if lengths.contains(&moves) {
            let keys = position.legal_moves().into_iter().filter(|&mv| forces_mate(&position, mv, moves));
            assert_eq!(keys.map(|mv| position.uci(mv)).collect::<BTreeSet<_>>(), list(first_moves), "{fen}");
            assert!(!mates_within(&position, moves - 1), "{fen} has a shorter mate");
        }
    }
}

#[test]
fn short_mates() {
    check_mates(..=QUICK_MATE_MOVES);
}

#[test]
#[ignore = "needs an optimised build"]
fn long_mates() {
    check_mates(QUICK_MATE_MOVES + 1..);
}

/// Mates too long for plain enumeration are left to `lab solve`, which `.ci/checks/rules` runs on them.
#[test]
fn betzas_lines() {
    for [rules, line, expected, _note] in rows(include_str!("data/betza.tsv"), 15) {
        for rules in rule_sets(rules) {
            let game = game("startpos", rules, line);
            let position = game.position();
            assert_eq!(game.forbidden_capture(), None, "{line}");
            let holds = match expected.split_once(' ').unwrap_or((expected, "")) {
                ("checkmate", _) => status(position) == expected,
                (claim @ ("legal" | "forbidden"), text) => verdict(position, text) == claim,
                ("only", text) => position.legal_moves() == [position.parse_uci(text).unwrap()],
                ("trapped", square) => position.trapped().has(square.parse().unwrap()),
                ("mated-within" | "mates-within", n) if n.parse::<u32>().unwrap() > QUICK_MATE_MOVES => {
                    continue;
                }
                ("mated-within", moves) => is_mated_within(position, moves.parse().unwrap()),
                _ => panic!("unknown claim {expected}"),
            };
            assert!(holds, "{line} under {rules}: {expected}");
        }
    }
}
