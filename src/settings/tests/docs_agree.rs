//! `Settings`, `config/trapchess.toml` and `docs/configuration.md` have the same keys and the same defaults.

use std::collections::BTreeSet;

use super::{FakeMachine, Role};
use crate::settings::sample;

const PAGE: &str = include_str!("../../../docs/configuration.md");

/// A key's row in `docs/configuration.md`. A default is `None` if the page describes it in words instead of
/// giving a value in backticks.
struct DocumentedKey {
    key: String,
    default: Option<&'static str>,
    under_serve: Option<&'static str>,
}

fn documented() -> Vec<DocumentedKey> {
    let literal = |cell: &'static str| cell.trim().strip_prefix('`')?.strip_suffix('`');
    let mut prefix = String::new();
    let mut rows = Vec::new();
    for line in PAGE.lines().skip_while(|line| *line != "## Keys") {
        if let Some(table) = line.strip_prefix("### `[").and_then(|line| line.strip_suffix("]`")) {
            prefix = format!("{table}.");
        } else if line.starts_with("| `") {
            let cells: Vec<&str> = line.split('|').collect();
            let (default, under_serve) = cells[2].split_once("; `serve`:").unwrap_or((cells[2], cells[2]));
            let key = format!("{prefix}{}", literal(cells[1]).unwrap());
            rows.push(DocumentedKey { key, default: literal(default), under_serve: literal(under_serve) });
        }
    }
    rows
}

/// Every dotted key that the settings accept under `table`. The keys are taken from the error message, which
/// lists a table's keys when the table is given a scalar value.
fn accepted(table: &str) -> Vec<String> {
    let probe = if table.is_empty() { "zzz = 0".to_owned() } else { format!("{table} = 0") };
    let error_text = FakeMachine::with_config(probe).load(Role::Bot).err().map(|error| error.to_string());
    let listed = error_text.as_deref().and_then(|text| {
        let (_, keys) =
            text.split_once("the keys here are ").or_else(|| text.split_once("with the keys "))?;
        Some(keys.trim_end_matches(", found `0`"))
    });
    let Some(keys) = listed else { return vec![table.to_owned()] };
    keys.split(", ").flat_map(|key| accepted(format!("{table}.{key}").trim_start_matches('.'))).collect()
}

#[test]
fn all_three_have_the_same_keys() {
    let accepted = BTreeSet::from_iter(accepted(""));
    let differences = |keys: BTreeSet<String>| Vec::from_iter(keys.symmetric_difference(&accepted).cloned());
    assert_eq!(differences(sample::entries().map(|(key, _)| key).collect()), [""; 0], "in the sample");
    assert_eq!(differences(documented().into_iter().map(|row| row.key).collect()), [""; 0], "on the page");
}

#[test]
fn the_pages_defaults_are_the_real_ones() {
    for row in documented() {
        for (role, value) in [(Role::Bot, row.default), (Role::Server, row.under_serve)] {
            let Some(value) = value else { continue };
            let line = format!("{} = {value}", row.key);
            let same =
                FakeMachine::with_config(&line).settings_text(role) == FakeMachine::new().settings_text(role);
            assert!(same, "{line} is not the default for {role:?}");
        }
    }
}

#[test]
fn the_sample_shows_the_pages_defaults_and_valid_examples() {
    let page = documented();
    for (key, shown) in sample::entries() {
        match page.iter().find(|row| row.key == key).and_then(|row| row.default) {
            Some(default) => assert_eq!(shown, default, "{key}"),
            None => drop(FakeMachine::with_config(format!("{key} = {shown}")).settings()),
        }
    }
}

#[test]
fn the_sample_sets_only_what_it_is_told_to() {
    assert_eq!(
        FakeMachine::with_config(sample(&[])).settings_text(Role::Server),
        FakeMachine::new().settings_text(Role::Server)
    );
    let with_status = FakeMachine::with_config(sample(&[("status.listen", "127.0.0.1:9".into())]));
    assert_eq!(
        with_status.settings_text(Role::Bot),
        FakeMachine::with_config("status.listen = \"127.0.0.1:9\"").settings_text(Role::Bot)
    );
}
