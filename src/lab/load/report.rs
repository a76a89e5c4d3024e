//! The results of one load test.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::usage::ResourceUsage;

/// The measurements of one load test. Times are in milliseconds, and sizes in megabytes of a million bytes.
#[derive(Debug, Clone, Serialize)]
pub struct LoadReport {
    simultaneous: u32,
    games: u32,
    /// The number of moves that the bot made.
    moves: usize,
    /// The median time from sending a move to reading the bot's reply.
    reply_median_ms: f64,
    reply_p99_ms: f64,
    cpu_per_move_ms: f64,
    idle_mb: f64,
    peak_mb: f64,
    /// The growth of resident memory from when a tenth of the games were done to the end.
    growth_mb: f64,
    /// The size of the server's database per 1,000 games. `None` if the server is another build.
    disk_mb_per_1000_games: Option<f64>,
    /// The level 20 games that were completed alongside the measured games. None was lost on time.
    level_20_games: u32,
    /// The positions that spectators received, summed over all spectators. None was missed.
    positions_watched: u64,
}

impl LoadReport {
    /// The column headings for the rows that `Display` prints.
    pub const HEADINGS: &str =
        "at once   games    moves  reply ms  (99th)  CPU ms/move  idle MB  peak MB  growth MB  disk MB/1000";

    pub(super) fn new(
        simultaneous: u32,
        games: u32,
        mut replies: Vec<Duration>,
        usage: [ResourceUsage; 3],
        stored_bytes: Option<u64>,
    ) -> Self {
        let [idle, warm, end] = usage;
        let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
        let megabytes = |bytes: u64| bytes as f64 / 1e6;
        replies.sort_unstable();
        let percentile =
            |percent: usize| replies.get(replies.len() * percent / 100).copied().map_or(0.0, milliseconds);
        Self {
            simultaneous,
            games,
            moves: replies.len(),
            reply_median_ms: percentile(50),
            reply_p99_ms: percentile(99),
            cpu_per_move_ms: milliseconds(end.cpu.saturating_sub(idle.cpu)) / replies.len().max(1) as f64,
            idle_mb: megabytes(idle.resident_bytes),
            peak_mb: megabytes(end.peak_bytes),
            growth_mb: megabytes(end.resident_bytes) - megabytes(warm.resident_bytes),
            disk_mb_per_1000_games: stored_bytes.map(|bytes| megabytes(bytes) * 1000.0 / f64::from(games)),
            level_20_games: 0,
            positions_watched: 0,
        }
    }

    pub(super) fn watched(self, positions_watched: u64) -> Self {
        Self { positions_watched, ..self }
    }

    pub(super) fn beside(self, level_20_games: u32) -> Self {
        Self { level_20_games, ..self }
    }
}

impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:7} {:7} {:8}", self.simultaneous, self.games, self.moves)?;
        write!(f, " {:9.2} {:7.1} {:12.3}", self.reply_median_ms, self.reply_p99_ms, self.cpu_per_move_ms)?;
        let disk = self.disk_mb_per_1000_games.map_or("-".to_owned(), |disk| format!("{disk:.2}"));
        write!(f, " {:8.1} {:8.1} {:10.1} {disk:>13}", self.idle_mb, self.peak_mb, self.growth_mb)?;
        if self.positions_watched > 0 {
            write!(f, "  (spectators saw {} positions, and missed none)", self.positions_watched)?;
        }
        match self.level_20_games {
            0 => Ok(()),
            games => write!(f, "  (beside {games} games at level 20, none lost on time)"),
        }
    }
}
