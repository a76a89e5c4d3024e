//! The API's routes. Each handler parses its request, calls the hub or the database, and builds the response.
//!
//! Every route is a line of [`all`], and needs a row in `access.txt`, which says who may use it.

mod accounts;
mod analysis;
mod challenges;
mod export;
mod form;
mod games;
mod members;
mod page;
mod pasted;
mod position;
mod profiles;
mod puzzles;
mod reviews;
mod search;
mod session;
mod spectate;
mod terms;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use axum::Router;
use axum::handler::Handler;
use axum::middleware::from_fn_with_state;
use axum::routing::{self, MethodRouter};

use super::domain::ApiError;
use super::http::{self, App, RequestClass, run_blocking};
use super::web;
use crate::wire::GameId;

type AppState = axum::extract::State<Arc<App>>;

struct Route {
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "the test of who may do what finds a route's rows by it")
    )]
    method: &'static str,
    path: &'static str,
    handler: MethodRouter<Arc<App>>,
    /// Whether guests and anonymous visitors may use the route even on a members-only site.
    public: bool,
    /// Which of its address's queues a request for this route waits in.
    class: RequestClass,
}

impl Route {
    fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<App>>) -> Self {
        Self {
            method: "GET",
            path,
            handler: routing::get(handler),
            public: false,
            class: RequestClass::General,
        }
    }

    fn post<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<App>>) -> Self {
        Self {
            method: "POST",
            path,
            handler: routing::post(handler),
            public: false,
            class: RequestClass::General,
        }
    }

    fn public(self) -> Self {
        Self { public: true, ..self }
    }

    /// Puts the route in the queue for moves. Use this only for a cheap route with a small response that a
    /// player is waiting for.
    fn urgent(self) -> Self {
        Self { class: RequestClass::Play, ..self }
    }
}

fn all() -> Vec<Route> {
    vec![
        Route::get("/healthz", session::health).public().urgent(),
        Route::get("/api/account", accounts::account).urgent(),
        Route::get("/api/account/playing", accounts::playing),
        Route::get("/api/account/preferences", accounts::preferences),
        Route::post("/api/token/test", accounts::test_tokens),
        Route::post("/api/bot/account/upgrade", accounts::upgrade),
        Route::get("/api/bot/online", accounts::online_bots),
        Route::get("/api/users/status", accounts::statuses),
        Route::get("/api/stream/event", accounts::events),
        Route::get("/api/challenge", challenges::list),
        Route::post("/api/challenge/ai", challenges::against_the_bot).urgent(),
        Route::post("/api/challenge/open", challenges::open).urgent(),
        Route::post("/api/challenge/{subject}", challenges::create).urgent(),
        Route::get("/api/challenge/{subject}/show", challenges::show),
        Route::post("/api/challenge/{subject}/{answer}", challenges::answer).urgent(),
        Route::post("/api/board/seek", challenges::seek).urgent(),
        Route::get("/api/bot/game/stream/{id}", games::stream).urgent(),
        Route::get("/api/bot/game/{id}/chat", games::chat),
        Route::post("/api/bot/game/{id}/chat", games::say).urgent(),
        Route::post("/api/bot/game/{id}/{*command}", games::command).urgent(),
        Route::get("/api/board/game/stream/{id}", games::stream).urgent(),
        Route::get("/api/board/game/{id}/chat", games::chat),
        Route::post("/api/board/game/{id}/chat", games::say).urgent(),
        Route::post("/api/board/game/{id}/{*command}", games::command).urgent(),
        Route::post("/api/round/{id}/add-time/{seconds}", games::add_time).urgent(),
        Route::get("/game/export/{id}", export::game),
        Route::get("/api/games/user/{name}", export::of_user),
        Route::get("/api/user/{name}/current-game", export::current),
        Route::get("/api/stream/game/{id}", spectate::game),
        Route::get("/api/tv/channels", spectate::channels),
        Route::get("/api/tv/feed", spectate::best_feed),
        Route::get("/api/tv/{channel}/feed", spectate::feed),
        Route::get("/api/tv/{channel}", export::on_tv),
        Route::get("/api/user/{name}", profiles::user),
        Route::get("/api/user/{name}/rating-history", profiles::rating_history),
        Route::get("/api/crosstable/{one}/{other}", profiles::crosstable),
        Route::get("/api/player", profiles::top_tens),
        Route::get("/api/player/top/{nb}/{perf}", profiles::leaderboard),
        Route::post("/api/rel/{change}/{name}", profiles::relate),
        Route::get("/api/trap/relations", profiles::relations),
        Route::get("/api/trap/profile/{name}", profiles::profile),
        Route::get("/api/trap/session", session::show).public().urgent(),
        Route::post("/api/trap/guest", session::guest).urgent(),
        Route::post("/api/trap/register", members::register).public(),
        Route::post("/api/trap/login", members::login).public(),
        Route::post("/api/trap/reset", members::reset).public(),
        Route::post("/api/trap/logout", members::logout).public().urgent(),
        Route::post("/api/trap/password", members::change_password),
        Route::post("/api/trap/delete", members::delete).public(),
        Route::get("/api/trap/stream", page::stream),
        Route::get("/api/trap/lobby", page::lobby),
        Route::get("/api/trap/games", page::games),
        Route::post("/api/trap/position", position::describe),
        Route::post("/api/trap/import", pasted::import),
        Route::get("/api/trap/review/{id}", reviews::of_game),
        Route::post("/api/trap/review", reviews::of_text),
        Route::post("/api/trap/try", reviews::of_move),
        Route::post("/api/trap/lines", analysis::live),
        Route::post("/api/trap/hint", analysis::hint),
        Route::get("/api/cloud-eval", analysis::cloud_eval),
        Route::get("/api/puzzle/next", puzzles::next),
        Route::get("/api/puzzle/daily", puzzles::daily),
        Route::get("/api/puzzle/{id}", puzzles::by_id),
        Route::get("/api/puzzle/batch/{angle}", puzzles::batch),
        Route::post("/api/puzzle/batch/{angle}", puzzles::report),
        Route::post("/api/trap/puzzle/{id}", puzzles::solve),
    ]
}

pub fn router(app: &Arc<App>) -> Router {
    let routes = |public| {
        let chosen = all().into_iter().filter(|route| route.public == public);
        let router = chosen.fold(Router::new(), |router, route| {
            let meter = from_fn_with_state((app.clone(), route.class), http::meter);
            router.route(route.path, route.handler.route_layer(meter))
        });
        router.method_not_allowed_fallback(async || ApiError::WrongMethod)
    };
    let admit = |public| from_fn_with_state((app.clone(), public), http::admit);
    routes(true)
        .fallback(async || ApiError::NotFound("route"))
        .layer(admit(true))
        .merge(routes(false).layer(admit(false)))
        .merge(web::router())
        .layer(from_fn_with_state(app.clone(), http::secure))
        .with_state(app.clone())
}

fn game_id(text: &str) -> Result<GameId, ApiError> {
    text.parse().map_err(|_| ApiError::NotFound("game"))
}

/// Splits a comma-separated list, and refuses a list of more than `max` items.
fn list(text: &str, max: usize) -> Result<Vec<String>, ApiError> {
    let items: Vec<String> =
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect();
    if items.len() > max {
        return Err(ApiError::invalid(format!("At most {max} can be looked up at once")));
    }
    Ok(items)
}
