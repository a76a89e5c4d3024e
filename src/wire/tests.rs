use std::fmt::Debug;
use std::time::Duration;
use std::{env, fs};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::samples::{EVENT_SAMPLES, SAMPLES, corrupt_line};
use super::{
    Account, Challenge, ChallengeList, Color, DeclineReason, Done, ErrorReply, Event, GameEvent, GameId,
    GameInfo, GameState, PastChatLine, Playing, Preferences, Speed, Status, TimeControl, TokenInfo, UserId,
    Variant,
};

/// Reads `T`, and checks that writing and reading it again changes nothing.
#[track_caller]
fn read<T: DeserializeOwned + Serialize + PartialEq + Debug>(text: &str) -> T {
    let value: T = serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in {text}"));
    assert_eq!(serde_json::from_value::<T>(json!(value)).unwrap(), value);
    value
}

fn sample<T: DeserializeOwned + Serialize + PartialEq + Debug>(index: usize) -> T {
    read(SAMPLES.lines().nth(index).unwrap())
}

#[test]
fn reads_challenges() {
    let Event::Challenge { challenge, .. } = sample(0) else { panic!() };
    let (limit, increment) = (Duration::from_secs(180), Duration::from_secs(2));
    assert_eq!(challenge.time_control, TimeControl::Clock { limit, increment });
    assert_eq!((challenge.variant, challenge.time_control.speed()), (Variant::FromPosition, Speed::Blitz));
    assert_eq!((challenge.trap_rules.as_deref(), challenge.trap_level), (Some("original"), Some(9)));
    assert!(challenge.dest_user.unwrap().is_bot() && challenge.rules == ["noAbort"]);

    let Event::ChallengeCanceled { challenge } = sample(1) else { panic!() };
    assert_eq!((challenge.challenger, challenge.variant), (None, Variant::Other));
    assert_eq!(challenge.time_control, TimeControl::Correspondence { days_per_turn: 3 });

    let Event::ChallengeDeclined { challenge } = sample(2) else { panic!() };
    assert_eq!(DeclineReason::from_key(&challenge.decline_reason_key.unwrap()), DeclineReason::TooFast);
}

#[test]
fn reads_games() {
    let Event::GameStart { game } = sample(3) else { panic!() };
    assert!(game.is_my_turn && game.seconds_left == Some(180) && !format!("{game:?}").contains("Priv"));
    let Event::GameFinish { game } = sample(4) else { panic!() };
    assert_eq!((game.status, game.opponent.id, game.opponent.ai), (Status::OutOfTime, None, Some(3)));

    let GameEvent::GameFull(full) = sample(5) else { panic!() };
    assert_eq!((full.fen(), full.state.time(Color::Black)), (None, Duration::from_millis(179_500)));
    let GameEvent::GameFull(full) = sample(6) else { panic!() };
    assert!(full.white.is_bot() && full.black.id.is_none() && full.state.wtime == GameState::UNLIMITED);
    let GameEvent::GameState(state) = sample(7) else { panic!() };
    assert!(state.btime.is_zero() && state.offers_takeback(Color::White) && state.offers_draw(Color::Black));
    assert!(matches!(sample(8), GameEvent::ChatLine(line) if line.text == "!why e4"));
    assert!(matches!(sample(9), GameEvent::OpponentGone(gone) if gone.claim_win_in_seconds == Some(12)));
}

