//! Finds the URL of the operator's webhook. It is a secret, so it can come from a file of its own, as the token
//! does.

use std::path::Path;

use super::{Error, Role, Settings, merge};

impl Role {
    /// The name of the systemd credential, and of the file beside the config, that holds the webhook's URL.
    pub(super) fn webhook_file_name(self) -> &'static str {
        match self {
            Self::Bot => "notify-url",
            Self::Server => "serve-notify-url",
        }
    }
}

impl Settings {
    /// Unless `notify.url` is set, reads it from the first of these that is set: `notify.url_file`, the systemd
    /// credential, the file beside the config file. A file with nothing but comments means no webhook.
    pub fn with_webhook(mut self) -> Result<Self, Error> {
        if self.notify.url.is_some() {
            return Ok(self);
        }
        let is_another_users =
            self.file.as_deref().is_some_and(|file| self.environment.is_inaccessible_service_config(file));
        let (file, text) =
            match self.read_secret(self.notify.url_file.as_deref(), self.role.webhook_file_name()) {
                Ok(Some(found)) => found,
                Ok(None) => return Ok(self),
                // An ordinary user may run `trapchess` with a service's config, but not with its webhook.
                Err(error) if error.is_permission_denied() && is_another_users => return Ok(self),
                Err(error) => return Err(error),
            };
        let lines: Vec<&str> =
            text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        if !lines.is_empty() {
            let invalid = |problem| Error::BadWebhook { origin: file.describe("webhook"), problem };
            self.notify.url = Some(lines.join("\n").parse().map_err(invalid)?);
        }
        self.webhook_file = Some(file);
        Ok(self)
    }

    /// The file that holds the webhook's URL, unless a variable does or there is no webhook.
    pub fn file_with_webhook(&self) -> Option<&Path> {
        match &self.webhook_file {
            _ if self.notify.url.is_none() => None,
            Some(file) => Some(&file.path),
            None => self
                .file
                .as_deref()
                .filter(|_| merge::variable_for("notify.url", &self.environment).is_none()),
        }
    }
}
