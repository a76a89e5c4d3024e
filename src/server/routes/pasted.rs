//! Parses the games and positions that a request contains, as PGN, FEN or a list of moves.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Value, json};

use super::{AppState, terms};
use crate::convert::sentence;
use crate::rules::{GameTree, PgnError, PgnFault, PgnReader, Position, Rules};
use crate::server::domain::{ApiError, MAX_PLIES};
use crate::server::http::{MAX_TEXT_BYTES, Params, Visitor};
use crate::server::view::coach;

const ALL_RULES: [(&str, Rules); 3] =
    [("final", Rules::Final), ("original", Rules::Original), ("orthodox", Rules::Orthodox)];
const MAX_GAMES: usize = 200;
/// A text of more bytes than this counts against a separate rate limit.
const LONG_TEXT: usize = 16 * 1024;

/// A pasted text, and the starting position for its games that have no FEN tag.
struct PastedText {
    text: String,
    start: Position,
    notes: Vec<String>,
    /// Which game of the text is wanted, counting from 1.
    number: Option<usize>,
}

impl PastedText {
    fn of(app: &AppState, visitor: &Visitor, params: &Params) -> Result<Self, ApiError> {
        let rules = params.choice("rules", &ALL_RULES)?.or(params.choice("trapRules", &ALL_RULES)?);
        let (start, notes) = terms::start(params, rules.unwrap_or_default())?;
        let text = text(params).unwrap_or_default();
        if text.len() > MAX_TEXT_BYTES {
            return Err(ApiError::TooLarge("A text", MAX_TEXT_BYTES));
        }
        if text.len() > LONG_TEXT {
            app.analysis_quota.admit_long_text(visitor.requester())?;
        }
        let (notes, number) =
            (notes.iter().map(ToString::to_string).collect(), params.number("game", 1..=MAX_GAMES)?);
        Ok(Self { text: text.to_owned(), start, notes, number })
    }

    /// Parses the text's games. An empty text is one game with no moves.
    fn games(&self) -> impl Iterator<Item = Result<GameTree, PgnError>> {
        let text = if self.text.trim().is_empty() { "*" } else { &self.text };
        PgnReader::new(text, self.start.clone()).map(|tree| {
            let mut tree = tree?;
            tree.notes.splice(..0, self.notes.clone());
            Ok(tree)
        })
    }

    /// Converts a parse error. A bare list of moves comes from the page or a program, so its error leaves out
    /// the game and line numbers.
    fn to_api_error(&self, error: &PgnError) -> ApiError {
        match &*error.fault {
            PgnFault::Move { cause, .. } if !self.text.contains(['.', '[', '\n']) => ApiError::invalid(cause),
            _ => ApiError::invalid(sentence(error)),
        }
    }
}

/// The pasted text, from whichever parameter holds it.
pub fn text(params: &Params) -> Option<&str> {
    ["text", "pgn", "moves"].into_iter().find_map(|key| params.text(key))
}

fn no_game(number: usize) -> ApiError {
    ApiError::invalid(format!("The text has no game {number}"))
}

/// Parses the single game that a request is about: either `fen`, `moves` and `rules`, or a PGN and the number
/// of a `game` in it.
pub async fn game(app: &AppState, visitor: &Visitor, params: &Params) -> Result<GameTree, ApiError> {
    let pasted = PastedText::of(app, visitor, params)?;
    let read = move || {
        let (number, mut games) = (pasted.number.unwrap_or(1), pasted.games());
        let mut tree = games
            .nth(number - 1)
            .ok_or_else(|| no_game(number))?
            .map_err(|error| pasted.to_api_error(&error))?;
        if tree.main_line().count() > MAX_PLIES {
            return Err(ApiError::invalid(format!("A game has at most {MAX_PLIES} plies")));
        }
        if pasted.number.is_none() && games.next().is_some() {
            tree.notes.push("this is the first of several games".to_owned());
        }
        Ok(tree)
    };
    visitor.permit.run_blocking(read).await?
}

#[derive(Serialize)]
struct Imported<Tree> {
    games: Vec<Value>,
    game: Tree,
}

/// Lists the games in a text, and returns one of them in full.
pub async fn import(app: AppState, visitor: Visitor, params: Params) -> Result<Response, ApiError> {
    let pasted = PastedText::of(&app, &visitor, &params)?;
    if pasted.text.trim().is_empty() && params.text("fen").is_none() {
        return Err(ApiError::invalid("Give the PGN, the moves or the FEN in `text`"));
    }
    let read = move || {
        let (mut listed, mut chosen, mut first_error) = (Vec::new(), None, None);
        for (number, tree) in (1..).zip(pasted.games()) {
            if number > MAX_GAMES {
                return Err(ApiError::invalid(format!(
                    "A text may hold at most {MAX_GAMES} games; paste fewer"
                )));
            }
            listed.push(listing(number, &tree));
            match tree {
                _ if pasted.number.is_some_and(|wanted| wanted != number) => {}
                Ok(tree) => chosen = chosen.or(Some((number, tree))),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        match (chosen, first_error) {
            (Some((number, tree)), _) => {
                Ok(Json(Imported { games: listed, game: coach::tree(number, &tree) }).into_response())
            }
            (None, Some(error)) if listed.len() == 1 => Err(error_of_only_game(&error)),
            (None, Some(error)) => Err(ApiError::invalid(sentence(error))),
            (None, None) => Err(no_game(pasted.number.unwrap_or(1))),
        }
    };
    visitor.permit.run_blocking(read).await?
}

/// The error for a text that holds a single game or position, where a game's number would mean nothing.
fn error_of_only_game(error: &PgnError) -> ApiError {
    match error.line {
        0 | 1 => ApiError::invalid(sentence(&error.fault)),
        line => ApiError::invalid(sentence(format!("line {line}: {}", error.fault))),
    }
}

fn listing(number: usize, tree: &Result<GameTree, PgnError>) -> Value {
    let (players, result, plies, error) = match tree {
        Ok(tree) => (tree.players(), tree.tag("Result"), tree.main_line().count(), None),
        Err(error) => (error.players.clone(), None, 0, Some(sentence(error))),
    };
    let title = players.unwrap_or_else(|| format!("Game {number}"));
    json!({"number": number, "title": title, "result": result.unwrap_or("*"), "plies": plies, "error": error})
}
