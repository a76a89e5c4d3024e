//! The opening book of the `final` rules: the best moves of each position, with their scores.
//!
//! `lab book` writes the file. A line is a position's key, the moves that lead to it, a colon, and then each
//! move with its score, best first.

use crate::rules::{Game, Move, Position, Rules};

const BOOK: &str = include_str!("book.txt");
/// A book move is sound if it scores at most this many centipawns below the best move.
const MARGIN: i32 = 30;
/// White's first move is also sound if it scores at least this many centipawns. With `MARGIN` alone, every game
/// would open the same way.
const FIRST_MOVE_EDGE: i32 = 25;
/// Level 20 plays from the book for this many plies. Deeper book scores rest on too few lines to be better than
/// a search.
const PLAYED_PLIES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BookMove {
    pub mv: Move,
    /// The move's score, for the side that plays it.
    pub centipawns: i32,
}

/// The book moves of a position, best first. Empty if the position is not in the book.
pub fn lookup(position: &Position) -> Vec<BookMove> {
    let key = format!("{:016x}", position.key());
    let line = BOOK.lines().find(|line| position.rules() == Rules::Final && line.starts_with(&key));
    let read = |text: &str| {
        let (san, score) = text.split_once(' ')?;
        Some(BookMove { mv: position.parse_move(san).ok()?, centipawns: score.parse().ok()? })
    };
    line.and_then(|line| line.split_once(": "))
        .into_iter()
        .flat_map(|(_, moves)| moves.split(", "))
        .filter_map(read)
        .collect()
}

/// The book moves that level 20 chooses among, or none once the game has left the book. The book is needed
/// because a short search does not see why several natural opening moves are bad.
pub(super) fn sound_moves(game: &Game) -> Vec<Move> {
    let is_early = game.start().is_start() && game.len() < PLAYED_PLIES;
    let moves = if is_early { lookup(game.position()) } else { Vec::new() };
    let bar = moves.first().map_or(0, |best| best.centipawns - MARGIN);
    let bar = if game.is_empty() { bar.min(FIRST_MOVE_EDGE) } else { bar };
    moves.into_iter().filter(|choice| choice.centipawns >= bar).map(|choice| choice.mv).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn game(rules: Rules, line: &str) -> Game {
        let mut game = Game::new(Position::start(rules));
        game.push_line(line).unwrap();
        game
    }

    #[test]
    fn every_line_is_found_by_its_position_and_has_legal_moves_best_first() {
        for line in BOOK.lines() {
            let (path, listed) = line[16..].split_once(": ").unwrap();
            let position = game(Rules::Final, path).position().clone();
            let moves = lookup(&position);
            assert_eq!(moves.len(), listed.split(", ").count(), "{line}");
            assert!(moves.is_sorted_by_key(|choice| -choice.centipawns), "{line}");
            assert!(moves.iter().all(|choice| position.is_legal(choice.mv)), "{line}");
        }
    }

    #[test]
    fn every_first_move_has_a_sound_reply_under_the_final_rules_alone() {
        let start = Position::start(Rules::Final);
        for first in start.legal_moves().into_iter().map(|mv| start.san(mv)) {
            assert!(!sound_moves(&game(Rules::Final, &first)).is_empty(), "{first}");
            assert!(sound_moves(&game(Rules::Orthodox, &first)).is_empty());
            assert!(sound_moves(&game(Rules::Original, &first)).is_empty());
        }
        assert!(sound_moves(&game(Rules::Final, "Nc3 Nc6 Nb1 Nb8")).is_empty());
    }
}
