//! The body of `/metrics`. No label contains a game id or a player's name, so the number of time series is
//! bounded.

use std::sync::atomic::AtomicU64;
use std::time::UNIX_EPOCH;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

use super::{DaemonView, Monitor, Snapshot};
use crate::bot::{Metric, Score};
use crate::daemon::account::expiry_warning;
use crate::store::Health;

type LabelledCounter = Family<[(&'static str, &'static str); 1], Counter>;

pub struct Metrics {
    accepted: Counter,
    declined: LabelledCounter,
    started: Counter,
    finished: LabelledCounter,
    moves: Counter,
    reply: Histogram,
    lag: Histogram,
    fallbacks: Counter,
    forbidden: Counter,
    refusals: Counter,
    reconnects: Counter,
    rate_limits: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        Self {
            accepted: Counter::default(),
            declined: LabelledCounter::default(),
            started: Counter::default(),
            finished: LabelledCounter::default(),
            moves: Counter::default(),
            reply: Histogram::new(exponential_buckets(1.0 / 256.0, 2.0, 15)),
            lag: Histogram::new(exponential_buckets(1.0 / 256.0, 2.0, 11)),
            fallbacks: Counter::default(),
            forbidden: Counter::default(),
            refusals: Counter::default(),
            reconnects: Counter::default(),
            rate_limits: Counter::default(),
        }
    }

    pub fn observe(&self, metric: Metric) {
        match metric {
            Metric::ChallengeAccepted => self.accepted.inc(),
            Metric::ChallengeDeclined(reason) => {
                self.declined.get_or_create(&[("reason", reason.key())]).inc()
            }
            Metric::GameStarted => self.started.inc(),
            Metric::GameFinished(score) => {
                self.finished.get_or_create(&[("result", score.map_or("none", Score::name))]).inc()
            }
            Metric::MovePlayed { reply, lag } => {
                self.reply.observe(reply.as_secs_f64());
                self.lag.observe(lag.as_secs_f64());
                self.moves.inc()
            }
            Metric::FallbackMove => self.fallbacks.inc(),
            Metric::ForbiddenCapture => self.forbidden.inc(),
            Metric::Refusal => self.refusals.inc(),
            Metric::Reconnect => self.reconnects.inc(),
            Metric::RateLimited => self.rate_limits.inc(),
        };
    }

    pub fn render(&self, snapshot: &Snapshot, monitor: &Monitor, view: &DaemonView<'_>) -> String {
        let mut registry = Registry::with_prefix("trapchess");
        registry.register("build", "The version", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
        register_state(&mut registry, snapshot, monitor, view);
        let incidents = ConstCounter::new(monitor.host.databases().map(Health::incidents).sum::<u64>());
        registry.register(
            "storage_incidents",
            "Deleted or corrupt databases, and corrupt rows, that were found",
            incidents,
        );
        let dropped = ConstCounter::new(monitor.host.dropped_lines());
        registry.register(
            "log_lines_dropped",
            "Log lines dropped because stderr was not read fast enough",
            dropped,
        );
        self.register_counts(&mut registry, view);
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = encode(&mut text, &registry);
        text
    }

    fn register_counts(&self, registry: &mut Registry, view: &DaemonView<'_>) {
        for (name, help, counter) in [
            ("challenges_accepted", "Challenges accepted", &self.accepted),
            ("games_started", "Games started, not counting those resumed", &self.started),
            ("moves", "Moves played", &self.moves),
            ("fallback_moves", "Moves played without a search, because it failed", &self.fallbacks),
            ("forbidden_captures", "Forbidden captures by opponents", &self.forbidden),
            ("refusals", "Games in which the rule was given up, whatever the cause", &self.refusals),
            ("reconnects", "Streams lost", &self.reconnects),
            ("rate_limits", "Answers with status 429", &self.rate_limits),
        ] {
            registry.register(name, help, counter.clone());
        }
        registry.register("challenges_declined", "Challenges declined", self.declined.clone());
        registry.register("games_finished", "Games finished, by the server's result", self.finished.clone());
        registry.register(
            "reply_seconds",
            "Time from the start of the bot's turn until the server confirms its move",
            self.reply.clone(),
        );
        registry.register(
            "lag_seconds",
            "Time from sending a move until the server confirms it",
            self.lag.clone(),
        );
        let totals = view.pool_stats;
        registry.register(
            "search_seconds",
            "Thread time spent searching",
            ConstCounter::new(totals.busy.as_secs_f64()),
        );
        registry.register("search_nodes", "Positions searched", ConstCounter::new(totals.nodes));
        registry.register(
            "preemptions",
            "Searches interrupted by a more urgent one",
            ConstCounter::new(totals.preemptions),
        );
    }
}

fn register_state(registry: &mut Registry, snapshot: &Snapshot, monitor: &Monitor, view: &DaemonView<'_>) {
    let mut gauge = |name: &str, help: &str, value: u64| {
        let gauge = Gauge::<u64, AtomicU64>::default();
        gauge.set(value);
        registry.register(name, help, gauge);
    };
    let token_expiry = monitor.token_expiry;
    let expiring = expiry_warning(token_expiry, view.wall_clock).is_some();
    gauge("connected", "Whether the event stream is open", snapshot.connected.into());
    gauge("draining", "Whether the daemon is stopping", snapshot.draining.into());
    gauge("uptime_seconds", "Time since the start", snapshot.uptime_seconds);
    gauge("games_running", "Games being played", snapshot.games.len() as u64);
    gauge("challenges_queued", "Challenges waiting for a slot", snapshot.queued as u64);
    gauge("records_failing", "Whether games cannot be recorded", view.records_problem.is_some().into());
    if let Some(server_db) = &monitor.host.server_db {
        gauge(
            "server_storage_failing",
            "Whether the built-in server cannot write its database",
            server_db.problem().is_some().into(),
        );
    }
    gauge("paused", "Whether the operator has paused the bot", snapshot.paused.into());
    gauge("reload_failed", "Whether the last reload failed", monitor.reload_failure.is_some().into());
    gauge("token_expiring", "Whether the token expires within 14 days", expiring.into());
    if let Some(expiry) = token_expiry.and_then(|expiry| expiry.duration_since(UNIX_EPOCH).ok()) {
        gauge("token_expiry_timestamp_seconds", "When the token expires", expiry.as_secs());
    }
}
