//! Routes that review a whole game, streaming the results as they are found, or a single move.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use axum::response::Response;

use super::study::{self, Outlet, REVIEW_BYTES_PER_PLY};
use super::{State, aside, game_id, pasted};
use crate::analysis::{Assessment, DEFAULT_NODES, Review};
use crate::convert::result_tag;
use crate::pool::Kind;
use crate::rules::Outcome;
use crate::server::domain::{ForbiddenCapture, Match, Refusal};
use crate::server::http::{Fields, Seat, Stored, Visitor, ndjson};
use crate::server::hub::Feed;
use crate::server::storage::coach as stored;
use crate::server::view::coach::{self, Heading};
use crate::server::view::line;
use crate::wire::Color;

/// A review step that has waited this long for a thread is resubmitted at a hint's priority. Otherwise
/// reviews would starve on a busy site.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// Reviews a game played on this site. The review is computed once, and then stored.
pub async fn of_game(app: State, visitor: Visitor, Path(id): Path<String>) -> Result<Response, Refusal> {
    let id = game_id(&id)?;
    let game = app.game(id).await?;
    if game.ending.is_none() {
        return Err(Refusal::invalid("A game can be reviewed once it is over"));
    }
    let kept = app.read(move |db| stored::review(db, id)).await?;
    let prepared = aside(move || {
        let start = line(&coach::review_start(&game.history, &heading(&game), &[]));
        (start, kept.and_then(|kept| Review::restore(game.history.clone(), &kept)), game.history)
    });
    let (start, kept, game) = prepared.await?;
    let bytes = game.len() * REVIEW_BYTES_PER_PLY;
    if let Some(review) = kept {
        let seat = study::start_search(&app, &visitor, app.desk.seat(visitor.asker())?, bytes)?;
        let plies = seat.pool.run(Kind::Hint, &seat.account, move |_, control| review.assessments(control));
        let plies = plies.await.ok_or(Refusal::Failed)?;
        let lines = aside(move || {
            let lines = plies.iter().rev().map(|ply| coach::review_ply(ply, 1.0));
            [start].into_iter().chain(lines.chain([coach::review_done(&plies)]).map(|it| line(&it))).collect()
        });
        return Ok(ndjson(Feed::finished(lines.await?)));
    }
    let seat = study::start_search(&app, &visitor, app.desk.seat_for_review(visitor.asker())?, bytes)?;
    let address = visitor.limited_address();
    Ok(study::stream(vec![start], |outlet| async move {
        let (review, plies) = make(&seat, Review::new(game, DEFAULT_NODES), &outlet).await?;
        // Ignore a failure to store the review: the writer logs it, and the client still gets the review.
        if app.quotas.check_disk(address).is_ok() {
            let looks = review.stored();
            app.quotas.charge_disk(address, Stored::Review(looks.len()));
            let _ = app.write(move |db, _| stored::keep_review(db, id, &looks)).await;
        }
        Ok(coach::review_done(&plies))
    }))
}

/// Reviews a game that is pasted in the request.
pub async fn of_text(app: State, visitor: Visitor, fields: Fields) -> Result<Response, Refusal> {
    let tree = pasted::game(&app, &visitor, &fields).await?;
    let game = tree.game();
    study::keep_fair(&app, &visitor, &game).await?;
    let prepared = aside(move || {
        let result = tree.tag("Result").or(game.outcome().map(Outcome::result)).unwrap_or("*").to_owned();
        let name = |color| tree.tag(color).map(str::to_owned);
        let heading = Heading { white: name("White"), black: name("Black"), result };
        (line(&coach::review_start(&game, &heading, &tree.notes)), game)
    });
    let (start, game) = prepared.await?;
    let seat = app.desk.seat_for_review(visitor.asker())?;
    let seat = study::start_search(&app, &visitor, seat, game.len() * REVIEW_BYTES_PER_PLY)?;
    Ok(study::stream(vec![start], |outlet| async move {
        let (_, plies) = make(&seat, Review::new(game, DEFAULT_NODES), &outlet).await?;
        Ok(coach::review_done(&plies))
    }))
}

