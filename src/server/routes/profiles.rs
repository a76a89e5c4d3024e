//! Routes about other players: profiles, ratings, the leaderboard, muting and blocking.

use axum::Json;
use axum::extract::Path;
use serde_json::{Map, Value, json};

use super::AppState;
use crate::convert::date_and_time;
use crate::server::auth::Caller;
use crate::server::domain::{Account, ApiError};
use crate::server::http::{DiskWrite, Visitor, ok};
use crate::server::storage::relations::{self, Relation};
use crate::server::storage::results;
use crate::server::view::account::{self, PERFS};
use crate::server::view::{link, millis};
use crate::wire::Done;

/// How many of an account's latest rated games its graph shows.
const GRAPH_POINTS: u32 = 500;

async fn describe(app: &AppState, account: &Account, visitor: &Visitor) -> Result<Value, ApiError> {
    let user = account.id;
    let reader = visitor.user().filter(|&reader| reader != user);
    let stored = app.read(move |db| {
        let against_reader = reader.map(|reader| results::head_to_head(db, reader, user)).transpose()?;
        Ok((results::tally(db, user)?, against_reader.map_or(0, |tally| tally.games())))
    });
    let ((tally, created_at), games_with_reader) = stored.await?;
    let live = app.hub.ask(move |hub| {
        let latest = hub.snapshot().latest_of(user).map(|game| game.id);
        Ok((hub.streams().is_online(user), latest, hub.snapshot().count_listed(user)))
    });
    let (online, playing, running_games) = live.await?;
    let mut profile = account::profile(account, &app.site());
    profile["createdAt"] = millis(created_at).into();
    profile["online"] = online.into();
    profile["count"] = json!({
        "all": tally.games(), "rated": account.rating.games, "win": tally.wins, "draw": tally.draws, "loss": tally.losses,
        "playing": running_games, "me": games_with_reader, "bookmark": 0, "import": 0,
    });
    if let Some(id) = playing {
        profile["playing"] = link(&app.site(), id).into();
    }
    Ok(profile)
}

pub async fn user(
    app: AppState,
    visitor: Visitor,
    Path(name): Path<String>,
) -> Result<Json<Value>, ApiError> {
    describe(&app, &app.account(&name).await?, &visitor).await.map(Json)
}

/// Everything that the page shows on a profile, except the list of games.
pub async fn profile(
    app: AppState,
    visitor: Visitor,
    Path(name): Path<String>,
) -> Result<Json<Value>, ApiError> {
    let account = app.account(&name).await?;
    let (mut profile, user) = (describe(&app, &account, &visitor).await?, account.id);
    let reader = visitor.user().filter(|&reader| reader != user);
    let described = app.read(move |db| {
        let history = results::history(db, user, GRAPH_POINTS)?.into_iter();
        profile["ratings"] =
            history.map(|(at, rating)| json!({"at": millis(at), "rating": rating})).collect();
        profile["yourScore"] =
            json!(reader.map(|reader| results::head_to_head(db, reader, user)).transpose()?);
        for (key, relation) in [("muted", Relation::Mute), ("blocked", Relation::Block)] {
            profile[key] =
                reader.map_or(Ok(false), |reader| relations::holds(db, reader, user, relation))?.into();
        }
        Ok(Json(profile))
    });
    described.await
}

/// The last rating of each day, as `[year, month from 0, day, rating]`.
pub async fn rating_history(app: AppState, Path(name): Path<String>) -> Result<Json<Value>, ApiError> {
    let user = app.account(&name).await?.id;
    let mut points: Vec<[u32; 4]> = Vec::new();
    for (at, rating) in app.read(move |db| results::history(db, user, GRAPH_POINTS)).await? {
        let stamp = date_and_time(millis(at)).0;
        let [year, month, day] = [0..4, 5..7, 8..10].map(|digits| stamp[digits].parse().unwrap_or(1));
        let point = [year, month - 1, day, rating];
        points.pop_if(|last| last[..3] == point[..3]);
        points.push(point);
    }
    Ok(Json(json!([{"name": "Trap", "points": points}])))
}

