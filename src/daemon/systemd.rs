//! Reports the service's state to systemd. Does nothing outside a `Type=notify` unit, or on other platforms
//! than Unix.

use std::time::Duration;

use tokio::time::{self, Instant};

/// Sends `sd_notify` messages to systemd. A process should have only one enabled notifier.
#[derive(Debug, Default)]
pub struct Notifier {
    enabled: bool,
    /// The interval between watchdog pings, and when the next ping is due.
    watchdog: Option<(Duration, Instant)>,
    status: String,
}

impl Notifier {
    /// A notifier that reports to systemd, if systemd started this process. `default()` gives a disabled
    /// notifier.
    pub fn from_environment() -> Self {
        // Ping three times in each watchdog timeout, so that one late ping does no harm.
        let watchdog = platform::watchdog_timeout().map(|timeout| (timeout / 3, Instant::now()));
        Self { enabled: true, watchdog, status: String::new() }
    }

    pub fn ready(&self) {
        self.send("READY=1");
    }

    pub fn stopping(&self) {
        self.send("STOPPING=1");
    }

    /// Asks systemd to allow `time` for stopping, if the unit's `TimeoutStopSec` is shorter.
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

    /// Waits until the next watchdog ping is due, and sends it. Call this in the event loop's `select!`, so
    /// that systemd restarts the service if the loop hangs. Cancel-safe.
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
