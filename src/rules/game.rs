//! A game's history.
//!
//! It accepts any move of ordinary chess, because servers that know only ordinary chess do. After a forbidden
//! capture the rules are orthodox. Taking that capture back restores the earlier rules.

use super::text::{Lexer, Token, excerpt};
use super::{Color, Forbidden, Move, MoveError, Outcome, Position, Rules};

/// The most plies without a capture or pawn move that a position counts.
const REVERSIBLE_PLIES: usize = 100;

/// One move of a game.
#[derive(Debug, Clone, Copy)]
pub struct Ply<'a> {
    /// The position in which the move was played.
    pub before: &'a Position,
    /// The move.
    pub mv: Move,
}

impl Ply<'_> {
    /// The move in SAN with its move number. A move by Black gets a number only if `opens_line` is set.
    pub(crate) fn numbered_san(self, opens_line: bool) -> String {
        let (number, san) = (self.before.move_number(), self.before.san(self.mv));
        match self.before.side_to_move() {
            Color::White => format!("{number}. {san}"),
            Color::Black if opens_line => format!("{number}... {san}"),
            Color::Black => san,
        }
    }
}

/// A move of a line could not be played.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("ply {ply}: {cause}")]
pub struct LineError {
    /// The ply of the game at which the move failed, counted from 1.
    pub ply: usize,
    /// What is wrong with the move.
    pub cause: MoveError,
}

/// A starting position and the moves played from it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Game {
    /// Every position so far, including the start, so there is one more than there are moves.
    positions: Vec<Position>,
    moves: Vec<Move>,
    agreed: Rules,
}

impl Game {
    /// A game with no moves yet, under the rules of `start`.
    pub fn new(start: Position) -> Self {
        Self { agreed: start.rules(), positions: vec![start], moves: Vec::new() }
    }

    /// Replays UCI moves separated by spaces, as the API sends them.
    ///
    /// # Errors
    /// At the first move that is not one of ordinary chess.
    pub fn from_uci(start: Position, moves: &str) -> Result<Self, LineError> {
        let mut game = Self::new(start);
        moves.split_whitespace().try_for_each(|text| game.push_text(text, Position::parse_uci))?;
        Ok(game)
    }

    /// Plays moves as people write them, such as `1. e4 e5 2.Nf3`. Move numbers, a result, and PGN's
    /// tags, comments, glyphs and variations are skipped. A whole text, with its FEN and rules, is for
    /// [`PgnReader`](super::PgnReader).
    ///
    /// # Errors
    /// At the first move that is not one of ordinary chess. Those before it stay played.
    pub fn push_line(&mut self, line: &str) -> Result<(), LineError> {
        let mut depth = 0_usize;
        for lexeme in Lexer::new(line) {
            match lexeme.token {
                Token::Open => depth += 1,
                Token::Close if depth > 0 => depth -= 1,
                Token::Close => return Err(self.no_move(")")),
                Token::Word(word) if depth == 0 => self.push_text(&word, Position::parse_move)?,
                Token::Unclosed(text) | Token::Fen(text) => return Err(self.no_move(&text)),
                Token::Tag(name, fen) if name == "FEN" && fen != self.position().fen() => {
                    return Err(self.no_move(&fen));
                }
                _ => {}
            }
        }
        if depth == 0 { Ok(()) } else { Err(self.no_move("(")) }
    }

    fn no_move(&self, text: &str) -> LineError {
        LineError { ply: self.len() + 1, cause: MoveError::Syntax(excerpt(text)) }
    }

    fn push_text(
        &mut self,
        text: &str,
        parse: fn(&Position, &str) -> Result<Move, MoveError>,
    ) -> Result<(), LineError> {
        let ply = self.len() + 1;
        parse(self.position(), text).and_then(|mv| self.push(mv)).map_err(|cause| LineError { ply, cause })
    }

