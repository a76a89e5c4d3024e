//! Storing the record and the opponent's memory when they differ from what is stored.
//!
//! The opponent's last move alone is not worth a write: the bot's answer follows, and the stream
//! would give the move again after a restart. Nor is a line of chat, in a game with a running clock.

use super::view::View;
use crate::bot::{Action, Notes, OpponentProfile, Score};
use crate::engine::Level;
use crate::wire::Status;

pub struct Ledger {
    record: Option<(Gist, Notes)>,
    memory: OpponentProfile,
}

/// Whatever can change in a record, its notes apart.
#[derive(PartialEq)]
struct Gist {
    /// The length of the game after the bot's last move, and the key of that position.
    moves: (usize, u64),
    lines: usize,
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
            lines: if record.clock.is_some() { 0 } else { view.transcript.len() },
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

    /// Has any new chat written with the next call, since there may be no later chance.
    pub fn insist(&mut self, view: &View) {
        self.record.take_if(|_| view.record.clock.is_some());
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
        Some(Action::Save(Box::new(view.whole_record())))
    }

    fn settle_memory(&mut self, view: &View) -> Option<Action> {
        let opponent = view.record.opponent.id.filter(|_| view.remembered && self.memory != *view.memory)?;
        self.memory = view.memory.clone();
        Some(Action::SaveOpponent { opponent, memory: self.memory.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::bench::Bench;
    use crate::bot::game::decision::Note;

    #[test]
    fn only_what_differs_is_written_and_the_opponents_move_waits_for_ours() {
        let mut bench = Bench::new();
        let mut ledger = Ledger::new(false, &bench.view());
        let mut writes = |bench: &Bench| ledger.settle(&bench.view()).count();
        assert_eq!([writes(&bench), writes(&bench)], [1, 0]);
        for (line, written) in [("e4", 0), ("e4 e5", 1), ("e4 d5", 1), ("", 1)] {
            bench.show(line);
            assert_eq!(writes(&bench), written, "{line}");
        }
        for (note, written) in [(Note::Takeback, 1), (Note::KnowsRule, 1), (Note::KnowsRule, 0)] {
            bench.facts.note(note);
            assert_eq!(writes(&bench), written);
        }
    }
}
