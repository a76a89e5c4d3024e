//! The commented sample config. Tests check that it has exactly the keys of `Settings`, so it also serves as
//! the list of valid keys.

use std::fmt::Write;

const TEXT: &str = include_str!("../../config/trapchess.toml");

/// Each line of the sample. A commented-out setting, `#name = value`, comes with its dotted key and its
/// value.
fn lines() -> impl Iterator<Item = (&'static str, Option<(String, &'static str)>)> {
    let mut prefix = String::new();
    TEXT.lines().map(move |line| {
        if let Some(table) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            prefix = format!("{table}.");
        }
        let shown = line.strip_prefix('#').filter(|rest| !rest.starts_with(' '));
        let entry = shown.and_then(|shown| shown.split_once(" = "));
        (line, entry.map(|(name, value)| (format!("{prefix}{name}"), value)))
    })
}

/// Every dotted key, with the value that the sample shows.
pub(super) fn entries() -> impl Iterator<Item = (String, &'static str)> {
    lines().filter_map(|(_, entry)| entry)
}

/// The text of the sample config, with each dotted key in `set` uncommented and given its value.
pub fn sample(set: &[(&str, String)]) -> String {
    let mut text = String::new();
    for (line, entry) in lines() {
        let _ = match entry.and_then(|(key, _)| set.iter().find(|(wanted, _)| *wanted == key)) {
            Some((key, value)) => writeln!(text, "{} = {value:?}", key.rsplit('.').next().unwrap_or(key)),
            None => writeln!(text, "{line}"),
        };
    }
    text
}