    /// Plays a move of ordinary chess, whether the trap rule allows it or not.
    ///
    /// # Errors
    /// If the move is not legal in ordinary chess.
    pub fn push(&mut self, mv: Move) -> Result<(), MoveError> {
        let next = self.position().checked_after(mv)?;
        // Grow the list by an eighth rather than doubling it, since a server holds many long games.
        if self.positions.len() == self.positions.capacity() {
            self.positions.reserve_exact(self.positions.len() / 8 + 8);
        }
        self.positions.push(next);
        self.moves.push(mv);
        Ok(())
    }

    /// Takes moves back until at most `plies` are left.
    pub fn truncate(&mut self, plies: usize) {
        self.moves.truncate(plies);
        self.positions.truncate(self.moves.len() + 1);
    }

    /// The game after `plies` plies, with only as much of its history as a repetition can reach back to. Its cost
    /// does not grow with the length of the game.
    pub(crate) fn recent_history(&self, plies: usize) -> Self {
        let first = plies.saturating_sub(REVERSIBLE_PLIES);
        let (positions, moves) = (self.positions[first..=plies].to_vec(), self.moves[first..plies].to_vec());
        Self { positions, moves, agreed: self.agreed }
    }

    /// Switches to orthodox rules from the position after `plies` plies (or the last position), as when the
    /// players agree to.
    pub(crate) fn turn_orthodox_at(&mut self, plies: usize) {
        for position in &mut self.positions[plies.min(self.moves.len())..] {
            position.rules = Rules::Orthodox;
        }
    }

    /// The rules under which the game began. [`Position::rules`] gives those in force.
    pub fn agreed_rules(&self) -> Rules {
        self.agreed
    }

    /// The starting position.
    pub fn start(&self) -> &Position {
        &self.positions[0]
    }

    /// The current position.
    pub fn position(&self) -> &Position {
        &self.positions[self.moves.len()]
    }

    /// Every position so far, from the starting one to the current one.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// The moves played.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The number of plies played.
    pub fn len(&self) -> usize {
        self.moves.len()
    }

    /// Whether no move has been played.
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    /// The move with this index, with the position before it.
    pub(crate) fn ply(&self, index: usize) -> Option<Ply<'_>> {
        Some(Ply { mv: *self.moves.get(index)?, before: &self.positions[index] })
    }

    /// Each move with the position before it.
    pub fn plies(&self) -> impl DoubleEndedIterator<Item = Ply<'_>> + ExactSizeIterator {
        self.positions.iter().zip(&self.moves).map(|(before, &mv)| Ply { before, mv })
    }

    /// The moves in UCI, separated by spaces.
    pub fn uci(&self) -> String {
        // This avoids `format!` for speed: the server calls it twice for every move.
        let mut text = String::with_capacity(5 * self.len() + 1);
        for Ply { before, mv } in self.plies() {
            for square in [mv.from, before.landing(mv)] {
                text.extend([char::from(square.file()), char::from(square.rank())]);
            }
            text.extend(mv.promotion.map(char::from));
            text.push(' ');
        }
        text.pop();
        text
    }

    /// The forbidden capture that turned the game orthodox: its index in [`Game::moves`], and the reason.
    pub fn forbidden_capture(&self) -> Option<(usize, Forbidden)> {
        let index = self.positions.iter().rposition(|position| position.rules() != Rules::Orthodox)?;
        Some((index, self.positions[index].forbidden(*self.moves.get(index)?)?))
    }

    /// The game's outcome under the rules in force, or `None` if it is not over.
    pub fn outcome(&self) -> Option<Outcome> {
        let (position, plies) = (self.position(), self.len());
        position.outcome().or_else(|| {
            let key = position.key();
            let reversible = self.positions[..plies].iter().rev().take(position.halfmove_clock().into());
            let repeats = reversible.filter(|earlier| earlier.key() == key).count();
            (repeats >= 2).then_some(Outcome::Repetition)
        })
    }
}
