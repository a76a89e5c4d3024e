//! Puzzles: choosing one, and judging a solver's moves.

use std::collections::HashSet;
use std::time::SystemTime;

use axum::extract::Path;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{AppState, run_blocking, search};
use crate::analysis::puzzle::{self, AttemptResult, PuzzleRating, PuzzleRecord, Theme};
use crate::analysis::{DEFAULT_NODES, LineMove, SearchRequest};
use crate::convert::sentence;
use crate::pool::JobKind;
use crate::rules::{Color, Game};
use crate::server::domain::ApiError;
use crate::server::http::{AlreadyCommitted, DiskWrite, Params, Visitor};
use crate::server::storage::coach::{self as stored, PuzzleResult};
use crate::server::view::coach;

/// For each difficulty, the target puzzle rating minus the solver's rating.
const DIFFICULTIES: [(&str, f64); 5] =
    [("easiest", -600.0), ("easier", -300.0), ("normal", 0.0), ("harder", 300.0), ("hardest", 600.0)];
const MAX_BATCH_SIZE: usize = 50;

type JsonResult = Result<Json<Value>, ApiError>;

fn find(id: &str) -> Result<PuzzleRecord<'static>, ApiError> {
    puzzle::find(id).ok_or(ApiError::NotFound("puzzle"))
}

/// Returns the puzzles' JSON, and the visitor's puzzle rating.
async fn show(
    app: &AppState,
    visitor: &Visitor,
    entries: Vec<PuzzleRecord<'static>>,
) -> Result<(Vec<Value>, Value), ApiError> {
    let user = visitor.user();
    let shown = app.read(move |db| {
        let mut puzzles = Vec::new();
        for entry in entries {
            let standing = stored::puzzle(db, entry.id, entry.rating)?;
            puzzles.extend(entry.puzzle().map(|puzzle| coach::puzzle(&puzzle, standing)));
        }
        Ok((puzzles, json!(user.map(|user| stored::solver(db, user)).transpose()?.map(coach::solver))))
    });
    shown.await
}

async fn show_one(app: &AppState, visitor: &Visitor, entry: Option<PuzzleRecord<'static>>) -> JsonResult {
    let (mut puzzles, user) = show(app, visitor, entry.into_iter().collect()).await?;
    let mut puzzle = puzzles.pop().ok_or(ApiError::NotFound("puzzle"))?;
    puzzle["user"] = user;
    Ok(Json(puzzle))
}

/// Chooses puzzles near the visitor's rating that they have not tried. Once they have tried them all, puzzles
/// are repeated.
async fn choose(
    app: &AppState,
    visitor: &Visitor,
    angle: &str,
    params: &Params,
    count: usize,
) -> Result<Vec<PuzzleRecord<'static>>, ApiError> {
    let is_named =
        |theme: &Theme| angle == "mix" || theme.names().iter().any(|name| name.eq_ignore_ascii_case(angle));
    let themes: Vec<Theme> = Theme::all().filter(is_named).collect();
    if themes.is_empty() {
        let names: Vec<&str> = Theme::all().map(Theme::name).collect();
        return Err(ApiError::invalid(format!("angle must be one of: mix, mate, {}", names.join(", "))));
    }
    let color = params.choice("color", &[("white", Color::White), ("black", Color::Black)])?;
    let (offset, user) = (params.choice("difficulty", &DIFFICULTIES)?.unwrap_or(0.0), visitor.user());
    let chosen = app.read(move |db| {
        let (solver, tried) = match user {
            Some(user) => (stored::solver(db, user)?, stored::tried(db, user)?),
            None => (PuzzleRating::NEWCOMER, HashSet::new()),
        };
        let ratings = stored::puzzle_ratings(db)?;
        let fits = |entry: &PuzzleRecord<'_>| {
            themes.contains(&entry.theme) && color.is_none_or(|color| entry.color() == color)
        };
        let rated = |entry: PuzzleRecord<'static>| {
            (entry, ratings.get(entry.id).copied().unwrap_or(entry.rating.into()))
        };
        let (old, new): (Vec<_>, Vec<_>) = puzzle::entries(puzzle::SHIPPED)
            .flatten()
            .filter(fits)
            .map(rated)
            .partition(|(entry, _)| tried.contains(entry.id));
        Ok(puzzle::pick(
            if new.is_empty() { old } else { new },
            solver.rating + offset,
            count,
            &mut fastrand::Rng::new(),
        ))
    });
    chosen.await
}

pub async fn next(app: AppState, visitor: Visitor, params: Params) -> JsonResult {
    let mut chosen = choose(&app, &visitor, params.text("angle").unwrap_or("mix"), &params, 1).await?;
    show_one(&app, &visitor, chosen.pop()).await
}

/// The puzzle of the day, which changes at midnight UTC.
pub async fn daily(app: AppState, visitor: Visitor) -> JsonResult {
    let day = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 86_400;
    show_one(&app, &visitor, puzzle::daily(day)).await
}

pub async fn by_id(app: AppState, visitor: Visitor, Path(id): Path<String>) -> JsonResult {
    show_one(&app, &visitor, puzzle::find(&id)).await
}

async fn batch_of(
    app: &AppState,
    visitor: &Visitor,
    angle: &str,
    params: &Params,
    default: usize,
) -> Result<Value, ApiError> {
    let count = params.number("nb", 0..=MAX_BATCH_SIZE)?.unwrap_or(default);
    let (puzzles, user) = show(app, visitor, choose(app, visitor, angle, params, count).await?).await?;
    Ok(json!({"puzzles": puzzles, "user": user}))
}

