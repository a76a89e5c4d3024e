//! The error for an invalid config gives the location, the cause and the fix.

use super::{FakeMachine, Role, SECRET};
use crate::settings::sample;

#[test]
fn a_mistake_is_named_with_its_remedy() {
    let mistakes = [
        ("dificulty = 3", "`dificulty`: unknown key; did you mean `difficulty`?"),
        ("[challenge]\nbots = true", "`challenge`: unknown key; did you mean `challenges`?"),
        ("[engine]\nspeed = 1", "`engine.speed`: unknown key; the keys here are threads, hash_mb, ponder"),
        ("[log]\ndifficulty = 3", "`log.difficulty`: unknown key; it belongs at the top of the file"),
        ("max_games = 3", "`max_games`: unknown key; it belongs under [challenges]"),
        ("rules = \"orthodox\"", "`rules`: expected one of final, original, found `orthodox`"),
        ("[log]\nformat = \"xml\"", "`log.format`: expected one of auto, text, json, found `xml`"),
        ("[engine]\nthreads = 2.6", "`engine.threads`: expected a whole number"),
        ("[engine]\nthreads = true", "`engine.threads`: expected a whole number"),
        ("[engine]\nhash_mb = 0", "from 1 to"),
        ("[engine]\nponder = 7", "`engine.ponder`: expected true or false, found `7`"),
        ("engine = 2", "`engine`: expected a table with the keys threads"),
        ("difficulty = 21", "adaptive"),
        ("difficulty = 1500", "levels are not ratings"),
        ("challenges.max_level = \"1800 elo\"", "levels are not ratings"),
        ("difficulty = 2.5", "`difficulty`"),
        ("[challenges]\nmax_games = 0", "`challenges.max_games`: must be from 1 to"),
        ("[serve.limits]\ngames_per_guest = -1", "`serve.limits.games_per_guest`: expected a whole number"),
        ("rules = \"final\"\nRules = \"original\"", "`rules` is given twice"),
        ("\ndifficulty = casual", "line 2, column 14"),
        ("difficulty = “casual”", "straight quotes"),
        (r#"state_dir = "C:\Users\me""#, "backslash in single quotes"),
        (r#"state_dir = "C:\games""#, "backslash in single quotes"),
        ("[engine]\nhash_mb = 1000000000000000000", "1000000000000000000 is out of range"),
    ];
    for (text, expected) in mistakes {
        let error_text = FakeMachine::with_config(text).error_text();
        assert!(error_text.starts_with("/work/trapchess.toml: "), "{error_text}");
        assert!(error_text.contains(expected), "{text}: {error_text}");
    }
}

#[test]
fn a_mistake_in_a_variable_names_the_variable() {
    let error_text =
        |name, value| FakeMachine::with_config("difficulty = 3").variable(name, value).error_text();
    assert!(error_text("TRAPCHESS_DIFFICULTY", "tough").starts_with("TRAPCHESS_DIFFICULTY: `difficulty`: "));
    assert!(
        error_text("TRAPCHESS_CHALLENGES__MAX_GAMES", "0").starts_with("TRAPCHESS_CHALLENGES__MAX_GAMES: ")
    );
    assert!(error_text("TRAPCHESS_LICHESS_URL", "x").ends_with("TRAPCHESS_LICHESS__URL"));
    assert!(error_text("TRAPCHESS_LOG", "debug").starts_with("TRAPCHESS_LOG: `log`: expected a table"));
}

#[test]
fn a_variable_of_other_software_is_ignored_with_a_warning() {
    let of_services =
        ["", "SERVE_", "STATUS_", "LICHESS_", "BOT_", "STATE_", "RULES_"].into_iter().flat_map(|service| {
            [
                "PORT",
                "SERVICE_HOST",
                "SERVICE_PORT",
                "SERVICE_PORT_HTTP",
                "PORT_8642_TCP",
                "PORT_8642_TCP_ADDR",
            ]
            .map(|suffix| format!("{service}{suffix}"))
        });
    let others = ["VERSION", "IMAGE", "NAME", "HOME", "PAGE", "ENV_PATH", "DEPLOY_TOKEN", "CI__RUNNER"];
    for name in of_services.chain(others.map(String::from)).map(|name| format!("TRAPCHESS_{name}")) {
        let machine = FakeMachine::new().variable(&name, "tcp://10.0.0.1:8642");
        assert_eq!(
            machine.settings_text(Role::Server),
            FakeMachine::new().settings_text(Role::Server),
            "{name}"
        );
        assert!(machine.environment.ignored_variables_warning().unwrap().ends_with(&name));
    }
    let ours =
        FakeMachine::new().variable("TRAPCHESS_DIFFICULTY", "3").variable("TRAPCHESS_BIN", "trapchess");
    assert_eq!(ours.environment.ignored_variables_warning(), None);
}

#[test]
fn a_variable_that_nearly_names_a_key_is_an_error() {
    for name in [
        "DIFICULTY",
        "DIFFICULTY_LEVEL",
        "RULE",
        "STATEDIR",
        "STATE_DIRECTORY",
        "MAX_GAMES",
        "MAX_GMAES",
        "CHALLENGE__MAX_GAMES",
        "CHALLENGES_MAX_GAMES",
        "SERVE_LISTEN",
        "SERVE__PORT",
        "SERVE_LIMITS_GAMES_PER_GUEST",
        "ENGINE__SPEED",
        "TOKEN",
    ] {
        let name = format!("TRAPCHESS_{name}");
        let error_text = FakeMachine::new().variable(&name, "1").error_text();
        assert!(error_text.starts_with(&name) && error_text.contains("unknown key"), "{error_text}");
    }
}

#[test]
fn a_token_in_the_wrong_place_is_never_repeated() {
    let places = [
        "TOKEN",
        "TOKEN = 1",
        "[TOKEN]",
        "token = TOKEN",
        "token = \"TOKEN",
        "token = \"TOKEN\"",
        "difficulty = \"TOKEN\"",
        "rules = \"Bearer TOKEN\"",
        "[lichess]\ntoken = \"TOKEN\"",
        "[lichess]\ntoken_file = \"TOKEN\"",
        "[lichess]\nurl = \"https://me:TOKEN@example.org\"",
        "[engine]\nthreads = \"TOKEN\"",
        "TOKEN = 1\nTOKEN = 2",
    ];
    let random_part = SECRET.strip_prefix("lip_").unwrap();
    for token in [SECRET, random_part] {
        for place in places {
            let error_text = FakeMachine::with_config(place.replace("TOKEN", token)).error_text();
            assert!(!error_text.to_lowercase().contains(&random_part[..8].to_lowercase()), "{error_text}");
        }
    }
    assert!(
        FakeMachine::with_config(format!("lichess.url = \"{SECRET}\"")).error_text().contains("like a token")
    );
    assert!(FakeMachine::with_config("token = \"x\"").error_text().contains("LICHESS_BOT_TOKEN"));
}

#[test]
fn a_file_that_is_no_config_is_refused() {
    assert!(FakeMachine::with_config(vec![b'#'; 300_000]).error_text().contains("larger than 256 KiB"));
    assert!(FakeMachine::with_config(b"SQLite format 3\0").error_text().contains("not UTF-8 text"));
    assert!(FakeMachine::with_config(b"# Zo\xeb").error_text().contains("not UTF-8 text"));
    assert!(FakeMachine::with_config(b"\xff\xfe#\0#").error_text().contains("not UTF-8 text"));
    assert!(FakeMachine::with_config(format!("a = {}", "[".repeat(100_000))).error_text().contains("line 1"));
    let deep = FakeMachine::new().variable(&format!("TRAPCHESS_SERVE__{}", "A__".repeat(30_000)), "1");
    assert!(deep.error_text().contains("unknown key"));
}

#[test]
fn a_damaged_sample_is_read_or_refused_in_one_line() {
    let mut rng = fastrand::Rng::with_seed(8);
    let whole: String = sample::entries().map(|(key, value)| format!("{key} = {value}\n")).collect();
    let junk = ["\"", "[", "]", "=", ".", "-", "\n", "99999999999999999999", "1e999", "é", "{", "\\", "0"];
    let mut refused = 0;
    for _ in 0..300 {
        let mut text = whole.clone();
        let place = text.floor_char_boundary(rng.usize(..text.len()));
        text.insert_str(place, junk[rng.usize(..junk.len())]);
        if let Err(error) = FakeMachine::with_config(&text).load(Role::Bot) {
            assert_eq!(error.to_string().lines().count(), 1, "{error}");
            refused += 1;
        }
    }
    assert!((100..300).contains(&refused), "{refused} of 300 were refused");
}
