//! Storing the record and the opponent's memory when they differ from what is stored.
//!
//! The opponent's last move alone is not worth a write: the bot's answer follows, and the stream
//! would give the move again after a restart.

use super::view::View;
use crate::bot::{Action, Memory, Notes, Score};
use crate::engine::Level;
use crate::wire::Status;

pub struct Ledger {
    record: Option<(Gist, Notes)>,
    memory: Memory,
}

/// Whatever can change in a record, its notes apart.
#[derive(PartialEq)]
struct Gist {
    /// The length of the game after the bot's last move, and the key of that position.
    moves: (usize, u64),
    level: Level,
    status: Status,
    trap_result: Option<Score>,
}

impl Gist {
    fn of(view: &View) -> Self {
        let plies = view.board.len().saturating_sub(view.our_turn().into());
        let record = view.record;
        Self {
            moves: (plies, view.board.positions()[plies].key()),
            level: record.level,
            status: record.status,
            trap_result: record.trap_result,
        }
    }
}

impl Ledger {
    /// `resumed` says that the record came from the store.
    pub fn new(resumed: bool, view: &View) -> Self {
        Self {
            record: resumed.then(|| (Gist::of(view), view.record.notes.clone())),
            memory: view.memory.clone(),
        }
    }

    /// What must be written.
    pub fn settle(&mut self, view: &View) -> impl Iterator<Item = Action> + use<> {
        self.settle_record(view).into_iter().chain(self.settle_memory(view))
    }

    fn settle_record(&mut self, view: &View) -> Option<Action> {
        let (gist, notes) = (Gist::of(view), &view.record.notes);
        if self.record.as_ref().is_some_and(|stored| stored.0 == gist && stored.1 == *notes) {
            return None;
        }
        self.record = Some((gist, notes.clone()));
        Some(Action::Save(Box::new(view.record.clone())))
    }

    fn settle_memory(&mut self, view: &View) -> Option<Action> {
        let opponent = view.record.opponent.id.filter(|_| view.remembered && self.memory != *view.memory)?;
        self.memory = view.memory.clone();
        Some(Action::Remember { opponent, memory: self.memory.clone() })
    }
}
