//! Lists the source files, and extracts the `a::b` paths that Rust source uses.

use std::mem::take;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The files with this extension that are not tests, relative to `src/`.
pub fn files(extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut folders = vec![PathBuf::new()];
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

/// A path with at least two segments, found in Rust source. `a::{b, c}` is expanded to `a::b` and `a::c`.
#[derive(Debug)]
pub struct UsedPath {
    pub path: String,
    /// The name under which a `use` declaration imports the path. `None` outside a `use`.
    pub imported_as: Option<String>,
    /// Whether the path is inside `mod tests { .. }`.
    pub in_tests: bool,
}

pub fn used_paths(source: &str) -> Vec<UsedPath> {
    let mut found = Vec::new();
    read(source.parse().unwrap(), ParseContext::default(), &mut found);
    found
}

#[derive(Clone, Copy, Default)]
struct ParseContext<'a> {
    prefix: &'a str,
    in_use: bool,
    in_tests: bool,
}

fn read(tokens: TokenStream, mut context: ParseContext<'_>, found: &mut Vec<UsedPath>) {
    let mut path = String::new();
    let finish =
        |path: &mut String, alias: Option<String>, context: ParseContext<'_>, found: &mut Vec<UsedPath>| {
            let whole = format!("{}{path}", context.prefix);
            if !take(path).is_empty() && whole.contains("::") {
                let last = || whole.trim_end_matches("::self").rsplit("::").next().map(str::to_owned);
                let imported_as = alias.or_else(last).filter(|_| context.in_use);
                found.push(UsedPath { path: whole, imported_as, in_tests: context.in_tests });
            }
        };
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(word) if word == "as" && context.in_use => {
                finish(&mut path, tokens.next().map(|alias| alias.to_string()), context, found);
            }
            TokenTree::Ident(word) => {
                if !path.ends_with("::") {
                    finish(&mut path, None, context, found);
                }
                context.in_use |= word == "use";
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
                    ParseContext { prefix: &format!("{}{}", context.prefix, take(&mut path)), ..context },
                    found,
                );
            }
            TokenTree::Group(group) => {
                let in_tests = context.in_tests || (path == "tests" && group.delimiter() == Delimiter::Brace);
                finish(&mut path, None, context, found);
                read(group.stream(), ParseContext { prefix: "", in_tests, ..context }, found);
            }
            other => {
                finish(&mut path, None, context, found);
                // A `;` ends the import. A `<` means that the keyword began a `use<..>` bound, which is not
                // an import.
                context.in_use &= !matches!(other, TokenTree::Punct(end) if ";<".contains(end.as_char()));
            }
        }
    }
    finish(&mut path, None, context, found);
}
