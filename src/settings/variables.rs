//! Decides which `TRAPCHESS_*` variables are meant as settings.
//!
//! Other software uses the prefix too: for a service named `trapchess`, Kubernetes and Docker set
//! `TRAPCHESS_PORT` and similar variables. Those are ignored with a warning. A variable that resembles a real
//! key is passed on, so that a misspelling stops the start instead of leaving the default in force.

use super::{Environment, hints, redact, sample};

const PREFIX: &str = "TRAPCHESS_";
/// Scripts use this variable to name the binary, so it gets no warning.
const BINARY_VARIABLE: &str = "TRAPCHESS_BIN";

/// The maximum nesting depth of config tables, reached by `serve.limits`.
const MAX_TABLE_DEPTH: usize = 2;

/// Keys under which users may try to set the token. They cause an error that says where the token belongs.
const TOKEN_KEYS: [&str; 4] = ["token", "bot_token", "lichess_token", "lichess_bot_token"];

/// A non-empty `TRAPCHESS_*` environment variable.
pub(super) struct EnvVariable<'a> {
    pub name: &'a str,
    /// The dotted key: `TRAPCHESS_LICHESS__URL` is `lichess.url`.
    pub key: String,
    pub value: &'a str,
}

/// The variables that are settings, or near misses of settings.
pub(super) fn settings(environment: &Environment) -> impl Iterator<Item = EnvVariable<'_>> {
    with_prefix(environment).filter(|variable| is_meant_as_setting(&variable.key))
}

impl Environment {
    /// A warning that names the `TRAPCHESS_*` variables that are ignored, if there are any.
    pub fn ignored_variables_warning(&self) -> Option<String> {
        let ignored = with_prefix(self).filter(|variable| !is_meant_as_setting(&variable.key));
        let names: Vec<&str> = ignored.map(|variable| variable.name).collect();
        if names.is_empty() {
            return None;
        }
        Some(redact(&format!("ignoring variables that are not trapchess settings: {}", names.join(", "))))
    }
}

fn with_prefix(environment: &Environment) -> impl Iterator<Item = EnvVariable<'_>> {
    environment.variables.keys().filter(|name| *name != BINARY_VARIABLE).filter_map(|name| {
        let key =
            name.strip_prefix(PREFIX)?.to_lowercase().replace('.', "_").replacen("__", ".", MAX_TABLE_DEPTH);
        Some(EnvVariable { name, key, value: environment.variable(name)? })
    })
}

fn is_meant_as_setting(key: &str) -> bool {
    if is_service_link(key) {
        return false;
    }
    TOKEN_KEYS.contains(&key) || sample::entries().any(|(real_key, _)| resembles(key, &real_key))
}

/// Whether this is one of the variables that announce a service's address, such as `TRAPCHESS_SERVE_PORT`.
fn is_service_link(key: &str) -> bool {
    !key.contains('.') && (key.ends_with("service_host") || key.split('_').any(|word| word == "port"))
}

/// Whether `key` is `real_key`, a misspelling of it, its name without the table, or in the same table.
fn resembles(key: &str, real_key: &str) -> bool {
    let Some((real_table, _)) = real_key.split_once('.') else {
        return is_misspelling(key, real_key) || hints::nearest(key, &[real_key]).is_some();
    };
    let table = key.split('.').next().unwrap_or(key);
    let real_name = real_key.rsplit('.').next().unwrap_or(real_key);
    is_misspelling(table, real_table)
        || is_misspelling(key, real_name)
        || is_misspelling(&key.replace('.', "_"), &real_key.replace('.', "_"))
}

/// Whether the edit distance from `word` to `real` is at most min(length of `real` / 5, 2).
fn is_misspelling(word: &str, real: &str) -> bool {
    let allowed = (real.len() / 5).min(2);
    word.len().abs_diff(real.len()) <= allowed && strsim::osa_distance(word, real) <= allowed
}
