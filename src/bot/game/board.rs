//! Keeping the board and the record's moves equal to the server's move list.

use std::mem;

use super::play::Play;
use crate::bot::context::Context;
use crate::bot::{Ply, Record, Score};
use crate::rules::{Game, LineError, Move, Outcome, Position, Rules};
pub use crate::translate::wire_color;
use crate::wire::GameState;

/// What a new state shows.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// The move list is not what it was.
    pub moved: bool,
    /// Some of it is gone.
    pub taken_back: bool,
    /// Who has a takeback proposal open.
    pub we_propose: bool,
    pub they_propose: bool,
}

/// The board as a record left it. Moves that do not fit are dropped from the record.
pub fn restore(start: Position, record: &mut Record) -> Game {
    let mut board = Game::new(start);
    for ply in &record.plies {
        if board.position().parse_uci(&ply.uci).and_then(|mv| board.push(mv)).is_err() {
            break;
        }
    }
    record.plies.truncate(board.len());
    if let Some(plies) = record.notes.orthodox_from {
        board.turn_orthodox_at(plies);
    }
    board
}

impl Play {
    /// Takes a state from the stream. The whole list is compared every time, so a missed or repeated
    /// state does no harm. After an error nothing is decided until a state fits again.
    pub fn follow(&mut self, state: GameState, context: &mut Context) -> Result<Change, LineError> {
        let words: Vec<&str> = state.moves.split_whitespace().collect();
        let kept = self.plies_in_common(&words);
        self.in_step = false;
        let added = Game::from_uci(self.board.positions()[kept].clone(), &words[kept..].join(" "))
            .map_err(|error| LineError { ply: kept + error.ply, ..error })?;
        self.in_step = true;

        let undone = self.take_back_to(kept);
        for (&mv, &uci) in added.moves().iter().zip(&words[kept..]) {
            self.push(mv, uci);
        }
        self.note_clocks(&state, kept);
        let us = self.record.color;
        let change = Change {
            moved: !undone.is_empty() || !added.is_empty(),
            taken_back: !undone.is_empty(),
            we_propose: state.offers_takeback(us),
            they_propose: state.offers_takeback(!us),
        };
        let previous = mem::replace(&mut self.state, state);
        self.state_at = context.now;
        if self.is_over() {
            self.note_flag_fall(&previous);
            return Ok(change);
        }
        if change.moved {
            self.turn_began = context.now;
            self.abandon_turn(context);
        }
        if change.moved && self.our_turn() {
            self.opponent_moved(context.now);
        }
        self.note_offers(&previous, change, context);
        if change.taken_back {
            self.note_takeback(kept, &undone, context);
        }
        self.inspect(change, context);
        self.unsaved |= change.moved && !self.our_turn();
        Ok(change)
    }

    /// Whether `state` takes moves back although nobody had asked. It may be an old line that came late,
    /// so nothing is decided until a state fits again.
    pub fn doubts(&mut self, state: &GameState) -> bool {
        let unasked = !self.state.wtakeback && !self.state.btakeback && !state.status.is_over();
        let doubted = self.in_step && unasked && state.moves.split_whitespace().count() < self.board.len();
        self.in_step &= !doubted;
        doubted
    }

    fn plies_in_common(&self, words: &[&str]) -> usize {
        let known = self.record.plies.iter().zip(self.board.plies());
        // Castling has two spellings, and a server need not keep to one.
        known
            .zip(words)
            .take_while(|((recorded, ply), word)| {
                recorded.uci == **word || ply.before.parse_uci(word) == Ok(ply.mv)
            })
            .count()
    }

    fn take_back_to(&mut self, plies: usize) -> Vec<Ply> {
        self.board.truncate(plies);
        // An agreement to play ordinary chess outlives the move that led to it.
        if let Some(from) = self.record.notes.orthodox_from.as_mut().filter(|from| **from > plies) {
            *from = plies;
            self.board.turn_orthodox_at(plies);
        }
        self.record.plies.split_off(plies)
    }

    fn push(&mut self, mv: Move, uci: &str) {
        let eval = if self.our_turn() { self.turn.eval_of(self.board.len(), mv) } else { None };
        if self.board.push(mv).is_err() {
            return;
        }
        self.record.plies.push(Ply { uci: uci.to_owned(), clock_ms: None, eval });
        if self.record.trap_result.is_none() && self.board.position().rules() != Rules::Orthodox {
            self.record.trap_result = self.board.outcome().map(|outcome| self.score_of(outcome));
            self.unsaved |= self.record.trap_result.is_some();
        }
    }

    /// A state that brings a move tells the mover's clock after it.
    fn note_clocks(&mut self, state: &GameState, kept: usize) {
        let length = self.board.len();
        if self.record.clock.is_some() && length > kept {
            let clock = state.time(!wire_color(self.board.position().side_to_move()));
            self.record.plies[length - 1].clock_ms = u64::try_from(clock.as_millis()).ok();
        }
    }

    fn score_of(&self, outcome: Outcome) -> Score {
        match outcome.winner().map(wire_color) {
            None => Score::Draw,
            Some(winner) if winner == self.record.color => Score::Win,
            Some(_) => Score::Loss,
        }
    }
}
