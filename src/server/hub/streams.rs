//! Opens streams: checks the client's limit on open streams, and builds each stream's initial lines.

use super::broadcaster::{self, Broadcaster};
use super::snapshot::{Snapshot, TvChannel};
use super::subscribers::{Subscribers, Subscription, Topic, Viewer};
use crate::server::auth::{Caller, TokenHash};
use crate::server::domain::{Account, ApiError, HostedGame};
use crate::server::view::{self, line, page, spectate};
use crate::wire::{Event, GameEvent, GameId, UserId};

/// Borrows the parts of the hub that are needed to open, close and inspect streams.
pub struct StreamOpener<'a> {
    pub(super) subscribers: &'a mut Subscribers,
    pub(super) broadcaster: &'a mut Broadcaster,
    pub(super) snapshot: Snapshot<'a>,
}

impl StreamOpener<'_> {
    pub fn is_online(&self, user: UserId) -> bool {
        self.subscribers.is_online(user)
    }

    pub fn online(&self) -> impl Iterator<Item = &Account> {
        self.subscribers.online()
    }

    pub fn close_non_member_streams(&mut self) {
        self.subscribers.close_non_member_streams();
    }

    /// Closes the page streams that follow any of these games.
    pub fn close_page_streams(&mut self, games: &[GameId]) {
        games.iter().for_each(|&id| self.subscribers.close(Topic::PageGame(id)));
    }

    pub fn lobby(&self) -> serde_json::Value {
        broadcaster::lobby_line(self.snapshot, self.subscribers)
    }

    /// Opens an account's event stream, which begins with its running games and incoming challenges.
    pub fn events(&mut self, caller: &Caller) -> Result<Subscription, ApiError> {
        let (user, snapshot) = (caller.account.id, self.snapshot);
        let games = snapshot.playing(user).into_iter().map(|game| Event::GameStart { game });
        let challenges = snapshot.lobby.all().filter(|challenge| challenge.is_for(user));
        let events =
            games.chain(challenges.map(|challenge| view::challenge::announcement(challenge, snapshot.site)));
        let subscription =
            self.admit(&[Topic::Events(user)], Viewer::SignedIn(caller.clone()), Some(caller.token))?;
        Ok(Subscription { initial_lines: events.map(|event| line(&event)).collect(), ..subscription })
    }

    /// Opens a running game's stream for one of its players. `client` is the user agent, which distinguishes
    /// the player's programs.
    pub(super) fn game_stream(
        &mut self,
        caller: &Caller,
        id: GameId,
        client: &str,
    ) -> Result<Subscription, ApiError> {
        let (game, side) = self.snapshot.games.game_and_color(id, caller.account.id)?;
        let full = GameEvent::GameFull(Box::new(view::game::full(game, self.snapshot.now)));
        let absence = self.snapshot.games.absence(id, !side).map(GameEvent::OpponentGone);
        let subscription = self.admit(
            &[Topic::PlayerGame(id)],
            Viewer::SignedIn(caller.clone()),
            Some(TokenHash::of(client)),
        )?;
        Ok(Subscription { initial_lines: [full].iter().chain(&absence).map(line).collect(), ..subscription })
    }

    pub(super) fn challenge_stream(&mut self, caller: &Caller, id: GameId) -> Result<Subscription, ApiError> {
        self.admit(&[Topic::Challenge(id)], Viewer::SignedIn(caller.clone()), None)
    }

    /// Opens the page's stream. Serialising a whole game is slow, so the caller adds the games to the initial
    /// lines, off the hub's thread.
    pub(super) fn page(
        &mut self,
        viewer: Viewer,
        games: &[GameId],
        lobby: bool,
    ) -> Result<Subscription, ApiError> {
        let mut initial_lines = vec![line(&self.snapshot.account_line(viewer.account()))];
        let seats =
            games.iter().filter_map(|&id| self.snapshot.games.game_and_color(id, viewer.user()?).ok());
        let absences =
            seats.filter_map(|(game, side)| Some((game.id, self.snapshot.games.absence(game.id, !side)?)));
        initial_lines
            .extend(absences.map(|(id, gone)| line(&page::with_game_id(id, &GameEvent::OpponentGone(gone)))));

        let mut topics: Vec<Topic> = games.iter().copied().map(Topic::PageGame).collect();
        topics.push(viewer.user().map_or(Topic::AnonymousPages, Topic::Page));
        topics.extend(lobby.then_some(Topic::Lobby));
        let subscription = self.admit(&topics, viewer, None)?;
        initial_lines.extend(
            lobby.then(|| line(&self.broadcaster.initial_lobby_line(self.snapshot, self.subscribers))),
        );
        Ok(Subscription { initial_lines, ..subscription })
    }

    /// Opens a running game's stream in the spectator API, and returns it with a copy of the game.
    pub fn spectator_stream(
        &mut self,
        viewer: Viewer,
        id: GameId,
    ) -> Result<(Subscription, HostedGame), ApiError> {
        let game = self.snapshot.game(id).ok_or(ApiError::NotFound("game"))?;
        Ok((self.admit(&[Topic::SpectatedGame(id)], viewer, None)?, game.clone()))
    }

    pub fn featured(&mut self, channel: TvChannel) -> Option<&HostedGame> {
        self.broadcaster.feature(channel, self.snapshot, self.subscribers)
    }

    pub fn tv(&mut self, viewer: Viewer, channel: TvChannel) -> Result<Subscription, ApiError> {
        let now = self.snapshot.now;
        let initial_lines = self.featured(channel).map(|game| line(&spectate::featured(game, now)));
        Ok(Subscription {
            initial_lines: initial_lines.into_iter().collect(),
            ..self.admit(&[Topic::Tv(channel.0)], viewer, None)?
        })
    }

    /// Subscribes a viewer who is within the limit on open streams. For an account that the operator created,
    /// the new stream replaces an earlier stream with the same `replace_key`. Each tab of a guest or member
    /// keeps its own stream.
    fn admit(
        &mut self,
        topics: &[Topic],
        viewer: Viewer,
        replace_key: Option<TokenHash>,
    ) -> Result<Subscription, ApiError> {
        let limits = self.snapshot.limits;
        let (max, replace_key) = match &viewer {
            Viewer::SignedIn(caller) => {
                (limits.max_streams(caller), replace_key.filter(|_| caller.account.kind.is_trusted()))
            }
            Viewer::Anonymous(_) => (limits.connections_per_address.get() as usize, None),
        };
        if let (Some(replace_key), &[topic]) = (replace_key, topics) {
            self.subscribers.evict(topic, viewer.client_key(), replace_key);
        }
        if max < usize::MAX && self.subscribers.streams_of(viewer.client_key()) >= max {
            return Err(ApiError::too_many("open streams", max, "Close a tab or a connection"));
        }
        Ok(self.subscribers.subscribe(topics, viewer, replace_key))
    }
}