pub async fn crosstable(
    app: AppState,
    Path((one, other)): Path<(String, String)>,
) -> Result<Json<Value>, ApiError> {
    let (one, other) = (app.account(&one).await?.id, app.account(&other).await?.id);
    let tally = app.read(move |db| results::head_to_head(db, one, other)).await?;
    let points = |wins| f64::from(wins) + f64::from(tally.draws) / 2.0;
    let users = json!({one.as_str(): points(tally.wins), other.as_str(): points(tally.losses)});
    Ok(Json(json!({"users": users, "nbGames": tally.games()})))
}

async fn leaders(app: &AppState, max: u32) -> Result<Vec<(Account, bool)>, ApiError> {
    let health = app.health().clone();
    let leaders = app.read(move |db| results::leaders(db, max, &health)).await?;
    let with_presence = app.hub.ask(|hub| {
        let online: Vec<bool> = leaders.iter().map(|it| hub.streams().is_online(it.id)).collect();
        Ok(leaders.into_iter().zip(online).collect())
    });
    with_presence.await
}

fn ranking(leaders: &[(Account, bool)], perf: &str) -> Value {
    let entry = |(leader, online): &(Account, bool)| {
        let mut rating = account::perf(&leader.rating);
        rating["progress"] = 0.into();
        json!({"id": leader.id, "username": &*leader.name, "perfs": {perf: rating}, "online": online})
    };
    leaders.iter().map(entry).collect()
}

pub async fn top_tens(app: AppState) -> Result<Json<Map<String, Value>>, ApiError> {
    let leaders = leaders(&app, 10).await?;
    Ok(Json(PERFS.into_iter().map(|perf| (perf.to_owned(), ranking(&leaders, perf))).collect()))
}

pub async fn leaderboard(
    app: AppState,
    Path((max, perf)): Path<(String, String)>,
) -> Result<Json<Value>, ApiError> {
    let max = max.parse().ok().filter(|max| (1..=100).contains(max));
    let max = max.ok_or_else(|| ApiError::invalid("A leaderboard has 1 to 100 places"))?;
    if !PERFS.contains(&perf.as_str()) {
        return Err(ApiError::invalid(format!("The perfType must be one of: {}", PERFS.join(", "))));
    }
    Ok(Json(json!({"users": ranking(&leaders(&app, max).await?, &perf)})))
}

pub async fn relate(
    app: AppState,
    caller: Caller,
    visitor: Visitor,
    Path((change, name)): Path<(String, String)>,
) -> Result<Json<Done>, ApiError> {
    let (relation, holds) = match change.as_str() {
        "mute" => (Relation::Mute, true),
        "unmute" => (Relation::Mute, false),
        "block" => (Relation::Block, true),
        "unblock" => (Relation::Block, false),
        _ => return Err(ApiError::NotFound("command")),
    };
    let (user, other) = (caller.account.id, app.account(&name).await?.id);
    if user == other {
        return Err(ApiError::invalid(format!("You cannot {change} yourself")));
    }
    if holds {
        app.quotas.check_disk(visitor.limited_address())?;
        app.quotas.charge_disk(visitor.limited_address(), DiskWrite::Rows(1));
    }
    app.write(move |db, _| relations::set(db, user, other, relation, holds)).await?;
    if (relation, holds) == (Relation::Block, true) {
        let declined = app.hub.ask(move |hub| {
            let incoming = hub.snapshot().challenges_of(user, false).incoming.into_iter();
            let mut theirs =
                incoming.filter(|it| it.challenger.as_ref().is_some_and(|from| from.id == Some(other)));
            theirs.try_for_each(|challenge| hub.decline(user, challenge.id, Default::default()))
        });
        // Ignore errors, since a challenge that has expired meanwhile needs no answer.
        let _ = declined.await;
    }
    Ok(ok())
}

pub async fn relations(app: AppState, caller: Caller) -> Result<Json<Value>, ApiError> {
    let listed = app.read(move |db| {
        let names = |relation| relations::names(db, caller.account.id, relation);
        Ok(Json(json!({"muted": names(Relation::Mute)?, "blocked": names(Relation::Block)?})))
    });
    listed.await
}
