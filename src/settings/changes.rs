//! Compares the settings in force with those that a reload has read, and says what becomes of each difference.

use super::Role;
use super::listing::{Fingerprint, ListedSetting, Listing, TOKEN_KEY};
use crate::daemon::ReloadReport;

/// The keys that are used only at the start.
const NEED_RESTART: [&str; 9] = [
    "state_dir",
    "lichess.url",
    "lichess.token_file",
    "lichess.proxy",
    "status.listen",
    "log.level",
    "log.format",
    "serve.listen",
    TOKEN_KEY,
];

impl Listing {
    /// Takes over the `new` settings, except those that need a restart.
    pub fn reload(&mut self, new: Self) -> ReloadReport {
        let mut report = ReloadReport::default();
        let server = |listing: &Self| {
            listing.settings.iter().find(|setting| setting.key == "lichess.url").map(|url| url.value.clone())
        };
        let is_another_server = server(self) != server(&new);
        self.file = new.file;
        for (old, new) in self.settings.iter_mut().zip(new.settings) {
            let key = new.key.as_str();
            if new.overrides_file {
                let (source, value) = (&new.source, new.value_text());
                report
                    .ignored
                    .push(format!("{key} is set in the file, but {source} overrides it with {value}"));
            }
            if old.value != new.value || old.fingerprint != new.fingerprint {
                let change = describe_change(old, &new);
                if self.role == Role::Bot && key.starts_with("serve.") {
                    report.ignored.push(format!("{change}, but only `trapchess serve` uses it"));
                } else if needs_restart(old, &new, is_another_server) {
                    report.deferred.push(format!("{change}, which needs a restart to take effect"));
                    old.needs_restart = true;
                    continue;
                } else {
                    report.applied.push(change);
                }
            }
            *old = new;
        }
        report
    }
}

fn needs_restart(old: &ListedSetting, new: &ListedSetting, is_another_server: bool) -> bool {
    let is_read_at_start = |setting: &ListedSetting| matches!(setting.fingerprint, Fingerprint::Modified(_));
    NEED_RESTART.contains(&new.key.as_str())
        // The old server keeps its rate limit for as long as the bot plays there.
        || new.key == "lichess.requests_per_minute" && is_another_server
        || is_read_at_start(old) && is_read_at_start(new)
}

fn describe_change(old: &ListedSetting, new: &ListedSetting) -> String {
    let key = &new.key;
    if old.value == new.value {
        format!("{key} has changed")
    } else if old.value.is_null() {
        format!("{key} has been set to {}", new.value_text())
    } else if new.value.is_null() {
        format!("{key} is no longer set")
    } else {
        format!("{key} has changed from {} to {}", old.value_text(), new.value_text())
    }
}
