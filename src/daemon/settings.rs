//! What a daemon is started with, and the tables `[lichess]`, `[engine]` and `[status]`.

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use serde::{Deserialize, Deserializer, de};

use crate::bot;
use crate::lichess::{Address, Proxy};
use crate::pool;
use crate::wire::listen_address;

/// Lichess's front end has been seen to allow 180.
const LICHESS_REQUESTS: u32 = 150;
const MOST_THREADS: usize = 256;
const MOST_HASH_MB: usize = 65_536;

#[derive(Clone, Debug)]
pub struct Settings {
    pub bot: bot::Settings,
    pub lichess: LichessSettings,
    pub engine: EngineSettings,
    pub status: StatusSettings,
    /// The folder for the records. It is created when needed.
    pub state_dir: PathBuf,
    /// What the operator should know of these settings, for the status.
    pub warnings: Vec<String>,
}

impl Settings {
    /// Takes over what a running daemon can change. Returns a warning for each key that it cannot.
    pub(super) fn reload(&mut self, new: Self) -> Vec<String> {
        let is_another_server = new.lichess.url != self.lichess.url;
        let fixed = [
            ("lichess.url", is_another_server),
            ("lichess.token_file", new.lichess.token_file != self.lichess.token_file),
            ("lichess.proxy", new.lichess.proxy != self.lichess.proxy),
            ("status.listen", new.status != self.status),
            ("state_dir", new.state_dir != self.state_dir),
        ];
        let deferred: Vec<String> = (fixed.into_iter().filter(|&(_, changed)| changed))
            .map(|(key, _)| format!("{key} has changed, which takes effect only at the next start"))
            .collect();
        // Another server's budget must not apply to the one that is still in use.
        let requests_per_minute = if is_another_server { &self.bot } else { &new.bot }.requests_per_minute;
        (self.bot, self.engine) = (bot::Settings { requests_per_minute, ..new.bot }, new.engine);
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
    /// 0 for no limit. Unset, it depends on the server.
    pub requests_per_minute: Option<u32>,
    /// Takes the place of the usual variables.
    #[serde(deserialize_with = "proxy")]
    pub proxy: Option<Proxy>,
}

impl LichessSettings {
    /// The requests a minute that the bot keeps within, if there is a limit.
    pub fn budget(&self) -> Option<u32> {
        let usual = self.url.is_lichess().then_some(LICHESS_REQUESTS);
        self.requests_per_minute.or(usual).filter(|&limit| limit > 0)
    }
}

/// Empty text leaves it to the variables.
fn proxy<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Proxy>, D::Error> {
    let text = String::deserialize(deserializer)?;
    (!text.trim().is_empty()).then(|| text.parse().map_err(de::Error::custom)).transpose()
}

/// `[engine]`: the CPU and memory that all games share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EngineSettings {
    /// The most threads that search at once.
    #[serde(deserialize_with = "up_to::<MOST_THREADS, _>")]
    pub threads: usize,
    /// The size of level 20's table, which is allocated in the background once it is needed.
    #[serde(deserialize_with = "up_to::<MOST_HASH_MB, _>")]
    pub hash_mb: usize,
    /// At level 20, think on the opponent's time with threads that no move needs.
    pub ponder: bool,
}

impl EngineSettings {
    pub fn pool_size(self) -> pool::Size {
        pool::Size { threads: self.threads, hash_mb: self.hash_mb }
    }
}

impl Default for EngineSettings {
    fn default() -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Self { threads: cores.min(MOST_THREADS), hash_mb: 64, ponder: false }
    }
}

fn up_to<'de, const MOST: usize, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let number = i64::deserialize(deserializer)?;
    usize::try_from(number)
        .ok()
        .filter(|number| (1..=MOST).contains(number))
        .ok_or_else(|| de::Error::custom(format!("{number} is out of range; choose from 1 to {MOST}")))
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
    /// The port of the unit `trapchess`, and of an address that names none.
    pub const USUAL_PORT: u16 = 8643;
}

/// Empty text means off.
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
        assert_eq!((running.bot.requests_per_minute, running.warnings.len()), (Some(LICHESS_REQUESTS), 1));
        running.reload(settings(LichessSettings {
            requests_per_minute: Some(60),
            ..LichessSettings::default()
        }));
        assert_eq!((running.bot.requests_per_minute, running.warnings.len()), (Some(60), 0));
    }
}
