//! Time management, and the [`Time`] type. The bot is told what time it is, and never reads a clock.
//!
//! The time for a move is decided in these steps:
//!
//! | Step | Where | What happens |
//! |---|---|---|
//! | 1 | `lag.rs` | The network lag is estimated from the bot's earlier moves |
//! | 2 | `move_time.rs` | The worst lag is taken off the clock, and the usual lag is added to each move's cost |
//! | 3 | `engine/budget.rs` | The engine's time manager turns that clock into a soft and a hard limit |
//! | 4 | `move_time.rs` | The `[clock]` settings cap both limits |
//! | 5 | `pool/schedule.rs` | The searches of all games share the threads, earliest deadline first |
//! | 6 | `game/turn.rs` | If the search overruns its hard limit, a fallback move is played |
//! | 7 | `move_time.rs` | Below level 20, the move is held back for a pause that looks human |
//!
//! Network timeouts and retries shrink with the bot's clock too, through [`share_of`]. The wait for an opponent's
//! takeback is in `game/opponent_timeout.rs`.

pub(super) mod lag;
pub(super) mod move_time;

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
