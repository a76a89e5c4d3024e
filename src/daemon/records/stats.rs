//! The figures for `trapchess stats`: players, results, whether opponents kept the trap rule, and declined
//! challenges. The games are counted in one pass.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::archive::{Archive, GameFilter};
use super::stored_game::StoredGame;
use crate::bot::{Record, RuleOutcome, Score};
use crate::convert::date_and_time;
use crate::store;
use crate::wire::UserId;

/// How many of the most frequent opponents are listed.
const TOP_OPPONENTS: usize = 10;

/// Also the JSON output, so fields may be added, but never renamed or removed.
#[derive(Debug, Serialize)]
pub struct Stats {
    pub first_game: Option<String>,
    pub last_game: Option<String>,
    /// The number of games for each of the bot's accounts.
    pub accounts: BTreeMap<String, u64>,
    /// The number of distinct opponents who have an account. The same name on two servers counts twice.
    pub players: u64,
    /// Players with at least two games, of which the first may lie before the selected period. Aborted games
    /// do not count.
    pub returning_players: u64,
    pub bots: u64,
    pub anonymous_games: u64,
    #[serde(flatten)]
    pub results: ResultCounts,
    pub levels: BTreeMap<u8, ResultCounts>,
    /// The number of games for each [`RuleOutcome`], not counting aborted games.
    pub rule: BTreeMap<&'static str, u64>,
    /// For each [`RuleOutcome`] that has causes, the number of games for each cause.
    pub rule_causes: BTreeMap<&'static str, BTreeMap<&'static str, u64>>,
    pub lost_to_faults: u64,
    pub faults: BTreeMap<&'static str, u64>,
    pub unreadable_games: u64,
    /// The games by the day on which they began, in UTC. Days without a game are left out.
    pub days: BTreeMap<String, ResultCounts>,
    /// The opponents with the most games, most first.
    pub top_opponents: Vec<OpponentStats>,
    /// The number of declined challenges for each reason that a challenger was given. Empty if one opponent
    /// is selected, since the counts name no player.
    pub declined: BTreeMap<String, u64>,
    /// For each of those reasons, the number of challenges for each setting or state that caused it.
    pub declined_causes: BTreeMap<String, BTreeMap<String, u64>>,
}

#[derive(Debug, Serialize)]
pub struct OpponentStats {
    /// The name in the opponent's latest game.
    pub name: String,
    pub server: String,
    #[serde(flatten)]
    pub results: ResultCounts,
}

/// What is counted for each opponent who has an account.
#[derive(Default)]
struct OpponentTally {
    name: Option<String>,
    results: ResultCounts,
    /// The games that were not aborted.
    played: u64,
}

/// Numbers of games by the result that the server recorded, from the bot's point of view.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ResultCounts {
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub aborted: u64,
    /// Closed by the bot because the opponent had left.
    pub abandoned: u64,
    /// Over, with a result that the bot could not learn.
    pub unknown: u64,
    pub unfinished: u64,
}

impl ResultCounts {
    fn add(&mut self, record: &Record) {
        self.games += 1;
        *match record.result() {
            Some(Score::Win) => &mut self.wins,
            Some(Score::Draw) => &mut self.draws,
            Some(Score::Loss) => &mut self.losses,
            None if record.is_abandoned() => &mut self.abandoned,
            None if record.is_result_unknown() => &mut self.unknown,
            None if record.status.is_over() => &mut self.aborted,
            None => &mut self.unfinished,
        } += 1;
    }
}

impl Default for Stats {
    fn default() -> Self {
        Self {
            first_game: None,
            last_game: None,
            accounts: BTreeMap::new(),
            players: 0,
            returning_players: 0,
            bots: 0,
            anonymous_games: 0,
            results: ResultCounts::default(),
            levels: BTreeMap::new(),
            rule: ["kept", "corrected", "refused"].map(|outcome| (outcome, 0)).into(),
            rule_causes: BTreeMap::new(),
            lost_to_faults: 0,
            faults: BTreeMap::new(),
            unreadable_games: 0,
            days: BTreeMap::new(),
            top_opponents: Vec::new(),
            declined: BTreeMap::new(),
            declined_causes: BTreeMap::new(),
        }
    }
}

impl Stats {
    pub fn count(
        archive: &Archive,
        selection: &GameFilter,
        mut on_corrupt: impl FnMut(String),
    ) -> Result<Self, store::Error> {
        let (mut stats, mut unreadable) = (Self::default(), 0);
        let mut opponents: HashMap<(String, UserId), OpponentTally> = HashMap::new();
        let count = |game: StoredGame| {
            stats.add(&game);
            let Some(id) = game.record.opponent.id else { return };
            let tally = opponents.entry((game.server, id)).or_insert_with(|| {
                stats.bots += u64::from(game.record.opponent.is_bot());
                OpponentTally::default()
            });
            tally.played += u64::from(game.record.fate() != RuleOutcome::Unplayed);
            tally.results.add(&game.record);
            tally.name = game.record.opponent.name;
        };
        archive.for_each(selection, count, |message| {
            unreadable += 1;
            on_corrupt(message);
        })?;
        stats.unreadable_games = unreadable;
        stats.players = opponents.len() as u64;
        stats.top_opponents = most_frequent(&opponents);
        stats.returning_players = opponents.values().filter(|tally| tally.played > 1).count() as u64;
        let seen_once =
            opponents.into_iter().filter(|(_, tally)| tally.played == 1).map(|(player, _)| player);
        stats.returning_players += archive.count_earlier_players(selection, seen_once)?;
        if selection.opponent.is_none() {
            for (reason, cause, count) in archive.declines(selection)? {
                *stats.declined.entry(reason.clone()).or_default() += count;
                stats.declined_causes.entry(reason).or_default().insert(cause, count);
            }
        }
        Ok(stats)
    }

    fn add(&mut self, game: &StoredGame) {
        let record = &game.record;
        let (date, time) = date_and_time(record.created_at);
        self.last_game = Some(format!("{date}T{time}Z"));
        self.first_game = self.first_game.take().or_else(|| self.last_game.clone());
        *self.accounts.entry(game.account_and_server()).or_default() += 1;
        self.anonymous_games += u64::from(record.opponent.id.is_none() && !record.opponent.is_bot());
        self.results.add(record);
        self.days.entry(date).or_default().add(record);
        self.levels.entry(record.level.number()).or_default().add(record);

        let outcome = record.fate();
        if outcome != RuleOutcome::Unplayed {
            *self.rule.entry(outcome.name()).or_default() += 1;
        }
        if let Some(cause) = outcome.cause() {
            *self.rule_causes.entry(outcome.name()).or_default().entry(cause.name()).or_default() += 1;
        }
        if let Some(fault) = record.fault() {
            self.lost_to_faults += 1;
            *self.faults.entry(fault.name()).or_default() += 1;
        }
    }
}

fn most_frequent(opponents: &HashMap<(String, UserId), OpponentTally>) -> Vec<OpponentStats> {
    let mut ranked: Vec<_> = opponents.iter().collect();
    ranked.sort_unstable_by_key(|&((server, id), tally)| (Reverse(tally.results.games), id.as_str(), server));
    let top = ranked.into_iter().take(TOP_OPPONENTS).map(|((server, id), tally)| OpponentStats {
        name: tally.name.clone().unwrap_or_else(|| id.to_string()),
        server: server.clone(),
        results: tally.results,
    });
    top.collect()
}
