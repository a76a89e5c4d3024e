//! A test fixture: a game with no server or controller, so that one part can be tested alone.

use std::sync::Arc;
use std::time::Duration;

use super::decision::{Decision, DecisionsAndCommand};
use super::model::{GameConfig, GameModel};
use super::view::{GameView, StateUpdate};
use crate::bot::time::lag::Lag;
use crate::bot::time::seconds;
use crate::bot::{GameCommand, Notes, OpponentProfile, Record, Refusal, Settings, Time};
use crate::engine::Level;
use crate::rules::{Game, Position, Rules};
use crate::wire::{Account, Capabilities, Clock, Color, GameState, Player, Status};

/// A test game in which the bot has Black against a newcomer, with ten minutes each.
pub struct Fixture {
    pub model: GameModel,
    pub now: Time,
    /// What the next [`Fixture::show`] or [`Fixture::publish`] sends.
    pub state: GameState,
}

/// What a part decided, apart from changes to the record.
#[derive(Debug, Default, PartialEq)]
pub struct PartOutput {
    pub said: Vec<String>,
    pub sent: Option<GameCommand>,
    pub refused: Option<Refusal>,
}

impl Fixture {
    pub fn new() -> Self {
        Self::with(Notes::default())
    }

    /// A fixture whose level was chosen by the adaptive difficulty.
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
        let config = GameConfig {
            account: Arc::new(account),
            server: Capabilities::FULL,
            settings: Arc::new(Settings::default()),
            enforced: false,
            repairs: Vec::new(),
            named_level: None,
        };
        let (start, now) = (Position::start(Rules::Final), Time::default());
        let model =
            GameModel::new(config, start, record, Some(OpponentProfile::default()), Lag::default(), now);
        let mut fixture =
            Self { model, now, state: GameState { wtime: initial, btime: initial, ..GameState::default() } };
        fixture.publish();
        fixture
    }

    pub fn view(&self) -> GameView<'_> {
        self.model.view(self.now)
    }

    /// Simulates a state from the stream whose whole move list is `line`, in SAN.
    pub fn show(&mut self, line: &str) -> StateUpdate {
        let mut game = Game::new(Position::start(Rules::Orthodox));
        game.push_line(line).unwrap();
        self.state.moves = game.uci();
        self.publish()
    }

    pub fn publish(&mut self) -> StateUpdate {
        self.model.apply_state(self.state.clone(), None, self.now).unwrap()
    }

    /// Calls a part, applies its changes to the record, and returns its other decisions.
    pub fn ask<D: Into<DecisionsAndCommand>>(&mut self, question: impl FnOnce(&GameView) -> D) -> PartOutput {
        let DecisionsAndCommand { decisions, command } = question(&self.view()).into();
        let mut done = PartOutput { sent: command, ..PartOutput::default() };
        for decision in decisions {
            match decision {
                Decision::Record(note) => self.model.note(note),
                Decision::Say(line) => done.said.push(line.text),
                Decision::Refuse(refusal) => done.refused = Some(refusal),
                _ => {}
            }
        }
        done
    }
}

impl From<Option<Decision>> for DecisionsAndCommand {
    fn from(decision: Option<Decision>) -> Self {
        Vec::from_iter(decision).into()
    }
}
