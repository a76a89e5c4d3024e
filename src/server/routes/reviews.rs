//! Routes that review a whole game, streaming the results as they are found, or a single move.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use axum::response::Response;

use super::search::{self, LineSender, REVIEW_BYTES_PER_PLY};
use super::{AppState, game_id, pasted, run_blocking};
use crate::analysis::{Assessment, DEFAULT_NODES, Review};
use crate::convert::result_tag;
use crate::pool::JobKind;
use crate::rules::Outcome;
use crate::server::domain::{ApiError, ForbiddenCapture, HostedGame};
use crate::server::http::{DiskWrite, Params, SearchPermit, Visitor, ndjson};
use crate::server::hub::Subscription;
use crate::server::storage::coach as stored;
use crate::server::view::coach::{self, ReviewHeader};
use crate::server::view::line;
use crate::wire::Color;

/// A review step that has waited this long for a thread is resubmitted at a hint's priority. Otherwise
/// reviews would starve on a busy site.
const MAX_THREAD_WAIT: Duration = Duration::from_millis(250);

/// Reviews a game played on this site. The review is computed once, and then stored.
pub async fn of_game(app: AppState, visitor: Visitor, Path(id): Path<String>) -> Result<Response, ApiError> {
    let id = game_id(&id)?;
    let game = app.game(id).await?;
    if game.ending.is_none() {
        return Err(ApiError::invalid("A game can be reviewed once it is over"));
    }
    let kept = app.read(move |db| stored::review(db, id)).await?;
    let prepared = run_blocking(move || {
        let start = line(&coach::review_start(&game.history, &header(&game), &[]));
        (start, kept.and_then(|kept| Review::restore(game.history.clone(), &kept)), game.history)
    });
    let (start, kept, game) = prepared.await?;
    let bytes = game.len() * REVIEW_BYTES_PER_PLY;
    if let Some(review) = kept {
        let permit =
            search::start_search(&app, &visitor, app.analysis_quota.acquire(visitor.requester())?, bytes)?;
        let plies =
            permit.pool.run(JobKind::Hint, &permit.account, move |_, control| review.assessments(control));
        let plies = plies.await.ok_or(ApiError::Internal)?;
        let lines = run_blocking(move || {
            let lines = plies.iter().rev().map(|ply| coach::review_ply(ply, 1.0));
            [start].into_iter().chain(lines.chain([coach::review_done(&plies)]).map(|it| line(&it))).collect()
        });
        return Ok(ndjson(Subscription::finished(lines.await?)));
    }
    let permit = search::start_search(
        &app,
        &visitor,
        app.analysis_quota.acquire_for_review(visitor.requester())?,
        bytes,
    )?;
    let address = visitor.limited_address();
    Ok(search::stream(vec![start], |line_sender| async move {
        let (review, plies) = run_review(&permit, Review::new(game, DEFAULT_NODES), &line_sender).await?;
        // Ignore a failure to store the review: the writer logs it, and the client still gets the review.
        if app.quotas.check_disk(address).is_ok() {
            let looks = review.stored();
            app.quotas.charge_disk(address, DiskWrite::Review(looks.len()));
            let _ = app.write(move |db, _| stored::save_review(db, id, &looks)).await;
        }
        Ok(coach::review_done(&plies))
    }))
}

/// Reviews a game that is pasted in the request.
pub async fn of_text(app: AppState, visitor: Visitor, params: Params) -> Result<Response, ApiError> {
    let tree = pasted::game(&app, &visitor, &params).await?;
    let game = tree.game();
    search::check_fair_play(&app, &visitor, &game).await?;
    let prepared = run_blocking(move || {
        let result = tree.tag("Result").or(game.outcome().map(Outcome::result)).unwrap_or("*").to_owned();
        let name = |color| tree.tag(color).map(str::to_owned);
        let header = ReviewHeader { white: name("White"), black: name("Black"), result };
        (line(&coach::review_start(&game, &header, &tree.notes)), game)
    });
    let (start, game) = prepared.await?;
    let permit = app.analysis_quota.acquire_for_review(visitor.requester())?;
    let permit = search::start_search(&app, &visitor, permit, game.len() * REVIEW_BYTES_PER_PLY)?;
    Ok(search::stream(vec![start], |line_sender| async move {
        let (_, plies) = run_review(&permit, Review::new(game, DEFAULT_NODES), &line_sender).await?;
        Ok(coach::review_done(&plies))
    }))
}

