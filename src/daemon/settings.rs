//! The daemon's settings, including the configuration tables `[lichess]`, `[engine]`, `[status]` and
//! `[notify]`.

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::webhook::Webhook;
use crate::bot;
use crate::lichess::{Address, Proxy};
use crate::pool;
use crate::wire::listen_address;

/// The default limit on requests a minute for lichess.org, whose front end has been seen to allow 180.
const LICHESS_REQUESTS_PER_MINUTE: u32 = 150;
const MAX_THREADS: usize = 256;
const MAX_HASH_MB: usize = 65_536;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub bot: bot::Settings,
    pub lichess: LichessSettings,
    pub engine: EngineSettings,
    pub status: StatusSettings,
    /// Where to post when something needs the operator.
    pub webhook: Option<Webhook>,
    /// The folder that holds `bot.db`. The daemon creates the folder when needed.
    pub state_dir: PathBuf,
    /// Warnings about these settings, which the status shows.
    pub warnings: Vec<String>,
}

impl Settings {
    /// Applies the new settings that can change at run time.
    pub(super) fn reload(&mut self, mut new: Self) {
        // A new URL takes effect only after a restart, so until then the old server's rate limit stays.
        if new.lichess.url != self.lichess.url {
            new.bot.requests_per_minute = self.bot.requests_per_minute;
            new.bot.site.clone_from(&self.bot.site);
        }
        self.bot = new.bot;
        self.engine = new.engine;
        self.webhook = new.webhook;
        self.warnings = new.warnings;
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

/// `[notify]`: the operator's webhook.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NotifySettings {
    pub url: Option<Webhook>,
    /// A file that holds the URL, for when others can read the config file.
    pub url_file: Option<PathBuf>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(lichess: LichessSettings) -> Settings {
        let (requests_per_minute, site) = (lichess.budget(), lichess.url.to_string());
        let bot = bot::Settings { requests_per_minute, site, ..bot::Settings::default() };
        Settings { bot, lichess, ..Settings::default() }
    }

    #[test]
    fn a_reload_changes_the_budget_unless_that_is_another_servers() {
        let mut running = settings(LichessSettings::default());
        let elsewhere = LichessSettings { url: "127.0.0.1:1".parse().unwrap(), ..LichessSettings::default() };
        running.reload(settings(elsewhere));
        assert_eq!(running.bot.requests_per_minute, Some(LICHESS_REQUESTS_PER_MINUTE));
        assert_eq!(running.bot.site, "https://lichess.org");
        running.reload(settings(LichessSettings {
            requests_per_minute: Some(60),
            ..LichessSettings::default()
        }));
        assert_eq!(running.bot.requests_per_minute, Some(60));
    }
}
