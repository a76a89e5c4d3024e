//! Tells systemd how the service is. Outside a `Type=notify` unit, and off Unix, it does nothing.

use std::time::Duration;

use tokio::time::{self, Instant};

/// The line to the service manager. A process should have only one that is enabled.
#[derive(Debug, Default)]
pub struct Notifier {
    enabled: bool,
    /// How often the watchdog is fed, and when next.
    watchdog: Option<(Duration, Instant)>,
    status: String,
}

impl Notifier {
    /// Speaks to the service manager, if one started this process. `default()` speaks to nobody.
    pub fn from_environment() -> Self {
        // Three meals to a time-out, so that one late one is no harm.
        let watchdog = platform::watchdog_timeout().map(|timeout| (timeout / 3, Instant::now()));
        Self { enabled: true, watchdog, status: String::new() }
    }

    pub fn ready(&self) {
        self.send("READY=1");
    }

    pub fn stopping(&self) {
        self.send("STOPPING=1");
    }

    /// Asks to be given this long to stop, in place of the unit's `TimeoutStopSec`, if that is shorter.
    pub fn extend_timeout(&self, time: Duration) {
        self.send(&format!("EXTEND_TIMEOUT_USEC={}", time.as_micros().min(i64::MAX.unsigned_abs().into())));
    }

    /// Sets the line that `systemctl status` shows.
    pub fn status(&mut self, line: &str) {
        if self.enabled && self.status != line {
            line.clone_into(&mut self.status);
            self.send(&format!("STATUS={}", line.replace('\n', " ")));
        }
    }

    /// Waits until the watchdog is due, and feeds it. Make this an arm of the `select!` in the event
    /// loop, so that a loop that hangs gets the service restarted. Cancelling loses nothing.
    pub async fn feed_watchdog(&mut self) {
        let Some((period, due)) = self.watchdog else { return std::future::pending().await };
        time::sleep_until(due).await;
        self.watchdog = Some((period, Instant::now() + period));
        self.send("WATCHDOG=1");
    }

    fn send(&self, message: &str) {
        if self.enabled
            && let Err(error) = platform::notify(message)
        {
            tracing::debug!(%error, "cannot notify systemd");
        }
    }
}

#[cfg(unix)]
mod platform {
    pub use sd_notify::watchdog_enabled as watchdog_timeout;

    pub fn notify(message: &str) -> std::io::Result<()> {
        sd_notify::notify(&[sd_notify::NotifyState::Custom(message)])
    }
}

#[cfg(not(unix))]
mod platform {
    pub fn watchdog_timeout() -> Option<std::time::Duration> {
        None
    }

    pub fn notify(_: &str) -> std::io::Result<()> {
        Ok(())
    }
}
