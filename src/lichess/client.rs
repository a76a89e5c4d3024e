//! The requests that a bot makes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reqwest::{Method, RequestBuilder};
use serde::de::DeserializeOwned;

use super::transport::{REQUEST_TIMEOUT, Transport};
use super::{Address, Error, Line, Proxy, Stream, Token};
use crate::wire::{
    Account, Challenge, ColorChoice, DeclineReason, Event, GameEvent, GameId, PastChatLine, Playing,
    Preferences, Room, TimeControl, TokenInfo, UserId,
};

/// As many of the bots online as Lichess will list.
const MOST_BOTS: usize = 512;

/// One account on one server. Clones share their connections.
#[derive(Clone)]
pub struct Client(Arc<Transport>);

impl Client {
    /// Fails only if the system has no certificates to check an `https` server with.
    pub fn new(address: &Address, token: Token) -> Result<Self, Error> {
        Self::through(None, address, token)
    }

    /// Like [`Client::new`], with a proxy in place of any that the usual variables name.
    pub fn through(proxy: Option<&Proxy>, address: &Address, token: Token) -> Result<Self, Error> {
        Ok(Self(Arc::new(Transport::new(address, proxy, token)?)))
    }

    /// What the server knows of the token; `None` means that it is unknown, revoked or expired.
    pub async fn test_token(&self) -> Result<Option<TokenInfo>, Error> {
        let token = self.0.token.expose();
        let request = self.request(Method::POST, "/api/token/test").body(token.to_owned());
        let mut verdicts: HashMap<String, Option<TokenInfo>> = self.0.fetch(request).await?;
        verdicts.remove(token).ok_or_else(|| Error::Malformed("it says nothing of the token".to_owned()))
    }

    pub async fn account(&self) -> Result<Account, Error> {
        self.0.fetch(self.request(Method::GET, "/api/account")).await
    }

    /// Needs [`PREFERENCE_SCOPE`](super::PREFERENCE_SCOPE).
    pub async fn preferences(&self) -> Result<Preferences, Error> {
        self.0.fetch(self.request(Method::GET, "/api/account/preferences")).await
    }

    /// As many of the running games as the server will list.
    pub async fn playing(&self) -> Result<Playing, Error> {
        self.0.fetch(self.request(Method::GET, "/api/account/playing?nb=50")).await
    }

    /// Makes the account a BOT, for ever.
    pub async fn upgrade(&self) -> Result<(), Error> {
        self.post("/api/bot/account/upgrade", &[], REQUEST_TIMEOUT).await
    }

    pub async fn accept(&self, challenge: GameId) -> Result<(), Error> {
        self.post(&format!("/api/challenge/{challenge}/accept"), &[], REQUEST_TIMEOUT).await
    }

    pub async fn decline(&self, challenge: GameId, reason: DeclineReason) -> Result<(), Error> {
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
    ) -> Result<Challenge, Error> {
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
        self.0.fetch(self.request(Method::POST, &format!("/api/challenge/{opponent}")).form(&form)).await
    }

    /// Withdraws a challenge of ours, or aborts its game if that has just begun.
    pub async fn cancel(&self, challenge: GameId) -> Result<(), Error> {
        self.post(&format!("/api/challenge/{challenge}/cancel"), &[], REQUEST_TIMEOUT).await
    }

    pub async fn online_bots(&self) -> Result<Vec<UserId>, Error> {
        let mut lines = self.stream::<Account>(&format!("/api/bot/online?nb={MOST_BOTS}")).await?;
        let mut bots = Vec::new();
        while bots.len() < MOST_BOTS
            && let Some(line) = lines.next().await?
        {
            if let Line::Message(account) = line
                && account.is_bot()
            {
                bots.push(account.id);
            }
        }
        Ok(bots)
    }

    /// What has been said in the players' room.
    pub async fn chat_history(&self, game: GameId) -> Result<Vec<PastChatLine>, Error> {
        self.0.fetch(self.request(Method::GET, &format!("/api/bot/game/{game}/chat"))).await
    }

    /// The server plays the move in whatever position is current when it arrives.
    pub async fn play(&self, game: GameId, uci: &str, offering_draw: bool) -> Result<(), Error> {
        let query = if offering_draw { "?offeringDraw=true" } else { "" };
        self.command(game, &format!("move/{uci}{query}")).await
    }

    pub async fn chat(&self, game: GameId, room: Room, text: &str) -> Result<(), Error> {
        let room = if room == Room::Player { "player" } else { "spectator" };
        self.post(&format!("/api/bot/game/{game}/chat"), &[("room", room), ("text", text)], REQUEST_TIMEOUT)
            .await
    }

    /// Offers or accepts a draw, or declines one.
    pub async fn draw(&self, game: GameId, yes: bool) -> Result<(), Error> {
        self.command(game, if yes { "draw/yes" } else { "draw/no" }).await
    }

    /// Proposes or accepts a takeback, or declines or withdraws one.
    pub async fn takeback(&self, game: GameId, yes: bool) -> Result<(), Error> {
        self.command(game, if yes { "takeback/yes" } else { "takeback/no" }).await
    }

    pub async fn abort(&self, game: GameId) -> Result<(), Error> {
        self.command(game, "abort").await
    }

    pub async fn resign(&self, game: GameId) -> Result<(), Error> {
        self.command(game, "resign").await
    }

    pub async fn claim_victory(&self, game: GameId) -> Result<(), Error> {
        self.command(game, "claim-victory").await
    }

    /// Tells the built-in server which level the bot is playing at.
    pub async fn level(&self, game: GameId, level: u8, adaptive: bool) -> Result<(), Error> {
        self.command(game, &format!("level/{level}{}", if adaptive { "?adaptive=true" } else { "" })).await
    }

    /// Tells the built-in server that the opponent has had the engine's help.
    pub async fn hinted(&self, game: GameId) -> Result<(), Error> {
        self.command(game, "hinted").await
    }

    pub async fn events(&self) -> Result<Stream<Event>, Error> {
        self.stream("/api/stream/event").await
    }

    pub async fn game(&self, id: GameId) -> Result<Stream<GameEvent>, Error> {
        self.stream(&format!("/api/bot/game/stream/{id}")).await
    }

    /// Stops using the connections opened so far. After a change of address they are all dead, and
    /// each would cost another request a time-out.
    pub fn renew_connections(&self) {
        self.0.renew_connections();
    }

    async fn command(&self, game: GameId, command: &str) -> Result<(), Error> {
        self.post(&format!("/api/bot/game/{game}/{command}"), &[], REQUEST_TIMEOUT).await
    }

    /// Sends a form to any route.
    pub async fn post(&self, path: &str, form: &[(&str, &str)], timeout: Duration) -> Result<(), Error> {
        self.0.submit(self.request(Method::POST, path).form(form).timeout(timeout)).await
    }

    pub async fn stream<T: DeserializeOwned>(&self, path: &str) -> Result<Stream<T>, Error> {
        self.0.stream(self.request(Method::GET, path)).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.0.request(method, path)
    }
}
