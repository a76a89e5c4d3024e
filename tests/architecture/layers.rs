//! Checks every module's imports against the table "Who may use what" in `docs/architecture.md`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::source::{ROOT, files, used_paths};

/// One row of the table: what a top-level module may and may not import.
struct ModuleRules {
    module: String,
    may_use: Vec<String>,
    must_not_use: Vec<String>,
    alone_uses: Vec<String>,
}

fn table() -> Vec<ModuleRules> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let lines = page.lines().skip_while(|line| !line.starts_with("| Module | May use")).skip(2);
    let row = |line: &str| {
        let names = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
        let mut cells = line.split('|').skip(1).map(names);
        let [module, may_use, must_not_use, alone_uses] = std::array::from_fn(|_| cells.next().unwrap());
        ModuleRules { module: module.concat(), may_use, must_not_use, alone_uses }
    };
    lines.take_while(|line| line.starts_with('|')).map(row).collect()
}

/// Converts `path`, as written in `file`, to a path from the crate root. `None` unless `path` starts with
/// `crate::` or with enough `super::` to reach the root.
fn from_root<'a>(path: &'a str, file: &Path) -> Option<&'a str> {
    let depth = file.components().count() - usize::from(file.ends_with("mod.rs"));
    path.strip_prefix("crate::").or_else(|| path.strip_prefix(&"super::".repeat(depth)))
}

fn is_under(path: &str, name: &str) -> bool {
    path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn module_of(file: &Path) -> String {
    file.with_extension("").iter().next().unwrap().to_str().unwrap().to_owned()
}

/// The paths that `source`, the contents of `file`, uses in violation of the table.
fn violations(table: &[ModuleRules], file: &Path, source: &str) -> Vec<String> {
    let row = table.iter().find(|row| row.module == module_of(file)).unwrap();
    let others = table.iter().filter(|other| other.module != row.module);
    let reserved: Vec<&String> = others.flat_map(|other| &other.alone_uses).collect();
    let is_ours = |path: &str| table.iter().any(|row| is_under(path, &row.module));

    let mut found: Vec<String> = used_paths(source).into_iter().map(|used| used.path).collect();
    // If only some items of a module are allowed, `use crate::engine` itself is fine, and the paths that
    // start with `engine::` are checked instead.
    let imported: Vec<String> = found
        .iter()
        .filter_map(|path| Some(from_root(path, file)?.trim_end_matches("::self").to_owned()))
        .filter(|path| row.may_use.iter().any(|name| name != path && is_under(name, path)))
        .collect();
    let is_imported = |path: &&str| imported.iter().any(|module| is_under(path, module));
    found.retain(|path| {
        match from_root(path, file).filter(|path| is_ours(path)).or(Some(&**path).filter(is_imported)) {
            Some(ours) if imported.iter().any(|module| module == ours.trim_end_matches("::self")) => false,
            Some(ours) => !row.may_use.iter().chain([&row.module]).any(|name| is_under(ours, name)),
            None => {
                let banned = |name: &String| is_under(path, name) || path.ends_with(&format!("::{name}"));
                row.must_not_use.iter().any(banned) || reserved.iter().any(|name| is_under(path, name))
            }
        }
    });
    found
}

fn module_files() -> Vec<PathBuf> {
    files("rs").into_iter().filter(|file| !["lib", "main"].contains(&&*module_of(file))).collect()
}

#[test]
fn the_table_has_a_row_for_each_module() {
    let listed: BTreeSet<String> = table().into_iter().map(|row| row.module).collect();
    assert_eq!(listed, module_files().iter().map(|file| module_of(file)).collect());
}

#[test]
fn every_module_follows_its_rules() {
    let table = table();
    let mut report = Vec::new();
    for file in module_files() {
        let source = fs::read_to_string(Path::new(ROOT).join("src").join(&file)).unwrap();
        let violations = violations(&table, &file, &source);
        report.extend(violations.iter().map(|path| format!("src/{} uses {path}", file.display())));
    }
    assert!(report.is_empty(), "against docs/architecture.md:\n{}", report.join("\n"));
}

#[test]
fn a_violation_is_found_however_it_is_spelled() {
    let source = r#"
        use crate::{rules::Game, engine::{self, Level, Engine as Brain}};
        use std::{fs, time::Duration};
        // Neither tokio::spawn in a comment, nor "crate::cli" in a string.
        fn think(at: u8) { assert!(super::super::server::run(std::time::Instant::now()), "crate::cli"); }
        type Parts = (cozy_chess::Board, engine::Clock, engine::Table);
    "#;
    let expected = [
        "crate::engine::Engine",
        "std::fs",
        "super::super::server::run",
        "std::time::Instant::now",
        "cozy_chess::Board",
        "engine::Table",
    ];
    assert_eq!(violations(&table(), Path::new("bot/lobby.rs"), source), expected);
}
