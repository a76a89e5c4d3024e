//! A forced mate, checked against every defence.

use std::collections::BTreeMap;

use super::MateGoal;
use crate::lab::mates::forced_mate;
use crate::rules::{Color, Game, Move, Position};

/// A function that gives the winner's move in a position. It may leave out mates in one.
pub type Strategy<'a> = &'a dyn Fn(&Position) -> Option<Move>;

/// The winner's move in every position that the defender can reach.
///
/// Each move brings the mate nearer, so no position repeats.
#[derive(Debug)]
pub struct Proof {
    start: Position,
    winner: Color,
    /// The winner's moves, keyed by FEN. That rules out hash collisions, and includes the fifty-move counter.
    answers: BTreeMap<String, ProofMove>,
}

#[derive(Debug, Clone, Copy)]
struct ProofMove {
    mv: Move,
    /// Moves to mate against the best defence, this one included.
    moves: u32,
}

impl Proof {
    /// Plays `strategy` against every defence, and returns a proof if it always reaches the goal.
    pub fn check(start: &Position, goal: MateGoal, strategy: Strategy<'_>) -> Option<Self> {
        let mut proof = Self { start: start.clone(), winner: goal.winner, answers: BTreeMap::new() };
        proof.explore(start, goal.within, strategy).map(|_| proof)
    }

    fn explore(&mut self, position: &Position, limit: u32, strategy: Strategy<'_>) -> Option<u32> {
        let is_winners_turn = position.side_to_move() == self.winner;
        if position.outcome().is_some() {
            return (position.is_checkmate() && !is_winners_turn).then_some(0);
        }
        if !is_winners_turn {
            let longer =
                |longest: u32, mv| Some(longest.max(self.explore(&position.after(mv), limit, strategy)?));
            return position.move_set().iter().try_fold(0, longer);
        }
        let fen = position.fen();
        if let Some(answer) = self.answers.get(&fen) {
            return Some(answer.moves).filter(|&moves| moves <= limit);
        }
        let mv =
            forced_mate(position, 1).or_else(|| strategy(position)).filter(|&mv| position.is_legal(mv))?;
        let moves = 1 + self.explore(&position.after(mv), limit.checked_sub(1)?, strategy)?;
        self.answers.insert(fen, ProofMove { mv, moves });
        Some(moves)
    }

    /// The number of positions in which the winner is to move.
    pub fn size(&self) -> usize {
        self.answers.len()
    }

    /// The line from the start against the longest defence.
    pub fn main_line(&self) -> Game {
        self.continued(Game::new(self.start.clone()))
    }

    /// The main line after each of the defender's first moves, the longest first.
    pub fn variations(&self) -> Vec<Game> {
        let mut stem = self.main_line();
        stem.truncate(usize::from(self.start.side_to_move() == self.winner));
        let vary = |defence| {
            let mut game = stem.clone();
            game.push(defence).ok().map(|()| self.continued(game))
        };
        let mut lines: Vec<Game> = stem.position().move_set().iter().filter_map(vary).collect();
        lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
        lines
    }

    /// A table of each FEN with the winner's move in UCI, for another program to check. Mates in one are left out.
    pub fn table(&self) -> String {
        let rows = self.answers.iter().filter(|(_, answer)| answer.moves > 1).filter_map(|(fen, answer)| {
            let position = Position::from_fen(fen, self.start.rules()).ok()?;
            Some(format!("{fen}\t{}\t{}\n", position.uci(answer.mv), answer.moves))
        });
        std::iter::once("fen\tmove\tmate_in\n".to_owned()).chain(rows).collect()
    }

    fn continued(&self, mut game: Game) -> Game {
        loop {
            let position = game.position();
            let answer = |position: &Position| self.answers.get(&position.fen());
            let next = if position.side_to_move() == self.winner {
                answer(position).map(|answer| answer.mv)
            } else {
                position
                    .move_set()
                    .iter()
                    .max_by_key(|&mv| answer(&position.after(mv)).map(|answer| answer.moves))
            };
            if next.is_none_or(|mv| game.push(mv).is_err()) {
                return game;
            }
        }
    }
}
