//! Every setting with its value and its source, as `trapchess config` prints them. A secret's value is hidden
//! here, so a listing is safe to print and to send.

use std::fmt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Role, Settings, TOKEN_FILE_NAME, merge, sample, secret_file, token};
use crate::bot::settings::format_duration;
use crate::daemon::Webhook;
use crate::lichess::Proxy;

const HIDDEN: &str = "<hidden>";
const DEFAULT: &str = "default";
const FILE: &str = "file";

/// The token is no key of the config file, but is listed like one.
pub(super) const TOKEN_KEY: &str = "token";

/// It is sent over the control socket, so fields may be added, but never renamed or removed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listing {
    /// The config file that was read.
    pub file: Option<String>,
    /// In the order of the sample config.
    pub settings: Vec<ListedSetting>,
    #[serde(skip)]
    pub(super) role: Role,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedSetting {
    pub key: String,
    /// Null if the key is not set, and has no default that can be written as a value.
    pub value: Value,
    /// `default`, `file`, or the name of the variable, flag or limit that overrides them.
    pub source: String,
    /// The config file sets the key, but `source` overrides it.
    pub overrides_file: bool,
    /// A reload has found another value, which takes effect only after a restart.
    pub needs_restart: bool,
    /// The file that holds a secret, if that is not the config file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip)]
    pub(super) fingerprint: Fingerprint,
}

/// Lets a reload detect that a secret has changed, although the listing hides its value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Fingerprint {
    #[default]
    None,
    Proxy(Proxy),
    Webhook(Webhook),
    /// When the secret's file was last modified, for a file that is read only at the start.
    Modified(Option<SystemTime>),
}

impl Settings {
    pub fn listing(&self) -> Listing {
        let serialised = json!(self);
        let mut settings = Vec::new();
        // `serve` ignores `[lichess]` and the token.
        for (key, _) in
            sample::entries().filter(|(key, _)| self.role == Role::Bot || !key.starts_with("lichess."))
        {
            let value = self.value_of(&key, &serialised);
            let mut setting = ListedSetting::new(&key, value);
            if self.file_keys.contains(&key) {
                FILE.clone_into(&mut setting.source);
            }
            if let Some(variable) = merge::variable_for(&key, &self.environment) {
                setting.override_source(variable);
            }
            match key.as_str() {
                "lichess.proxy" => self.complete_proxy(&mut setting),
                "notify.url" => self.complete_webhook(&mut setting),
                _ => {}
            }
            settings.push(setting);
        }
        if self.role == Role::Bot {
            settings.push(self.listed_token());
        }
        let file = self.file.as_ref().map(|file| file.display().to_string());
        let mut listing = Listing { file, settings, role: self.role };
        if let Some(filter) = self.environment.variable("RUST_LOG") {
            listing.override_with("log.level", filter, "RUST_LOG");
        }
        listing
    }

    fn value_of(&self, key: &str, serialised: &Value) -> Value {
        match key {
            "rules" => json!(self.rules.name()),
            "state_dir" => json!(self.state_dir.to_string_lossy()),
            "lichess.url" => json!(self.lichess.url.to_string()),
            "lichess.token_file" => json!(self.lichess.token_file.as_deref().map(printable)),
            "lichess.requests_per_minute" => json!(self.lichess.budget().unwrap_or(0)),
            "lichess.proxy" => json!(Proxy::describe_for(&self.lichess.url, self.lichess.proxy.as_ref())),
            "notify.url" => json!(self.notify.url.as_ref().map(|_| HIDDEN)),
            "notify.url_file" => json!(self.notify.url_file.as_deref().map(printable)),
            _ => match key.split('.').fold(serialised, |table, name| &table[name]) {
                // The only value that is serialised as a table is a `Duration`.
                value @ Value::Object(_) => json!(Duration::deserialize(value).ok().map(format_duration)),
                value => value.clone(),
            },
        }
    }

