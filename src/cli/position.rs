//! The arguments that name a position: `--fen`, `--rules` and moves.

use std::path::Path;

use anyhow::{Context, bail, ensure};

use super::input;
use crate::rules::{Game, PgnReader, Position, Rules};

/// The options `--fen` and `--rules`, which select a starting position.
#[derive(Debug, clap::Args)]
pub(super) struct StartPositionArgs {
    /// Start from this position instead of the usual one
    #[arg(long)]
    fen: Option<String>,
    /// The rule set: final, original or orthodox [default: the rule set that the game names, if any; else the
    /// config's for `explain` and `analyse`, and final for other commands]
    #[arg(long)]
    rules: Option<Rules>,
    /// The rule set to use when neither the game nor `--rules` names one.
    #[arg(skip)]
    default_rules: Rules,
}

/// The arguments that select a starting position and the moves played from it.
#[derive(Debug, clap::Args)]
pub(super) struct MovesArgs {
    #[command(flatten)]
    start: StartPositionArgs,
    /// Moves to play first, or a PGN, or the name of a file that holds them, or - for stdin
    #[arg(value_name = "MOVE")]
    moves: Vec<String>,
    /// Which game to take, if there are several [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    game: Option<u32>,
}

impl StartPositionArgs {
    /// Sets the default rule set: that of `--rules` if given, and otherwise the result of calling `rules`.
    pub(super) fn default_rules<E>(&mut self, rules: impl FnOnce() -> Result<Rules, E>) -> Result<(), E> {
        self.default_rules = self.rules.map_or_else(rules, Ok)?;
        Ok(())
    }

    pub(super) fn has_fen(&self) -> bool {
        self.fen.is_some()
    }

    /// Parses the starting position. Each correction made to the FEN is noted on stderr.
    pub(super) fn position(&self) -> anyhow::Result<Position> {
        let fen = self.fen.as_deref().unwrap_or("startpos");
        let (position, notes) =
            Position::read_fen(fen, self.rules.unwrap_or(self.default_rules)).context("--fen")?;
        notes.iter().for_each(|note| eprintln!("note: {note}"));
        Ok(position)
    }

    /// Parses the games in `text`. A game without a position of its own starts from [`Self::position`].
    pub(super) fn games<'a>(&self, text: &'a str) -> anyhow::Result<PgnReader<'a>> {
        let reader = PgnReader::new(text, self.position()?);
        Ok(if self.rules.is_some() { reader.ignoring_rules_tags() } else { reader })
    }
}

impl MovesArgs {
    pub(super) fn default_rules<E>(&mut self, rules: impl FnOnce() -> Result<Rules, E>) -> Result<(), E> {
        self.start.default_rules(rules)
    }

    /// Parses the moves into a game. A forbidden capture is an error, except in the PGN record of a played
    /// game, which continues as ordinary chess.
    pub(super) fn game(&self) -> anyhow::Result<Game> {
        let text = self.text()?;
        if text.trim().is_empty() && self.game.is_none_or(|number| number == 1) {
            return Ok(Game::new(self.start.position()?));
        }
        let number = self.game.unwrap_or(1);
        let mut games = self.start.games(&text)?;
        let tree =
            games.nth(number as usize - 1).with_context(|| format!("the text has no game {number}"))??;
        tree.notes.iter().for_each(|note| eprintln!("note: {note}"));
        if self.game.is_none() && games.next().is_some() {
            eprintln!("note: this is the first of several games; --game N takes another");
        }
        let game = tree.game();
        if let Some((index, reason)) = game.forbidden_capture() {
            let ply = index + 1;
            let capture = game.positions()[index].san(game.moves()[index]);
            if !tree.is_record() {
                bail!(
                    "ply {ply}: {capture} is forbidden, because {reason}. Play another move, or add `--rules orthodox`"
                );
            }
            eprintln!(
                "note: ply {ply}: {capture} was forbidden ({}), so the rest is ordinary chess",
                reason.in_hindsight()
            );
        }
        Ok(game)
    }

    fn text(&self) -> anyhow::Result<String> {
        // A plain move such as `e4` is never treated as a file name, even if such a file exists.
        let is_file = |name: &str| {
            let is_pgn = name.to_ascii_lowercase().ends_with(".pgn") && !name.contains(char::is_whitespace);
            name == "-" || is_pgn || (name.contains(['.', '/']) && Path::new(name).exists())
        };
        match self.moves.as_slice() {
            [name] if is_file(name) => {
                let text = input::read(Path::new(name))?;
                ensure!(!text.trim().is_empty(), "{} is empty", if name == "-" { "the input" } else { name });
                Ok(text)
            }
            words => Ok(words.join(" ")),
        }
    }
}
