//! Loads a game: validates its first `gameFull`, looks up the opponent's profile, and creates the controller.

use std::sync::Arc;
use std::time::Duration;

use tracing::warn;

use super::controller::GameController;
use super::setup::{GameSetup, Unplayable};
use crate::bot::context::Context;
use crate::bot::time::millis;
use crate::bot::{Action, OpponentProfile, Record, RequestId, Settings, Time};
use crate::wire::{Account, GameEvent, GameId};

/// How long to wait for the opponent's profile. After that they are treated as a new opponent.
const LOOKUP_TIMEOUT: Duration = millis(400);
const MOST_HELD_LINES: usize = 64;

/// Holds a game from its announcement until it is ready to play.
pub struct GameLoader {
    id: GameId,
    account: Arc<Account>,
    settings: Arc<Settings>,
    /// The record from an earlier run, until the game is loaded.
    stored: Option<Record>,
    lookup: Option<Box<ProfileLookup>>,
}

/// A pending look-up of the opponent's profile, and the stream lines that arrive meanwhile.
struct ProfileLookup {
    request_id: RequestId,
    since: Time,
    setup: GameSetup,
    held: Vec<GameEvent>,
}

/// A game that is ready to play.
pub struct LoadedGame {
    pub controller: GameController,
    /// The game's first state, and when it arrived.
    pub first: (GameEvent, Time),
    pub held: Vec<GameEvent>,
}

impl GameLoader {
    pub fn new(id: GameId, stored: Option<Record>, account: Arc<Account>, settings: Arc<Settings>) -> Self {
        Self { id, account, settings, stored, lookup: None }
    }

    /// Takes a line of the game's stream.
    pub fn read(&mut self, line: GameEvent, context: &mut Context) -> Result<Option<LoadedGame>, Unplayable> {
        let is_ready = match (&mut self.lookup, line) {
            (Some(lookup), line) => {
                lookup.held.push(line);
                lookup.held.len() > MOST_HELD_LINES
            }
            (None, GameEvent::GameFull(full)) => {
                let setup =
                    GameSetup::new(self.id, *full, self.stored.as_ref(), &self.account, &self.settings)?;
                let (request_id, opponent) = (context.request_id(Some(self.id)), setup.opponent().id);
                let is_person = !setup.opponent().is_bot();
                context.actions.extend(opponent.map(|opponent| Action::LoadOpponent {
                    request_id,
                    opponent,
                    is_person,
                }));
                self.lookup =
                    Some(Box::new(ProfileLookup { request_id, since: context.now, setup, held: Vec::new() }));
                opponent.is_none()
            }
            (None, _) => false,
        };
        Ok(if is_ready { self.finish(None, context) } else { None })
    }

    pub fn profile_loaded(
        &mut self,
        request_id: RequestId,
        profile: OpponentProfile,
        context: &mut Context,
    ) -> Option<LoadedGame> {
        self.lookup.as_ref().filter(|lookup| lookup.request_id == request_id)?;
        self.finish(Some(profile), context)
    }

    pub fn advance(&mut self, context: &mut Context) -> Option<LoadedGame> {
        self.deadline().filter(|&moment| context.now >= moment)?;
        warn!("could not load the opponent's history, so they are treated as a new player");
        self.finish(None, context)
    }

    pub fn deadline(&self) -> Option<Time> {
        self.lookup.as_ref().map(|lookup| lookup.since + LOOKUP_TIMEOUT)
    }

    /// Stops loading, and gives the record of an earlier run if there is one.
    pub fn abandon(&mut self) -> Option<Record> {
        self.lookup = None;
        self.stored.take()
    }

    fn finish(&mut self, profile: Option<OpponentProfile>, context: &mut Context) -> Option<LoadedGame> {
        let ProfileLookup { since, setup, held, .. } = *self.lookup.take()?;
        let (account, settings) = (Arc::clone(&self.account), Arc::clone(&self.settings));
        let resumed = self.stored.is_some();
        let (model, state) = setup.into_model(self.stored.take(), profile, account, settings, context);
        let controller = GameController::new(model, resumed, context);
        Some(LoadedGame { controller, first: (GameEvent::GameState(state), since), held })
    }
}