/// Judges a single `move`, as when a player retries a mistake.
pub async fn of_move(app: State, visitor: Visitor, fields: Fields) -> Result<Json<Assessment>, Refusal> {
    let mut game = study::subject(&app, &visitor, &fields).await?;
    let text = fields.text("move").ok_or_else(|| Refusal::invalid("Give the move to judge in `move`"))?;
    let mv = game.position().parse_move(text).map_err(Refusal::invalid)?;
    if let Some(capture) = ForbiddenCapture::of(game.position(), mv) {
        return Err(Refusal::Forbidden(Box::new(capture)));
    }
    game.push(mv).map_err(Refusal::invalid)?;
    let seat = study::seat_to_search(&app, &visitor, &game)?;
    let mut review = Review::of_last_move(game, 4 * DEFAULT_NODES);
    let mut verdict = None;
    while let Some(plies) = step(&seat, Kind::Hint, &mut review).await? {
        verdict = plies.into_iter().next().or(verdict);
    }
    verdict.map(Json).ok_or(Refusal::Failed)
}

fn heading(game: &Match) -> Heading {
    let result = result_tag(game.status(), game.winner());
    let name = |color| Some(game.players[color].name.to_string());
    Heading { white: name(Color::White), black: name(Color::Black), result: result.to_owned() }
}

/// Runs the review's next search, and returns the assessments that it changes, or `None` when the review is
/// complete. All of the work runs in the pool, so it yields to the bot's moves and stops when the client
/// disconnects.
async fn step(seat: &Seat, kind: Kind, review: &mut Review) -> Result<Option<Vec<Assessment>>, Refusal> {
    let has_thread = Arc::new(AtomicBool::new(false));
    let ask = |kind| {
        let (earlier, has_thread) = (review.clone(), has_thread.clone());
        seat.pool.run(kind, &seat.account, move |engine, control| {
            let (question, mut review) = (earlier.question()?, earlier.clone());
            has_thread.store(true, Relaxed);
            let indexes = review.learn(question.answer(engine, control));
            let plies = indexes.into_iter().filter_map(|index| review.assessment(index, control)).collect();
            has_thread.store(!control.is_stopped(), Relaxed);
            Some((review, plies))
        })
    };
    let mut job = ask(kind);
    let answer = loop {
        match tokio::time::timeout(LONGEST_WAIT, &mut job).await {
            Ok(answer) => break answer,
            Err(_) if kind == Kind::Hint || has_thread.load(Relaxed) => {}
            Err(_) => {
                drop(job);
                break ask(Kind::Hint).await;
            }
        }
    };
    let Some((later, plies)) = answer.ok_or(Refusal::Failed)? else { return Ok(None) };
    *review = later;
    Ok(Some(plies))
}

/// Runs a review to the end. Streams each move's assessment when it is first known, and again whenever it
/// changes. Returns the final assessments.
async fn make(
    seat: &Seat,
    mut review: Review,
    outlet: &Outlet,
) -> Result<(Review, Vec<Assessment>), Refusal> {
    let mut told = BTreeMap::new();
    while let Some(plies) = step(seat, Kind::Review, &mut review).await? {
        for ply in plies {
            if told.get(&ply.ply) != Some(&ply) {
                outlet.send(&coach::review_ply(&ply, review.progress())).await;
                told.insert(ply.ply, ply);
            }
        }
    }
    Ok((review, told.into_values().collect()))
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::{Duration, Kind, Review, step};
    use crate::engine::Request;
    use crate::pool::{Pool, Size};
    use crate::rules::{Game, Position, Rules};
    use crate::server::http::Desk;
    use crate::server::hub::Party;

    #[tokio::test]
    async fn a_review_goes_on_while_live_analysis_has_every_thread() {
        let game = Game::from_uci(Position::start(Rules::Final), "b1c3 g8f6 c3e4 a7a6 e4d6").unwrap();
        let (pool, address) = (Pool::new(Size { threads: 1, hash_mb: 1 }), Ipv4Addr::LOCALHOST.into());
        let _endless = pool.analyse("bob", Request::new(Game::new(game.start().clone())), |_| {});
        let seat = Desk::new(pool).seat((Party::Address(address), address)).unwrap();
        let mut review = Review::new(game, 100);
        let steps = async {
            step(&seat, Kind::Review, &mut review).await.unwrap();
            step(&seat, Kind::Review, &mut review).await.unwrap().unwrap()
        };
        let plies = tokio::time::timeout(Duration::from_secs(60), steps).await.expect("the review starves");
        assert_eq!(plies[0].san, "Nd6#");
    }
}
