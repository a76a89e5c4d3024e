//! Turns hub events into NDJSON lines, in the format of each kind of stream.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::audience::{Audience, Topic, Viewer};
use super::news::{Fate, News};
use super::scene::{Channel, Scene};
use crate::server::domain::{COLORS, Challenge, Kind, Match, Reach};
use crate::server::view::{self, page, spectate};
use crate::wire::{self, ChallengeStatus, Event, GameEvent, GameId, GameInfo, UserId};

#[derive(Default)]
pub struct Herald {
    /// The accounts whose pages need a new account line at the next flush.
    stale_pages: HashSet<UserId>,
    stale_lobby: bool,
    last_lobby: Value,
    /// The game that each TV channel is showing. A channel keeps its game for as long as the game is live.
    featured: HashMap<&'static str, GameId>,
}

impl Herald {
    pub fn announce(&mut self, news: News, scene: Scene<'_>, audience: &mut Audience) {
        match news {
            News::Started(id) => {
                let Some(game) = scene.game(id) else { return };
                self.tell_players(game, |game| Event::GameStart { game }, scene, audience);
            }
            News::Changed { id, known, moved } => {
                let Some(game) = scene.game(id) else { return };
                self.tell_state(game, known, moved, scene, audience);
            }
            News::Ended { game, known } => {
                self.tell_state(&game, known, known <= game.ply(), scene, audience);
                audience.tell(Topic::Gallery(game.id), || spectate::description(&game));
                close(game.id, audience);
                self.tell_players(&game, |game| Event::GameFinish { game }, scene, audience);
            }
            News::SetAside(id) => close(id, audience),
            News::Presence(id, side, news) => {
                let opponent = scene.game(id).map(|game| game.players[!side].id);
                tell_at_board(id, &GameEvent::OpponentGone(news), opponent.as_slice(), audience);
            }
            News::Chat { id, line, hearers } => {
                tell_at_board(id, &GameEvent::ChatLine(line), &hearers, audience)
            }
            News::LateCommand { id, line, bot } => {
                audience.tell(Topic::Events(bot), || Event::TrapChat { game_id: id, line });
            }
            News::Hinted { id, ply, uci } => {
                let players =
                    scene.game(id).into_iter().flat_map(|game| COLORS.map(|side| &game.players[side]));
                let bots: Vec<UserId> = players.filter(|it| it.is_house_bot()).map(|bot| bot.id).collect();
                tell_at_board(id, &GameEvent::TrapHint { ply, uci }, &bots, audience);
            }
            News::Proposed(challenge) => {
                self.tell_parties(
                    &challenge,
                    Some(view::challenge::announcement(&challenge, scene.site)),
                    audience,
                );
            }
            News::Settled(challenge, fate) => self.tell_fate(&challenge, fate, scene, audience),
            News::Renamed(user) => drop(self.stale_pages.insert(user)),
            News::Paused => {
                scene
                    .games
                    .all()
                    .for_each(|game| self.tell_state(game, game.ply() + 1, false, scene, audience));
                self.stale_pages.extend(audience.online().map(|account| account.id));
                audience.tell(Topic::Visitors, || scene.mine(None));
            }
        }
    }

    /// Sends each changed account's pages one line, however many changes there were since the last flush.
    pub fn flush(&mut self, scene: Scene<'_>, audience: &mut Audience) {
        for user in self.stale_pages.drain() {
            let account = audience.listeners(Topic::Page(user)).find_map(Viewer::account).cloned();
            audience.tell(Topic::Page(user), || scene.mine(account.as_ref()));
        }
    }

    /// Updates the lobby's streams and the TV channels. The lobby is rebuilt only if a game or seek has
    /// started or ended, or if `force_lobby` is set; that is how new moves reach it.
    pub fn round(&mut self, thorough: bool, scene: Scene<'_>, audience: &mut Audience) {
        if (std::mem::take(&mut self.stale_lobby) || thorough)
            && audience.listeners(Topic::Lobby).next().is_some()
        {
            let line = lobby_line(scene, audience);
            if line != self.last_lobby {
                audience.tell(Topic::Lobby, || &line);
                self.last_lobby = line;
            }
        }
        for channel in Channel::ALL {
            if audience.listeners(Topic::Tv(channel.0)).next().is_some() {
                self.feature(channel, scene, audience);
            }
        }
    }

    /// The lobby line for a new subscriber. Also forgets the last line sent, because subscribers may now have
    /// seen different lines.
    pub fn greet_lobby(&mut self, scene: Scene<'_>, audience: &Audience) -> Value {
        self.last_lobby = Value::Null;
        lobby_line(scene, audience)
    }