/// Judges a single `move`, as when a player retries a mistake.
pub async fn of_move(app: AppState, visitor: Visitor, params: Params) -> Result<Json<Assessment>, ApiError> {
    let mut game = search::requested_game(&app, &visitor, &params).await?;
    let text = params.text("move").ok_or_else(|| ApiError::invalid("Give the move to judge in `move`"))?;
    let mv = game.position().parse_move(text).map_err(ApiError::invalid)?;
    if let Some(capture) = ForbiddenCapture::of(game.position(), mv) {
        return Err(ApiError::ForbiddenCapture(Box::new(capture)));
    }
    game.push(mv).map_err(ApiError::invalid)?;
    let permit = search::permit_to_search(&app, &visitor, &game)?;
    let mut review = Review::of_last_move(game, 4 * DEFAULT_NODES);
    let mut verdict = None;
    while let Some(plies) = step(&permit, JobKind::Hint, &mut review).await? {
        verdict = plies.into_iter().next().or(verdict);
    }
    verdict.map(Json).ok_or(ApiError::Internal)
}

fn header(game: &HostedGame) -> ReviewHeader {
    let result = result_tag(game.status(), game.winner());
    let name = |color| Some(game.players[color].name.to_string());
    ReviewHeader { white: name(Color::White), black: name(Color::Black), result: result.to_owned() }
}

/// Runs the review's next search, and returns the assessments that it changes, or `None` when the review is
/// complete. All of the work runs in the pool, so it yields to the bot's moves and stops when the client
/// disconnects.
async fn step(
    permit: &SearchPermit,
    kind: JobKind,
    review: &mut Review,
) -> Result<Option<Vec<Assessment>>, ApiError> {
    let has_thread = Arc::new(AtomicBool::new(false));
    let ask = |kind| {
        let (earlier, has_thread) = (review.clone(), has_thread.clone());
        permit.pool.run(kind, &permit.account, move |engine, control| {
            let (question, mut review) = (earlier.next_request()?, earlier.clone());
            has_thread.store(true, Relaxed);
            let indexes = review.record(question.answer(engine, control));
            let plies = indexes.into_iter().filter_map(|index| review.assessment(index, control)).collect();
            has_thread.store(!control.is_stopped(), Relaxed);
            Some((review, plies))
        })
    };
    let mut job = ask(kind);
    let answer = loop {
        match tokio::time::timeout(MAX_THREAD_WAIT, &mut job).await {
            Ok(answer) => break answer,
            Err(_) if kind == JobKind::Hint || has_thread.load(Relaxed) => {}
            Err(_) => {
                drop(job);
                break ask(JobKind::Hint).await;
            }
        }
    };
    let Some((later, plies)) = answer.ok_or(ApiError::Internal)? else { return Ok(None) };
    *review = later;
    Ok(Some(plies))
}

/// Runs a review to the end. Streams each move's assessment when it is first known, and again whenever it
/// changes. Returns the final assessments.
async fn run_review(
    permit: &SearchPermit,
    mut review: Review,
    line_sender: &LineSender,
) -> Result<(Review, Vec<Assessment>), ApiError> {
    let mut sent = BTreeMap::new();
    while let Some(plies) = step(permit, JobKind::Review, &mut review).await? {
        for ply in plies {
            if sent.get(&ply.ply) != Some(&ply) {
                line_sender.send(&coach::review_ply(&ply, review.progress())).await;
                sent.insert(ply.ply, ply);
            }
        }
    }
    Ok((review, sent.into_values().collect()))
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::{Duration, JobKind, Review, step};
    use crate::engine::Request;
    use crate::pool::{Pool, PoolSize};
    use crate::rules::{Game, Position, Rules};
    use crate::server::http::AnalysisQuota;
    use crate::server::hub::ClientKey;

    #[tokio::test]
    async fn a_review_goes_on_while_live_analysis_has_every_thread() {
        let game = Game::from_uci(Position::start(Rules::Final), "b1c3 g8f6 c3e4 a7a6 e4d6").unwrap();
        let (pool, address) = (Pool::new(PoolSize { threads: 1, hash_mb: 1 }), Ipv4Addr::LOCALHOST.into());
        let _endless = pool.analyse("bob", Request::new(Game::new(game.start().clone())), |_| {});
        let permit = AnalysisQuota::new(pool).acquire((ClientKey::Address(address), address)).unwrap();
        let mut review = Review::new(game, 100);
        let steps = async {
            step(&permit, JobKind::Review, &mut review).await.unwrap();
            step(&permit, JobKind::Review, &mut review).await.unwrap().unwrap()
        };
        let plies = tokio::time::timeout(Duration::from_secs(60), steps).await.expect("the review starves");
        assert_eq!(plies[0].san, "Nd6#");
    }
}
