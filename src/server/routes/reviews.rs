//! Reviews of whole games, streamed as they are made, and of single moves.

use std::collections::HashMap;
use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use axum::response::Response;

use super::study::{self, Outlet};
use super::{State, aside, game_id, pasted};
use crate::analysis::{Assessment, DEFAULT_NODES, Review};
use crate::pool::Kind;
use crate::rules::Outcome;
use crate::server::domain::{ForbiddenCapture, Match, Refusal};
use crate::server::http::{Fields, Seat, Visitor, ndjson};
use crate::server::hub::Feed;
use crate::server::storage::coach as stored;
use crate::server::view::coach::{self, Heading};
use crate::server::view::line;
use crate::wire::Color;

/// A step that has not had a thread by now is asked again as a hint, or a busy site would never review.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// The review of a game of this site. It is made once, and stored.
pub async fn of_game(app: State, visitor: Visitor, Path(id): Path<String>) -> Result<Response, Refusal> {
    let id = game_id(&id)?;
    let game = app.game(id).await?;
    if game.ending.is_none() {
        return Err(Refusal::invalid("A game can be reviewed once it is over"));
    }
    let start = line(&coach::review_start(&game.history, &heading(&game), &[]));
    let (history, kept) = (game.history.clone(), app.read(move |db| stored::review(db, id)).await?);
    let restore = move || {
        let plies = Review::restore(history, &kept?)?.assessments();
        let lines =
            plies.iter().rev().map(|ply| coach::review_ply(ply, 1.0)).chain([coach::review_done(&plies)]);
        Some(lines.map(|message| line(&message)).collect::<Vec<_>>())
    };
    if let Some(lines) = aside(restore).await? {
        return Ok(ndjson(Feed::finished([vec![start], lines].concat())));
    }
    let seat = app.desk.seat_for_review(visitor.asker())?;
    Ok(study::stream(vec![start], |outlet| async move {
        let review = make(&seat, Review::new(game.history, DEFAULT_NODES), &outlet).await?;
        let looks = review.stored();
        // The writer logs a failure, and a review that could not be kept is as good to read.
        let _ = app.write(move |db, _| stored::keep_review(db, id, &looks)).await;
        aside(move || coach::review_done(&review.assessments())).await
    }))
}

/// The review of a game that the request brings.
pub async fn of_text(app: State, visitor: Visitor, fields: Fields) -> Result<Response, Refusal> {
    let tree = pasted::game(&app, &visitor, &fields).await?;
    let game = tree.game();
    study::keep_fair(&app, &visitor, &game).await?;
    let result = tree.tag("Result").or(game.outcome().map(Outcome::result)).unwrap_or("*").to_owned();
    let name = |color| tree.tag(color).map(str::to_owned);
    let start = coach::review_start(
        &game,
        &Heading { white: name("White"), black: name("Black"), result },
        &tree.notes,
    );
    let seat = app.desk.seat_for_review(visitor.asker())?;
    Ok(study::stream(vec![line(&start)], |outlet| async move {
        let review = make(&seat, Review::new(game, DEFAULT_NODES), &outlet).await?;
        aside(move || coach::review_done(&review.assessments())).await
    }))
}

/// How good one `move` is, as when a mistake is tried again.
pub async fn of_move(app: State, visitor: Visitor, fields: Fields) -> Result<Json<Assessment>, Refusal> {
    let mut game = pasted::game(&app, &visitor, &fields).await?.game();
    study::keep_fair(&app, &visitor, &game).await?;
    let text = fields.text("move").ok_or_else(|| Refusal::invalid("Give the move to judge in `move`"))?;
    let mv = game.position().parse_move(text).map_err(Refusal::invalid)?;
    if let Some(capture) = ForbiddenCapture::of(game.position(), mv) {
        return Err(Refusal::Forbidden(Box::new(capture)));
    }
    game.push(mv).map_err(Refusal::invalid)?;
    let (seat, mut review) = (app.desk.seat(visitor.asker())?, Review::of_last_move(game, 2 * DEFAULT_NODES));
    while step(&seat, Kind::Hint, &mut review).await?.is_some() {}
    review.assessments().pop().map(Json).ok_or(Refusal::Failed)
}

fn heading(game: &Match) -> Heading {
    let result = match game.winner() {
        Some(Color::White) => "1-0",
        Some(Color::Black) => "0-1",
        None if game.ply() < 2 && game.history.outcome().is_none() => "*",
        None => "1/2-1/2",
    };
    let name = |color| Some(game.players[color].name.to_string());
    Heading { white: name(Color::White), black: name(Color::Black), result: result.to_owned() }
}

/// Has the review's next question answered, and returns the moves that this bears on. `None` once it is done.
async fn step(seat: &Seat, kind: Kind, review: &mut Review) -> Result<Option<Vec<usize>>, Refusal> {
    let ask = |kind| {
        let question = review.question()?;
        Some(seat.pool.run(kind, &seat.account, move |engine, control| question.answer(engine, control)))
    };
    let Some(job) = ask(kind) else { return Ok(None) };
    let answer = match kind {
        Kind::Review => match tokio::time::timeout(LONGEST_WAIT, job).await {
            Ok(answer) => answer,
            Err(_) => ask(Kind::Hint).ok_or(Refusal::Failed)?.await,
        },
        _ => job.await,
    };
    Ok(Some(review.learn(answer.ok_or(Refusal::Failed)?)))
}

/// Tells of each move when it is first judged, and again whenever that changes.
async fn make(seat: &Seat, mut review: Review, outlet: &Outlet) -> Result<Review, Refusal> {
    let mut told = HashMap::new();
    while let Some(indexes) = step(seat, Kind::Review, &mut review).await? {
        for ply in indexes.into_iter().filter_map(|index| review.assessment(index)) {
            if told.get(&ply.ply) != Some(&ply) {
                outlet.send(&coach::review_ply(&ply, review.progress())).await;
                told.insert(ply.ply, ply);
            }
        }
    }
    Ok(review)
}
