//! The daemon's settings, including the configuration tables `[lichess]`, `[engine]` and `[status]`.

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use serde::{Deserialize, Deserializer, de};

use crate::bot;
use crate::lichess::{Address, Proxy};
use crate::pool;
use crate::wire::listen_address;

/// The default limit on requests a minute for lichess.org, whose front end has been seen to allow 180.
const LICHESS_REQUESTS_PER_MINUTE: u32 = 150;
const MAX_THREADS: usize = 256;
const MAX_HASH_MB: usize = 65_536;

#[derive(Clone, Debug)]
pub struct Settings {
    pub bot: bot::Settings,
    pub lichess: LichessSettings,
    pub engine: EngineSettings,
    pub status: StatusSettings,
    /// The folder that holds `bot.db`. The daemon creates the folder when needed.
    pub state_dir: PathBuf,
    /// Warnings about these settings, which the status shows.
    pub warnings: Vec<String>,
}

impl Settings {
    /// Applies the new settings that can change at run time. Returns a warning for each changed key that
    /// needs a restart.
    pub(super) fn reload(&mut self, new: Self) -> Vec<String> {
        let is_another_server = new.lichess.url != self.lichess.url;
        let needs_restart = [
            ("lichess.url", is_another_server),
            ("lichess.token_file", new.lichess.token_file != self.lichess.token_file),
            ("lichess.proxy", new.lichess.proxy != self.lichess.proxy),
            ("status.listen", new.status != self.status),
            ("state_dir", new.state_dir != self.state_dir),
        ];
        let deferred: Vec<String> = (needs_restart.into_iter().filter(|&(_, changed)| changed))
            .map(|(key, _)| format!("{key} has changed, which takes effect only at the next start"))
            .collect();
        // A new URL takes effect only after a restart, so until then the old server's rate limit stays.
        let requests_per_minute = if is_another_server { &self.bot } else { &new.bot }.requests_per_minute;
        self.bot = bot::Settings { requests_per_minute, ..new.bot };
        self.engine = new.engine;
        self.warnings = new.warnings.into_iter().chain(deferred.clone()).collect();
        deferred
    }
}

/// `[lichess]`: the server and the account.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LichessSettings {
    /// Lichess, or any server that speaks its API.
    pub url: Address,
    /// A file that holds the token and nothing else.
    pub token_file: Option<PathBuf>,
    /// The rate limit, or 0 for none. If unset, only lichess.org has a limit.
    pub requests_per_minute: Option<u32>,
    /// Overrides the proxy environment variables, such as `ALL_PROXY`.
    #[serde(deserialize_with = "proxy")]
    pub proxy: Option<Proxy>,
}

impl LichessSettings {
    /// The rate limit in force, in requests a minute, or `None` for no limit.
    pub fn budget(&self) -> Option<u32> {
        let usual = self.url.is_lichess().then_some(LICHESS_REQUESTS_PER_MINUTE);
        self.requests_per_minute.or(usual).filter(|&limit| limit > 0)
    }
}

/// An empty string means that the proxy environment variables apply.
fn proxy<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Proxy>, D::Error> {
    let text = String::deserialize(deserializer)?;
    if text.trim().is_empty() {
        return Ok(None);
    }
    text.parse().map(Some).map_err(de::Error::custom)
}

/// `[engine]`: the CPU and memory that all games share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EngineSettings {
    /// The most threads that search at once.
    #[serde(deserialize_with = "up_to::<MAX_THREADS, _>")]
    pub threads: usize,
    /// The size of level 20's transposition table, which is allocated in the background when first needed.
    #[serde(deserialize_with = "up_to::<MAX_HASH_MB, _>")]
    pub hash_mb: usize,
    /// At level 20, think on the opponent's time with threads that no move needs.
    pub ponder: bool,
}

impl EngineSettings {
    pub fn pool_size(self) -> pool::PoolSize {
        pool::PoolSize { threads: self.threads, hash_mb: self.hash_mb }
    }
}

impl Default for EngineSettings {
    fn default() -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Self { threads: cores.min(MAX_THREADS), hash_mb: 64, ponder: false }
    }
}

fn up_to<'de, const MAX: usize, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let number = i64::deserialize(deserializer)?;
    usize::try_from(number)
        .ok()
        .filter(|number| (1..=MAX).contains(number))
        .ok_or_else(|| de::Error::custom(format!("{number} is out of range; choose from 1 to {MAX}")))
}

/// `[status]`: monitoring.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatusSettings {
    /// Where `/healthz`, `/status` and `/metrics` are served. Off unless set.
    #[serde(deserialize_with = "listen")]
    pub listen: Option<SocketAddr>,
}

impl StatusSettings {
    /// The port that the systemd unit `trapchess` uses, and the default for an address without a port.
    pub const USUAL_PORT: u16 = 8643;
}

/// An empty string turns the status server off.
fn listen<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<SocketAddr>, D::Error> {
    let text = String::deserialize(deserializer)?;
    if text.trim().is_empty() {
        return Ok(None);
    }
    listen_address(&text, StatusSettings::USUAL_PORT).map(Some).ok_or_else(|| {
        de::Error::custom(format!("{text:?} is not an address and port; write it like 127.0.0.1:8643"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(lichess: LichessSettings) -> Settings {
        let bot = bot::Settings { requests_per_minute: lichess.budget(), ..bot::Settings::default() };
        let (engine, status, state_dir, warnings) = Default::default();
        Settings { bot, lichess, engine, status, state_dir, warnings }
    }

    #[test]
    fn a_reload_changes_the_budget_unless_that_is_another_servers() {
        let mut running = settings(LichessSettings::default());
        let elsewhere = LichessSettings { url: "127.0.0.1:1".parse().unwrap(), ..LichessSettings::default() };
        assert!(running.reload(settings(elsewhere))[0].starts_with("lichess.url has changed"));
        assert_eq!(
            (running.bot.requests_per_minute, running.warnings.len()),
            (Some(LICHESS_REQUESTS_PER_MINUTE), 1)
        );
        running.reload(settings(LichessSettings {
            requests_per_minute: Some(60),
            ..LichessSettings::default()
        }));
        assert_eq!((running.bot.requests_per_minute, running.warnings.len()), (Some(60), 0));
    }
}
