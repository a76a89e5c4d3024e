//! The engine through its public API.

mod book;
mod levels;
mod limits;
mod play;

use std::panic::catch_unwind;
use std::sync::Arc;

use trapchess::engine::{Control, Engine, Report, Request, Table};
use trapchess::rules::{Game, Position, Rules};

fn engine() -> Engine {
    Engine::new(Arc::new(Table::new(2)))
}

fn game(fen: &str, rules: Rules, line: &str) -> Game {
    let mut game = Game::new(Position::from_fen(fen, rules).unwrap());
    game.push_line(line).unwrap();
    game
}

fn request(game: &Game, adjust: impl FnOnce(&mut Request)) -> Request {
    let mut request = Request::new(game.clone());
    adjust(&mut request);
    request
}

/// The report of a new engine on a game.
fn think(game: &Game, adjust: impl FnOnce(&mut Request)) -> Report {
    engine().think(&request(game, adjust), &Control::new(), |_| {})
}

fn chosen(game: &Game, adjust: impl FnOnce(&mut Request)) -> String {
    game.position().san(think(game, adjust).best_move().unwrap())
}

#[test]
fn an_engine_can_be_moved_into_catch_unwind() {
    let (mut engine, request) =
        (engine(), request(&Game::new(Position::start(Rules::Final)), |r| r.depth = Some(1)));
    let report = catch_unwind(move || engine.think(&request, &Control::new(), |_| {}));
    assert!(report.unwrap().best_move().is_some());
}
