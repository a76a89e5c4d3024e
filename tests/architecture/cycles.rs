//! Checks that the files and subfolders of each folder have no import cycles, in Rust or in the page's
//! JavaScript.
//!
//! A subfolder and all its contents count as one node. A folder's `mod.rs` is not a node: using a name that
//! `mod.rs` imports or re-exports counts as importing the file that defines the name.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::source::{ROOT, UsedPath, files, used_paths};

/// The components of a module's path below `src/`, without a file extension.
type ModulePath = Vec<String>;

/// Maps each file or folder to the siblings that it imports, with one example import for each sibling.
#[derive(Default)]
struct ImportGraph(BTreeMap<ModulePath, BTreeMap<ModulePath, String>>);

impl ImportGraph {
    fn add(&mut self, from: &[String], to: &[String], example: String) {
        if let Some(fork) = from.iter().zip(to).position(|(from, to)| from != to) {
            self.0.entry(from[..=fork].to_vec()).or_default().entry(to[..=fork].to_vec()).or_insert(example);
        }
    }

    /// For each node that is on a cycle, the imports that form its shortest cycle.
    fn cycles(&self) -> BTreeSet<BTreeSet<&str>> {
        self.0.keys().filter_map(|start| self.cycle_through(start)).collect()
    }

    fn cycle_through(&self, start: &ModulePath) -> Option<BTreeSet<&str>> {
        let mut seen = BTreeSet::new();
        let mut queue = VecDeque::from([(start, BTreeSet::new())]);
        while let Some((here, trail)) = queue.pop_front() {
            for (next, example) in
                self.0.get(here).into_iter().flatten().filter(|&(next, _)| seen.insert(next))
            {
                let trail = trail.iter().copied().chain([&**example]).collect();
                if next == start {
                    return Some(trail);
                }
                queue.push_back((next, trail));
            }
        }
        None
    }

