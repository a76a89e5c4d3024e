//! Decides what the operator is told: each problem once, and then its end. No alert names an opponent.

use std::time::Duration;

/// The bot reconnects by itself, so a shorter outage needs nobody.
const OFFLINE_GRACE: Duration = Duration::from_secs(5 * 60);

/// A failed write is retried after five seconds, which is enough for a database that was only locked.
const STORAGE_GRACE: Duration = Duration::from_secs(10);

/// The daemon's state, as far as it may need a person.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    pub is_connected: bool,
    pub is_stopping: bool,
    pub connection_problem: Option<String>,
    /// Set while the token is about to expire. Its text changes once a day.
    pub token_warning: Option<String>,
    pub storage_problem: Option<String>,
    /// The latest storage incident that the daemon has worked around.
    pub storage_incident: Option<String>,
    pub reload_failure: Option<String>,
}

/// What an alert is about. An alert makes any earlier one on the same topic obsolete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Connection,
    Token,
    Storage,
    StorageIncident,
    Reload,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alert {
    pub topic: Topic,
    pub text: String,
    /// When the alert was raised, counted from the daemon's start.
    pub at: Duration,
}

#[derive(Default)]
pub struct Alerts {
    offline: Outage,
    storage: Outage,
    token_warning: Option<String>,
    storage_incident: Option<String>,
    reload_failure: Option<String>,
}

impl Alerts {
    /// The alerts that have become due since the last call.
    pub fn update(&mut self, conditions: &Conditions, now: Duration) -> Vec<Alert> {
        let texts = [
            (Topic::Connection, self.connection(conditions, now)),
            (Topic::Token, if_new(&mut self.token_warning, &conditions.token_warning)),
            (Topic::Storage, self.storage(conditions, now)),
            (Topic::StorageIncident, if_new(&mut self.storage_incident, &conditions.storage_incident)),
            (Topic::Reload, self.reload(conditions)),
        ];
        texts.into_iter().filter_map(|(topic, text)| Some(Alert { topic, text: text?, at: now })).collect()
    }

    fn connection(&mut self, conditions: &Conditions, now: Duration) -> Option<String> {
        if conditions.is_stopping {
            return None;
        }
        Some(match self.offline.update(!conditions.is_connected, OFFLINE_GRACE, now)? {
            OutageEvent::Lasting(time) => match &conditions.connection_problem {
                Some(problem) => format!("offline for {}, and still trying: {problem}", in_words(time)),
                None => format!("offline for {}, and still trying", in_words(time)),
            },
            OutageEvent::Ended(time) => format!("back online after {}", in_words(time)),
        })
    }

    fn storage(&mut self, conditions: &Conditions, now: Duration) -> Option<String> {
        let problem = conditions.storage_problem.as_deref();
        Some(match self.storage.update(problem.is_some(), STORAGE_GRACE, now)? {
            OutageEvent::Lasting(_) => format!("storage is failing: {}", problem.unwrap_or_default()),
            OutageEvent::Ended(time) => format!("storage works again after {}", in_words(time)),
        })
    }

    fn reload(&mut self, conditions: &Conditions) -> Option<String> {
        let had_failed = self.reload_failure.is_some();
        match if_new(&mut self.reload_failure, &conditions.reload_failure) {
            Some(failure) => Some(format!("a reload failed, and {failure}")),
            None if had_failed && self.reload_failure.is_none() => {
                Some("the configuration is valid again, and has been reloaded".to_owned())
            }
            None => None,
        }
    }
}

/// Stores `current` in `last`, and returns it if it differs.
fn if_new(last: &mut Option<String>, current: &Option<String>) -> Option<String> {
    if last == current {
        return None;
    }
    last.clone_from(current);
    current.clone()
}

/// Tracks a problem that is reported only once it has lasted for some time.
#[derive(Default)]
struct Outage {
    since: Option<Duration>,
    is_reported: bool,
}

/// Each variant holds the length of the outage so far.
enum OutageEvent {
    Lasting(Duration),
    Ended(Duration),
}

impl Outage {
    fn update(&mut self, is_down: bool, grace: Duration, now: Duration) -> Option<OutageEvent> {
        if !is_down {
            let ended = std::mem::take(self);
            return ended.since.filter(|_| ended.is_reported).map(|since| OutageEvent::Ended(now - since));
        }
        let length = now - *self.since.get_or_insert(now);
        if self.is_reported || length < grace {
            return None;
        }
        self.is_reported = true;
        Some(OutageEvent::Lasting(length))
    }
}

fn in_words(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..120 => format!("{seconds} seconds"),
        seconds @ ..7200 => format!("{} minutes", seconds / 60),
        seconds => format!("{} hours", seconds / 3600),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Applies the conditions at each given second, and checks the alerts that they raise.
    #[track_caller]
    fn check(steps: &[(u64, &Conditions, &str)]) {
        let mut alerts = Alerts::default();
        for &(second, conditions, expected) in steps {
            let raised = alerts.update(conditions, Duration::from_secs(second));
            let texts: Vec<String> = raised.into_iter().map(|alert| alert.text).collect();
            assert_eq!(texts.join("; "), expected, "at {second} s");
        }
    }

    fn well() -> Conditions {
        Conditions { is_connected: true, ..Conditions::default() }
    }

    #[test]
    fn five_minutes_offline_are_reported_once_and_so_is_the_return() {
        let offline = Conditions { connection_problem: Some("no route".into()), ..Conditions::default() };
        check(&[
            (0, &offline, ""),
            (299, &offline, ""),
            (299, &well(), ""),
            (400, &offline, ""),
            (699, &offline, ""),
            (700, &offline, "offline for 5 minutes, and still trying: no route"),
            (9000, &offline, ""),
            (11_200, &well(), "back online after 3 hours"),
            (11_201, &well(), ""),
        ]);
    }

    #[test]
    fn a_bot_that_is_stopping_is_not_reported_offline() {
        let stopping = Conditions { is_stopping: true, ..Conditions::default() };
        check(&[(0, &Conditions::default(), ""), (900, &stopping, "")]);
    }

    #[test]
    fn storage_is_reported_when_a_retry_fails_too() {
        let failing = Conditions { storage_problem: Some("disk full".into()), ..well() };
        check(&[
            (0, &failing, ""),
            (6, &well(), ""),
            (10, &failing, ""),
            (20, &failing, "storage is failing: disk full"),
            (30, &failing, ""),
            (40, &well(), "storage works again after 30 seconds"),
        ]);
    }

    #[test]
    fn other_problems_are_reported_whenever_their_text_changes() {
        let token = |days| Conditions { token_warning: Some(format!("expires in {days}")), ..well() };
        check(&[(0, &token(3), "expires in 3"), (1, &token(3), ""), (2, &token(2), "expires in 2")]);
        let incident = Conditions { storage_incident: Some("set aside".into()), ..well() };
        check(&[(0, &incident, "set aside"), (1, &incident, "")]);
        let broken = Conditions { reload_failure: Some("why".into()), ..well() };
        check(&[
            (0, &broken, "a reload failed, and why"),
            (1, &broken, ""),
            (2, &well(), "the configuration is valid again, and has been reloaded"),
            (3, &well(), ""),
        ]);
    }
}
