//! Settings that are refused at the start, and stored formats that must go on being read.

use serde_json::{from_str, from_value, json};

use super::prelude::*;
use crate::bot::settings::{Challenges, Timing};
use crate::bot::{Difficulty, Eval, Notes, OpponentProfile, Ply};

fn complaint(change: impl FnOnce(&mut Settings)) -> String {
    let mut settings = Settings::default();
    change(&mut settings);
    settings.validate().unwrap_err().to_string()
}

#[test]
fn a_greeting_that_would_not_arrive_is_reported() {
    let greeting = |text: &str| complaint(|settings| settings.chat.greeting = text.to_owned());
    assert!(greeting(&"x".repeat(141)).starts_with("chat.greeting is 141 characters long"));
    assert!(greeting(&format!("{}{{opponent}}", "x".repeat(120))).contains("longest names"));
    assert!(greeting("See lichess.org").contains("link"));
    assert!(greeting("Hi.{opponent}").contains("link"));
    assert!(greeting("Hi {name}").contains("{opponent}, {me} or {level}"));
    assert!(greeting("Hi\nthere").contains("single line"));
    settings(|settings| settings.chat.greeting = "é".repeat(140));
}

#[test]
fn values_out_of_range_are_named() {
    let long_thought = complaint(|settings| settings.clock.correspondence = seconds(61));
    assert_eq!(long_thought, "clock.correspondence is 1m 1s, but must be from 10ms to 1m");
    assert!(complaint(|settings| settings.challenges.max_games = 0).starts_with("challenges.max_games "));
    assert!(complaint(|settings| settings.challenges.human_slots = 5).contains("above challenges.max_games"));
    assert!(complaint(|settings| settings.challenges.casual = false).contains("both be false"));
    assert!(complaint(|settings| settings.rules = Rules::Orthodox).starts_with("rules "));
}

#[test]
fn values_are_read_as_people_write_them() {
    for text in ["2m", "2M", "120", "120.0", "1m 60s"] {
        assert_eq!(from_value::<Timing>(json!({ "abort_after": text })).unwrap().abort_after, seconds(120));
    }
    for text in ["soon", "-1", "inf", "1e400", ""] {
        let error = from_value::<Timing>(json!({ "abort_after": text })).unwrap_err();
        assert!(error.to_string().contains("not a length of time"), "{error}");
    }
    assert_eq!(" Adaptive".parse(), Ok(Difficulty::Adaptive));
    assert_eq!("CLUB".parse(), Ok(Difficulty::Fixed(level(11))));
    assert!("21".parse::<Difficulty>().unwrap_err().ends_with("or adaptive"));
    let error = from_value::<Challenges>(json!({ "speeds": ["Blitz", "fast"] })).unwrap_err();
    assert!(error.to_string().contains("\"fast\" is not one of bullet"));
}

#[test]
fn stored_json_is_read_with_fields_missing_or_added() {
    let memory: OpponentProfile =
        from_str(r#"{"knows_rule":true,"results":[{"level":200,"score":"loss"}],"new":1}"#).unwrap();
    assert!(memory.knows_rule && !memory.refused && memory.level() > level(10));
    let notes: Notes = from_str(r#"{"refusal":"left_mate","last_offence":{"ply":3}}"#).unwrap();
    assert_eq!((notes.refusal, notes.last_offence.unwrap().ply), (Some(Refusal::LeftMate), 3));
    let ply: Ply = from_str(r#"{"uci":"e2e4","eval":{"mate":-2}}"#).unwrap();
    assert_eq!((ply.clock(), ply.eval), (None, Some(Eval::Mate(-2))));
}
