//! Posts a message to the operator's webhook, `notify.url`, when something needs a person.
//!
//! [alerts] decides what to say, [queue] decides when, and [`Webhook`] sends it. The event loop never waits for
//! the webhook: at most one message is in flight, in a task of its own.

mod alerts;
mod queue;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use tokio::task::JoinSet;
use tokio::time::sleep;
use tracing::{info, warn};

use self::alerts::Alerts;
pub use self::alerts::Conditions;
use self::queue::Queue;
use super::webhook::{PostError, Webhook};
use super::{Error, Settings};

/// How often the conditions are checked while nothing else wakes the event loop.
const POLL_INTERVAL: Duration = Duration::from_secs(5);

/// A message that has waited longer than this says when it was written.
const LATE: Duration = Duration::from_secs(60);

/// The file in `state_dir` that holds the last error with which the daemon exited. A container's restart policy
/// repeats such an exit endlessly, so the same error is posted only once in each [`EXIT_REPEAT_INTERVAL`].
const EXIT_FILE: &str = "notified-exit";
const EXIT_REPEAT_INTERVAL: Duration = Duration::from_secs(3600);

pub struct Notifications {
    webhook: Webhook,
    server: String,
    state_dir: PathBuf,
    alerts: Alerts,
    queue: Queue,
    posting: JoinSet<Result<(), PostError>>,
    problem: Option<String>,
}

impl Notifications {
    /// `None` if no webhook is set.
    pub fn start(settings: &Settings) -> Option<Self> {
        let site = &settings.bot.site;
        Some(Self {
            webhook: settings.webhook.clone()?,
            server: site.split_once("://").map_or(site.as_str(), |(_, host)| host).to_owned(),
            state_dir: settings.state_dir.clone(),
            alerts: Alerts::default(),
            queue: Queue::default(),
            posting: JoinSet::new(),
            problem: None,
        })
    }

    /// Queues the alerts that the conditions call for, and starts to post one if the rate limit allows.
    pub fn update(&mut self, conditions: &Conditions, account: Option<&str>, now: Duration) {
        for alert in self.alerts.update(conditions, now) {
            self.queue.push(alert);
        }
        let Some(alert) = self.queue.start_next(now) else { return };
        let mut text = self.message(account, &alert.text);
        let age = now.saturating_sub(alert.at);
        if age > LATE {
            text += &format!(" (as of {})", humantime::format_rfc3339_seconds(SystemTime::now() - age));
        }
        let webhook = self.webhook.clone();
        self.posting.spawn(async move { webhook.post(&text).await });
    }

    /// Waits until [`Self::update`] should be called again. `origin` is the instant from which its `now` is
    /// counted. Cancel-safe.
    pub async fn advance(&mut self, origin: Instant) {
        let until_due = self.queue.next_attempt().map(|due| due.saturating_sub(origin.elapsed()));
        tokio::select! {
            Some(outcome) = self.posting.join_next() => {
                self.finish(outcome.unwrap_or_else(|error| Err(error.into())), origin.elapsed());
            }
            () = sleep(until_due.map_or(POLL_INTERVAL, |wait| wait.min(POLL_INTERVAL))) => {}
        }
    }

    /// Why the last message was not delivered, if it was not.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// Posts the error with which the daemon is about to exit, and waits for the answer.
    pub async fn report_exit(self, account: Option<&str>, error: &Error) {
        let (file, error) = (self.state_dir.join(EXIT_FILE), error.to_string());
        if was_lately_reported(&file, &error) {
            return;
        }
        match self.webhook.post(&self.message(account, &format!("the bot has stopped: {error}"))).await {
            // Without the file, the only harm is a repeated message.
            Ok(()) => drop(fs::write(file, error)),
            Err(failure) => warn!("cannot post to notify.url: {failure}"),
        }
    }

    fn finish(&mut self, outcome: Result<(), PostError>, now: Duration) {
        self.queue.finish(outcome.as_ref().err().and_then(PostError::retry_after), now);
        let problem = outcome.err().map(|error| format!("cannot post to notify.url: {error}"));
        match &problem {
            None => info!("posted a message to notify.url"),
            Some(new) if problem != self.problem => warn!("{new}"),
            Some(_) => {}
        }
        self.problem = problem;
    }

    /// Several bots may share a webhook, so each message names its sender. Before the first login, the state
    /// directory stands in for the account.
    fn message(&self, account: Option<&str>, text: &str) -> String {
        match account {
            Some(account) => format!("trapchess ({account} on {}): {text}", self.server),
            None => format!("trapchess ({}, for {}): {text}", self.state_dir.display(), self.server),
        }
    }
}

fn was_lately_reported(file: &Path, error: &str) -> bool {
    let age = fs::metadata(file).and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
    age.is_some_and(|age| age < EXIT_REPEAT_INTERVAL)
        && fs::read_to_string(file).is_ok_and(|last| last == error)
}
