//! Parses the config file, and merges it with environment variables and defaults into one tree of values.

use std::collections::BTreeSet;
use std::path::Path;

use config::{FileFormat, Format, Map, Value, ValueKind};

use super::variables::{self, EnvVariable};
use super::{Environment, Error, redact, text};

/// A TOML table: values by key.
pub(super) type Table = Map<String, Value>;

/// Reads and parses a config file.
pub(super) fn parse_file(path: &Path) -> Result<Table, Error> {
    parse(&text::read(path)?).map_err(|problem| Error::Syntax { path: path.to_owned(), problem })
}

/// Parses a file with syntax errors line by line, skipping the invalid lines. Returns `None` if an invalid
/// line sets the key `needed`.
pub(super) fn parse_valid_lines(path: &Path, needed: &str) -> Option<Table> {
    let mut table = Table::new();
    let mut heading = "";
    let text = text::read(path).ok()?;
    for line in text.lines().map(str::trim) {
        if line.starts_with('[') {
            heading = line;
            continue;
        }
        match parse(&format!("{heading}\n{line}")) {
            Ok(values) => merge(&mut table, values),
            Err(_) if normalise_key(line).starts_with(needed) => return None,
            Err(_) => {}
        }
    }
    Some(table)
}

/// Merges `values` into `table` recursively. If both have a key, the value in `table` wins.
fn merge(table: &mut Table, values: Table) {
    for (key, value) in values {
        match (table.get_mut(&key).map(|known| &mut known.kind), value.kind) {
            (Some(ValueKind::Table(known)), ValueKind::Table(inner)) => merge(known, inner),
            (Some(_), _) => {}
            (None, kind) => drop(table.insert(key, kind.into())),
        }
    }
}

fn parse(text: &str) -> Result<Table, String> {
    let table = FileFormat::Toml.parse(None, &text.lines().map(fix_harmless_mistakes).collect::<String>());
    normalise(table.map_err(|cause| describe_syntax_error(&cause.to_string()))?)
}

/// Fixes two harmless mistakes that TOML rejects: no-break spaces, as in text copied from a web page, and
/// `True` for `true`. Quoted text is not changed.
fn fix_harmless_mistakes(line: &str) -> String {
    let (bare, rest) = line.split_at(line.find(['"', '\'', '#']).unwrap_or(line.len()));
    let mut bare = bare.replace('\u{a0}', " ");
    if let Some((key, value)) = bare.split_once('=')
        && ["true", "false"].iter().any(|word| value.trim().eq_ignore_ascii_case(word))
    {
        bare = format!("{key}={}", value.to_lowercase());
    }
    format!("{bare}{}\n", rest.trim_end())
}

/// Shortens the TOML parser's error to its position and cause, and adds a hint. The source line that the
/// parser quotes is omitted, because it may contain a secret.
fn describe_syntax_error(message: &str) -> String {
    let place = message.lines().next().and_then(|line| line.strip_prefix("TOML parse error at "));
    let cause = redact(message.lines().last().unwrap_or_default());
    let remedy = if message.contains('\\') && ["escape", "unicode"].iter().any(|word| cause.contains(word)) {
        "put text that has a backslash in single quotes"
    } else {
        "a line is `[table]` or `key = value`, each key once, with text in straight quotes"
    };
    format!("{}: {cause} ({remedy})", place.unwrap_or("not TOML"))
}

/// The form in which keys are compared: lower case, with `-` and spaces replaced by `_`.
pub(super) fn normalise_key(word: &str) -> String {
    word.trim().to_lowercase().replace(['-', ' '], "_")
}

fn normalise(table: Table) -> Result<Table, String> {
    let mut normal = Table::new();
    for (key, mut value) in table {
        if let ValueKind::Table(inner) = &mut value.kind {
            *inner = normalise(std::mem::take(inner))?;
        }
        // Redact first: a token pasted as a key might not be recognised after conversion to lower case.
        let key = normalise_key(&redact(&key));
        if normal.insert(key.clone(), value).is_some() {
            return Err(format!("`{key}` is given twice, in different spellings; remove one"));
        }
    }
    Ok(normal)
}

/// The name of the environment variable that sets `key` or, if `key` is a table, any key inside it.
pub(super) fn variable_for<'a>(key: &str, environment: &'a Environment) -> Option<&'a str> {
    let is_within =
        |set: &str| set.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    variables::settings(environment).find(|variable| is_within(&variable.key)).map(|variable| variable.name)
}

/// Ignores a service's `state_dir` for an ordinary user, who cannot write to it, so that `trapchess` still works
/// for that user after the package is installed. `found` is the config file's path if it was found in a default
/// location, and `None` if the user named it.
pub(super) fn drop_service_state_dir(table: &mut Table, found: Option<&Path>, environment: &Environment) {
    if found.is_some_and(|file| environment.is_inaccessible_service_config(file)) {
        table.remove("state_dir");
    }
}

/// Overrides the config file's values with the `TRAPCHESS_*` variables.
pub(super) fn apply_variables(table: &mut Table, environment: &Environment) {
    for EnvVariable { key, value, .. } in variables::settings(environment) {
        if let Some((table, name)) = parent_table(table, &key) {
            table.insert(name.to_owned(), value.into());
        }
    }
}

/// The dotted key of every value in `table`.
pub(super) fn keys(table: &Table) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for (name, value) in table {
        match &value.kind {
            ValueKind::Table(inner) => found.extend(keys(inner).iter().map(|key| format!("{name}.{key}"))),
            _ => drop(found.insert(name.clone())),
        }
    }
    found
}

/// A copy of `table` with only the given dotted keys.
pub(super) fn pick(table: &Table, keys: &[&str]) -> Table {
    let mut all = table.clone();
    let mut picked = Table::new();
    for key in keys {
        if let Some(value) = parent_table(&mut all, key).and_then(|(table, name)| table.remove(name))
            && let Some((table, name)) = parent_table(&mut picked, key)
        {
            table.insert(name.to_owned(), value);
        }
    }
    picked
}

/// Sets each dotted key in `defaults` that has no value yet.
pub(super) fn apply_defaults(table: &mut Table, defaults: &[(&str, &str)]) {
    for &(key, value) in defaults {
        if let Some((table, name)) = parent_table(table, key) {
            table.entry(name.to_owned()).or_insert_with(|| value.into());
        }
    }
}

/// Removes every other key from the table that contains the dotted key `key`.
pub(super) fn keep_only(table: &mut Table, key: &str) {
    if let Some((table, name)) = parent_table(table, key) {
        table.retain(|other, _| other == name);
    }
}

/// For the dotted key `a.b.c`, returns the table `a.b`, created if missing, and the name `c`. Returns `None`
/// if `a` or `a.b` is not a table; deserialisation reports that error later.
fn parent_table<'t, 'k>(table: &'t mut Table, key: &'k str) -> Option<(&'t mut Table, &'k str)> {
    let Some((parent, rest)) = key.split_once('.') else { return Some((table, key)) };
    match &mut table.entry(parent.to_owned()).or_insert_with(|| Table::new().into()).kind {
        ValueKind::Table(inner) => parent_table(inner, rest),
        _ => None,
    }
}
