//! A database's health, which its writer reports and the log and the status show.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use tracing::{error, info};

const NOTICES_KEPT: usize = 5;

/// A database's current problem and recent incidents. Clones share one state, and each change is logged once.
#[derive(Clone, Debug, Default)]
pub struct Health(Arc<Mutex<HealthState>>);

#[derive(Debug, Default)]
struct HealthState {
    problem: Option<String>,
    /// What happened and when, oldest first.
    notices: VecDeque<(String, SystemTime)>,
    incidents: u64,
}

impl Health {
    /// Reports that nothing can be stored, until [`Health::recover`] is called.
    pub fn fail(&self, problem: impl Into<String>) {
        let problem = problem.into();
        if self.state().problem.replace(problem.clone()).as_ref() != Some(&problem) {
            error!("{problem}");
        }
    }

    pub fn recover(&self) {
        if self.state().problem.take().is_some() {
            info!("games are being recorded again");
        }
    }

    /// Reports an incident that was worked around, but that the operator should look into.
    pub fn notice(&self, text: impl Into<String>) {
        let text = text.into();
        let mut state = self.state();
        state.incidents += 1;
        if state.notices.iter().all(|(known, _)| *known != text) {
            if state.notices.len() == NOTICES_KEPT {
                state.notices.pop_front();
            }
            error!("{text}");
            state.notices.push_back((text, SystemTime::now()));
        }
    }

    pub fn problem(&self) -> Option<String> {
        self.state().problem.clone()
    }

    /// The latest notices, each with its time.
    pub fn notices(&self) -> Vec<String> {
        let dated =
            |(text, at): &(String, _)| format!("at {}, {text}", humantime::format_rfc3339_seconds(*at));
        self.state().notices.iter().map(dated).collect()
    }

    /// How many notices there have been.
    pub fn incidents(&self) -> u64 {
        self.state().incidents
    }

    fn state(&self) -> MutexGuard<'_, HealthState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
