//! Helpers for writing scenarios: what the opponent does, and what the bot has done.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use super::lichess::{Table, player};
use super::world::{RequestFilter, World};
use crate::bot::time::{millis, seconds};
use crate::bot::{
    Action, Difficulty, GameCommand, OpponentProfile, Record, Request, SearchKind, Settings, Time,
};
use crate::engine::{self, Level};
use crate::wire::{
    BOT_TITLE, Capabilities, Challenge, Color, DeclineReason, GameId, Player, Room, TimeControl,
};

/// The id of a scenario's first game.
pub const GAME: &str = "first";

/// Long enough for the bot to react, and too short for any of its timers.
const MOMENT: Duration = millis(800);

pub fn id(text: &str) -> GameId {
    text.parse().unwrap()
}

pub fn clock(limit: u64, increment: u64) -> TimeControl {
    TimeControl::Clock { limit: seconds(limit), increment: seconds(increment) }
}

pub fn bot_player(name: &str) -> Player {
    Player { title: Some(BOT_TITLE.to_owned()), ..player(name) }
}

/// A casual 5+0 in which the challenger has White.
pub fn challenge(game: &str, from: &str) -> Challenge {
    Challenge { challenger: Some(player(from)), ..Challenge::new(id(game), clock(300, 0)) }
}

/// The default settings, but at a fixed level and without pauses, with `change` applied.
pub fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings =
        Settings { difficulty: Difficulty::Fixed(Level::new(7).unwrap()), ..Settings::default() };
    settings.clock.pace = false;
    change(&mut settings);
    settings.validate().unwrap();
    settings
}

pub fn is_move(request: &Request) -> bool {
    matches!(request, Request::Play(_, GameCommand::Move { .. }))
}

pub fn is_takeback(request: &Request) -> bool {
    matches!(request, Request::Play(_, GameCommand::Takeback(_)))
}

pub fn is_chat(request: &Request) -> bool {
    matches!(request, Request::Chat { .. })
}

/// A world with a connected bot, and one game that the scenario is about.
pub struct Scenario {
    world: World,
    /// The settings for the next [`Scenario::reboot`].
    pub settings: Settings,
    pub game: GameId,
}

impl Deref for Scenario {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Scenario {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

impl Scenario {
    pub fn idle(change: impl FnOnce(&mut Settings)) -> Self {
        let settings = settings(change);
        let mut scenario = Self { world: World::new(settings.clone(), 1), settings, game: id(GAME) };
        scenario.wait(seconds(2));
        scenario
    }

    /// As [`Scenario::idle`], on a server that the bot believes to have these capabilities.
    pub fn on(server: Capabilities, change: impl FnOnce(&mut Settings)) -> Self {
        let mut scenario = Self::idle(change);
        scenario.capabilities = server;
        scenario.log.clear();
        scenario.reboot();
        scenario.wait(seconds(2));
        scenario
    }

    /// Alice has White in a game that has just begun.
    pub fn playing(change: impl FnOnce(&mut Settings)) -> Self {
        let mut scenario = Self::idle(change);
        scenario.offer(challenge(GAME, "Alice"));
        scenario
    }

    /// As [`Scenario::playing`], once the greeting is over.
    pub fn greeted(change: impl FnOnce(&mut Settings)) -> Self {
        let mut scenario = Self::playing(change);
        scenario.wait(seconds(3));
        scenario
    }

    /// Challenges the bot, and makes that game the scenario's current game.
    pub fn offer(&mut self, challenge: Challenge) {
        self.game = challenge.id;
        self.server.challenge(challenge);
        self.settle();
    }

    /// Offers a game from `fen` in which Alice has `color`.
    pub fn offer_position(&mut self, fen: &str, color: Color) {
        let initial_fen = Some(fen.to_owned());
        self.offer(Challenge { initial_fen, final_color: Some(color), ..challenge(GAME, "Alice") });
    }

    pub fn settle(&mut self) {
        self.wait(MOMENT);
    }

    /// Lets time pass until `holds` is true, which must be within `limit`. Returns how much time passed.
    #[track_caller]
    pub fn wait_until(&mut self, limit: Duration, holds: impl Fn(&mut Self) -> bool) -> Duration {
        let began = self.now;
        while !holds(self) {
            assert!(self.now - began < limit, "still waiting after {limit:?}");
            self.wait(limit / 1000);
        }
        self.now - began
    }

    /// Restarts the bot with the settings that it began with.
    pub fn reboot(&mut self) {
        let settings = self.settings.clone();
        self.restart(settings, seconds(1));
        self.settle();
    }

    pub fn table(&mut self) -> &mut Table {
        self.world.server.table(self.game).unwrap()
    }

