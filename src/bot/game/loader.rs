//! From a game's first description to its conductor: the setup, and the look-up of the opponent.

use std::sync::Arc;
use std::time::Duration;

use tracing::warn;

use super::conductor::Conductor;
use super::setup::{Setup, Unplayable};
use crate::bot::context::Context;
use crate::bot::time::millis;
use crate::bot::{Action, OpponentProfile, Record, RequestId, Settings, Time};
use crate::wire::{Account, GameEvent, GameId};

/// How long the store has to recall an opponent. After that they are treated as a stranger.
const RECALL: Duration = millis(400);
const MOST_HELD_LINES: usize = 64;

pub struct Loader {
    id: GameId,
    account: Arc<Account>,
    settings: Arc<Settings>,
    /// The record from an earlier run, until the game is loaded.
    stored: Option<Record>,
    recall: Option<Box<LoadOpponent>>,
}

/// The wait for the opponent's memory, and the lines that come meanwhile.
struct LoadOpponent {
    request_id: RequestId,
    since: Time,
    setup: Setup,
    held: Vec<GameEvent>,
}

/// A game that is ready to play.
pub struct Loaded {
    pub conductor: Conductor,
    /// Its first state, and when that came.
    pub first: (GameEvent, Time),
    pub held: Vec<GameEvent>,
}

impl Loader {
    pub fn new(id: GameId, stored: Option<Record>, account: Arc<Account>, settings: Arc<Settings>) -> Self {
        Self { id, account, settings, stored, recall: None }
    }

    /// Takes a line of the game's stream.
    pub fn read(&mut self, line: GameEvent, context: &mut Context) -> Result<Option<Loaded>, Unplayable> {
        let is_ready = match (&mut self.recall, line) {
            (Some(recall), line) => {
                recall.held.push(line);
                recall.held.len() > MOST_HELD_LINES
            }
            (None, GameEvent::GameFull(full)) => {
                let setup = Setup::new(self.id, *full, self.stored.as_ref(), &self.account, &self.settings)?;
                let (request_id, opponent) = (context.request_id(Some(self.id)), setup.opponent().id);
                context
                    .actions
                    .extend(opponent.map(|opponent| Action::LoadOpponent { request_id, opponent }));
                self.recall =
                    Some(Box::new(LoadOpponent { request_id, since: context.now, setup, held: Vec::new() }));
                opponent.is_none()
            }
            (None, _) => false,
        };
        Ok(if is_ready { self.finish(None, context) } else { None })
    }

    pub fn recalled(
        &mut self,
        request_id: RequestId,
        memory: OpponentProfile,
        context: &mut Context,
    ) -> Option<Loaded> {
        self.recall.as_ref().filter(|recall| recall.request_id == request_id)?;
        self.finish(Some(memory), context)
    }

    pub fn advance(&mut self, context: &mut Context) -> Option<Loaded> {
        self.deadline().filter(|&moment| context.now >= moment)?;
        warn!("the opponent could not be looked up, and is treated as a stranger");
        self.finish(None, context)
    }

    pub fn deadline(&self) -> Option<Time> {
        self.recall.as_ref().map(|recall| recall.since + RECALL)
    }

    /// Stops loading, and gives the record of an earlier run if there is one.
    pub fn abandon(&mut self) -> Option<Record> {
        self.recall = None;
        self.stored.take()
    }

    fn finish(&mut self, memory: Option<OpponentProfile>, context: &mut Context) -> Option<Loaded> {
        let LoadOpponent { since, setup, held, .. } = *self.recall.take()?;
        let (account, settings) = (Arc::clone(&self.account), Arc::clone(&self.settings));
        let resumed = self.stored.is_some();
        let (facts, state) = setup.into_facts(self.stored.take(), memory, account, settings, context);
        let conductor = Conductor::new(facts, resumed, context);
        Some(Loaded { conductor, first: (GameEvent::GameState(state), since), held })
    }
}
