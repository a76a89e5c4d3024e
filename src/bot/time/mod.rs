//! Time as an argument: the bot is told what time it is and never looks.

pub(super) mod lag;

use std::ops::{Add, Sub};
use std::time::Duration;

/// A moment, as the time since an origin of the caller's choosing. Its arithmetic saturates, because
/// many of the durations added to it come from a server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub Duration);

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration))
    }
}

impl Sub for Time {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

pub(super) const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub(super) const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A timeout that shrinks with the bot's clock: `clock / divisor`, clamped to `least..=most`. Without a clock it
/// is `most`.
pub(super) fn share_of(clock: Option<Duration>, divisor: u32, least: Duration, most: Duration) -> Duration {
    clock.map_or(most, |clock| (clock / divisor).clamp(least, most))
}

/// The earliest of the `moments` that is after `now`. Anything already due is waiting for an event, not a timer.
pub(super) fn next_after(now: Time, moments: impl IntoIterator<Item = Option<Time>>) -> Option<Time> {
    moments.into_iter().flatten().filter(|&moment| moment > now).min()
}
