//! Tests of the rules: against tables of known answers, against a reference implementation, and by fuzzing.

mod fuzz;
mod games;
mod literal;
mod notation;
mod pasted;
mod properties;
mod records;
mod tables;

use trapchess::rules::{Game, Position, Rules};

fn position(fen: &str) -> Position {
    Position::from_fen(fen, Rules::Final).unwrap()
}

fn game(fen: &str, rules: Rules, line: &str) -> Game {
    let mut game = Game::new(Position::from_fen(fen, rules).unwrap());
    game.push_line(line).unwrap();
    game
}

/// Up to `plies` random legal moves. Captures and promotions are favoured, to reach open boards too.
fn random_game(start: Position, plies: usize, rng: &mut fastrand::Rng) -> Game {
    let mut game = Game::new(start);
    while game.len() < plies && game.outcome().is_none() {
        let position = game.position();
        let moves = position.legal_moves();
        let loud = moves.iter().filter(|mv| position.victim(**mv).is_some() || mv.promotion.is_some());
        let favoured = rng.choice(loud.collect::<Vec<_>>()).filter(|_| rng.u8(..4) == 0);
        game.push(*favoured.or(rng.choice(&moves)).unwrap()).unwrap();
    }
    game
}
