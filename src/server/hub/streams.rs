//! Opens streams: checks the client's limit on open streams, and builds each stream's initial lines.

use super::audience::{Audience, Feed, Topic, Viewer};
use super::herald::{self, Herald};
use super::scene::{Channel, Scene};
use crate::server::auth::{Caller, TokenHash};
use crate::server::domain::{Account, Match, Refusal};
use crate::server::view::{self, line, page, spectate};
use crate::wire::{Event, GameEvent, GameId, UserId};

/// Borrows the parts of the hub that are needed to open, close and inspect streams.
pub struct Entrance<'a> {
    pub(super) audience: &'a mut Audience,
    pub(super) herald: &'a mut Herald,
    pub(super) scene: Scene<'a>,
}

impl Entrance<'_> {
    pub fn is_online(&self, user: UserId) -> bool {
        self.audience.is_online(user)
    }

    pub fn online(&self) -> impl Iterator<Item = &Account> {
        self.audience.online()
    }

    pub fn keep_to_members(&mut self) {
        self.audience.keep_to_members();
    }

    /// Closes the page streams that follow any of these games.
    pub fn close_page_streams(&mut self, games: &[GameId]) {
        games.iter().for_each(|&id| self.audience.close(Topic::Table(id)));
    }

    pub fn lobby(&self) -> serde_json::Value {
        herald::lobby_line(self.scene, self.audience)
    }

    /// Opens an account's event stream, which begins with its running games and incoming challenges.
    pub fn events(&mut self, caller: &Caller) -> Result<Feed, Refusal> {
        let (user, scene) = (caller.account.id, self.scene);
        let games = scene.playing(user).into_iter().map(|game| Event::GameStart { game });
        let challenges = scene.lobby.all().filter(|challenge| challenge.is_for(user));
        let events =
            games.chain(challenges.map(|challenge| view::challenge::announcement(challenge, scene.site)));
        let feed = self.admit(&[Topic::Events(user)], Viewer::Known(caller.clone()), Some(caller.token))?;
        Ok(Feed { opening: events.map(|event| line(&event)).collect(), ..feed })
    }

    /// Opens a running game's stream for one of its players. `client` is the user agent, which distinguishes
    /// the player's programs.
    pub(super) fn board(&mut self, caller: &Caller, id: GameId, client: &str) -> Result<Feed, Refusal> {
        let (game, side) = self.scene.games.seat(id, caller.account.id)?;
        let full = GameEvent::GameFull(Box::new(view::game::full(game, self.scene.now)));
        let absence = self.scene.games.absence(id, !side).map(GameEvent::OpponentGone);
        let feed =
            self.admit(&[Topic::Board(id)], Viewer::Known(caller.clone()), Some(TokenHash::of(client)))?;
        Ok(Feed { opening: [full].iter().chain(&absence).map(line).collect(), ..feed })
    }

    pub(super) fn held(&mut self, caller: &Caller, id: GameId) -> Result<Feed, Refusal> {
        self.admit(&[Topic::Challenge(id)], Viewer::Known(caller.clone()), None)
    }

    /// Opens the page's stream. Serialising a whole game is slow, so the caller adds the games to the initial
    /// lines, off the hub's thread.
    pub(super) fn page(&mut self, viewer: Viewer, games: &[GameId], lobby: bool) -> Result<Feed, Refusal> {
        let mut opening = vec![line(&self.scene.mine(viewer.account()))];
        let seats = games.iter().filter_map(|&id| self.scene.games.seat(id, viewer.user()?).ok());
        let absences =
            seats.filter_map(|(game, side)| Some((game.id, self.scene.games.absence(game.id, !side)?)));
        opening.extend(absences.map(|(id, gone)| line(&page::about(id, &GameEvent::OpponentGone(gone)))));

        let mut topics: Vec<Topic> = games.iter().copied().map(Topic::Table).collect();
        topics.push(viewer.user().map_or(Topic::Visitors, Topic::Page));
        topics.extend(lobby.then_some(Topic::Lobby));
        let feed = self.admit(&topics, viewer, None)?;
        opening.extend(lobby.then(|| line(&self.herald.greet_lobby(self.scene, self.audience))));
        Ok(Feed { opening, ..feed })
    }

    /// Opens a running game's stream in the spectator API, and returns it with a copy of the game.
    pub fn gallery(&mut self, viewer: Viewer, id: GameId) -> Result<(Feed, Match), Refusal> {
        let game = self.scene.game(id).ok_or(Refusal::NoSuch("game"))?;
        Ok((self.admit(&[Topic::Gallery(id)], viewer, None)?, game.clone()))
    }

    pub fn featured(&mut self, channel: Channel) -> Option<&Match> {
        self.herald.feature(channel, self.scene, self.audience)
    }

    pub fn tv(&mut self, viewer: Viewer, channel: Channel) -> Result<Feed, Refusal> {
        let now = self.scene.now;
        let opening = self.featured(channel).map(|game| line(&spectate::featured(game, now)));
        Ok(Feed {
            opening: opening.into_iter().collect(),
            ..self.admit(&[Topic::Tv(channel.0)], viewer, None)?
        })
    }

    /// Subscribes a viewer who is within the limit on open streams. For an account that the operator created,
    /// the new stream replaces an earlier stream with the same `replace_key`. Each tab of a guest or member
    /// keeps its own stream.
    fn admit(&mut self, topics: &[Topic], viewer: Viewer, mark: Option<TokenHash>) -> Result<Feed, Refusal> {
        let limits = self.scene.limits;
        let (most, mark) = match &viewer {
            Viewer::Known(caller) => {
                (limits.most_streams(caller), mark.filter(|_| caller.account.kind.is_trusted()))
            }
            Viewer::Unknown(_) => (limits.connections_per_address.get() as usize, None),
        };
        if let (Some(mark), &[topic]) = (mark, topics) {
            self.audience.evict(topic, viewer.party(), mark);
        }
        if most < usize::MAX && self.audience.streams_of(viewer.party()) >= most {
            return Err(Refusal::too_many("open streams", most, "Close a tab or a connection"));
        }
        Ok(self.audience.join(topics, viewer, mark))
    }
}
