//! The phases of shutdown: real-time games are played on for a while, then the last chat lines are sent.

use std::time::Duration;

use super::Time;
use super::time::seconds;

/// How long the bot may take to send its last chat lines and declines before it exits.
const FLUSH_TIMEOUT: Duration = seconds(2);

/// How far the bot has got with shutting down.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum ShutdownPhase {
    #[default]
    Running,
    Draining {
        until: Time,
    },
    Leaving {
        until: Time,
    },
    Exited,
}

impl ShutdownPhase {
    /// The next phase, if it is due. `playing` says whether a real-time game is still running, and `unsent`
    /// whether any request or final state is still pending.
    pub fn next(self, playing: bool, unsent: impl FnOnce() -> bool, now: Time) -> Option<Self> {
        match self {
            Self::Draining { until } if !playing || now >= until => {
                Some(Self::Leaving { until: now + FLUSH_TIMEOUT })
            }
            Self::Leaving { until } if now >= until || !unsent() => Some(Self::Exited),
            _ => None,
        }
    }

    pub fn deadline(self) -> Option<Time> {
        match self {
            Self::Draining { until } | Self::Leaving { until } => Some(until),
            Self::Running | Self::Exited => None,
        }
    }
}
