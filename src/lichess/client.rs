//! The requests that a bot makes.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, UNIX_EPOCH};

use reqwest::{Method, RequestBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::transport::{REQUEST_TIMEOUT, Transport};
use super::{Address, Line, Lines, Proxy, Stream, Token, pychess};
use crate::wire::{
    Account, BOT_TITLE, Capabilities, Challenge, ColorChoice, DeclineReason, Event, GameEvent, GameId,
    PastChatLine, Playing, Preferences, RequestError, Room, TimeControl, TokenInfo, UserId, UserStatus,
};

/// The API client for one account on one server. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    transport: Arc<Transport>,
    /// Set at login if the server speaks pychess's dialect.
    pychess: Arc<OnceLock<pychess::GameStreams>>,
}

impl Client {
    /// Fails only if the system has no certificates to check an `https` server with.
    pub fn new(address: &Address, token: Token) -> Result<Self, RequestError> {
        Self::with_proxy(None, address, token)
    }

    /// Like [`Client::new`], but `proxy` overrides the proxy environment variables.
    pub fn with_proxy(proxy: Option<&Proxy>, address: &Address, token: Token) -> Result<Self, RequestError> {
        Ok(Self { transport: Arc::new(Transport::new(address, proxy, token)?), pychess: Arc::default() })
    }

    /// Fetches the account, and finds out which dialect the server speaks. Call it before opening a stream.
    pub async fn log_in(&self) -> Result<(Account, Capabilities), RequestError> {
        let json: Value = self.transport.fetch(self.request(Method::GET, "/api/account")).await?;
        let account = Account::deserialize(&json)
            .map_err(|error| RequestError::Malformed(self.transport.token.redact(&error.to_string())))?;
        if self.is_pychess(&json).await? {
            self.pychess.get_or_init(|| pychess::GameStreams::new(account.id));
            return Ok((account, Capabilities::PYCHESS));
        }
        // Only our own server sends `trapKind`.
        let enforces_rule = json.get("trapKind").is_some();
        let is_lichess = self.transport.address.is_lichess();
        Ok((
            account,
            Capabilities { is_lichess, enforces_rule, biography: !enforces_rule, ..Capabilities::FULL },
        ))
    }