pub async fn batch(app: AppState, visitor: Visitor, Path(angle): Path<String>, params: Params) -> JsonResult {
    batch_of(&app, &visitor, &angle, &params, 15).await.map(Json)
}

#[derive(Deserialize)]
struct Solution {
    id: String,
    win: bool,
    rated: Option<bool>,
}

/// Records the results that a client reports for its user, without verifying them, as Lichess does.
pub async fn report(
    app: AppState,
    visitor: Visitor,
    Path(angle): Path<String>,
    params: Params,
) -> Result<(Extension<AlreadyCommitted>, Json<Value>), ApiError> {
    let user = visitor.caller.clone()?.account.id;
    let text = params.text("solutions").unwrap_or_default();
    let solutions: Result<Vec<Solution>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let solutions =
        solutions.ok().filter(|all| (1..=MAX_BATCH_SIZE).contains(&all.len())).ok_or_else(|| {
            ApiError::invalid(format!(
                "solutions must list 1 to {MAX_BATCH_SIZE} objects, each with an id and a win"
            ))
        })?;
    let round = |Solution { id, win, rated }| {
        // A client may hold a puzzle that has since been withdrawn, and its other results must still count.
        puzzle::find(&id).map(|entry| PuzzleResult {
            id: entry.id,
            estimate: entry.rating,
            won: win,
            rated: rated.unwrap_or(true),
        })
    };
    let rounds: Vec<PuzzleResult> = solutions.into_iter().filter_map(round).collect();
    // Validate the remaining parameters before writing, so that a refused request changes nothing.
    params.number("nb", 0..=MAX_BATCH_SIZE)?;
    choose(&app, &visitor, &angle, &params, 0).await?;
    app.quotas.check_disk(visitor.limited_address())?;
    app.quotas.charge_disk(visitor.limited_address(), DiskWrite::Rows(rounds.len()));
    let recorded = app.write(move |db, now| {
        let record = |round: PuzzleResult| {
            let change = stored::record(db, user, round, now)?;
            Ok(json!({"id": round.id, "win": round.won, "ratingDiff": change.unwrap_or(0)}))
        };
        rounds.into_iter().map(record).collect::<rusqlite::Result<Value>>()
    });
    let rounds = recorded.await?;
    let mut answer = batch_of(&app, &visitor, &angle, &params, 0).await?;
    answer["rounds"] = rounds;
    Ok((Extension(AlreadyCommitted), Json(answer)))
}

/// Judges the last of the `moves` played from the puzzle's position. With `giveUp`, records a failure
/// instead.
pub async fn solve(app: AppState, visitor: Visitor, Path(id): Path<String>, params: Params) -> JsonResult {
    let entry = find(&id)?;
    let puzzle = entry.puzzle().ok_or(ApiError::Internal)?;
    let mut tried = Game::new(puzzle.position().clone());
    let moves = params.text("moves").unwrap_or_default().to_owned();
    let played = run_blocking(move || tried.push_line(&moves).map(|()| tried)).await?;
    let tried = played.map_err(|error| ApiError::invalid(error.cause))?;
    let off_solution =
        || ApiError::invalid("moves must follow the solution, both sides', and end with the solver's try");
    let attempt = if params.flag("giveUp") {
        None
    } else {
        Some(puzzle.judge(tried.moves()).ok_or_else(off_solution)?)
    };
    let (verdict, text, squares, mv) = match &attempt {
        None => ("givenUp", puzzle.explanation(), Vec::new(), None),
        Some(AttemptResult::Solved) => ("solved", puzzle.explanation(), Vec::new(), None),
        Some(AttemptResult::Right(mv)) => {
            ("right", "That is the move. Go on.".to_owned(), Vec::new(), Some(*mv))
        }
        Some(AttemptResult::Forbidden(why)) => {
            ("forbidden", sentence(why), vec![why.victim.square.to_string()], None)
        }
        Some(AttemptResult::Wrong) => {
            let (permit, tried) = (search::permit_to_search(&app, &visitor, &tried)?, tried.clone());
            let job = permit.pool.run(JobKind::Hint, &permit.account, move |engine, control| {
                let look = SearchRequest::new(tried.clone(), None, 8 * DEFAULT_NODES).answer(engine, control);
                puzzle.refute(&tried, &look, control)
            });
            let (mv, why) = job.await.ok_or(ApiError::Internal)?;
            ("wrong", why.text, why.squares, mv)
        }
    };
    let is_over = matches!(attempt, None | Some(AttemptResult::Solved | AttemptResult::Wrong));
    let round = PuzzleResult {
        id: entry.id,
        estimate: entry.rating,
        won: attempt == Some(AttemptResult::Solved),
        rated: true,
    };
    let change = match visitor.user().filter(|_| is_over) {
        Some(user) => {
            app.quotas.check_disk(visitor.limited_address())?;
            app.quotas.charge_disk(visitor.limited_address(), DiskWrite::Rows(1));
            app.write(move |db, now| stored::record(db, user, round, now)).await?
        }
        None => None,
    };
    let (reply, (_, user)) =
        (mv.map(|mv| LineMove::new(tried.position(), mv)), show(&app, &visitor, Vec::new()).await?);
    Ok(Json(
        json!({"verdict": verdict, "text": text, "squares": squares, "reply": reply, "ratingDiff": change, "user": user}),
    ))
}
