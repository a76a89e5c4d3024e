//! What a reload has done, for the log and for the operator who asked for it.

use tracing::{info, warn};

use crate::control::{Answer, Responder};

/// Each list has a sentence for each key.
#[derive(Debug, Default)]
pub struct ReloadReport {
    /// The changes that are now in force.
    pub applied: Vec<String>,
    /// The keys of the file that have no effect, because of a variable, for example.
    pub ignored: Vec<String>,
    /// The changes that need a restart, including those that an earlier reload found.
    pub deferred: Vec<String>,
    pub reply: Responder,
}

impl ReloadReport {
    /// Logs the report, and sends it to the operator. Call this once the settings are in force.
    pub fn deliver(self) {
        let headline = match self.applied.len() {
            0 => "reloaded the configuration, but no setting in force has changed".to_owned(),
            1 => "reloaded the configuration: 1 setting has changed, for new games".to_owned(),
            count => format!("reloaded the configuration: {count} settings have changed, for new games"),
        };
        info!("{headline}");
        self.applied.iter().for_each(|line| info!("{line}"));
        self.ignored.iter().chain(&self.deferred).for_each(|line| warn!("{line}"));
        let lines = [vec![headline], self.applied, self.ignored, self.deferred].concat();
        self.reply.send(Answer::Done(lines.join("\n  ")));
    }
}
