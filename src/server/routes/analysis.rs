//! Routes that analyse one position: live engine lines, Lichess's cloud evaluation, and hints.

use axum::Json;
use axum::response::Response;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{State, game_id, pasted, study};
use crate::analysis::{Eval, SearchRequest, purpose};
use crate::engine::{Report, Request};
use crate::pool::Kind;
use crate::rules::Game;
use crate::server::domain::{Act, Refusal};
use crate::server::http::{Fields, Visitor};
use crate::server::view::coach;

/// The node limit for each kind of search.
const LIVE_NODES: u64 = 10_000_000;
const CLOUD_NODES: u64 = 500_000;
const HINT_NODES: u64 = 150_000;
const MOST_LINES: usize = 5;

fn request(game: &Game, lines: usize, nodes: u64) -> Request {
    let mut request = Request::new(game.clone());
    (request.lines, request.nodes) = (lines, Some(nodes));
    request
}

/// Streams live analysis, with one line for each completed depth.
pub async fn live(app: State, visitor: Visitor, fields: Fields) -> Result<Response, Refusal> {
    let game = study::subject(&app, &visitor, &fields).await?;
    let request = request(&game, fields.number("multiPv", 1..=MOST_LINES)?.unwrap_or(3), LIVE_NODES);
    let seat = study::seat_to_search(&app, &visitor, &game)?;
    Ok(study::stream(Vec::new(), |outlet| async move {
        if game.outcome().is_some() {
            outlet.send(&coach::lines(game.position(), &Report::default())).await;
            return Ok(json!({"type": "done"}));
        }
        // A slow reader gets the latest depth, and never holds up the search.
        let (latest, mut deeper) = watch::channel(Report::default());
        let mut job = seat
            .pool
            .analyse(&seat.account, request, move |report| drop(latest.send_replace(report.clone())));
        let last = loop {
            tokio::select! {
                report = &mut job => break report.ok_or(Refusal::Failed)?,
                Ok(()) = deeper.changed() => {
                    let report = deeper.borrow_and_update().clone();
                    outlet.send(&coach::lines(game.position(), &report)).await;
                }
            }
        };
        outlet.send(&coach::lines(game.position(), &last)).await;
        drop(seat);
        Ok(json!({"type": "done"}))
    }))
}

/// Lichess's cloud evaluation. Lichess looks the position up in a cache, but this server searches it.
pub async fn cloud_eval(app: State, visitor: Visitor, fields: Fields) -> Result<Json<Value>, Refusal> {
    if fields.text("fen").is_none() {
        return Err(Refusal::invalid("Give the position in `fen`"));
    }
    fields.choice("variant", &[("standard", ()), ("fromPosition", ())])?;
    let lines = fields.number("multiPv", 1..=255)?.unwrap_or(1).min(MOST_LINES);
    let game = study::subject(&app, &visitor, &fields).await?;
    if game.position().move_set().is_empty() {
        return Err(Refusal::NoSuch("evaluation: the game is over"));
    }
    let seat = study::seat_to_search(&app, &visitor, &game)?;
    let report = seat.pool.search(Kind::Analysis, &seat.account, request(&game, lines, CLOUD_NODES));
    let report = report.await.ok_or(Refusal::Failed)?;
    Ok(Json(coach::cloud_eval(game.position(), &report)))
}

/// The best move in a given position, or in the visitor's running `game`, which then becomes unrated.
pub async fn hint(app: State, visitor: Visitor, fields: Fields) -> Result<Json<Value>, Refusal> {
    // If the request has a pasted text, `game` is the number of a game in that text, and not a game's id.
    let own = fields.text("game").filter(|_| pasted::text(&fields).is_none());
    let game = match own {
        Some(id) => own_game(&app, &visitor, id).await?,
        None => study::subject(&app, &visitor, &fields).await?,
    };
    let seat = study::seat_to_search(&app, &visitor, &game)?;
    // Make the game unrated only after the search has been admitted, so that a refused hint leaves it rated.
    if let Some(id) = own {
        let (id, user) = (game_id(id)?, visitor.caller.clone()?.account.id);
        app.hub.ask(move |hub| hub.act(user, id, &Act::TakeHint)).await?;
    }
    let question = SearchRequest::new(game.clone(), None, HINT_NODES);
    let asked = game.position().clone();
    let job = seat.pool.run(Kind::Hint, &seat.account, move |engine, control| {
        let look = question.answer(engine, control);
        (purpose(&asked, look.score, &look.line, control), look)
    });
    let ((text, look), position) = (job.await.ok_or(Refusal::Failed)?, game.position());
    let line = coach::steps(position, &look.line);
    let best = line.first().ok_or_else(|| Refusal::invalid("The game is over"))?;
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

async fn own_game(app: &State, visitor: &Visitor, id: &str) -> Result<Game, Refusal> {
    let (id, user) = (game_id(id)?, visitor.caller.clone()?.account.id);
    let game = app.game(id).await?;
    let side = game.side_of(user).ok_or(Refusal::NotYourGame)?;
    if game.ending.is_some() {
        return Err(Refusal::invalid("The game is over"));
    }
    if side != game.turn() && !game.is_between_people() {
        return Err(Refusal::invalid("A hint is for your own turn"));
    }
    Ok(game.history)
}
