//! Saves the game's record and the opponent's profile when they differ from what is stored.
//!
//! The opponent's move alone does not cause a write: the bot's reply follows soon, and the stream would repeat
//! the move after a restart. A chat line does not cause one either, in a game with a running clock.

use super::view::GameView;
use crate::bot::{Action, Notes, OpponentProfile, Score};
use crate::engine::Level;
use crate::wire::Status;

/// Remembers what was last saved for a game, to avoid needless writes.
pub struct SaveTracker {
    record: Option<(RecordSummary, Notes)>,
    profile: OpponentProfile,
}

/// A cheap summary of the fields of a record that can change, apart from its notes.
#[derive(PartialEq)]
struct RecordSummary {
    /// The number of plies after the bot's last move, and the hash of that position.
    moves: (usize, u64),
    lines: usize,
    level: Level,
    status: Status,
    trap_result: Option<Score>,
}

impl RecordSummary {
    fn of(view: &GameView) -> Self {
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

impl SaveTracker {
    /// `resumed` says that the record came from the store.
    pub fn new(resumed: bool, view: &GameView) -> Self {
        Self {
            record: resumed.then(|| (RecordSummary::of(view), view.record.notes.clone())),
            profile: view.profile.clone(),
        }
    }

    /// Makes the next call of `pending_saves` include any new chat, since there may be no later chance.
    pub fn force_save(&mut self, view: &GameView) {
        self.record.take_if(|_| view.record.clock.is_some());
    }

    /// Whether the profile has changed since the last call of `pending_saves`.
    pub fn has_new_profile(&self, view: &GameView) -> bool {
        view.profile_is_stored && self.profile != *view.profile
    }

    /// Notes that another game has saved this profile.
    pub fn profile_saved(&mut self, profile: &OpponentProfile) {
        self.profile = profile.clone();
    }

    /// The actions that save whatever has changed since the last call.
    pub fn pending_saves(&mut self, view: &GameView) -> impl Iterator<Item = Action> + use<> {
        self.save_record(view).into_iter().chain(self.save_profile(view))
    }

    fn save_record(&mut self, view: &GameView) -> Option<Action> {
        let (summary, notes) = (RecordSummary::of(view), &view.record.notes);
        if self.record.as_ref().is_some_and(|stored| stored.0 == summary && stored.1 == *notes) {
            return None;
        }
        self.record = Some((summary, notes.clone()));
        Some(Action::Save(Box::new(view.whole_record())))
    }

    fn save_profile(&mut self, view: &GameView) -> Option<Action> {
        // The history is not stored with the profile.
        if self.profile.history != view.profile.history {
            self.profile.history = view.profile.history.clone();
        }
        let opponent =
            view.record.opponent.id.filter(|_| view.profile_is_stored && self.profile != *view.profile)?;
        self.profile = view.profile.clone();
        Some(Action::SaveOpponent { opponent, profile: self.profile.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::decision::RecordChange;
    use crate::bot::game::fixture::Fixture;

    #[test]
    fn only_what_differs_is_written_and_the_opponents_move_waits_for_ours() {
        let mut fixture = Fixture::new();
        let mut save_tracker = SaveTracker::new(false, &fixture.view());
        let mut writes = |fixture: &Fixture| save_tracker.pending_saves(&fixture.view()).count();
        assert_eq!([writes(&fixture), writes(&fixture)], [1, 0]);
        for (line, written) in [("e4", 0), ("e4 e5", 1), ("e4 d5", 1), ("", 1)] {
            fixture.show(line);
            assert_eq!(writes(&fixture), written, "{line}");
        }
        for (note, written) in
            [(RecordChange::Takeback, 1), (RecordChange::KnowsRule, 1), (RecordChange::KnowsRule, 0)]
        {
            fixture.model.note(note);
            assert_eq!(writes(&fixture), written);
        }
    }
}
