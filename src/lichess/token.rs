//! An access token that cannot be printed by accident.

use std::str::FromStr;

use secrecy::{ExposeSecret, SecretString};

const LENGTH_LIMIT: usize = 4096;

/// An API token. It has no `Display`, and its `Debug` output hides the secret.
#[derive(Clone, Debug)]
pub struct Token(SecretString);

/// Why some text is not a token. No variant holds the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidToken {
    #[error("it is empty")]
    Empty,
    #[error("it is longer than {LENGTH_LIMIT} characters")]
    TooLong,
    #[error("it has several words or lines")]
    SeveralWords,
    #[error("it has characters that no token has")]
    Characters,
}

impl Token {
    pub(super) fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    #[cfg(test)]
    pub fn is(&self, text: &str) -> bool {
        self.expose() == text
    }

    /// Makes untrusted text safe to log: one short line, with the token redacted and control characters
    /// escaped.
    pub(super) fn redact(&self, text: &str) -> String {
        const LIMIT: usize = 200;
        // Also redact a token that is split across lines.
        let joined: String = text.chars().filter(|c| !c.is_control()).collect();
        let is_broken = joined.matches(self.expose()).count() > text.matches(self.expose()).count();
        let text = if is_broken { &joined } else { text }.trim().replace(self.expose(), "[token]");
        let escape = |c: char| if c.is_control() { c.escape_default().collect() } else { vec![c] };
        text.chars().flat_map(escape).take(LIMIT).collect()
    }
}

impl FromStr for Token {
    type Err = InvalidToken;

    /// Reads a token as people paste it: a byte order mark, space, quotes and `Bearer` may surround it.
    fn from_str(text: &str) -> Result<Self, InvalidToken> {
        let padding = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '"' | '\'');
        let mut words = text.split(padding).filter(|word| !word.is_empty()).peekable();
        words.next_if(|word| word.eq_ignore_ascii_case("bearer"));
        let token = words.next().ok_or(InvalidToken::Empty)?;
        if token.len() > LENGTH_LIMIT {
            Err(InvalidToken::TooLong)
        } else if words.next().is_some() {
            Err(InvalidToken::SeveralWords)
        } else if !token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)) {
            Err(InvalidToken::Characters)
        } else {
            Ok(Self(token.into()))
        }
    }
}
