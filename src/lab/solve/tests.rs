use super::{MateGoal, Proof, solve};
use crate::lab::mates::forced_mate;
use crate::rules::{Color, Game, Outcome, Position, Rules};

fn after(line: &str, rules: Rules) -> Position {
    let mut game = Game::new(Position::start(rules));
    game.push_line(line).unwrap();
    game.position().clone()
}

fn white_within(within: u32) -> MateGoal {
    MateGoal { winner: Color::White, within, nodes: 20_000 }
}

#[test]
fn a_proof_has_a_mate_for_every_defence() {
    let position = after("e4 e5 Qh5", Rules::Original);
    let proof = solve(&position, white_within(2), &mut || {}).unwrap();
    assert_eq!(proof.main_line().len(), 4);
    assert_eq!(proof.variations().len(), position.legal_moves().len());
    for line in proof.variations() {
        assert_eq!(line.outcome(), Some(Outcome::Checkmate { winner: Color::White }));
        assert_eq!(line.forbidden_capture(), None);
    }
}

#[test]
fn nothing_false_is_proved() {
    let (original, royal) = (after("e4 e5 Qh5", Rules::Original), after("e4 e5 Qh5", Rules::Final));
    assert!(solve(&original, white_within(1), &mut || {}).is_none());
    assert!(solve(&original, MateGoal { winner: Color::Black, ..white_within(2) }, &mut || {}).is_none());
    assert!(solve(&royal, white_within(2), &mut || {}).is_none());
}

#[test]
fn the_check_trusts_no_suggestion() {
    let position = after("e4 e5 Qh5", Rules::Original);
    let check =
        |strategy: super::proof::Strategy<'_>| Proof::check(&position, white_within(2), strategy).is_some();
    assert!(check(&|position| forced_mate(position, 2)));
    assert!(!check(&|_| None));
    assert!(!check(&|position| position.legal_moves().first().copied()));
    assert!(!check(&|_| "a1h8".parse().ok()));
}

#[test]
fn stalemate_and_the_fifty_move_rule_are_no_mates() {
    let solved =
        |fen| solve(&Position::from_fen(fen, Rules::Final).unwrap(), white_within(2), &mut || {}).is_some();
    assert!(solved("7k/8/5K2/8/8/8/8/R7 w - - 0 1"));
    assert!(!solved("7k/8/5K2/8/8/8/8/R7 w - - 98 90"));
    assert!(!solved("7k/5Q2/6K1/8/8/8/8/8 b"));
}