#[test]
fn reads_replies() {
    let account: Account =
        read(r#"{"id":"trapbot","username":"TrapBot","title":"BOT","profile":{"bio":"Hi"},"perfs":{}}"#);
    assert!(account.is_bot() && account.profile.unwrap().bio == "Hi");
    assert!(
        !read::<Preferences>(r#"{"prefs":{"takeback":1,"zen":0},"language":"en-GB"}"#).allows_takebacks()
    );
    let info: TokenInfo = read(r#"{"userId":"trapbot","scopes":"preference:read,bot:play","expires":null}"#);
    assert!(info.has_scope("bot:play") && !info.has_scope("bot"));
    let playing: Playing = read(r#"{"nowPlaying":[{"gameId":"a1","status":"started"},{"gameId":"a/b"},7]}"#);
    assert_eq!(playing.now_playing, [GameInfo::new("a1".parse().unwrap())]);
    assert_eq!(read::<ChallengeList>(r#"{"in":[{"id":"a1"}],"out":[]}"#).incoming.len(), 1);
    let refusal: ErrorReply =
        read(r#"{"error":{"text":["too long"]},"ratelimit":{"key":"day","seconds":90}}"#);
    assert_eq!(refusal.ratelimit.unwrap().seconds, 90);
}

#[test]
fn writes_what_existing_clients_need() {
    let full = json!(sample::<GameEvent>(5));
    assert_eq!((&full["state"]["type"], &full["variant"]["name"]), (&json!("gameState"), &json!("Standard")));
    assert!(full["state"].get("wdraw").is_none() && full["clock"]["initial"] == 180_000);
    let start = json!(sample::<Event>(3));
    assert!(start["game"]["id"] == "Ab3dEf9h" && start["game"]["gameId"] == "Ab3dEf9h");
    assert_eq!(start["game"]["status"], json!({"id": 20, "name": "started"}));
    assert_eq!(json!(sample::<Event>(0))["challenge"]["timeControl"]["limit"], 180);
}

#[test]
fn what_is_new_or_odd_is_passed_over() {
    assert_eq!(read::<Event>(r#"{"type":"tournamentStart","id":3}"#), Event::Unknown);
    assert_eq!(read::<GameEvent>(r#"{"type":"berserk"}"#), GameEvent::Unknown);
    let challenge: Challenge = read(
        r#"{"id":"a1","speed":"warp","rated":null,"timeControl":{"type":"hourglass"},"trapLevel":999,
            "challenger":{"name":"Line\nbreak\u001b[31m","rating":"high"}}"#,
    );
    assert_eq!((challenge.speed, challenge.time_control), (Speed::Unknown, TimeControl::Unknown));
    assert_eq!(challenge.challenger.unwrap().name.unwrap(), "Linebreak[31m");
}

#[test]
fn ids_cannot_leave_their_place_in_a_path() {
    for text in ["", "..", "a/b", "a?b", "a b", "a%2f", "a\n", "é", &"a".repeat(99)] {
        assert!(text.parse::<GameId>().is_err() && text.parse::<UserId>().is_err(), "{text:?}");
    }
    assert_eq!("Trap_Bot-2".parse::<UserId>().unwrap().as_str(), "trap_bot-2");
}

#[test]
fn corrupt_lines_are_refused_or_read_as_something_that_can_be_written() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut accepted, mut refused) = (0, 0);
    for (index, line) in SAMPLES.lines().enumerate().cycle().take(3000) {
        let bytes = corrupt_line(line, &mut random);
        let written = if index < EVENT_SAMPLES {
            serde_json::from_slice(&bytes)
                .map(|event: Event| read::<Event>(&json!(event).to_string()) == event)
        } else {
            serde_json::from_slice(&bytes)
                .map(|line: GameEvent| read::<GameEvent>(&json!(line).to_string()) == line)
        };
        match written {
            Ok(same) => {
                assert!(same, "{}", String::from_utf8_lossy(&bytes));
                accepted += 1;
            }
            Err(_) => refused += 1,
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} and {refused}");
}

/// Asserts that every serialised field matches the example. Lenient parsing would otherwise hide a field that
/// was misread.
#[track_caller]
fn assert_agrees(written: &Value, example: &Value, path: &str) {
    match (written, example) {
        (Value::Object(ours), Value::Object(theirs)) => {
            for (key, value) in ours {
                theirs.get(key).inspect(|example| assert_agrees(value, example, &format!("{path}.{key}")));
            }
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            ours.iter().zip(theirs).for_each(|(value, example)| assert_agrees(value, example, path));
        }
        // Some replies give only a variant's key, or only a status's name.
        (Value::Object(ours), Value::String(_)) => {
            assert_eq!(ours.get("key").or(ours.get("name")), Some(example), "{path}")
        }
        _ => assert_eq!(written, example, "{path}"),
    }
}

#[test]
#[ignore = "reads the examples of Lichess's API specification from the folder in LICHESS_EXAMPLES"]
fn reads_the_examples_of_the_specification() {
    let folder = env::var("LICHESS_EXAMPLES").expect("LICHESS_EXAMPLES names a folder");
    let mut count = 0;
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".json") else { continue };
        let text = fs::read_to_string(&path).unwrap();
        let written = match name {
            "account" | "bot-online-line" => json!(read::<Account>(&text)),
            "account-playing" => json!(read::<Playing>(&text)),
            "account-preferences" => json!(read::<Preferences>(&text)),
            "challenge-ai" | "game-export" => json!(read::<GameInfo>(&text)),
            "challenge-list" => json!(read::<ChallengeList>(&text)),
            "game-chat-history" => json!(read::<Vec<PastChatLine>>(&text)),
            "ok" => json!(read::<Done>(&text)),
            "token-test" => json!(read::<std::collections::BTreeMap<String, Option<TokenInfo>>>(&text)),
            _ if name.starts_with("challenge-") => json!(read::<Challenge>(&text)),
            _ if name.starts_with("error") => json!(read::<ErrorReply>(&text)),
            _ if name.starts_with("event-") => json!(read::<Event>(&text)),
            _ if name.starts_with("game-") => json!(read::<GameEvent>(&text)),
            _ => panic!("no type is known for {name}"),
        };
        assert_agrees(&written, &serde_json::from_str(&text).unwrap(), name);
        count += 1;
    }
    assert!(count > 0, "the folder has no examples");
}
