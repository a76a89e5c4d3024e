//! The operator's own greeting and goodbye: filling in their placeholders, and checking them.

use crate::engine::Level;
use crate::wire::CHAT_LIMIT;

/// Names in a greeting are cut to this many characters.
pub const NAME_LIMIT: usize = 30;

/// A name without any character that could form a link or a placeholder.
pub fn plain_name(name: &str) -> String {
    let allowed = |letter: &char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | ' ');
    name.chars().filter(allowed).take(NAME_LIMIT).collect()
}

/// Fills in the placeholders of a template. The names must be [plain](plain_name).
pub fn fill(template: &str, opponent: &str, me: &str, level: Level) -> String {
    template
        .replace("{opponent}", opponent)
        .replace("{me}", me)
        .replace("{level}", &level.number().to_string())
}

/// Checks that the server will accept an operator's template, whatever is filled in. An error is the rest of a
/// sentence that begins with the setting's key.
pub fn check_template(template: &str) -> Result<(), String> {
    let name = "x".repeat(NAME_LIMIT);
    let line = fill(template, &name, &name, Level::MAX);
    let length = line.chars().count();
    if length > CHAT_LIMIT {
        let counting = if line == template { "" } else { " with the longest names filled in" };
        Err(format!("is {length} characters long{counting}; shorten it to the chat's limit of {CHAT_LIMIT}"))
    } else if has_link(&line) {
        Err("looks like it has a link, and servers drop such lines from bots; remove it".to_owned())
    } else if line.contains(['{', '}']) {
        Err("has an unknown placeholder; use {opponent}, {me} or {level}".to_owned())
    } else if line.contains(char::is_control) {
        Err("must be a single line".to_owned())
    } else {
        Ok(())
    }
}

/// Whether a line may contain a link: `://`, or a full stop between a word and two more letters. False alarms
/// are accepted.
pub fn has_link(line: &str) -> bool {
    let is_domain = |text: &[u8]| {
        text[0].is_ascii_alphanumeric() && text[1] == b'.' && text[2..].iter().all(u8::is_ascii_alphabetic)
    };
    line.contains("://") || line.as_bytes().windows(4).any(is_domain)
}
