//! Detects an API token or a webhook's URL that the user pasted in the wrong place, so that error messages can
//! hide it.

const LICHESS_PREFIXES: [&str; 2] = ["lip_", "lio_"];
const MIN_TOKEN_LENGTH: usize = 16;

/// Hides every word that could be a token, and every URL's password, in a message that quotes the user's text.
pub fn redact(message: &str) -> String {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut redacted = String::new();
    let message: String = message.split_inclusive(char::is_whitespace).map(without_credentials).collect();
    for piece in message.split_inclusive(|c| !in_word(c)) {
        let word = piece.trim_end_matches(|c| !in_word(c));
        redacted.push_str(if resembles_a_token(word) { "<hidden>" } else { word });
        redacted.push_str(&piece[word.len()..]);
    }
    redacted
}

/// Hides the path of every URL in a message, since that is the secret part of a webhook's URL.
pub(super) fn hide_url_paths(message: &str) -> String {
    let ends_url = |c: char| c.is_whitespace() || matches!(c, '"' | '`');
    let hide = |piece: &str| {
        let word = piece.trim_end_matches(ends_url);
        let host_start = word.find("://")? + "://".len();
        let path_start = host_start + word[host_start..].find(['/', '?'])? + 1;
        (path_start < word.len()).then(|| format!("{}<hidden>{}", &word[..path_start], &piece[word.len()..]))
    };
    message.split_inclusive(ends_url).map(|piece| hide(piece).unwrap_or_else(|| piece.to_owned())).collect()
}

fn without_credentials(word: &str) -> String {
    let parts = word.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)));
    parts.map_or_else(|| word.to_owned(), |(scheme, host)| format!("{scheme}://<hidden>@{host}"))
}

/// Whether `word` could be a token: it has a Lichess prefix or a long random-looking run of letters and
/// digits. Config keys, in contrast, are short words joined by underscores.
pub(super) fn resembles_a_token(word: &str) -> bool {
    // Digits followed by lower-case letters, such as a number with a unit, do not count as a token at any
    // length.
    let is_plain = |run: &str| run.bytes().skip_while(u8::is_ascii_digit).all(|b| b.is_ascii_lowercase());
    let is_random = |run: &str| run.len() >= MIN_TOKEN_LENGTH && !is_plain(run);
    word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && (LICHESS_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) || word.split('_').any(is_random))
}

/// Whether `word` is almost certainly a Lichess token. Stricter than [`resembles_a_token`].
pub fn is_lichess_token(word: &str) -> bool {
    let rest = LICHESS_PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix));
    rest.is_some_and(|rest| rest.len() >= MIN_TOKEN_LENGTH && rest.bytes().all(|b| b.is_ascii_alphanumeric()))
}
