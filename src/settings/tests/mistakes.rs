//! A config that cannot be used is refused with its place, its cause and the remedy.

use super::{Machine, Role, SECRET};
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
        let complaint = Machine::with_config(text).complaint();
        assert!(complaint.starts_with("/work/trapchess.toml: "), "{complaint}");
        assert!(complaint.contains(expected), "{text}: {complaint}");
    }
}

#[test]
fn a_mistake_in_a_variable_names_the_variable() {
    let complaint = |name, value| Machine::with_config("difficulty = 3").variable(name, value).complaint();
    assert!(complaint("TRAPCHESS_DIFFICULTY", "hard").starts_with("TRAPCHESS_DIFFICULTY: `difficulty`: "));
    assert!(
        complaint("TRAPCHESS_CHALLENGES__MAX_GAMES", "0").starts_with("TRAPCHESS_CHALLENGES__MAX_GAMES: ")
    );
    assert!(complaint("TRAPCHESS_LICHESS_URL", "x").ends_with("TRAPCHESS_LICHESS__URL"));
    assert!(complaint("TRAPCHESS_LOG", "debug").starts_with("TRAPCHESS_LOG: `log`: expected a table"));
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
        let machine = Machine::new().variable(&name, "tcp://10.0.0.1:8642");
        assert_eq!(machine.meaning(Role::Server), Machine::new().meaning(Role::Server), "{name}");
        assert!(machine.environment.ignored_variables_warning().unwrap().ends_with(&name));
    }
    let ours = Machine::new().variable("TRAPCHESS_DIFFICULTY", "3").variable("TRAPCHESS_BIN", "trapchess");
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
        let complaint = Machine::new().variable(&name, "1").complaint();
        assert!(complaint.starts_with(&name) && complaint.contains("unknown key"), "{complaint}");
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
            let complaint = Machine::with_config(place.replace("TOKEN", token)).complaint();
            assert!(!complaint.to_lowercase().contains(&random_part[..8].to_lowercase()), "{complaint}");
        }
    }
    assert!(Machine::with_config(format!("lichess.url = \"{SECRET}\"")).complaint().contains("like a token"));
    assert!(Machine::with_config("token = \"x\"").complaint().contains("LICHESS_BOT_TOKEN"));
}

#[test]
fn a_file_that_is_no_config_is_refused() {
    assert!(Machine::with_config(vec![b'#'; 300_000]).complaint().contains("larger than 256 KiB"));
    assert!(Machine::with_config(b"SQLite format 3\0").complaint().contains("not UTF-8 text"));
    assert!(Machine::with_config(format!("a = {}", "[".repeat(100_000))).complaint().contains("line 1"));
    let deep = Machine::new().variable(&format!("TRAPCHESS_SERVE__{}", "A__".repeat(30_000)), "1");
    assert!(deep.complaint().contains("unknown key"));
}

#[test]
fn a_damaged_sample_is_read_or_refused_in_one_line() {
    let mut dice = fastrand::Rng::with_seed(8);
    let whole: String = sample::entries().map(|(key, value)| format!("{key} = {value}\n")).collect();
    let debris = ["\"", "[", "]", "=", ".", "-", "\n", "99999999999999999999", "1e999", "é", "{", "\\", "0"];
    let mut refused = 0;
    for _ in 0..300 {
        let mut text = whole.clone();
        let place = text.floor_char_boundary(dice.usize(..text.len()));
        text.insert_str(place, debris[dice.usize(..debris.len())]);
        if let Err(error) = Machine::with_config(&text).load(Role::Bot) {
            assert_eq!(error.to_string().lines().count(), 1, "{error}");
            refused += 1;
        }
    }
    assert!((100..300).contains(&refused), "{refused} of 300 were refused");
}
