//! The JSON body of `/status`, and its text form for `trapchess status`. Fields may be added, but never
//! renamed or removed.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::bot::GameStatus;
use crate::wire::{Color, GameId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub version: String,
    pub server: String,
    /// `None` until logged in.
    pub account: Option<String>,
    /// Whether the bot is connected, is not shutting down, and its server can store games. A paused bot
    /// counts as healthy. So does a bot that cannot write `bot.db`, because a restart would lose the records
    /// that wait in memory.
    pub healthy: bool,
    pub connected: bool,
    pub draining: bool,
    #[serde(default)]
    pub paused: bool,
    /// How many players `control block` has blocked.
    #[serde(default)]
    pub blocked: usize,
    /// Whether every database can be written.
    #[serde(default = "default_true")]
    pub storing: bool,
    /// When `connected` last changed.
    pub since: String,
    /// Why the bot is not connected.
    pub problem: Option<String>,
    pub uptime_seconds: u64,
    pub difficulty: String,
    /// `None` until a move has been timed.
    pub lag_ms: Option<u128>,
    pub queued: usize,
    pub token_expires: Option<String>,
    pub warnings: Vec<String>,
    pub games: Vec<RunningGame>,
}

fn default_true() -> bool {
    true
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunningGame {
    id: GameId,
    opponent: String,
    color: Color,
    level: u8,
    ply: usize,
    our_turn: bool,
    clock_ms: Option<u128>,
    orthodox: bool,
    connected: bool,
}

impl From<GameStatus> for RunningGame {
    fn from(game: GameStatus) -> Self {
        let GameStatus { id, opponent, color, level, ply, our_turn, clock, orthodox, connected } = game;
        let clock_ms = clock.map(|clock| clock.as_millis());
        Self { id, opponent, color, level: level.number(), ply, our_turn, clock_ms, orthodox, connected }
    }
}

impl Snapshot {
    /// The state in a few words, which is also the first line of `/healthz`.
    pub fn headline(&self) -> String {
        let since = &self.since;
        match (self.connected, &self.problem) {
            (true, _) if self.draining => "stopping once its games are over".to_owned(),
            (true, _) if !self.healthy => {
                "the server cannot store games, so their clocks are paused".to_owned()
            }
            (true, _) if self.paused => format!("connected since {since}, and paused by the operator"),
            (true, _) => format!("connected since {since}"),
            (false, Some(problem)) => format!("disconnected since {since}: {problem}"),
            (false, None) => format!("disconnected since {since}, and connecting now"),
        }
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let uptime = humantime::format_duration(Duration::from_secs(self.uptime_seconds));
        writeln!(f, "State:       {}", self.headline())?;
        writeln!(
            f,
            "Account:     {} on {}",
            self.account.as_deref().unwrap_or("not logged in"),
            self.server
        )?;
        writeln!(f, "Version:     {}, up {uptime}", self.version)?;
        writeln!(f, "Difficulty:  {}", self.difficulty)?;
        if let Some(lag) = self.lag_ms {
            writeln!(f, "Lag:         {lag} ms")?;
        }
        if let Some(expiry) = &self.token_expires {
            writeln!(f, "Token:       expires {expiry}")?;
        }
        if self.blocked > 0 {
            writeln!(f, "Blocked:     {}", self.blocked)?;
        }
        for warning in &self.warnings {
            writeln!(f, "Warning:     {warning}")?;
        }
        writeln!(f, "Games:       {} playing, {} waiting", self.games.len(), self.queued)?;
        self.games.iter().try_for_each(|game| writeln!(f, "  {game}"))
    }
}

impl fmt::Display for RunningGame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = if self.color == Color::White { "White" } else { "Black" };
        let turn = if self.our_turn { "our" } else { "their" };
        write!(f, "{}  {side} against {}, level {}, ", self.id, self.opponent, self.level)?;
        write!(f, "move {}, {turn} turn", self.ply / 2 + 1)?;
        if let Some(seconds) = self.clock_ms.map(|clock| clock / 1000) {
            write!(f, ", {}:{:02} left", seconds / 60, seconds % 60)?;
        }
        if self.orthodox {
            f.write_str(", now ordinary chess")?;
        }
        if !self.connected {
            f.write_str(", not connected")?;
        }
        Ok(())
    }
}
