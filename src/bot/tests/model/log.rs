//! Catches what a scenario logs.

use std::io::{Read, Seek};
use std::sync::Arc;

use tracing::subscriber::NoSubscriber;
use tracing::{Dispatch, Level};

/// Runs `scenario`, and returns the warnings that this thread logged meanwhile.
pub fn warnings_of(scenario: impl FnOnce()) -> String {
    // While there is only one dispatcher, another test's thread can switch a message off for all.
    let _second = Dispatch::new(NoSubscriber::default());
    let mut file = Arc::new(tempfile::tempfile().unwrap());
    let log = tracing_subscriber::fmt().with_max_level(Level::WARN).with_ansi(false);
    tracing::subscriber::with_default(log.with_writer(Arc::clone(&file)).finish(), scenario);
    let mut text = String::new();
    file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
    text
}
