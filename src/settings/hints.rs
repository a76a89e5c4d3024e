//! Suggests a fix for an unknown config key.

use super::sample;

/// The hint for the unknown key `name`, found in a table whose valid keys are `known`.
pub(super) fn for_unknown_key(name: &str, known: &[&str]) -> String {
    let homes: Vec<String> = sample::entries().filter_map(|(key, _)| correct_location(name, &key)).collect();
    if name.ends_with("token") {
        "a token does not go here: put it in LICHESS_BOT_TOKEN, or in the file that `lichess.token_file` names".into()
    } else if !homes.is_empty() {
        format!("it belongs {}", homes.join(" or "))
    } else if let Some(near) = nearest(name, known) {
        format!("did you mean `{near}`?")
    } else {
        format!("the keys here are {}", known.join(", "))
    }
}

/// If `name` is the valid dotted key `key` written in the wrong place, says where it belongs.
fn correct_location(name: &str, key: &str) -> Option<String> {
    match key.rsplit_once('.') {
        Some((table, last)) if last == name => Some(format!("under [{table}]")),
        Some(_) if key.replace('.', "_") == name => {
            Some(format!("in `{key}`, whose variable is TRAPCHESS_{}", key.to_uppercase().replace('.', "__")))
        }
        None if key == name => Some("at the top of the file, above the first [table]".into()),
        _ => None,
    }
}

/// The word in `known` that `word` is most likely a misspelling of, if any is similar enough.
pub(super) fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    const MIN_SIMILARITY: f64 = 0.85;
    let scored = known.iter().map(|candidate| (strsim::jaro_winkler(word, candidate), *candidate));
    scored
        .filter(|(score, _)| *score >= MIN_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}
