//! Routes that export one game or many, as PGN or as Lichess's JSON.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequest, Path, Request};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::stream;

use super::{State, aside, game_id, list};
use crate::server::domain::{Match, Refusal};
use crate::server::http::{App, Fields, Visitor};
use crate::server::hub::{Channel, Party};
use crate::server::rate::Rate;
use crate::server::storage::lists::{self, Query};
use crate::server::view::export::{self, Detail};
use crate::wire::Color;

/// How many games are read at a time.
const PAGE: usize = 25;

/// The rate limit on export pages, shared by all of one client's exports. An export over the limit waits, and
/// is not refused.
const PAGE_RATE: Rate = Rate { interval: Duration::from_millis(50), burst: 40 };

/// The output format of an export.
#[derive(Clone)]
struct Format {
    json: bool,
    detail: Detail,
    site: String,
}

/// An export request: its parameters, and whether its `Accept` header asks for JSON.
pub struct Order {
    fields: Fields,
    json: bool,
    site: String,
}

impl FromRequest<Arc<App>> for Order {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Refusal> {
        let accept = request.headers().get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
        let json = accept.is_some_and(|accept| accept.contains("json"));
        Ok(Self { fields: Fields::from_request(request, app).await?, json, site: app.site() })
    }
}

impl Order {
    /// The requested format. `clocks` is the default for the parameter of that name.
    fn format(&self, clocks: bool) -> Format {
        let detail = Detail {
            moves: self.fields.switch("moves").unwrap_or(true),
            clocks: self.fields.switch("clocks").unwrap_or(clocks),
            pgn_in_json: self.fields.flag("pgnInJson"),
            last_fen: self.fields.flag("lastFen"),
        };
        Format { json: self.json, detail, site: self.site.clone() }
    }
}

impl Format {
    fn one(&self, game: &Match) -> Response {
        if self.json {
            return axum::Json(export::json(game, &self.site, self.detail)).into_response();
        }
        self.answer(game.id.as_str(), export::pgn(game, &self.site, self.detail).into())
    }

    fn many<'a>(&self, games: impl Iterator<Item = &'a Match>) -> String {
        let write = |game| match self.json {
            true => format!("{}\n", export::json(game, &self.site, self.detail)),
            false => format!("{}\n\n\n", export::pgn(game, &self.site, self.detail).trim_end()),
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

pub async fn game(app: State, Path(id): Path<String>, order: Order) -> Result<Response, Refusal> {
    let game = app.game(game_id(&id)?).await?;
    aside(move || order.format(true).one(&game)).await
}

/// Exports the game that an account is playing, or else its most recent game.
pub async fn current(app: State, Path(name): Path<String>, order: Order) -> Result<Response, Refusal> {
    let (user, condition) = (app.account(&name).await?.id, app.condition().clone());
    let game = match app.hub.ask(move |hub| Ok(hub.scene().latest_of(user).cloned())).await? {
        Some(running) => Some(running),
        None => app.read(move |db| lists::page(db, &Query::of(user), 1, &condition)).await?.0.pop(),
    };
    let game = game.ok_or(Refusal::NoSuch("game"))?;
    aside(move || order.format(true).one(&game)).await
}

pub async fn on_tv(app: State, Path(channel): Path<String>, order: Order) -> Result<Response, Refusal> {
    let (channel, most) = (Channel::named(&channel)?, order.fields.number("nb", 1..=30)?.unwrap_or(10));
    let games: Vec<Match> =
        app.hub.ask(move |hub| Ok(hub.scene().live(channel, most).into_iter().cloned().collect())).await?;
    let format = order.format(false);
    aside(move || format.answer(channel.0, format.many(games.iter()).into())).await
}

pub async fn of_user(
    app: State,
    visitor: Visitor,
    Path(name): Path<String>,
    order: Order,
) -> Result<Response, Refusal> {
    let (account, party, fields) = (app.account(&name).await?, visitor.viewer().party(), &order.fields);
    let versus = match fields.text("vs") {
        Some(name) => Some(app.account(name).await?.id),
        None => None,
    };
    let moment = |key| fields.number(key, 0..=u64::MAX).map(|millis| millis.map(Duration::from_millis));
    let query = Query {
        unlisted: party == Party::Account(account.id),
        since: moment("since")?.unwrap_or_default(),
        before: moment("until")?.unwrap_or(Duration::MAX),
        versus,
        color: fields.choice("color", &[("white", Color::White), ("black", Color::Black)])?,
        rated: fields.switch("rated"),
        ongoing: fields.flag("ongoing"),
        finished: fields.switch("finished").unwrap_or(true),
        oldest_first: fields.choice("sort", &[("dateAsc", true), ("dateDesc", false)])?.unwrap_or(false),
        ..Query::of(account.id)
    };
    let export = Export {
        format: order.format(false),
        perfs: list(fields.text("perfType").unwrap_or_default(), 32)?,
        left: fields.number("max", 1..=usize::MAX)?.unwrap_or(usize::MAX),
        query: Some(query),
    };
    let format = export.format.clone();
    let pages = stream::try_unfold(export, move |export| export.next_page(app.clone(), party));
    Ok(format.answer(&account.name, Body::from_stream(pages)))
}

/// The state of a streamed export of one account's games.
struct Export {
    format: Format,
    /// The speeds to export. Empty means all speeds.
    perfs: Vec<String>,
    left: usize,
    query: Option<Query>,
}

impl Export {
    async fn next_page(mut self, app: State, party: Party) -> Result<Option<(String, Self)>, Refusal> {
        let Some(query) = self.query.take().filter(|_| self.left > 0) else { return Ok(None) };
        while let Err(wait) = app.exports.take(party, PAGE_RATE) {
            tokio::time::sleep(wait).await;
        }
        let condition = app.condition().clone();
        let read = app.read(move |db| {
            let (mut games, next) = lists::page(db, &query, PAGE, &condition)?;
            games.retain(|game| self.wants(game));
            games.truncate(self.left);
            (self.left, self.query) = (self.left - games.len(), next);
            Ok(Some((self.format.many(games.iter()), self)))
        });
        read.await
    }

    fn wants(&self, game: &Match) -> bool {
        let speed = game.terms.time_control.speed().name();
        self.perfs.is_empty()
            || self.perfs.iter().any(|perf| perf == "trap" || perf.eq_ignore_ascii_case(speed))
    }
}
