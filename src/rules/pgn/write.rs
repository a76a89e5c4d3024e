//! Writes a game as PGN that ordinary chess software reads.
//!
//! The rule set goes in a `TrapRules` tag, since readers refuse a `Variant` that they do not know.

use std::collections::BTreeMap;
use std::fmt;

use super::layout;
use crate::rules::{Game, Outcome};

/// A game with its tags and comments. Display it to get the text, which ends in a blank line.
///
/// ```
/// use trapchess::rules::{Game, Pgn, Position, Rules};
///
/// let mut game = Game::new(Position::start(Rules::Final));
/// game.push_line("Nc3 Nf6 Ne4 a6 Nd6")?;
/// let text = Pgn::new(&game).tag("White", "Betza").to_string();
/// assert!(text.contains("1. Nc3 Nf6 2. Ne4 a6 3. Nd6# 1-0"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Pgn<'a> {
    game: &'a Game,
    tags: Vec<(String, String)>,
    comments: BTreeMap<usize, String>,
}

impl<'a> Pgn<'a> {
    /// Starts with the seven required tags, the result on the board, the rules and any starting FEN.
    pub fn new(game: &'a Game) -> Self {
        let mut pgn = Self { game, tags: layout::seven_tag_roster(), comments: BTreeMap::new() }
            .tag("Result", game.outcome().map_or("*", Outcome::result))
            .tag("TrapRules", game.agreed_rules());
        if !game.start().is_start() {
            pgn = pgn.tag("SetUp", "1").tag("FEN", game.start().fen());
        }
        match game.forbidden_capture() {
            Some((index, reason)) => pgn.comment(index, format!("Forbidden: {}.", reason.in_hindsight())),
            None => pgn,
        }
    }

    /// Sets a tag, replacing any of that name. `Result` also closes the moves.
    pub fn tag(mut self, name: &str, value: impl fmt::Display) -> Self {
        layout::set_tag(&mut self.tags, name, value.to_string());
        self
    }

    /// Adds to the comment after the move with this index in [`Game::moves`].
    pub fn comment(mut self, index: usize, text: impl fmt::Display) -> Self {
        let comment = self.comments.entry(index).or_default();
        if !comment.is_empty() {
            comment.push(' ');
        }
        comment.push_str(&text.to_string());
        self
    }

    /// The move text, split at the points where a line may wrap.
    fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        let mut interrupted = true;
        for (index, ply) in self.game.plies().enumerate() {
            words.push(ply.numbered_san(interrupted));
            let comment = self.comments.get(&index);
            interrupted = comment.is_some();
            words.extend(comment.map(|text| layout::comment(text)));
        }
        words
    }
}

impl fmt::Display for Pgn<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        layout::write(f, &self.tags, &self.words())
    }
}
