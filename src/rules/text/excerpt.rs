//! Quoting input in a message.

const LONGEST: usize = 24;

/// The start of a text, short enough to quote in an error.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
