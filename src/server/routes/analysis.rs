//! Routes that analyse one position: live engine lines, Lichess's cloud evaluation, and hints.

use axum::Json;
use axum::response::Response;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{AppState, game_id, pasted, search};
use crate::analysis::{Eval, SearchRequest, purpose};
use crate::engine::{Report, Request};
use crate::pool::JobKind;
use crate::rules::Game;
use crate::server::domain::{Action, ApiError};
use crate::server::http::{Params, Visitor};
use crate::server::view::coach;

/// The node limit for each kind of search.
const LIVE_NODES: u64 = 10_000_000;
const CLOUD_NODES: u64 = 500_000;
const HINT_NODES: u64 = 150_000;
const MAX_LINES: usize = 5;

fn request(game: &Game, lines: usize, nodes: u64) -> Request {
    let mut request = Request::new(game.clone());
    request.lines = lines;
    request.nodes = Some(nodes);
    request
}

/// Streams live analysis, with one line for each completed depth.
pub async fn live(app: AppState, visitor: Visitor, params: Params) -> Result<Response, ApiError> {
    let game = search::requested_game(&app, &visitor, &params).await?;
    let request = request(&game, params.number("multiPv", 1..=MAX_LINES)?.unwrap_or(3), LIVE_NODES);
    let permit = search::permit_to_search(&app, &visitor, &game)?;
    Ok(search::stream(Vec::new(), |line_sender| async move {
        if game.outcome().is_some() {
            line_sender.send(&coach::lines(game.position(), &Report::default())).await;
            return Ok(json!({"type": "done"}));
        }
        // A slow reader gets the latest depth, and never holds up the search.
        let (latest, mut deeper) = watch::channel(Report::default());
        let mut job = permit
            .pool
            .analyse(&permit.account, request, move |report| drop(latest.send_replace(report.clone())));
        let last = loop {
            tokio::select! {
                report = &mut job => break report.ok_or(ApiError::Internal)?,
                Ok(()) = deeper.changed() => {
                    let report = deeper.borrow_and_update().clone();
                    line_sender.send(&coach::lines(game.position(), &report)).await;
                }
            }
        };
        line_sender.send(&coach::lines(game.position(), &last)).await;
        drop(permit);
        Ok(json!({"type": "done"}))
    }))
}

/// Lichess's cloud evaluation. Lichess looks the position up in a cache, but this server searches it.
pub async fn cloud_eval(app: AppState, visitor: Visitor, params: Params) -> Result<Json<Value>, ApiError> {
    if params.text("fen").is_none() {
        return Err(ApiError::invalid("Give the position in `fen`"));
    }
    params.choice("variant", &[("standard", ()), ("fromPosition", ())])?;
    let lines = params.number("multiPv", 1..=255)?.unwrap_or(1).min(MAX_LINES);
    let game = search::requested_game(&app, &visitor, &params).await?;
    if game.position().move_set().is_empty() {
        return Err(ApiError::NotFound("evaluation: the game is over"));
    }
    let permit = search::permit_to_search(&app, &visitor, &game)?;
    let report = permit.pool.search(JobKind::Analysis, &permit.account, request(&game, lines, CLOUD_NODES));
    let report = report.await.ok_or(ApiError::Internal)?;
    Ok(Json(coach::cloud_eval(game.position(), &report)))
}

/// The best move in a given position, or in the visitor's running `game`, which then becomes unrated.
pub async fn hint(app: AppState, visitor: Visitor, params: Params) -> Result<Json<Value>, ApiError> {
    // If the request has a pasted text, `game` is the number of a game in that text, and not a game's id.
    let own = params.text("game").filter(|_| pasted::text(&params).is_none());
    let game = match own {
        Some(id) => own_game(&app, &visitor, id).await?,
        None => search::requested_game(&app, &visitor, &params).await?,
    };
    let permit = search::permit_to_search(&app, &visitor, &game)?;
    // Make the game unrated only after the search has been admitted, so that a refused hint leaves it rated.
    if let Some(id) = own {
        let (id, user) = (game_id(id)?, visitor.caller.clone()?.account.id);
        app.hub.ask(move |hub| hub.apply_action(user, id, &Action::TakeHint)).await?;
    }
    let question = SearchRequest::new(game.clone(), None, HINT_NODES);
    let asked = game.position().clone();
    let job = permit.pool.run(JobKind::Hint, &permit.account, move |engine, control| {
        let look = question.answer(engine, control);
        (purpose(&asked, look.score, &look.line, control), look)
    });
    let ((text, look), position) = (job.await.ok_or(ApiError::Internal)?, game.position());
    let line = coach::steps(position, &look.line);
    let best = line.first().ok_or_else(|| ApiError::invalid("The game is over"))?;
    if let Some(id) = own {
        let (id, ply, uci) = (game_id(id)?, game.len(), best.uci.clone());
        app.hub
            .ask(move |hub| {
                hub.hinted(id, ply, uci);
                Ok(())
            })
            .await?;
    }
    Ok(Json(json!({
        "uci": best.uci,
        "san": best.san,
        "from": best.uci[..2],
        "to": best.uci[2..4],
        "fen": position.fen(),
        "eval": Eval::new(look.score, position.side_to_move()),
        "line": line,
        "text": text,
    })))
}

async fn own_game(app: &AppState, visitor: &Visitor, id: &str) -> Result<Game, ApiError> {
    let (id, user) = (game_id(id)?, visitor.caller.clone()?.account.id);
    let game = app.game(id).await?;
    let side = game.side_of(user).ok_or(ApiError::NotYourGame)?;
    if game.ending.is_some() {
        return Err(ApiError::invalid("The game is over"));
    }
    if side != game.turn() && !game.is_between_people() {
        return Err(ApiError::invalid("A hint is for your own turn"));
    }
    Ok(game.history)
}
