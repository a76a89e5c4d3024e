//! An opponent's results against the bot, counted from the stored games.

use std::sync::Arc;

use super::adaptive::MOST_HINTS;
use super::{Record, Score};
use crate::engine::Level;

/// A level that is chosen within this many plies counts for the whole game, if that lasts for `LONG_GAME_PLIES`.
pub(super) const OPENING_PLIES: usize = 6;
const LONG_GAME_PLIES: usize = 30;

/// An opponent's finished games against the bot, from the opponent's side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    /// The highest level that they have [beaten](Record::beaten_level).
    pub best_level: Option<Level>,
    /// Their latest game that was played to a result. A profile is compared with its saved copy at every event,
    /// and since `Record` is `Eq`, two clones of this `Arc` compare equal without reading the game.
    pub last_game: Option<Arc<Record>>,
    /// The stored games could not be read, so the other fields mean nothing.
    pub is_unknown: bool,
}

impl History {
    pub fn games(&self) -> u32 {
        self.wins + self.draws + self.losses
    }

    /// Counts `games` games with this result for the bot.
    pub fn count(&mut self, score: Score, games: u32) {
        match score {
            Score::Win => self.losses += games,
            Score::Draw => self.draws += games,
            Score::Loss => self.wins += games,
        }
    }

    pub fn add(&mut self, record: &Record) {
        let Some(score) = record.final_score() else { return };
        self.count(score, 1);
        self.best_level = self.best_level.max(record.beaten_level());
        if self.last_game.as_ref().is_none_or(|last| last.created_at <= record.created_at) {
            self.last_game = Some(Arc::new(record.clone()));
        }
    }
}

impl Record {
    /// The bot's result in a finished game: under the trap rule if it had one, and otherwise the server's.
    pub fn final_score(&self) -> Option<Score> {
        self.trap_result.or(self.result()).filter(|_| self.status.is_over())
    }

    /// The level that the opponent has beaten in this game: at Trap Chess, from the usual position, and with
    /// little help. If they changed the level in mid-game, the lowest one counts.
    pub fn beaten_level(&self) -> Option<Level> {
        let is_fair = self.fen.is_none() && self.notes.hints.len() <= MOST_HINTS;
        let was_chosen_early = self.notes.level_changed_at.is_some_and(|ply| ply <= OPENING_PLIES)
            && self.plies.len() >= LONG_GAME_PLIES;
        let lowest = self.notes.lowest_level.and_then(Level::new).filter(|_| !was_chosen_early);
        let level = lowest.map_or(self.level, |lowest| lowest.min(self.level));
        (self.status.is_over() && self.trap_result == Some(Score::Loss) && is_fair).then_some(level)
    }
}