    fn complete_proxy(&self, setting: &mut ListedSetting) {
        if let Some(proxy) = &self.lichess.proxy {
            setting.fingerprint = Fingerprint::Proxy(proxy.clone());
        } else if !setting.value.is_null() {
            let for_scheme = if self.lichess.url.is_encrypted() {
                ["HTTPS_PROXY", "https_proxy"]
            } else {
                ["HTTP_PROXY", "http_proxy"]
            };
            let mut names = for_scheme.into_iter().chain(["ALL_PROXY", "all_proxy"]);
            if let Some(name) = names.find(|name| self.environment.variable(name).is_some()) {
                name.clone_into(&mut setting.source);
            }
        }
    }

    fn complete_webhook(&self, setting: &mut ListedSetting) {
        setting.fingerprint = match &self.webhook_file {
            Some(file) if file.is_credential => Fingerprint::Modified(modified(&file.path)),
            _ => self.notify.url.clone().map_or(Fingerprint::None, Fingerprint::Webhook),
        };
        if let (Some(file), Some(_)) = (&self.webhook_file, &self.notify.url) {
            FILE.clone_into(&mut setting.source);
            setting.path = Some(file.path.display().to_string());
        }
    }

    /// The token is not read for this, since its file may be a pipe that can be read only once.
    fn listed_token(&self) -> ListedSetting {
        let hidden = |source: &str| ListedSetting {
            source: source.to_owned(),
            ..ListedSetting::new(TOKEN_KEY, json!(HIDDEN))
        };
        if self.environment.variable(token::VARIABLE).is_some() {
            return hidden(token::VARIABLE);
        }
        let file = self.lichess.token_file.clone().unwrap_or_else(|| self.beside_config(TOKEN_FILE_NAME));
        let has_contents = |path: &Path| path.metadata().is_ok_and(|file| file.len() > 0 || !file.is_file());
        let Some(file) = [Some(file), self.credential(TOKEN_FILE_NAME)]
            .into_iter()
            .flatten()
            .find(|path| has_contents(path))
        else {
            return ListedSetting::new(TOKEN_KEY, Value::Null);
        };
        let fingerprint = Fingerprint::Modified(modified(&file));
        ListedSetting { path: Some(file.display().to_string()), fingerprint, ..hidden(FILE) }
    }
}

fn printable(secret_file: &Path) -> String {
    if secret_file.exists() {
        secret_file.display().to_string()
    } else {
        secret_file::with_name_redacted(secret_file).display().to_string()
    }
}

/// This needs no permission to read the file.
fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

impl Listing {
    /// Records that `source`, such as a flag, has put `value` in force for `key`.
    pub fn override_with(&mut self, key: &str, value: impl Serialize, source: &str) {
        if let Some(setting) = self.settings.iter_mut().find(|setting| setting.key == key) {
            setting.value = json!(value);
            setting.override_source(source);
        }
    }
}

/// A line for each setting. A line with a value is valid TOML.
impl fmt::Display for Listing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for setting in &self.settings {
            let assignment = format!("{} = {}", setting.key, setting.value_text());
            write!(formatter, "{assignment:50} # {}", setting.source)?;
            if let Some(path) = &setting.path {
                write!(formatter, " {path}")?;
            }
            if setting.overrides_file {
                formatter.write_str(", overriding the file")?;
            }
            if setting.needs_restart {
                formatter.write_str("; a change is waiting for a restart")?;
            }
            writeln!(formatter)?;
        }
        Ok(())
    }
}

impl ListedSetting {
    fn new(key: &str, value: Value) -> Self {
        Self {
            key: key.to_owned(),
            value,
            source: DEFAULT.to_owned(),
            overrides_file: false,
            needs_restart: false,
            path: None,
            fingerprint: Fingerprint::None,
        }
    }

    fn override_source(&mut self, source: &str) {
        self.overrides_file |= self.source == FILE;
        source.clone_into(&mut self.source);
    }

    pub(super) fn value_text(&self) -> String {
        match &self.value {
            Value::Null => "not set".to_owned(),
            Value::Array(items) => {
                format!("[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
            }
            value => value.to_string(),
        }
    }
}
