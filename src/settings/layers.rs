//! Lays the variables over the file, as one tree of values.

use std::path::Path;

use config::{FileFormat, Format, Map, Value, ValueKind};

use super::variables::{self, Variable};
use super::{Environment, Error, redact, text};

/// The values of one table, by key.
pub(super) type Table = Map<String, Value>;

/// The file's values.
pub(super) fn of_file(path: &Path) -> Result<Table, Error> {
    parse(&text::read(path)?).map_err(|problem| Error::Syntax { path: path.to_owned(), problem })
}

/// The values of a file that is not TOML, less each line that breaks it. `None` if such a line sets `needed`.
pub(super) fn of_sound_lines(path: &Path, needed: &str) -> Option<Table> {
    let (mut table, mut heading) = (Table::new(), "");
    let text = text::read(path).ok()?;
    for line in text.lines().map(str::trim) {
        if line.starts_with('[') {
            heading = line;
            continue;
        }
        match parse(&format!("{heading}\n{line}")) {
            Ok(values) => merge(&mut table, values),
            Err(_) if normal_spelling(line).starts_with(needed) => return None,
            Err(_) => {}
        }
    }
    Some(table)
}

/// Of a key that is given twice, the first value stays.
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
    let table = FileFormat::Toml.parse(None, &text.lines().map(tidy).collect::<String>());
    normalise(table.map_err(|cause| describe_syntax_error(&cause.to_string()))?)
}

/// Mends two things that TOML refuses and a reader cannot see the harm in: the no-break spaces of text
/// copied from a web page, and `True` for `true`. Quoted text stays as it is.
fn tidy(line: &str) -> String {
    let (bare, rest) = line.split_at(line.find(['"', '\'', '#']).unwrap_or(line.len()));
    let mut bare = bare.replace('\u{a0}', " ");
    if let Some((key, value)) = bare.split_once('=')
        && ["true", "false"].iter().any(|word| value.trim().eq_ignore_ascii_case(word))
    {
        bare = format!("{key}={}", value.to_lowercase());
    }
    format!("{bare}{}\n", rest.trim_end())
}

/// Keeps the place and the cause of the parser's message, and leaves out the line that it quotes, which
/// may hold a secret.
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

/// Keys are compared in lower case, with `-` or a space for `_`.
pub(super) fn normal_spelling(word: &str) -> String {
    word.trim().to_lowercase().replace(['-', ' '], "_")
}

fn normalise(table: Table) -> Result<Table, String> {
    let mut normal = Table::new();
    for (key, mut value) in table {
        if let ValueKind::Table(inner) = &mut value.kind {
            *inner = normalise(std::mem::take(inner))?;
        }
        // Lower case would disguise a token that stands where a key should.
        let key = normal_spelling(&redact(&key));
        if normal.insert(key.clone(), value).is_some() {
            return Err(format!("`{key}` is given twice, in different spellings; remove one"));
        }
    }
    Ok(normal)
}

/// The name of the variable that sets `key`, or a key in the table `key`.
pub(super) fn variable_for<'a>(key: &str, environment: &'a Environment) -> Option<&'a str> {
    let is_within =
        |set: &str| set.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    variables::settings(environment).find(|variable| is_within(&variable.key)).map(|variable| variable.name)
}

/// Lays the variables over a file's values. `found` is that file, unless it was named.
pub(super) fn assemble(mut table: Table, found: Option<&Path>, environment: &Environment) -> Table {
    // Installing the package must not stop an ordinary user's `trapchess` from serving.
    if found.is_some_and(|file| environment.is_closed_service(file)) {
        table.remove("state_dir");
    }
    for Variable { key, value, .. } in variables::settings(environment) {
        if let Some((table, name)) = holder(&mut table, &key) {
            table.insert(name.to_owned(), value.into());
        }
    }
    table
}

/// The values of these dotted keys, and no others.
pub(super) fn pick(table: &Table, keys: &[&str]) -> Table {
    let (mut all, mut picked) = (table.clone(), Table::new());
    for key in keys {
        if let Some(value) = holder(&mut all, key).and_then(|(table, name)| table.remove(name))
            && let Some((table, name)) = holder(&mut picked, key)
        {
            table.insert(name.to_owned(), value);
        }
    }
    picked
}

/// Lays dotted keys under the values.
pub(super) fn apply_defaults(table: &mut Table, defaults: &[(&str, &str)]) {
    for &(key, value) in defaults {
        if let Some((table, name)) = holder(table, key) {
            table.entry(name.to_owned()).or_insert_with(|| value.into());
        }
    }
}

/// Empties the table of a dotted key but for that key.
pub(super) fn keep_only(table: &mut Table, key: &str) {
    if let Some((table, name)) = holder(table, key) {
        table.retain(|other, _| other == name);
    }
}

/// The table that holds a dotted key, made if need be, and the key's name in it. `None` if a plain value
/// stands in the way, which reading then refuses.
fn holder<'t, 'k>(table: &'t mut Table, key: &'k str) -> Option<(&'t mut Table, &'k str)> {
    let Some((parent, rest)) = key.split_once('.') else { return Some((table, key)) };
    match &mut table.entry(parent.to_owned()).or_insert_with(|| Table::new().into()).kind {
        ValueKind::Table(inner) => holder(inner, rest),
        _ => None,
    }
}
