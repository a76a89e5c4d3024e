//! Helpers for the routes that run the engine: quotas, a stream that stops its search on disconnect, and the
//! fair-play check.

use std::time::Duration;

use axum::body::Bytes;
use axum::response::Response;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{AppState, pasted};
use crate::rules::Game;
use crate::server::domain::{ApiError, HostedGame};
use crate::server::http::{Params, SearchPermit, Visitor, ndjson};
use crate::server::hub::Subscription;
use crate::server::view::line;

/// How often a blank line is sent, to keep the connection alive while a search waits for a thread.
const KEEP_ALIVE: Duration = Duration::from_secs(5);
const WAITING_LINES: usize = 32;

/// The memory that a search holds for each ply of its game: a few copies of the position.
const SEARCH_BYTES_PER_PLY: usize = 512;
/// The memory that a review holds for each ply. It also keeps each ply's assessment and engine lines.
pub const REVIEW_BYTES_PER_PLY: usize = 2560;

/// Reserves memory for a search that is about to start. Also releases the request's permit, since the pool
/// has its own queue.
pub fn start_search(
    app: &AppState,
    visitor: &Visitor,
    mut permit: SearchPermit,
    bytes: usize,
) -> Result<SearchPermit, ApiError> {
    let address = visitor.limited_address();
    permit.memory = Some(app.quotas.reserve_memory(address, bytes)?);
    // The pool treats all guests and members at one address as a single client.
    if let Some(address) = address {
        permit.account = address.to_string();
    }
    visitor.permit.release();
    Ok(permit)
}

/// Takes a permit to search the last position of `game`, and calls [`start_search`].
pub fn permit_to_search(app: &AppState, visitor: &Visitor, game: &Game) -> Result<SearchPermit, ApiError> {
    start_search(
        app,
        visitor,
        app.analysis_quota.acquire(visitor.requester())?,
        game.len() * SEARCH_BYTES_PER_PLY,
    )
}

/// Sends a search's NDJSON lines to the client.
pub struct LineSender(mpsc::Sender<Bytes>);

impl LineSender {
    /// Ignores a closed channel: if the client has disconnected, the search is about to be dropped anyway.
    pub async fn send(&self, message: &Value) {
        let _ = self.0.send(line(message)).await;
    }
}

/// Streams `initial_lines`, then the lines that `work` sends, then the line that `work` returns. If the
/// client disconnects, `work` is dropped, which stops its search and releases its permit.
pub fn stream<Work>(initial_lines: Vec<Bytes>, work: impl FnOnce(LineSender) -> Work) -> Response
where
    Work: Future<Output = Result<Value, ApiError>> + Send + 'static,
{
    let (sender, updates) = mpsc::channel(WAITING_LINES);
    let work = work(LineSender(sender.clone()));
    tokio::spawn(async move {
        let keep_alive = async {
            loop {
                tokio::time::sleep(KEEP_ALIVE).await;
                let _ = sender.try_send(Bytes::from_static(b"\n"));
            }
        };
        let ending = tokio::select! {
            ending = work => ending,
            () = sender.closed() => return,
            () = keep_alive => return,
        };
        let last = ending.unwrap_or_else(|error| json!({"type": "error", "error": error.to_string()}));
        let _ = sender.send(line(&last)).await;
    });
    ndjson(Subscription { initial_lines, updates })
}

/// Parses the request's game, and applies the [fair-play check](check_fair_play). A null move is refused, since
/// the answer would be about an earlier position than the one that was asked for.
pub async fn requested_game(app: &AppState, visitor: &Visitor, params: &Params) -> Result<Game, ApiError> {
    let tree = pasted::game(app, visitor, params).await?;
    if let Some(null_move) = tree.unplayed.first() {
        return Err(ApiError::invalid(format!(
            "{null_move} is a null move, and a player cannot pass: give the position after it in `fen`"
        )));
    }
    let game = tree.game();
    check_fair_play(app, visitor, &game).await?;
    Ok(game)
}

/// Refuses to analyse a game that contains the current position of one of the visitor's running games, if
/// that running game is rated or against a person. Positions before both sides have moved are always allowed.
pub async fn check_fair_play(app: &AppState, visitor: &Visitor, game: &Game) -> Result<(), ApiError> {
    let Some(user) = visitor.user() else { return Ok(()) };
    let keys: Vec<u64> = game.positions().iter().map(|position| position.key()).collect();
    let is_asked = move |own: &HostedGame| {
        (own.is_between_people() || own.is_rated())
            && own.ply() >= 2
            && keys.contains(&own.history.position().key())
    };
    let is_unfair = app.hub.ask(move |hub| Ok(hub.snapshot().games_of(user).any(is_asked))).await?;
    if is_unfair {
        return Err(ApiError::Denied(
            "This position, or an earlier one in this line, is on the board in a game that you are \
             playing; finish that game first",
        ));
    }
    Ok(())
}
