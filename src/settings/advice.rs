//! Guesses what somebody meant by a key that does not exist.

use super::sample;

/// The remedy for the key `name` in a table that has the keys `known`.
pub(super) fn for_unknown_key(name: &str, known: &[&str]) -> String {
    let homes: Vec<String> = sample::entries().filter_map(|(key, _)| home_of(name, &key)).collect();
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

/// Where `name` must stand to be the dotted key `key`.
fn home_of(name: &str, key: &str) -> Option<String> {
    match key.rsplit_once('.') {
        Some((table, last)) if last == name => Some(format!("under [{table}]")),
        Some(_) if key.replace('.', "_") == name => {
            Some(format!("in `{key}`, whose variable is TRAPCHESS_{}", key.to_uppercase().replace('.', "__")))
        }
        None if key == name => Some("at the top of the file, above the first [table]".into()),
        _ => None,
    }
}

/// The known word that `word` is most likely a slip for.
pub(super) fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    const ALIKE: f64 = 0.85;
    let scored = known.iter().map(|candidate| (strsim::jaro_winkler(word, candidate), *candidate));
    scored.filter(|(score, _)| *score >= ALIKE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word)
}
