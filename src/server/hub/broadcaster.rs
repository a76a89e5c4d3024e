//! Turns hub events into NDJSON lines, in the format of each kind of stream.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::events::{ChallengeOutcome, HubEvent};
use super::snapshot::{Snapshot, TvChannel};
use super::subscribers::{Subscribers, Topic, Viewer};
use crate::server::domain::{AccountKind, COLORS, Challenge, ChallengeTarget, HostedGame};
use crate::server::view::{self, page, spectate};
use crate::wire::{self, ChallengeStatus, Event, GameEvent, GameId, GameInfo, UserId};

#[derive(Default)]
pub struct Broadcaster {
    /// The accounts whose pages need a new account line at the next flush.
    stale_pages: HashSet<UserId>,
    stale_lobby: bool,
    last_lobby: Value,
    /// The game that each TV channel is showing. A channel keeps its game for as long as the game is live.
    featured: HashMap<&'static str, GameId>,
}

impl Broadcaster {
    pub fn announce(&mut self, event: HubEvent, snapshot: Snapshot<'_>, subscribers: &mut Subscribers) {
        match event {
            HubEvent::Started(id) => {
                let Some(game) = snapshot.game(id) else { return };
                self.send_to_players(game, |game| Event::GameStart { game }, snapshot, subscribers);
            }
            HubEvent::Changed { id, known, moved } => {
                let Some(game) = snapshot.game(id) else { return };
                self.send_state(game, known, moved, snapshot, subscribers);
            }
            HubEvent::Ended { game, known } => {
                self.send_state(&game, known, known <= game.ply(), snapshot, subscribers);
                subscribers.send(Topic::SpectatedGame(game.id), || spectate::description(&game));
                close(game.id, subscribers);
                self.send_to_players(&game, |game| Event::GameFinish { game }, snapshot, subscribers);
            }
            HubEvent::Suspended(id) => close(id, subscribers),
            HubEvent::Presence(id, side, event) => {
                let opponent = snapshot.game(id).map(|game| game.players[!side].id);
                send_to_game(id, &GameEvent::OpponentGone(event), opponent.as_slice(), subscribers);
            }
            HubEvent::Chat { id, line, recipients } => {
                send_to_game(id, &GameEvent::ChatLine(line), &recipients, subscribers)
            }
            HubEvent::LateCommand { id, line, bot } => {
                subscribers.send(Topic::Events(bot), || Event::TrapChat { game_id: id, line });
            }
            HubEvent::Hinted { id, ply, uci } => {
                let players =
                    snapshot.game(id).into_iter().flat_map(|game| COLORS.map(|side| &game.players[side]));
                let bots: Vec<UserId> = players.filter(|it| it.is_builtin_bot()).map(|bot| bot.id).collect();
                send_to_game(id, &GameEvent::TrapHint { ply, uci }, &bots, subscribers);
            }
            HubEvent::ChallengePosted(challenge) => {
                send_to_onlookers(&challenge, false, subscribers);
                self.send_to_parties(
                    &challenge,
                    Some(view::challenge::announcement(&challenge, snapshot.site)),
                    subscribers,
                );
            }
            HubEvent::ChallengeEnded(challenge, outcome) => {
                self.send_outcome(&challenge, outcome, snapshot, subscribers)
            }
            HubEvent::AccountChanged(user) => drop(self.stale_pages.insert(user)),
            HubEvent::PauseChanged => {
                snapshot
                    .games
                    .all()
                    .for_each(|game| self.send_state(game, game.ply() + 1, false, snapshot, subscribers));
                self.stale_pages.extend(subscribers.online().map(|account| account.id));
                subscribers.send(Topic::AnonymousPages, || snapshot.account_line(None));
            }
        }
    }

    /// Sends each changed account's pages one line, however many changes there were since the last flush.
    pub fn flush(&mut self, snapshot: Snapshot<'_>, subscribers: &mut Subscribers) {
        for user in self.stale_pages.drain() {
            let account = subscribers.viewers(Topic::Page(user)).find_map(Viewer::account).cloned();
            subscribers.send(Topic::Page(user), || snapshot.account_line(account.as_ref()));
        }
    }

    /// Updates the lobby's streams and the TV channels. The lobby is rebuilt only if a game or seek has
    /// started or ended, or if `force_lobby` is set; that is how new moves reach it.
    pub fn tick(&mut self, force_lobby: bool, snapshot: Snapshot<'_>, subscribers: &mut Subscribers) {
        if (std::mem::take(&mut self.stale_lobby) || force_lobby)
            && subscribers.viewers(Topic::Lobby).next().is_some()
        {
            let line = lobby_line(snapshot, subscribers);
            if line != self.last_lobby {
                subscribers.send(Topic::Lobby, || &line);
                self.last_lobby = line;
            }
        }
        for channel in TvChannel::ALL {
            if subscribers.viewers(Topic::Tv(channel.0)).next().is_some() {
                self.feature(channel, snapshot, subscribers);
            }
        }
    }

    /// The lobby line for a new subscriber. Also forgets the last line sent, because subscribers may now have
    /// seen different lines.
    pub fn initial_lobby_line(&mut self, snapshot: Snapshot<'_>, subscribers: &Subscribers) -> Value {
        self.last_lobby = Value::Null;
        lobby_line(snapshot, subscribers)
    }

