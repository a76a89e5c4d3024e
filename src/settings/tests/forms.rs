//! Different spellings and encodings of a config give the same settings as its canonical form.

use std::time::Duration;

use super::{FakeMachine, Role, utf16};
use crate::rules::Rules;

const CANONICAL: &str = r#"difficulty = "club"
rules = "original"
[lichess]
url = "https://example.org"
[challenges]
max_games = 9
bots = true
block = ["ann", "bob"]
[clock]
abort_after = "2m"
[log]
format = "json"
"#;

fn assert_same_as_canonical(machine: &FakeMachine, form: &str) {
    assert_eq!(
        machine.settings_text(Role::Bot),
        FakeMachine::with_config(CANONICAL).settings_text(Role::Bot),
        "{form}"
    );
}

#[test]
fn the_clean_form_is_read() {
    let settings = FakeMachine::with_config(CANONICAL).settings();
    assert_eq!(settings.difficulty, "11".parse().unwrap());
    assert_eq!(settings.rules, Rules::Original);
    assert_eq!(settings.lichess.url.to_string(), "https://example.org");
    assert_eq!((settings.challenges.max_games, settings.challenges.bots), (9, true));
    assert_eq!(settings.challenges.block.len(), 2);
    assert_eq!(settings.clock.abort_after, Duration::from_secs(120));
}

#[test]
fn an_empty_file_means_the_defaults() {
    assert_eq!(
        FakeMachine::with_config("").settings_text(Role::Bot),
        FakeMachine::new().settings_text(Role::Bot)
    );
}

#[test]
fn how_the_file_was_saved_does_not_matter() {
    let forms = [
        ("byte order mark", format!("\u{feff}{CANONICAL}").into_bytes()),
        ("CRLF", CANONICAL.replace('\n', "\r\n").into_bytes()),
        ("CR", CANONICAL.replace('\n', "\r").into_bytes()),
        ("trailing spaces", CANONICAL.replace('\n', " \t\n").into_bytes()),
        ("no-break spaces", CANONICAL.replace(" = ", "\u{a0}=\u{a0}").into_bytes()),
        ("no last line end", CANONICAL.trim_end().as_bytes().to_vec()),
        ("UTF-16", utf16(CANONICAL)),
        (
            "big-endian UTF-16",
            format!("\u{feff}{CANONICAL}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ),
    ];
    for (form, bytes) in forms {
        assert_same_as_canonical(&FakeMachine::with_config(bytes), form);
    }
}

#[test]
fn how_keys_and_values_are_spelled_does_not_matter() {
    let spellings = [
        ("difficulty", "Difficulty"),
        ("\"club\"", "\" CLUB \""),
        ("\"club\"", "\"medium\""),
        ("\"club\"", "11"),
        ("\"club\"", "\"11\""),
        ("\"original\"", "'Original'"),
        ("[lichess]", "[Lichess]"),
        ("https://example.org", "https://example.org/"),
        ("https://example.org", "Example.ORG"),
        ("max_games = 9", "MAX-GAMES = \"9\""),
        ("true", "\"Yes\""),
        ("true", "True"),
        ("true", "TRUE # for now"),
        ("[\"ann\", \"bob\"]", "\"Ann, Bob\""),
        ("\"2m\"", "120"),
        ("\"2m\"", "\"2 Minutes\""),
        ("\"json\"", "\"JSON\""),
    ];
    for (clean, spelled) in spellings {
        assert_same_as_canonical(&FakeMachine::with_config(CANONICAL.replace(clean, spelled)), spelled);
    }
    assert_same_as_canonical(&FakeMachine::with_config(CANONICAL.to_uppercase()), "all in capitals");
}

#[test]
fn variables_say_the_same_and_override_the_file() {
    let machine = FakeMachine::with_config("difficulty = 1\n[challenges]\nmax_games = 2\nbots = true\n")
        .variable("TRAPCHESS_DIFFICULTY", "club")
        .variable("TRAPCHESS_RULES", "original")
        .variable("TRAPCHESS_LICHESS__URL", "example.org")
        .variable("TRAPCHESS_CHALLENGES__MAX_GAMES", "9")
        .variable("TRAPCHESS_CHALLENGES__BLOCK", "ann,bob")
        .variable("TRAPCHESS_CLOCK__ABORT_AFTER", "2m")
        .variable("TRAPCHESS_LOG__FORMAT", "json")
        .variable("TRAPCHESS_STATUS__LISTEN", "")
        .variable("TRAPCHESS_BIN", "/usr/bin/trapchess");
    assert_same_as_canonical(&machine, "variables");

    let nested = FakeMachine::new().variable("TRAPCHESS_SERVE__LIMITS__GAMES_PER_GUEST", "7").settings();
    assert_eq!(nested.serve.limits.games_per_guest.get(), 7);
}

#[test]
fn the_servers_defaults_yield_to_the_file() {
    let challenges = |text| FakeMachine::with_config(text).load(Role::Server).unwrap().challenges;
    assert_eq!((challenges("").max_games, challenges("").bots), (64, true));
    let set = challenges("[challenges]\nmax_games = 4");
    assert_eq!((set.max_games, set.bots), (4, true));
}

#[test]
fn the_server_ignores_a_bad_lichess_table() {
    let machine = FakeMachine::with_config("[lichess]\nurl = \"ftp://example.org\"");
    assert!(machine.load(Role::Server).is_ok());
    assert!(machine.load(Role::Bot).is_err());
}

#[test]
fn every_key_reads_a_length_of_time_in_the_same_way() {
    for text in ["\"10m\"", "\"10M\"", "\" 10 Minutes \"", "600"] {
        let config = format!("serve.limits.guest_absence = {text}\nshutdown.drain = {text}");
        let settings = FakeMachine::with_config(config).settings();
        let ten_minutes = std::time::Duration::from_secs(600);
        assert_eq!(settings.serve.limits.guest_absence, Some(ten_minutes), "{text}");
        assert_eq!(settings.shutdown.drain, ten_minutes, "{text}");
    }
}
