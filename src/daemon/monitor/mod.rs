//! Reports the daemon's state: `/healthz`, `/status`, `/metrics` and the status line for systemd.
//!
//! The event loop itself produces every response, so a daemon that hangs cannot look healthy.

mod http;
mod metrics;
mod snapshot;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use tokio::sync::oneshot;

pub use self::http::{bind, serve};
use self::metrics::Metrics;
pub use self::snapshot::Snapshot;
use super::Settings;
use super::account::expiry_warning;
use crate::bot::{self, Bot, Metric, Time};
use crate::lichess::Address;
use crate::pool::PoolStats;
use crate::store::Health;

const SECOND_DAEMON_WARNING: &str =
    "the event stream keeps being taken over: a second bot seems to be using this token";
const OUTAGE_WARNING: &str =
    "the event stream is open, but the latest requests have all failed; the log says why";

/// A request from the status HTTP server to the event loop, with the channel for the response.
pub enum StatusRequest {
    Snapshot(oneshot::Sender<Snapshot>),
    Metrics(oneshot::Sender<String>),
}

/// A read-only view of the daemon's current state, from which the status is built.
pub struct DaemonView<'a> {
    /// `None` until logged in.
    pub bot: Option<&'a Bot>,
    pub settings: &'a Settings,
    pub now: Time,
    pub wall_clock: SystemTime,
    pub pool_stats: PoolStats,
    pub records_problem: Option<String>,
}

/// The health of the databases and of the log, which other threads update.
pub struct HostHealth {
    pub records: Health,
    /// The built-in server's database, under `serve`.
    pub server_db: Option<Health>,
    pub dropped_lines: Arc<AtomicU64>,
}

impl HostHealth {
    pub fn server_db_problem(&self) -> Option<String> {
        self.server_db.as_ref()?.problem()
    }

    /// The latest incident of either database, such as a corrupt file that was set aside.
    pub fn latest_incident(&self) -> Option<String> {
        // A notice starts with its date.
        self.databases().flat_map(Health::notices).max()
    }

    fn databases(&self) -> impl Iterator<Item = &Health> {
        self.server_db.iter().chain([&self.records])
    }

    fn dropped_lines(&self) -> u64 {
        self.dropped_lines.load(Ordering::Relaxed)
    }
}

/// Holds the login state and the metrics, and builds the status reports.
pub struct Monitor {
    server: String,
    pub account: Option<String>,
    /// Why logging in last failed.
    pub login_problem: Option<String>,
    pub token_expiry: Option<SystemTime>,
    /// Why the last reload failed, if it did.
    pub reload_failure: Option<String>,
    /// Why the last message to the operator's webhook was not delivered, if it was not.
    pub webhook_problem: Option<String>,
    pub host: HostHealth,
    metrics: Metrics,
}

impl Monitor {
    pub fn new(server: &Address, host: HostHealth) -> Self {
        Self {
            server: server.to_string(),
            account: None,
            login_problem: None,
            token_expiry: None,
            reload_failure: None,
            webhook_problem: None,
            host,
            metrics: Metrics::new(),
        }
    }

    pub fn observe(&mut self, metric: Metric) {
        self.metrics.observe(metric);
    }

    /// One line for `systemctl status`.
    pub fn summary(&self, status: Option<&bot::Status>) -> String {
        let (Some(status), Some(account)) = (status, &self.account) else {
            return match &self.login_problem {
                Some(problem) => format!("Offline: {problem}"),
                None => format!("Connecting to {}", self.server),
            };
        };
        let state = match status {
            bot::Status { draining: true, .. } => "stopping",
            bot::Status { connected: true, paused: true, .. } => "paused",
            bot::Status { connected: true, .. } => "connected",
            _ => "offline",
        };
        let expiring = expiry_warning(self.token_expiry, SystemTime::now()).is_some();
        let notices = [
            (expiring, "; the token expires soon"),
            (self.reload_failure.is_some(), "; the last reload failed"),
            (self.host.records.problem().is_some(), "; games are not being recorded"),
        ];
        let notice: String = notices.iter().filter(|(holds, _)| *holds).map(|&(_, text)| text).collect();
        format!("{account} is {state}: {} playing, {} waiting{notice}", status.games, status.queued)
    }

    pub fn answer(&self, request: StatusRequest, view: &DaemonView<'_>) {
        let snapshot = self.snapshot(view);
        // Sending fails only if the HTTP client has disconnected.
        match request {
            StatusRequest::Snapshot(reply) => drop(reply.send(snapshot)),
            StatusRequest::Metrics(reply) => drop(reply.send(self.metrics.render(&snapshot, self, view))),
        }
    }

    pub fn snapshot(&self, view: &DaemonView<'_>) -> Snapshot {
        let status = view.bot.map(Bot::status);
        let connected = status.as_ref().is_some_and(|status| status.connected);
        let draining = status.as_ref().is_some_and(|status| status.draining);
        let since = view.now - status.as_ref().map_or(Time::default(), |status| status.since);
        let date = |time| humantime::format_rfc3339_seconds(time).to_string();
        let (server_db_problem, dropped) = (self.host.server_db_problem(), self.host.dropped_lines());
        let warnings = [
            expiry_warning(self.token_expiry, view.wall_clock),
            status.as_ref().is_some_and(|status| status.takebacks_off).then(|| bot::TAKEBACKS_OFF.to_owned()),
            status
                .as_ref()
                .is_some_and(|status| status.rival_suspected)
                .then(|| SECOND_DAEMON_WARNING.to_owned()),
            status
                .as_ref()
                .is_some_and(|status| connected && status.outage)
                .then(|| OUTAGE_WARNING.to_owned()),
            view.records_problem.clone(),
            server_db_problem.clone(),
            self.reload_failure.as_ref().map(|failure| format!("the last reload failed, and {failure}")),
            self.webhook_problem.clone(),
            (dropped > 0).then(|| {
                format!(
                    "{dropped} lines of the log were dropped, because stderr was not being read fast enough"
                )
            }),
        ];
        let notices = self.host.databases().flat_map(Health::notices);
        Snapshot {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            server: self.server.clone(),
            account: self.account.clone(),
            healthy: connected && !draining && server_db_problem.is_none(),
            storing: server_db_problem.is_none() && view.records_problem.is_none(),
            paused: status.as_ref().is_some_and(|status| status.paused),
            blocked: status.as_ref().map_or(0, |status| status.blocked),
            connected,
            draining,
            since: date(
                view.wall_clock.checked_sub(since).unwrap_or(view.wall_clock).max(SystemTime::UNIX_EPOCH),
            ),
            problem: status.as_ref().map_or(&self.login_problem, |status| &status.problem).clone(),
            uptime_seconds: view.now.0.as_secs(),
            difficulty: view.settings.bot.difficulty.to_string(),
            lag_ms: status.as_ref().and_then(|status| status.lag).map(|lag| lag.as_millis()),
            queued: status.as_ref().map_or(0, |status| status.queued),
            token_expires: self.token_expiry.map(date),
            warnings: warnings
                .into_iter()
                .flatten()
                .chain(view.settings.warnings.clone())
                .chain(notices)
                .collect(),
            games: view
                .bot
                .map_or_else(Vec::new, |bot| bot.games(view.now))
                .into_iter()
                .map(Into::into)
                .collect(),
        }
    }
}
