//! The files and subfolders of one folder do not import each other in a circle, in Rust or on the page.
//!
//! A subfolder counts as one, with all that is in it. A folder's `mod.rs` is no sibling, but a name
//! that it imports or re-exports belongs to the file that it comes from.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::source::{Mention, ROOT, files, mentions};

/// A module, or a file without its extension, as the steps to it from `src/`.
type Module = Vec<String>;

/// For each file or folder, the siblings that it imports, each with an import that shows it.
#[derive(Default)]
struct Imports(BTreeMap<Module, BTreeMap<Module, String>>);

impl Imports {
    fn add(&mut self, from: &[String], to: &[String], evidence: String) {
        if let Some(fork) = from.iter().zip(to).position(|(from, to)| from != to) {
            self.0.entry(from[..=fork].to_vec()).or_default().entry(to[..=fork].to_vec()).or_insert(evidence);
        }
    }

    /// The shortest circle through each sibling that is on one, as the imports that close it.
    fn circles(&self) -> BTreeSet<BTreeSet<&str>> {
        self.0.keys().filter_map(|start| self.circle_through(start)).collect()
    }

    fn circle_through(&self, start: &Module) -> Option<BTreeSet<&str>> {
        let (mut seen, mut ways) = (BTreeSet::new(), VecDeque::from([(start, BTreeSet::new())]));
        while let Some((here, way)) = ways.pop_front() {
            for (next, evidence) in
                self.0.get(here).into_iter().flatten().filter(|&(next, _)| seen.insert(next))
            {
                let way = way.iter().copied().chain([&**evidence]).collect();
                if next == start {
                    return Some(way);
                }
                ways.push_back((next, way));
            }
        }
        None
    }

    fn report(&self) -> String {
        self.circles()
            .into_iter()
            .map(|circle| Vec::from_iter(circle).join("\n"))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

fn steps(file: &Path) -> Module {
    file.with_extension("").iter().map(|step| step.to_str().unwrap().to_owned()).collect()
}

/// What each Rust module mentions outside its tests.
struct Crate(BTreeMap<Module, Vec<Mention>>);

impl Crate {
    /// The module that `path` leads to from `here`, or `None` outside the crate. Imported names are
    /// followed only in the modules around `user`: what a sibling re-exports is taken from that sibling.
    fn resolve(&self, mut here: Module, path: &str, user: &[String]) -> Option<Module> {
        for (index, step) in path.split("::").enumerate() {
            let child = [&here[..], &[step.to_owned()]].concat();
            let is_import = |mention: &&Mention| {
                // `use anyhow::anyhow` would lead to itself.
                mention.imported_as.as_deref() == Some(step) && mention.path.split("::").next() != Some(step)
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

fn rust_imports(sources: &[(PathBuf, String)]) -> Imports {
    let module = |file: &Path| {
        let mut module = steps(file);
        module.pop_if(|last| last == "mod" || file == Path::new("lib.rs"));
        module
    };
    let outside_tests = |source| mentions(source).into_iter().filter(|mention| !mention.in_tests).collect();
    let modules = Crate(sources.iter().map(|(file, source)| (module(file), outside_tests(source))).collect());
    let mut imports = Imports::default();
    for (file, _) in sources {
        let user = module(file);
        for Mention { path, .. } in &modules.0[&user] {
            if let Some(used) = modules.resolve(user.clone(), path, &user) {
                imports.add(&user, &used, format!("{} uses {path}", file.display()));
            }
        }
    }
    imports
}

/// JSDoc's imports of types are comments, and do not count.
fn script_imports(sources: &[(PathBuf, String)]) -> Imports {
    let mut imports = Imports::default();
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
            imports.add(&steps(file), &steps(&used), format!("{} imports {path}", file.display()));
        }
    }
    imports
}

fn sources(extension: &str) -> Vec<(PathBuf, String)> {
    let read =
        |file: PathBuf| (file.clone(), fs::read_to_string(Path::new(ROOT).join("src").join(file)).unwrap());
    files(extension).into_iter().map(read).collect()
}

fn made_up(files: &[(&str, &str)]) -> Vec<(PathBuf, String)> {
    files.iter().map(|&(file, source)| (file.into(), source.to_owned())).collect()
}

#[test]
fn no_rust_siblings_import_each_other_in_a_circle() {
    let imports = rust_imports(&sources("rs"));
    assert!(imports.0.len() > 50, "the imports were not read");
    assert!(imports.circles().is_empty(), "each paragraph is a circle:\n\n{}", imports.report());
}

#[test]
fn no_modules_of_the_page_import_each_other_in_a_circle() {
    let imports = script_imports(&sources("js"));
    assert!(imports.0.len() > 10, "the imports were not read");
    assert!(imports.circles().is_empty(), "each paragraph is a circle:\n\n{}", imports.report());
}

#[test]
fn a_rust_circle_is_found_however_it_is_closed() {
    let report = |last: &str| {
        let files = [
            ("lib.rs", "mod game; use game::Turn as Move;"),
            ("game/mod.rs", "pub use self::turn::{Turn, Clock as Timer}; use turn::Phase; pub struct Own;"),
            ("game/turn.rs", "use super::chat::Chat;"),
            ("game/chat/mod.rs", "pub use self::line::Chat;"),
            ("game/chat/line.rs", "fn say() { crate::game::offers::make() }"),
            ("game/offers.rs", last),
        ];
        rust_imports(&made_up(&files)).report()
    };
    let circle = "game/chat/line.rs uses crate::game::offers::make\n\
                  game/offers.rs uses super::Turn\n\
                  game/turn.rs uses super::chat::Chat";
    assert_eq!(report("use super::{Own, Turn};"), circle);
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
fn a_circle_on_the_page_is_found() {
    let report = |screen: &str| {
        let router = "import {\n  show,\n} from \"./screens/game.js\";";
        script_imports(&made_up(&[("router.js", router), ("screens/lobby.js", screen)])).report()
    };
    let circle = "router.js imports ./screens/game.js\nscreens/lobby.js imports ../router.js";
    assert_eq!(report("await import(\"../router.js\");"), circle);
    assert_eq!(report("/** @import { Route } from \"../router.js\" */"), "");
}
