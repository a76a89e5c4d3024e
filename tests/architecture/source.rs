//! Finds the source files, and the paths that Rust source mentions.

use std::mem::take;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The files with this extension that are not tests, relative to `src/`.
pub fn files(extension: &str) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in Path::new(ROOT).join("src").join(&folder).read_dir().unwrap().map(Result::unwrap) {
            let path = folder.join(entry.file_name());
            if path.file_stem().unwrap() == "tests" {
                continue;
            } else if entry.path().is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|found| found == extension) {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}

/// A path of several segments. `a::{b, c}` is spelled out as `a::b` and `a::c`.
#[derive(Debug)]
pub struct Mention {
    pub path: String,
    /// The name that a `use` gives it.
    pub imported_as: Option<String>,
    /// Whether it is inside `mod tests { .. }`.
    pub in_tests: bool,
}

pub fn mentions(source: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    read(source.parse().unwrap(), Place::default(), &mut found);
    found
}

#[derive(Clone, Copy, Default)]
struct Place<'a> {
    prefix: &'a str,
    in_use: bool,
    in_tests: bool,
}

fn read(tokens: TokenStream, mut place: Place<'_>, found: &mut Vec<Mention>) {
    let mut path = String::new();
    let finish = |path: &mut String, alias: Option<String>, place: Place<'_>, found: &mut Vec<Mention>| {
        let whole = format!("{}{path}", place.prefix);
        if !take(path).is_empty() && whole.contains("::") {
            let last = || whole.trim_end_matches("::self").rsplit("::").next().map(str::to_owned);
            let imported_as = alias.or_else(last).filter(|_| place.in_use);
            found.push(Mention { path: whole, imported_as, in_tests: place.in_tests });
        }
    };
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(word) if word == "as" && place.in_use => {
                finish(&mut path, tokens.next().map(|alias| alias.to_string()), place, found);
            }
            TokenTree::Ident(word) => {
                if !path.ends_with("::") {
                    finish(&mut path, None, place, found);
                }
                place.in_use |= word == "use";
                path += &word.to_string();
            }
            TokenTree::Punct(colon)
                if colon.as_char() == ':' && (colon.spacing() == Spacing::Joint || path.ends_with(':')) =>
            {
                path.push(':');
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace && path.ends_with("::") => {
                read(
                    group.stream(),
                    Place { prefix: &format!("{}{}", place.prefix, take(&mut path)), ..place },
                    found,
                );
            }
            TokenTree::Group(group) => {
                let in_tests = place.in_tests || (path == "tests" && group.delimiter() == Delimiter::Brace);
                finish(&mut path, None, place, found);
                read(group.stream(), Place { prefix: "", in_tests, ..place }, found);
            }
            other => {
                finish(&mut path, None, place, found);
                // `use<..>` in a type is no import.
                place.in_use &= !matches!(other, TokenTree::Punct(end) if ";<".contains(end.as_char()));
            }
        }
    }
    finish(&mut path, None, place, found);
}
