//! A read-only view of the running games and the lobby, with the queries that routes make on it.

use std::cmp::Reverse;
use std::time::Duration;

use serde_json::{Value, json};

use super::games::Games;
use super::lobby::Lobby;
use crate::server::domain::{
    Account, AccountKind, ApiError, COLORS, Challenge, ChallengeTarget, HostedGame, Timestamp,
};
use crate::server::settings::Limits;
use crate::server::view::page::RenderContext;
use crate::server::view::{self, account};
use crate::wire::{self, ChallengeList, Color, GameId, GameInfo, UserId};

/// A game in which nobody has moved for this long is not shown in the lobby or on TV.
const MAX_IDLE_TO_WATCH: Duration = Duration::from_secs(600);

const LOBBY_GAMES: usize = 12;
const LOBBY_SEEKS: usize = 40;

/// One of Lichess's TV channels: a speed such as `blitz`, `best` for any game, or `bot` for games with a bot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TvChannel(pub &'static str);

impl TvChannel {
    pub const BEST: Self = Self("best");
    pub const ALL: [Self; 7] = [
        Self::BEST,
        Self("bot"),
        Self("ultraBullet"),
        Self("bullet"),
        Self("blitz"),
        Self("rapid"),
        Self("classical"),
    ];

    pub fn named(name: &str) -> Result<Self, ApiError> {
        Self::ALL.into_iter().find(|it| it.0.eq_ignore_ascii_case(name)).ok_or(ApiError::NotFound("channel"))
    }

    fn shows(self, game: &HostedGame) -> bool {
        match self.0 {
            "best" => true,
            "bot" => !game.is_between_people(),
            speed => game.terms.time_control.speed().name().eq_ignore_ascii_case(speed),
        }
    }
}

/// A borrowed, read-only view of the hub's state.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub(super) games: &'a Games,
    pub(super) lobby: &'a Lobby,
    pub(super) limits: &'a Limits,
    /// The site's base URL.
    pub site: &'a str,
    pub now: Timestamp,
    pub(super) paused: bool,
}

impl<'a> Snapshot<'a> {
    pub fn render_context(self) -> RenderContext {
        RenderContext { now: self.now, guest_absence: self.limits.guest_absence, paused: self.paused }
    }

    pub fn running_games(self) -> usize {
        self.games.len()
    }

    /// Finds a running game.
    pub fn game(self, id: GameId) -> Option<&'a HostedGame> {
        self.games.get(id)
    }

    pub fn games_of(self, user: UserId) -> impl Iterator<Item = &'a HostedGame> {
        self.games.of(user)
    }

    pub fn is_playing(self, user: UserId) -> bool {
        self.games.count_of(user) > 0
    }

    /// The account's publicly listed running game with the most recent move by either side.
    pub fn latest_of(self, user: UserId) -> Option<&'a HostedGame> {
        self.games.of(user).filter(|game| game.listed).max_by_key(|game| game.clocks.turn_began)
    }

    /// How many publicly listed games an account is playing.
    pub fn count_listed(self, user: UserId) -> usize {
        self.games.of(user).filter(|game| game.listed).count()
    }

    /// An account's running games, the most urgent first.
    pub fn playing(self, user: UserId) -> Vec<GameInfo> {
        let info = |game: &HostedGame| Some(view::game::info(game, game.side_of(user)?, self.now));
        let mut games: Vec<_> = self.games.of(user).filter_map(info).collect();
        games.sort_by_key(|game| (!game.is_my_turn, game.seconds_left.unwrap_or(u32::MAX), game.game_id));
        games
    }

    /// The games for spectators, best first: games between people come before games with a bot, and then
    /// higher human ratings come first.
    pub fn live(self, channel: TvChannel, max: usize) -> Vec<&'a HostedGame> {
        let is_live = |game: &&HostedGame| {
            game.listed && self.now.saturating_sub(game.clocks.turn_began) < MAX_IDLE_TO_WATCH
        };
        let mut games: Vec<_> = self.games.all().filter(is_live).filter(|game| channel.shows(game)).collect();
        games.sort_by_cached_key(|game| {
            let people =
                COLORS.map(|side| &game.players[side]).into_iter().filter(|it| it.kind != AccountKind::Bot);
            Reverse((
                game.is_between_people(),
                people.map(|it| it.rating.points()).sum::<u32>(),
                game.created_at,
            ))
        });
        games.truncate(max);
        games
    }

    /// An account's incoming and outgoing challenges. With `seeks`, the outgoing list includes its seeks and
    /// the open challenges that it has joined.
    pub fn challenges_of(self, user: UserId, seeks: bool) -> ChallengeList {
        let list = |direction, belongs: &dyn Fn(&Challenge) -> bool| {
            let challenges = self.lobby.all().filter(|challenge| belongs(challenge));
            challenges.map(|challenge| view::challenge::directed(challenge, direction, self.site)).collect()
        };
        let is_own = |it: &Challenge| {
            if seeks { it.is_from(user) } else { it.owner.id == user && it.open_to != ChallengeTarget::Seek }
        };
        ChallengeList { incoming: list("in", &|it| it.is_for(user)), outgoing: list("out", &is_own) }
    }

    /// Finds a challenge. A challenge to a named account is visible only to the two accounts involved.
    pub fn challenge(self, id: GameId, user: Option<UserId>) -> Result<wire::Challenge, ApiError> {
        let shown =
            |it: &&Challenge| it.target().is_none() || it.parties().any(|party| Some(party.id) == user);
        let challenge = self.lobby.all().find(|it| it.id == id).filter(shown);
        challenge.map(|it| view::challenge::of(it, self.site)).ok_or(ApiError::NotFound("challenge"))
    }

    /// The page's `mine` line: the account with its games and challenges.
    pub(super) fn account_line(self, user: Option<&Account>) -> Value {
        let games = user.map(|user| self.playing(user.id)).unwrap_or_default();
        let mut line = json!(user.map(|user| self.challenges_of(user.id, true)).unwrap_or_default());
        line["type"] = "mine".into();
        line["user"] = json!(user.map(account::own));
        line["storing"] = (!self.paused).into();
        line["games"] = json!(games);
        line
    }

    /// The page's `lobby` line: the seeks, the games to watch, and the number of people online.
    pub(super) fn lobby_line(self, online: usize) -> Value {
        let seeks = self.lobby.all().filter(|it| it.open_to == ChallengeTarget::Seek).collect();
        let seeks = self.lobby.addresses.fair_seeks(seeks, LOBBY_SEEKS).into_iter();
        let seeks: Vec<_> = seeks.map(|seek| view::challenge::of(seek, self.site)).collect();
        let games =
            self.lobby.addresses.fair_games(self.live(TvChannel::BEST, usize::MAX), LOBBY_GAMES).into_iter();
        let games: Vec<_> = games.map(|game| view::page::summary(game, Color::White)).collect();
        json!({"type": "lobby", "seeks": seeks, "games": games, "online": online})
    }
}
