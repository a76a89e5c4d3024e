//! The stages of stopping: real-time games are played on for a while, and then come the last words.

use std::time::Duration;

use super::Time;
use super::time::seconds;

/// Time for last words and declines once draining is over.
const FAREWELL: Duration = seconds(2);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Phase {
    #[default]
    Running,
    Draining {
        until: Time,
    },
    Leaving {
        until: Time,
    },
    Gone,
}

impl Phase {
    /// The phase that is due, if it is another: given whether any real-time game is still `playing`, and
    /// whether anything is `unsaid`.
    pub fn next(self, playing: bool, unsaid: impl FnOnce() -> bool, now: Time) -> Option<Self> {
        match self {
            Self::Draining { until } if !playing || now >= until => {
                Some(Self::Leaving { until: now + FAREWELL })
            }
            Self::Leaving { until } if now >= until || !unsaid() => Some(Self::Gone),
            _ => None,
        }
    }

    pub fn deadline(self) -> Option<Time> {
        match self {
            Self::Draining { until } | Self::Leaving { until } => Some(until),
            Self::Running | Self::Gone => None,
        }
    }
}
