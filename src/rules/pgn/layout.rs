//! Formats PGN output. Text is escaped, so that it cannot break out of its tag or comment.

use std::fmt;

const LINE_WIDTH: usize = 79;

fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

/// Sets a tag, replacing any of that name.
pub fn set_tag(tags: &mut Vec<(String, String)>, name: &str, value: String) {
    let name: String = name.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').collect();
    match tags.iter_mut().find(|tag| tag.0.eq_ignore_ascii_case(&name)) {
        Some(tag) => tag.1 = value,
        None => tags.push((name, value)),
    }
}

/// PGN's Seven Tag Roster, with every value unknown.
pub fn seven_tag_roster() -> Vec<(String, String)> {
    let unknown = |name| match name {
        "Date" => "????.??.??",
        "Result" => "*",
        _ => "?",
    };
    let names = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];
    names.map(|name| (name.to_owned(), unknown(name).to_owned())).into()
}

pub fn comment(text: &str) -> String {
    format!("{{ {} }}", one_line(text).replace('{', "(").replace('}', ")"))
}

/// Writes a game's tags and move text. Lines wrap only between `words`, and the result from the `Result` tag
/// comes last.
pub fn write(f: &mut fmt::Formatter<'_>, tags: &[(String, String)], words: &[String]) -> fmt::Result {
    for (name, value) in tags {
        writeln!(f, "[{name} \"{}\"]", one_line(value).replace('\\', "\\\\").replace('"', "\\\""))?;
    }
    let result = tags.iter().find(|tag| tag.0 == "Result").map(|tag| tag.1.as_str());
    let result = result.filter(|result| ["1-0", "0-1", "1/2-1/2"].contains(result)).unwrap_or("*");
    let mut column = LINE_WIDTH;
    for word in words.iter().map(String::as_str).chain([result]) {
        let fits = column + 1 + word.len() <= LINE_WIDTH;
        column = if fits { column + 1 + word.len() } else { word.len() };
        write!(f, "{}{word}", if fits { ' ' } else { '\n' })?;
    }
    f.write_str("\n\n")
}