    /// pychess does not identify itself, so it is recognised from the account's JSON: the id equals the
    /// username, capitals included, and there are no ratings. If the name has no capitals, the token test
    /// decides: pychess reports a working token as long expired.
    async fn is_pychess(&self, account: &Value) -> Result<bool, RequestError> {
        if account["id"] != account["username"] || account.get("perfs").is_some() {
            return Ok(false);
        }
        if account["id"].as_str().is_some_and(|id| id.contains(|c: char| c.is_ascii_uppercase())) {
            return Ok(true);
        }
        match self.token_info().await {
            Ok(info) => Ok(info.and_then(|info| info.expires).is_some_and(is_past)),
            Err(error) if error.status() == Some(404) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Asks the server about the token. `None` means that the token is unknown, revoked or expired. If a
    /// working token has an expiry date in the past, as on pychess, the date is dropped.
    pub async fn test_token(&self) -> Result<Option<TokenInfo>, RequestError> {
        let info = self.token_info().await?;
        Ok(info.map(|info| TokenInfo { expires: info.expires.filter(|&expiry| !is_past(expiry)), ..info }))
    }

    async fn token_info(&self) -> Result<Option<TokenInfo>, RequestError> {
        let token = self.transport.token.expose();
        let request = self.request(Method::POST, "/api/token/test").body(token.to_owned());
        let mut tokens: HashMap<String, Option<TokenInfo>> = self.transport.fetch(request).await?;
        tokens
            .remove(token)
            .ok_or_else(|| RequestError::Malformed("it has no information about the token".to_owned()))
    }

    /// Needs [`PREFERENCE_SCOPE`](super::PREFERENCE_SCOPE).
    pub async fn preferences(&self) -> Result<Preferences, RequestError> {
        self.transport.fetch(self.request(Method::GET, "/api/account/preferences")).await
    }

    /// As many of the running games as the server will list.
    pub async fn playing(&self) -> Result<Playing, RequestError> {
        self.transport.fetch(self.request(Method::GET, "/api/account/playing?nb=50")).await
    }

    /// Makes the account a BOT, for ever.
    pub async fn upgrade(&self) -> Result<(), RequestError> {
        self.post("/api/bot/account/upgrade", &[], REQUEST_TIMEOUT).await
    }

    pub async fn accept(&self, challenge: GameId) -> Result<(), RequestError> {
        self.post(&format!("/api/challenge/{challenge}/accept"), &[], REQUEST_TIMEOUT).await
    }

    pub async fn decline(&self, challenge: GameId, reason: DeclineReason) -> Result<(), RequestError> {
        self.post(
            &format!("/api/challenge/{challenge}/decline"),
            &[("reason", reason.key())],
            REQUEST_TIMEOUT,
        )
        .await
    }

    /// Sends a casual challenge, in which we have `color`.
    pub async fn challenge(
        &self,
        opponent: UserId,
        time_control: TimeControl,
        color: ColorChoice,
    ) -> Result<Challenge, RequestError> {
        let color = match color {
            ColorChoice::White => "white",
            ColorChoice::Black => "black",
            ColorChoice::Random => "random",
        };
        let mut form = vec![("rated", "false".to_owned()), ("color", color.to_owned())];
        match time_control {
            TimeControl::Clock { limit, increment } => form.extend([
                ("clock.limit", limit.as_secs().to_string()),
                ("clock.increment", increment.as_secs().to_string()),
            ]),
            TimeControl::Correspondence { days_per_turn } => form.push(("days", days_per_turn.to_string())),
            TimeControl::Unlimited | TimeControl::Unknown => {}
        }
        self.transport
            .fetch(self.request(Method::POST, &format!("/api/challenge/{opponent}")).form(&form))
            .await
    }

    /// Withdraws a challenge of ours, or aborts its game if that has just begun.
    pub async fn cancel(&self, challenge: GameId) -> Result<(), RequestError> {
        self.post(&format!("/api/challenge/{challenge}/cancel"), &[], REQUEST_TIMEOUT).await
    }

    /// Returns those of `accounts` (at most 100) that are bots and online. Lichess's list of all online bots
    /// is not used, because it is truncated and omits bots without a biography.
    pub async fn online_bots(&self, accounts: &[UserId]) -> Result<Vec<UserId>, RequestError> {
        let names: Vec<&str> = accounts.iter().map(UserId::as_str).collect();
        let statuses = self.statuses(&names.join(",")).await?.into_iter();
        let online = statuses.filter(|status| status.online && status.title.as_deref() == Some(BOT_TITLE));
        Ok(online.map(|status| status.id).collect())
    }

    /// Whether the server shows the account as connected.
    pub async fn is_online(&self, account: &Account) -> Result<bool, RequestError> {
        // pychess needs the name with its capitals, and Lichess accepts it.
        let statuses = self.statuses(&account.username).await?;
        Ok(statuses.iter().any(|status| status.id == account.id && status.online))
    }

    async fn statuses(&self, names: &str) -> Result<Vec<UserStatus>, RequestError> {
        self.transport.fetch(self.request(Method::GET, "/api/users/status").query(&[("ids", names)])).await
    }

    /// The chat so far in the players' room.
    pub async fn chat_history(&self, game: GameId) -> Result<Vec<PastChatLine>, RequestError> {
        self.transport.fetch(self.request(Method::GET, &format!("/api/bot/game/{game}/chat"))).await
    }

    /// The server plays the move in whatever position is current when it arrives.
    pub async fn play(&self, game: GameId, uci: &str, offering_draw: bool) -> Result<(), RequestError> {
        let query = if offering_draw { "?offeringDraw=true" } else { "" };
        self.command(game, &format!("move/{uci}{query}")).await
    }

    pub async fn chat(&self, game: GameId, room: Room, text: &str) -> Result<(), RequestError> {
        let room = if room == Room::Player { "player" } else { "spectator" };
        self.post(&format!("/api/bot/game/{game}/chat"), &[("room", room), ("text", text)], REQUEST_TIMEOUT)
            .await
    }

    /// Offers or accepts a draw, or declines one.
    pub async fn draw(&self, game: GameId, yes: bool) -> Result<(), RequestError> {
        self.command(game, if yes { "draw/yes" } else { "draw/no" }).await
    }

    /// Proposes or accepts a takeback, or declines or withdraws one.
    pub async fn takeback(&self, game: GameId, yes: bool) -> Result<(), RequestError> {
        self.command(game, if yes { "takeback/yes" } else { "takeback/no" }).await
    }

    pub async fn abort(&self, game: GameId) -> Result<(), RequestError> {
        let Some(games) = self.pychess.get() else { return self.command(game, "abort").await };
        games.set_aborting(game, true);
        self.command(game, "abort").await.inspect_err(|_| games.set_aborting(game, false))
    }

    /// Before both sides have moved, this aborts the game.
    pub async fn resign(&self, game: GameId) -> Result<(), RequestError> {
        let Some(games) = self.pychess.get() else { return self.command(game, "resign").await };
        if games.is_abortable(game) {
            return self.abort(game).await;
        }
        self.command(game, "resign").await?;
        games.resigned(game);
        // Spawned as a task, so that the request is completed even if the caller stops waiting.
        let _ = tokio::spawn(pychess::save_resignation(game, Arc::clone(&self.transport))).await;
        Ok(())
    }

    pub async fn claim_victory(&self, game: GameId) -> Result<(), RequestError> {
        self.command(game, "claim-victory").await
    }

    /// Tells the built-in server which level the bot is playing at.
    pub async fn level(&self, game: GameId, level: u8, adaptive: bool) -> Result<(), RequestError> {
        self.command(game, &format!("level/{level}{}", if adaptive { "?adaptive=true" } else { "" })).await
    }

    /// Tells the built-in server that the opponent has had the engine's help.
    pub async fn hinted(&self, game: GameId) -> Result<(), RequestError> {
        self.command(game, "hinted").await
    }

    pub async fn events(&self) -> Result<Lines<Event>, RequestError> {
        let request = self.request(Method::GET, "/api/stream/event");
        if self.pychess.get().is_none() {
            return Ok(self.parse_lines(self.transport.stream(request).await?, Line::parse, Event::Unknown));
        }
        let (name, value) = pychess::VARIANTS_HEADER;
        let stream = self.transport.stream(request.header(name, value)).await?;
        Ok(self.parse_lines(stream, pychess::parse_event, Event::Unknown))
    }

    pub async fn game(&self, id: GameId) -> Result<Lines<GameEvent>, RequestError> {
        let stream = self.stream(&format!("/api/bot/game/stream/{id}")).await?;
        match self.pychess.get() {
            Some(games) => games.follow(id, stream, Arc::clone(&self.transport)).await,
            None => Ok(self.parse_lines(stream, Line::parse, GameEvent::Unknown)),
        }
    }

    /// Parses each line with `parse`, and logs the type of those that come out as `unknown`.
    fn parse_lines<T>(&self, stream: Stream<T>, parse: fn(&[u8]) -> Line<T>, unknown: T) -> Lines<T>
    where
        T: DeserializeOwned + PartialEq + Send + 'static,
    {
        let transport = Arc::clone(&self.transport);
        let unknown = Line::Message(unknown);
        stream.parse_with(move |bytes| {
            let line = parse(bytes);
            if line == unknown {
                transport.log_unknown_event(bytes);
            }
            line
        })
    }

    /// Discards the pooled connections. After this machine's IP address changes they are all dead, and each
    /// would make one more request time out.
    pub fn renew_connections(&self) {
        self.transport.renew_connections();
    }

    async fn command(&self, game: GameId, command: &str) -> Result<(), RequestError> {
        self.post(&format!("/api/bot/game/{game}/{command}"), &[], REQUEST_TIMEOUT).await
    }

    /// Sends a form to any route.
    pub async fn post(
        &self,
        path: &str,
        form: &[(&str, &str)],
        timeout: Duration,
    ) -> Result<(), RequestError> {
        self.transport.submit(self.request(Method::POST, path).form(form).timeout(timeout)).await
    }

    pub async fn stream<T: DeserializeOwned>(&self, path: &str) -> Result<Stream<T>, RequestError> {
        self.transport.stream(self.request(Method::GET, path)).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.transport.request(method, path)
    }
}

/// Whether a time, in milliseconds since 1970, has passed.
fn is_past(milliseconds: u64) -> bool {
    UNIX_EPOCH.elapsed().is_ok_and(|now| Duration::from_millis(milliseconds) < now)
}
