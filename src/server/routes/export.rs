//! Routes that export one game or many, as PGN or as Lichess's JSON.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequest, Path, Request};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::stream;

use super::{AppState, game_id, list, run_blocking};
use crate::server::domain::{ApiError, HostedGame};
use crate::server::http::{App, Params, Visitor};
use crate::server::hub::{ClientKey, TvChannel};
use crate::server::rate::Rate;
use crate::server::storage::lists::{self, GameQuery};
use crate::server::view::export::{self, ExportOptions};
use crate::wire::Color;

/// How many games are read at a time.
const PAGE: usize = 25;

/// The rate limit on export pages, shared by all of one client's exports. An export over the limit waits, and
/// is not refused.
const PAGE_RATE: Rate = Rate { interval: Duration::from_millis(50), burst: 40 };

/// The output format of an export.
#[derive(Clone)]
struct ExportFormat {
    json: bool,
    options: ExportOptions,
    site: String,
}

/// An export request: its parameters, and whether its `Accept` header asks for JSON.
pub struct ExportRequest {
    params: Params,
    json: bool,
    site: String,
}

impl FromRequest<Arc<App>> for ExportRequest {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, ApiError> {
        let accept = request.headers().get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
        let json = accept.is_some_and(|accept| accept.contains("json"));
        Ok(Self { params: Params::from_request(request, app).await?, json, site: app.site() })
    }
}

impl ExportRequest {
    /// The requested format. `clocks` is the default for the parameter of that name.
    fn format(&self, clocks: bool) -> ExportFormat {
        let options = ExportOptions {
            moves: self.params.switch("moves").unwrap_or(true),
            clocks: self.params.switch("clocks").unwrap_or(clocks),
            pgn_in_json: self.params.flag("pgnInJson"),
            last_fen: self.params.flag("lastFen"),
        };
        ExportFormat { json: self.json, options, site: self.site.clone() }
    }
}

impl ExportFormat {
    fn one(&self, game: &HostedGame) -> Response {
        if self.json {
            return axum::Json(export::json(game, &self.site, self.options)).into_response();
        }
        self.answer(game.id.as_str(), export::pgn(game, &self.site, self.options).into())
    }

    fn many<'a>(&self, games: impl Iterator<Item = &'a HostedGame>) -> String {
        let write = |game| match self.json {
            true => format!("{}\n", export::json(game, &self.site, self.options)),
            false => format!("{}\n\n\n", export::pgn(game, &self.site, self.options).trim_end()),
        };
        games.map(write).collect()
    }

    fn answer(&self, name: &str, body: Body) -> Response {
        let (kind, extension) =
            if self.json { ("application/x-ndjson", "ndjson") } else { ("application/x-chess-pgn", "pgn") };
        let file = format!("attachment; filename=\"trapchess-{name}.{extension}\"");
        ([(header::CONTENT_TYPE, kind.to_owned()), (header::CONTENT_DISPOSITION, file)], body).into_response()
    }
}

pub async fn game(
    app: AppState,
    Path(id): Path<String>,
    request: ExportRequest,
) -> Result<Response, ApiError> {
    let game = app.game(game_id(&id)?).await?;
    run_blocking(move || request.format(true).one(&game)).await
}

/// Exports the game that an account is playing, or else its most recent game.
pub async fn current(
    app: AppState,
    Path(name): Path<String>,
    request: ExportRequest,
) -> Result<Response, ApiError> {
    let (user, health) = (app.account(&name).await?.id, app.health().clone());
    let game = match app.hub.ask(move |hub| Ok(hub.snapshot().latest_of(user).cloned())).await? {
        Some(running) => Some(running),
        None => app.read(move |db| lists::page(db, &GameQuery::of(user), 1, &health)).await?.0.pop(),
    };
    let game = game.ok_or(ApiError::NotFound("game"))?;
    run_blocking(move || request.format(true).one(&game)).await
}

pub async fn on_tv(
    app: AppState,
    Path(channel): Path<String>,
    request: ExportRequest,
) -> Result<Response, ApiError> {
    let (channel, max) = (TvChannel::named(&channel)?, request.params.number("nb", 1..=30)?.unwrap_or(10));
    let games: Vec<HostedGame> =
        app.hub.ask(move |hub| Ok(hub.snapshot().live(channel, max).into_iter().cloned().collect())).await?;
    let format = request.format(false);
    run_blocking(move || format.answer(channel.0, format.many(games.iter()).into())).await
}

pub async fn of_user(
    app: AppState,
    visitor: Visitor,
    Path(name): Path<String>,
    request: ExportRequest,
) -> Result<Response, ApiError> {
    let (account, client_key, params) =
        (app.account(&name).await?, visitor.viewer().client_key(), &request.params);
    let versus = match params.text("vs") {
        Some(name) => Some(app.account(name).await?.id),
        None => None,
    };
    let moment = |key| params.number(key, 0..=u64::MAX).map(|millis| millis.map(Duration::from_millis));
    let query = GameQuery {
        unlisted: client_key == ClientKey::Account(account.id),
        since: moment("since")?.unwrap_or_default(),
        before: moment("until")?.unwrap_or(Duration::MAX),
        versus,
        color: params.choice("color", &[("white", Color::White), ("black", Color::Black)])?,
        rated: params.switch("rated"),
        ongoing: params.flag("ongoing"),
        finished: params.switch("finished").unwrap_or(true),
        oldest_first: params.choice("sort", &[("dateAsc", true), ("dateDesc", false)])?.unwrap_or(false),
        ..GameQuery::of(account.id)
    };
    let export = UserGamesExport {
        format: request.format(false),
        perfs: list(params.text("perfType").unwrap_or_default(), 32)?,
        left: params.number("max", 1..=usize::MAX)?.unwrap_or(usize::MAX),
        query: Some(query),
    };
    let format = export.format.clone();
    let pages = stream::try_unfold(export, move |export| export.next_page(app.clone(), client_key));
    Ok(format.answer(&account.name, Body::from_stream(pages)))
}

/// The state of a streamed export of one account's games.
struct UserGamesExport {
    format: ExportFormat,
    /// The speeds to export. Empty means all speeds.
    perfs: Vec<String>,
    left: usize,
    query: Option<GameQuery>,
}

impl UserGamesExport {
    async fn next_page(
        mut self,
        app: AppState,
        client_key: ClientKey,
    ) -> Result<Option<(String, Self)>, ApiError> {
        let Some(query) = self.query.take().filter(|_| self.left > 0) else { return Ok(None) };
        while let Err(wait) = app.export_limiter.take(client_key, PAGE_RATE) {
            tokio::time::sleep(wait).await;
        }
        let health = app.health().clone();
        let read = app.read(move |db| {
            let (mut games, next) = lists::page(db, &query, PAGE, &health)?;
            games.retain(|game| self.wants(game));
            games.truncate(self.left);
            self.left -= games.len();
            self.query = next;
            Ok(Some((self.format.many(games.iter()), self)))
        });
        read.await
    }

    fn wants(&self, game: &HostedGame) -> bool {
        let speed = game.terms.time_control.speed().name();
        self.perfs.is_empty()
            || self.perfs.iter().any(|perf| perf == "trap" || perf.eq_ignore_ascii_case(speed))
    }
}