    fn report(&self) -> String {
        self.cycles()
            .into_iter()
            .map(|cycle| Vec::from_iter(cycle).join("\n"))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

fn path_components(file: &Path) -> ModulePath {
    file.with_extension("").iter().map(|step| step.to_str().unwrap().to_owned()).collect()
}

/// The paths that each Rust module uses outside its tests.
struct CratePaths(BTreeMap<ModulePath, Vec<UsedPath>>);

impl CratePaths {
    /// Resolves `path`, written in the module `here`, to a module. `None` for a path outside the crate.
    /// Imports are followed only in `user` and its ancestors, so a name that a sibling re-exports belongs to
    /// that sibling.
    fn resolve(&self, mut here: ModulePath, path: &str, user: &[String]) -> Option<ModulePath> {
        for (index, step) in path.split("::").enumerate() {
            let child = [&here[..], &[step.to_owned()]].concat();
            let is_import = |used: &&UsedPath| {
                // Skip an import such as `use anyhow::anyhow`, which would resolve to itself for ever.
                used.imported_as.as_deref() == Some(step) && used.path.split("::").next() != Some(step)
            };
            match step {
                "crate" => here.clear(),
                "super" => drop(here.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => here = child,
                _ if !user.starts_with(&here) => break,
                _ => match self.0.get(&here)?.iter().find(is_import) {
                    Some(import) => here = self.resolve(here, &import.path, user)?,
                    None => return (index > 0).then_some(here),
                },
            }
        }
        Some(here)
    }
}

fn rust_imports(sources: &[(PathBuf, String)]) -> ImportGraph {
    let module = |file: &Path| {
        let mut module = path_components(file);
        module.pop_if(|last| last == "mod" || file == Path::new("lib.rs"));
        module
    };
    let outside_tests = |source| used_paths(source).into_iter().filter(|used| !used.in_tests).collect();
    let modules =
        CratePaths(sources.iter().map(|(file, source)| (module(file), outside_tests(source))).collect());
    let mut imports = ImportGraph::default();
    for (file, _) in sources {
        let user = module(file);
        for UsedPath { path, .. } in &modules.0[&user] {
            if let Some(used) = modules.resolve(user.clone(), path, &user) {
                imports.add(&user, &used, format!("{} uses {path}", file.display()));
            }
        }
    }
    imports
}

/// The import graph of the JavaScript files. JSDoc type imports are comments, and are ignored.
fn script_imports(sources: &[(PathBuf, String)]) -> ImportGraph {
    let mut imports = ImportGraph::default();
    for (file, source) in sources {
        let is_code = |line: &&str| !["//", "/*", "*"].iter().any(|mark| line.trim_start().starts_with(mark));
        for line in source.lines().filter(is_code) {
            let openings = ["from \".", "import \".", "import(\"."];
            let Some((_, rest)) = openings.iter().find_map(|opening| line.split_once(opening)) else {
                continue;
            };
            let path = format!(".{}", rest.split('"').next().unwrap());
            let mut used = file.parent().unwrap().to_owned();
            for step in path.split('/').filter(|&step| step != ".") {
                match step {
                    ".." => assert!(used.pop(), "{path} leaves the source"),
                    _ => used.push(step),
                }
            }
            imports.add(
                &path_components(file),
                &path_components(&used),
                format!("{} imports {path}", file.display()),
            );
        }
    }
    imports
}

fn sources(extension: &str) -> Vec<(PathBuf, String)> {
    let read =
        |file: PathBuf| (file.clone(), fs::read_to_string(Path::new(ROOT).join("src").join(file)).unwrap());
    files(extension).into_iter().map(read).collect()
}

fn fake_sources(files: &[(&str, &str)]) -> Vec<(PathBuf, String)> {
    files.iter().map(|&(file, source)| (file.into(), source.to_owned())).collect()
}

#[test]
fn rust_siblings_have_no_import_cycles() {
    let imports = rust_imports(&sources("rs"));
    assert!(imports.0.len() > 50, "the imports were not read");
    assert!(imports.cycles().is_empty(), "each paragraph is a cycle:\n\n{}", imports.report());
}

#[test]
fn javascript_modules_have_no_import_cycles() {
    let imports = script_imports(&sources("js"));
    assert!(imports.0.len() > 10, "the imports were not read");
    assert!(imports.cycles().is_empty(), "each paragraph is a cycle:\n\n{}", imports.report());
}

#[test]
fn a_rust_cycle_is_found_through_any_form_of_import() {
    let report = |last: &str| {
        let files = [
            ("lib.rs", "mod game; use game::Turn as Move;"),
            ("game/mod.rs", "pub use self::turn::{Turn, Clock as Timer}; use turn::Phase; pub struct Own;"),
            ("game/turn.rs", "use super::chat::Chat;"),
            ("game/chat/mod.rs", "pub use self::line::Chat;"),
            ("game/chat/line.rs", "fn say() { crate::game::offers::make() }"),
            ("game/offers.rs", last),
        ];
        rust_imports(&fake_sources(&files)).report()
    };
    let cycle = "game/chat/line.rs uses crate::game::offers::make\n\
                  game/offers.rs uses super::Turn\n\
                  game/turn.rs uses super::chat::Chat";
    assert_eq!(report("use super::{Own, Turn};"), cycle);
    let closing = [
        "use super::turn::Turn as Other;",
        "use super::turn::*;",
        "use super::Timer;",
        "use super::Phase;",
        "use crate::Move;",
        "use crate::game::{self as all}; type Time = all::Timer;",
    ];
    for source in closing {
        assert_eq!(report(source).lines().count(), 3, "{source}");
    }
    let harmless =
        ["use super::Own;", "use other::turn;", "/// [`super::Turn`]\nmod tests { use crate::Move; }"];
    for source in harmless {
        assert_eq!(report(source), "", "{source}");
    }
}

#[test]
fn a_javascript_cycle_is_found() {
    let report = |screen: &str| {
        let router = "import {\n  show,\n} from \"./screens/game.js\";";
        script_imports(&fake_sources(&[("router.js", router), ("screens/lobby.js", screen)])).report()
    };
    let cycle = "router.js imports ./screens/game.js\nscreens/lobby.js imports ../router.js";
    assert_eq!(report("await import(\"../router.js\");"), cycle);
    assert_eq!(report("/** @import { Route } from \"../router.js\" */"), "");
}
