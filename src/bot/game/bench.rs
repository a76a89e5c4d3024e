//! The facts of a game without a server or a conductor, so that a part can be tested alone.

use std::sync::Arc;
use std::time::Duration;

use super::decision::Decision;
use super::facts::{Facts, Terms};
use super::view::{Update, View};
use crate::bot::lag::Lag;
use crate::bot::time::seconds;
use crate::bot::{GameCommand, Notes, OpponentProfile, Record, Refusal, Settings, Time};
use crate::engine::Level;
use crate::rules::{Game, Position, Rules};
use crate::wire::{Account, Capabilities, Clock, Color, GameState, Player, Status};

/// The bot has Black against a newcomer, with ten minutes each.
pub struct Bench {
    pub facts: Facts,
    pub now: Time,
    /// What the next [`Bench::show`] or [`Bench::publish`] sends.
    pub state: GameState,
}

/// What a part decided, apart from its notes.
#[derive(Debug, Default, PartialEq)]
pub struct Done {
    pub said: Vec<String>,
    pub sent: Option<GameCommand>,
    pub refused: Option<Refusal>,
}

impl Bench {
    pub fn new() -> Self {
        Self::with(Notes::default())
    }

    /// The same at a level that `adaptive` chose.
    pub fn adaptive() -> Self {
        Self::with(Notes { adaptive: true, ..Notes::default() })
    }

    fn with(notes: Notes) -> Self {
        let initial = seconds(600);
        let record = Record {
            id: "bench".parse().unwrap(),
            created_at: 0,
            color: Color::Black,
            opponent: Player { id: "alice".parse().ok(), ..Player::default() },
            rated: false,
            clock: Some(Clock { initial, increment: Duration::ZERO }),
            days_per_turn: None,
            fen: None,
            rules: Rules::Final,
            level: Level::MIN,
            seed: 0,
            plies: Vec::new(),
            status: Status::Started,
            winner: None,
            trap_result: None,
            notes,
        };
        let account =
            Account { id: "bot".parse().unwrap(), username: "Bot".to_owned(), title: None, profile: None };
        let terms = Terms {
            account: Arc::new(account),
            server: Capabilities::FULL,
            settings: Arc::new(Settings::default()),
            enforced: false,
            repairs: Vec::new(),
            named_level: None,
        };
        let (start, now) = (Position::start(Rules::Final), Time::default());
        let facts = Facts::new(terms, start, record, Some(OpponentProfile::default()), Lag::default(), now);
        let mut bench =
            Self { facts, now, state: GameState { wtime: initial, btime: initial, ..GameState::default() } };
        bench.publish();
        bench
    }

    pub fn view(&self) -> View<'_> {
        self.facts.view(self.now)
    }

    /// The stream shows `line`, in SAN from the start, as the whole game.
    pub fn show(&mut self, line: &str) -> Update {
        let mut game = Game::new(Position::start(Rules::Orthodox));
        game.push_line(line).unwrap();
        self.state.moves = game.uci();
        self.publish()
    }

    pub fn publish(&mut self) -> Update {
        self.facts.follow(self.state.clone(), None, self.now).unwrap()
    }

    /// Asks a part, and applies its notes.
    pub fn ask<D: IntoIterator<Item = Decision>>(&mut self, question: impl FnOnce(&View) -> D) -> Done {
        let mut done = Done::default();
        for decision in question(&self.view()) {
            match decision {
                Decision::Note(note) => self.facts.note(note),
                Decision::Say(line) => done.said.push(line.text),
                Decision::Send(command) => done.sent = Some(command),
                Decision::Refuse(refusal) => done.refused = Some(refusal),
                _ => {}
            }
        }
        done
    }
}