    /// The game that a TV channel is showing. If a new game has to be chosen, the channel's viewers are told.
    pub fn feature<'a>(
        &mut self,
        channel: Channel,
        scene: Scene<'a>,
        audience: &mut Audience,
    ) -> Option<&'a Match> {
        let live = scene.live(channel, usize::MAX);
        let current = self.featured.get(channel.0);
        live.iter().copied().find(|game| Some(&game.id) == current).or_else(|| {
            let game = *live.first()?;
            self.featured.insert(channel.0, game.id);
            audience.tell(Topic::Tv(channel.0), || spectate::featured(game, scene.now));
            Some(game)
        })
    }

    fn tell_state(
        &mut self,
        game: &Match,
        known: usize,
        moved: bool,
        scene: Scene<'_>,
        audience: &mut Audience,
    ) {
        audience.tell(Topic::Board(game.id), || GameEvent::GameState(view::game::state(game, scene.now)));
        audience.tell(Topic::Table(game.id), || page::state(game, known, scene.outlook()));
        if moved {
            self.stale_pages.extend(COLORS.map(|side| game.players[side].id));
            audience.tell(Topic::Gallery(game.id), || spectate::position(game, game.ply()));
            for (&channel, _) in self.featured.iter().filter(|&(_, &id)| id == game.id) {
                audience.tell(
                    Topic::Tv(channel),
                    || json!({"t": "fen", "d": spectate::position(game, game.ply())}),
                );
            }
        }
    }

    fn tell_players(
        &mut self,
        game: &Match,
        event: fn(GameInfo) -> Event,
        scene: Scene<'_>,
        audience: &mut Audience,
    ) {
        self.stale_lobby = true;
        for side in COLORS {
            let user = game.players[side].id;
            self.stale_pages.insert(user);
            for topic in [Topic::Events(user), Topic::Page(user)] {
                audience.tell(topic, || event(view::game::info(game, side, scene.now)));
            }
        }
    }

    fn tell_fate(&mut self, challenge: &Challenge, fate: Fate, scene: Scene<'_>, audience: &mut Audience) {
        let shown = |status| wire::Challenge { status, ..view::challenge::of(challenge, scene.site) };
        let (last_line, event) = match fate {
            Fate::Accepted => (json!({"done": "accepted"}), None),
            Fate::Canceled => {
                let challenge = Box::new(shown(ChallengeStatus::Canceled));
                (json!({"done": "canceled"}), Some(Event::ChallengeCanceled { challenge }))
            }
            Fate::Declined(reason) => {
                let (key, text) = (reason.key().to_ascii_lowercase(), view::challenge::wording(reason));
                let last_line = json!({"done": "declined", "reason": key, "text": text});
                let challenge = Box::new(wire::Challenge {
                    decline_reason: Some(text.to_owned()),
                    decline_reason_key: Some(key),
                    ..shown(ChallengeStatus::Declined)
                });
                (last_line, Some(Event::ChallengeDeclined { challenge }))
            }
        };
        audience.tell(Topic::Challenge(challenge.id), || last_line);
        audience.close(Topic::Challenge(challenge.id));
        self.tell_parties(challenge, event, audience);
    }

    /// Sends a challenge's event to the accounts involved. As on Lichess, the event stream gets only
    /// challenges that name an opponent.
    fn tell_parties(&mut self, challenge: &Challenge, event: Option<Event>, audience: &mut Audience) {
        self.stale_lobby |= challenge.reach == Reach::Seek;
        let parties: HashSet<UserId> = challenge.parties().map(|account| account.id).collect();
        for (event, &user) in event.iter().cycle().zip(&parties) {
            audience.tell(Topic::Page(user), || event);
            audience.tell_some(Topic::Events(user), || event, |_| challenge.target().is_some());
        }
        self.stale_pages.extend(parties);
    }
}

pub fn lobby_line(scene: Scene<'_>, audience: &Audience) -> Value {
    scene.lobby_line(audience.online().filter(|account| account.kind != Kind::Bot).count())
}

fn tell_at_board(id: GameId, event: &GameEvent, hearers: &[UserId], audience: &mut Audience) {
    let hears = |user: Option<UserId>| user.is_some_and(|user| hearers.contains(&user));
    audience.tell_some(Topic::Board(id), || event, hears);
    audience.tell_some(Topic::Table(id), || page::about(id, event), hears);
}

/// Closes a game's API streams. The page's streams stay open, since they also carry other games and the chat
/// after the game.
fn close(id: GameId, audience: &mut Audience) {
    audience.close(Topic::Board(id));
    audience.close(Topic::Gallery(id));
}