    /// The game that a TV channel is showing. If a new game has to be chosen, the channel's viewers are told.
    pub fn feature<'a>(
        &mut self,
        channel: TvChannel,
        snapshot: Snapshot<'a>,
        subscribers: &mut Subscribers,
    ) -> Option<&'a HostedGame> {
        let live = snapshot.live(channel, usize::MAX);
        let current = self.featured.get(channel.0);
        live.iter().copied().find(|game| Some(&game.id) == current).or_else(|| {
            let game = *live.first()?;
            self.featured.insert(channel.0, game.id);
            subscribers.send(Topic::Tv(channel.0), || spectate::featured(game, snapshot.now));
            Some(game)
        })
    }

    fn send_state(
        &mut self,
        game: &HostedGame,
        known: usize,
        moved: bool,
        snapshot: Snapshot<'_>,
        subscribers: &mut Subscribers,
    ) {
        subscribers
            .send(Topic::PlayerGame(game.id), || GameEvent::GameState(view::game::state(game, snapshot.now)));
        subscribers.send(Topic::PageGame(game.id), || page::state(game, known, snapshot.render_context()));
        if moved {
            self.stale_pages.extend(COLORS.map(|side| game.players[side].id));
            subscribers.send(Topic::SpectatedGame(game.id), || spectate::position(game, game.ply()));
            for (&channel, _) in self.featured.iter().filter(|&(_, &id)| id == game.id) {
                subscribers.send(
                    Topic::Tv(channel),
                    || json!({"t": "fen", "d": spectate::position(game, game.ply())}),
                );
            }
        }
    }

    fn send_to_players(
        &mut self,
        game: &HostedGame,
        event: fn(GameInfo) -> Event,
        snapshot: Snapshot<'_>,
        subscribers: &mut Subscribers,
    ) {
        self.stale_lobby = true;
        for side in COLORS {
            let user = game.players[side].id;
            self.stale_pages.insert(user);
            for topic in [Topic::Events(user), Topic::Page(user)] {
                subscribers.send(topic, || event(view::game::info(game, side, snapshot.now)));
            }
        }
    }

    fn send_outcome(
        &mut self,
        challenge: &Challenge,
        outcome: ChallengeOutcome,
        snapshot: Snapshot<'_>,
        subscribers: &mut Subscribers,
    ) {
        let shown = |status| wire::Challenge { status, ..view::challenge::of(challenge, snapshot.site) };
        let (last_line, event) = match outcome {
            ChallengeOutcome::Accepted => (json!({"done": "accepted"}), None),
            ChallengeOutcome::Canceled => {
                let challenge = Box::new(shown(ChallengeStatus::Canceled));
                (json!({"done": "canceled"}), Some(Event::ChallengeCanceled { challenge }))
            }
            ChallengeOutcome::Declined(reason) => {
                let key = reason.on_lichess().key().to_ascii_lowercase();
                let text = view::challenge::wording(reason);
                let last_line = json!({"done": "declined", "reason": key, "text": text});
                let challenge = Box::new(wire::Challenge {
                    decline_reason: Some(text.to_owned()),
                    decline_reason_key: Some(key),
                    ..shown(ChallengeStatus::Declined)
                });
                (last_line, Some(Event::ChallengeDeclined { challenge }))
            }
        };
        subscribers.send(Topic::Challenge(challenge.id), || last_line);
        subscribers.close(Topic::Challenge(challenge.id));
        send_to_onlookers(challenge, matches!(outcome, ChallengeOutcome::Accepted), subscribers);
        self.send_to_parties(challenge, event, subscribers);
    }

    /// Sends a challenge's event to the accounts involved. As on Lichess, the event stream gets only
    /// challenges that name an opponent.
    fn send_to_parties(
        &mut self,
        challenge: &Challenge,
        event: Option<Event>,
        subscribers: &mut Subscribers,
    ) {
        self.stale_lobby |= challenge.open_to == ChallengeTarget::Seek;
        let parties: HashSet<UserId> = challenge.parties().map(|account| account.id).collect();
        if let Some(event) = &event {
            for &user in &parties {
                subscribers.send(Topic::Page(user), || event);
                if challenge.target().is_some() {
                    subscribers.send(Topic::Events(user), || event);
                }
            }
        }
        self.stale_pages.extend(parties);
    }
}

pub fn lobby_line(snapshot: Snapshot<'_>, subscribers: &Subscribers) -> Value {
    snapshot.lobby_line(subscribers.online().filter(|account| account.kind != AccountKind::Bot).count())
}

/// Tells the pages that show an invitation link or a seek that it has changed or ended. A challenge to a named
/// account is private, and both of its parties get an account line instead.
fn send_to_onlookers(challenge: &Challenge, started: bool, subscribers: &mut Subscribers) {
    if challenge.target().is_none() {
        let line = || json!({"type": "offerChanged", "gameId": challenge.id, "started": started});
        subscribers.send(Topic::PageGame(challenge.id), line);
    }
}

fn send_to_game(id: GameId, event: &GameEvent, recipients: &[UserId], subscribers: &mut Subscribers) {
    let is_recipient = |user: Option<UserId>| user.is_some_and(|user| recipients.contains(&user));
    subscribers.send_filtered(Topic::PlayerGame(id), || event, is_recipient);
    subscribers.send_filtered(Topic::PageGame(id), || page::with_game_id(id, event), is_recipient);
}

/// Closes a game's API streams. The page's streams stay open, since they also carry other games and the chat
/// after the game.
fn close(id: GameId, subscribers: &mut Subscribers) {
    subscribers.close(Topic::PlayerGame(id));
    subscribers.close(Topic::SpectatedGame(id));
}
