//! Renders every message in every language.

use std::collections::BTreeSet;
use std::path::Path;

use fluent_bundle::resolver::ResolverError;
use fluent_bundle::resolver::errors::ReferenceKind;
use fluent_bundle::{FluentArgs, FluentError, FluentResource, FluentValue};

use super::template::{NAME_LIMIT, has_link};
use super::{Language, Phrases, packed};
use crate::wire::CHAT_LIMIT;

/// The ids of the messages that the code uses.
fn ids(language: Language) -> BTreeSet<&'static str> {
    let definitions =
        language.source().lines().filter(|line| line.starts_with(|c: char| c.is_ascii_lowercase()));
    definitions
        .filter_map(|line| Some(line.split_once(" =")?.0))
        .filter(|id| !id.starts_with("part-"))
        .collect()
}

/// The longest values of a variable, and one for each plural form and gender.
fn values(variable: &str, phrases: Phrases) -> Vec<FluentValue<'static>> {
    let words = |words: &[&'static str]| words.iter().map(|&word| word.into()).collect();
    let numbers = |numbers: &[u32]| numbers.iter().map(|&number| number.into()).collect();
    match variable {
        "lichess" | "takes" | "resigning" | "to-opponent" | "turned" | "first" | "stand-off" => {
            words(&["yes", "no"])
        }
        "piece" => words(&["pawn", "knight", "bishop", "rook", "queen"]),
        "other" => words(&["pawn", "knight", "bishop", "rook", "queen", "king"]),
        "square" | "other-square" | "to" => words(&["e4"]),
        "level" | "least" | "most" => numbers(&[0, 20]),
        "count" | "number" => numbers(&[0, 1, 2, 121, 122, 1440]),
        "wins" | "draws" | "losses" => numbers(&[1, 9991, 9992, 9999]),
        "pawns" => numbers(&[1, 199]),
        "tenths" => numbers(&[9]),
        "move" => words(&["199... Nb1xd2+"]),
        "reply" => words(&["199... Nbxd2+"]),
        "better" => words(&["Nb1xd2+"]),
        "rights" => words(&["KQkq"]),
        "opponent" => vec!["x".repeat(NAME_LIMIT).into()],
        "mine" | "theirs" => {
            vec![["Na1"; 7].into_iter().chain(["a2"; 8]).collect::<Vec<_>>().join(" ").into()]
        }
        "codes" => vec![Language::codes().into()],
        "commands" => {
            let [coach, chess] = ["help-coach", "help-chess"].map(|id| phrases.say(id));
            let all = format!(
                "!rules, !trapped, !why e4, {coach}, !level 5, !hint, !eval, !stats, !review, !lang, {chess}"
            );
            vec![all.into()]
        }
        _ => panic!("the code sets no variable ${variable}"),
    }
}

/// Every line that a message can become. Each variable that it turns out to need is given all of its values.
fn renderings(language: Language, id: &str, known: &[(String, FluentValue<'static>)]) -> Vec<String> {
    let (bundle, mut errors) = (language.bundle(), Vec::new());
    let variables: FluentArgs<'_> = known.iter().cloned().collect();
    let pattern = bundle.get_message(id).and_then(|message| message.value()).unwrap();
    let line = bundle.format_pattern(pattern, Some(&variables), &mut errors).into_owned();
    match errors.into_iter().next() {
        None => vec![line],
        Some(FluentError::ResolverError(ResolverError::Reference(ReferenceKind::Variable {
            id: variable,
        }))) => {
            let with = |value| renderings(language, id, &[known, &[(variable.clone(), value)]].concat());
            values(&variable, Phrases::new(language, true)).into_iter().flat_map(with).collect()
        }
        Some(error) => panic!("{id} in {language}: {error}"),
    }
}

#[test]
fn every_message_fits_a_line_in_every_language() {
    assert!(Language::all().count() >= 5);
    let mut faults = Vec::new();
    for language in Language::all() {
        assert!(FluentResource::try_new(language.source().to_owned()).is_ok(), "{language}");
        assert_eq!(ids(language), ids(Language::ENGLISH), "{language}");
        for id in ids(language) {
            let is_faulty = |line: &String| {
                let has_stray_marks =
                    line.contains(|c: char| c.is_control() || "{}\u{2068}\u{2069}".contains(c));
                line.is_empty() || line.chars().count() >= CHAT_LIMIT || has_link(line) || has_stray_marks
            };
            let faulty = renderings(language, id, &[]).into_iter().filter(is_faulty);
            let worst = faulty.max_by_key(|line| line.chars().count());
            faults.extend(worst.map(|line| format!("{language} {id} ({}): {line}", line.chars().count())));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_code_uses_every_message() {
    fn sources(folder: &Path) -> String {
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let read = |path: std::path::PathBuf| match path.extension() {
            _ if path.file_stem().is_some_and(|stem| stem == "tests") => String::new(),
            None => sources(&path),
            Some(extension) if extension == "rs" => std::fs::read_to_string(path).unwrap(),
            Some(_) => String::new(),
        };
        paths.map(read).collect()
    }
    let code = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bot"));
    let unused: Vec<_> =
        ids(Language::ENGLISH).into_iter().filter(|id| !code.contains(&format!("\"{id}\""))).collect();
    assert_eq!(unused, [""; 0]);
}

#[test]
fn plurals_and_genders_follow_the_language() {
    let wins = |code: &str, wins: u32| {
        let message = Phrases::new(code.parse().unwrap(), true).message("stats").with("level", 0);
        message.with("wins", wins).with("draws", 0).with("losses", 0).text()
    };
    for (code, count, words) in [
        ("en", 1, "1 win, 0 draws"),
        ("fr", 2, "2 victoires, 0 nulle "),
        ("ru", 21, "21 победа,"),
        ("ru", 3, "3 победы,"),
        ("ru", 11, "11 побед,"),
    ] {
        assert!(wins(code, count).contains(words), "{}", wins(code, count));
    }
    let spanish = Phrases::new("Español".parse().unwrap(), true);
    let trapped = |piece| spanish.message("verdict-no-move").with("piece", piece).with("square", "a1").text();
    assert!(trapped("rook").starts_with("La torre de a1 está atrapada:"));
    assert!(trapped("knight").starts_with("El caballo de a1 está atrapado:"));
}

#[test]
fn short_lines_are_joined_up_to_the_limit() {
    let lengths = |lengths: &[usize]| -> Vec<usize> {
        packed(lengths.iter().map(|&length| "é".repeat(length)))
            .iter()
            .map(|line| line.chars().count())
            .collect()
    };
    assert_eq!(lengths(&[70, 68, 70, 0, 69]), [139, 70, 69]);
}