    /// The opponent gives a command, and no time passes.
    pub fn opponent_instantly(&mut self, command: &GameCommand) {
        let now = self.now;
        let table = self.table();
        table.command(!table.bot, command, now).unwrap();
    }

    pub fn opponent(&mut self, command: GameCommand) {
        self.opponent_instantly(&command);
        self.settle();
    }

    pub fn move_of(&mut self, san: &str) -> GameCommand {
        let position = self.table().board.position();
        GameCommand::Move { uci: position.uci(position.parse_move(san).unwrap()), offering_draw: false }
    }

    /// Plays a line that begins with the opponent's move. The bot's engine picks every other one.
    pub fn play(&mut self, line: &str) {
        let moves: Vec<&str> = line.split_whitespace().collect();
        for pair in moves.chunks(2) {
            self.engine.plan.extend(pair.get(1).map(|&san| san.to_owned()));
            let command = self.move_of(pair[0]);
            self.opponent(command);
            // A search or a pause may take more than a moment.
            for _ in 0..10 {
                if pair.len() == 2 && self.table().to_move() == self.table().bot {
                    self.settle();
                }
            }
        }
    }

    /// The opponent types a line in the players' room.
    pub fn say(&mut self, text: &str) {
        let name = self.table().opponent.name.clone();
        self.table().chat(&name.unwrap_or_default(), Room::Player, text);
        self.settle();
    }

    /// Says `text`, and gives the bot's reply with its lines joined.
    pub fn ask(&mut self, text: &str) -> String {
        let before = self.said(Room::Player).len();
        self.say(text);
        self.wait(seconds(3));
        self.said(Room::Player)[before..].join(" ")
    }

    /// The game on the server, in SAN.
    pub fn line(&mut self) -> String {
        let names: Vec<String> = self.table().board.plies().map(|ply| ply.before.san(ply.mv)).collect();
        names.join(" ")
    }

    pub fn record(&self) -> &Record {
        &self.records[&self.game]
    }

    pub fn memory(&mut self, name: &str) -> &mut OpponentProfile {
        self.profiles.entry(name.parse().unwrap()).or_default()
    }

    pub fn requests(&self) -> impl Iterator<Item = (Time, &Request)> {
        self.log.iter().filter_map(|(moment, action)| match action {
            Action::Send { request, .. } => Some((*moment, request)),
            _ => None,
        })
    }

    /// When the bot sent each request that `filter` picks.
    pub fn times_of(&self, filter: RequestFilter) -> Vec<Time> {
        self.requests().filter(|(_, request)| filter(request)).map(|(moment, _)| moment).collect()
    }

    /// The commands that the bot has sent in this game, other than moves.
    pub fn commands(&self) -> Vec<GameCommand> {
        let command = |(_, request): (Time, &Request)| match request {
            Request::Play(game, command) if *game == self.game && !is_move(request) => Some(command.clone()),
            _ => None,
        };
        self.requests().filter_map(command).collect()
    }

    pub fn said(&self, wanted: Room) -> Vec<String> {
        let line = |(_, request): (Time, &Request)| match request {
            Request::Chat { game, room, text } if (*game, *room) == (self.game, wanted) => Some(text.clone()),
            _ => None,
        };
        self.requests().filter_map(line).collect()
    }

    /// How many of the bot's lines to its opponent contain `words`.
    pub fn times_said(&self, words: &str) -> usize {
        self.said(Room::Player).iter().filter(|line| line.contains(words)).count()
    }

    /// The bot's answer to a challenge, if it has given one.
    pub fn answer(&self, game: &str) -> Option<Result<(), DeclineReason>> {
        self.requests().find_map(|(_, request)| match *request {
            Request::Accept(accepted) if accepted == id(game) => Some(Ok(())),
            Request::Decline(declined, reason) if declined == id(game) => Some(Err(reason)),
            _ => None,
        })
    }

    /// When the stream of `game`, or the event stream, was opened.
    pub fn opened(&self, game: Option<GameId>) -> Vec<Time> {
        let opens = |action: &Action| matches!(action, Action::Open(request_id) if request_id.game == game);
        self.log.iter().filter(|(_, action)| opens(action)).map(|&(moment, _)| moment).collect()
    }

    pub fn searches(&self) -> Vec<(GameId, &engine::Request, SearchKind)> {
        let searches = self.log.iter().filter_map(|(_, action)| match action {
            Action::Think { request_id, request, kind, .. } => Some((request_id.game?, &**request, *kind)),
            _ => None,
        });
        searches.collect()
    }

    pub fn last_search(&self) -> &engine::Request {
        self.searches().last().unwrap().1
    }

    pub fn count(&self, test: impl Fn(&Action) -> bool) -> usize {
        self.log.iter().filter(|(_, action)| test(action)).count()
    }
}
