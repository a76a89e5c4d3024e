//! What the bot remembers of an opponent.

use serde::{Deserialize, Serialize};

use super::adaptive::{self, AdaptiveResult, MoveQuality};
use super::{History, Record, Refusal, Score};
use crate::engine::Level;
use crate::wire::Color;

const GAMES_KEPT: usize = 30;
/// A refusal of the rule is remembered for this many more games.
const REFUSAL_GAMES: u32 = 3;
/// A refusal is remembered for at most this many milliseconds.
const REFUSAL_LIFETIME: u64 = 30 * 24 * 3600 * 1000;

/// What is stored about an opponent between games. It is stored as JSON, so fields are only ever added, with a
/// default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpponentProfile {
    /// They have accepted a takeback of ours, used a command about the rule other than `!rules`, or kept
    /// the rule for twenty moves.
    pub knows_rule: bool,
    /// The opponent chose to drop the rule, and has not shown since that they want it.
    pub refused: bool,
    /// When the game in which they refused began, in Unix milliseconds. A refusal with no date may not have been
    /// their choice, and [needs repair](OpponentProfile::needs_mending).
    pub refused_at: Option<u64>,
    pub games_since_refusal: u32,
    /// What the opponent last chose with `!coach`.
    pub coach: Option<bool>,
    /// The latest Trap Chess results against this opponent at adaptive levels, oldest first.
    pub results: Vec<AdaptiveResult>,
    /// The level that the opponent chose with `!level`, which replaces the adaptive one until `!level auto`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen_level: Option<u8>,
    /// The code of the language that the opponent chose with `!lang`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// Counted from the stored games each time that the profile is loaded.
    #[serde(skip)]
    pub history: History,
}

impl OpponentProfile {
    /// Records that the opponent refused the rule in the game that began at `created_at`.
    pub(super) fn refuse(&mut self, created_at: u64) {
        self.refused = true;
        self.refused_at = Some(created_at);
        self.games_since_refusal = 0;
    }

    pub(super) fn forgive(&mut self) {
        self.refused = false;
        self.refused_at = None;
        self.games_since_refusal = 0;
    }

    /// Counts a new game, and forgets a refusal that has expired.
    pub(super) fn start_game(&mut self, created_at: u64) {
        self.games_since_refusal = self.games_since_refusal.saturating_add(self.refused.into());
        let is_old = self.refused_at.is_some_and(|then| created_at.saturating_sub(then) > REFUSAL_LIFETIME);
        if is_old || self.games_since_refusal > REFUSAL_GAMES {
            self.forgive();
        }
    }

    pub fn needs_mending(&self) -> bool {
        self.refused && self.refused_at.is_none()
    }

    /// Gives an undated refusal its date from this opponent's `games`, or forgets it if they show that it was
    /// not deliberate. If they show no cause, the refusal stays until it expires.
    pub fn mend(&mut self, games: &[Record]) {
        let causes = games.iter().filter_map(|game| Some((game.created_at, game.notes.refusal?)));
        // `NotAsked` is a consequence of an earlier refusal, never its cause.
        match causes.filter(|&(_, cause)| cause != Refusal::NotAsked).max_by_key(|&(began, _)| began) {
            Some((began, cause)) if cause.is_deliberate() => self.refuse(began),
            Some(_) => self.forgive(),
            None => {}
        }
    }

    pub(super) fn add_result(&mut self, level: Level, color: Color, score: Score, quality: MoveQuality) {
        self.results.drain(..self.results.len().saturating_sub(GAMES_KEPT - 1));
        self.results.push(AdaptiveResult { level: level.number(), score, quality, color: Some(color) });
    }

    /// The level that the adaptive difficulty picks for this opponent.
    pub(super) fn level(&self) -> Level {
        adaptive::next_level(&self.results)
    }
}
