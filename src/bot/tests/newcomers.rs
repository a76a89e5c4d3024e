//! A newcomer's first game: what they are told and when, how long they have to answer, and which refusals are
//! remembered.

use super::prelude::*;
use crate::bot::{OpponentProfile, Record, RuleOutcome};

const DAY: u64 = 24 * 3600;
const DAYS: TimeControl = TimeControl::Correspondence { days_per_turn: 3 };

fn greeted(time_control: TimeControl, change: impl FnOnce(&mut Settings)) -> Scenario {
    let mut scenario = Scenario::idle(change);
    scenario.offer(Challenge { time_control, ..challenge(GAME, "Alice") });
    scenario.wait(seconds(3));
    scenario
}

fn rapid() -> Scenario {
    greeted(clock(600, 0), |_| {})
}

/// When the bot sent its last line with these words.
fn said_at(scenario: &Scenario, words: &str) -> Time {
    let has_words = |request: &Request| matches!(request, Request::Chat { text, .. } if text.contains(words));
    scenario.requests().filter(|(_, request)| has_words(request)).last().unwrap().0
}

/// The seconds from the takeback request to its withdrawal.
fn takeback_wait(mut scenario: Scenario) -> u64 {
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.wait_until(seconds(3 * DAY), |scenario| scenario.commands() == [YES, NO]);
    let times = scenario.times_of(is_takeback);
    (times[1] - times[0]).as_secs_f64().round() as u64
}

/// Ends the game, and says whether Alice's forbidden capture in the next brings a request.
fn is_asked_in_next_game(scenario: &mut Scenario) -> bool {
    scenario.opponent(GameCommand::Resign);
    scenario.offer(challenge(&format!("game{}", scenario.server.tables.len()), "Alice"));
    scenario.wait(seconds(3));
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.commands() == [YES]
}

/// Makes a forbidden capture just after a 429, which pauses all chat for a minute or for `retry_after` seconds.
fn offend_while_limited(scenario: &mut Scenario, retry_after: Option<u64>) {
    scenario.faults.push((is_chat, RequestFault::Fails(rate_limit(retry_after))));
    scenario.play(FORBIDDEN_CAPTURE);
}

#[test]
fn the_greeting_waits_until_the_page_has_opened() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.table().page_opens_at = scenario.table().started_at + millis(2500);
    scenario.play("e4 e5");
    assert_eq!(scenario.times_of(is_chat), []);
    scenario.wait(seconds(2));
    let visible = scenario.table().visible_chat().join(" ");
    assert!(visible.starts_with("Hi Alice") && visible.contains("only if it is trapped"), "{visible}");
}

#[test]
fn a_restart_before_the_greeting_neither_loses_nor_doubles_it() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    for _ in 0..2 {
        scenario.reboot();
        scenario.wait(seconds(5));
        assert_eq!(scenario.times_said("Hi Alice"), 1);
    }
}

#[test]
fn the_first_offence_brings_the_rule_the_reason_the_request_and_where_to_press_in_that_order() {
    let mut scenario = rapid();
    scenario.play(FORBIDDEN_CAPTURE);
    let request = scenario.times_of(is_takeback)[0];
    let times = [
        said_at(&scenario, "has one extra rule"),
        said_at(&scenario, "isn't allowed"),
        request,
        said_at(&scenario, "press the back arrow"),
    ];
    assert!(times.is_sorted_by(|earlier, later| earlier < later), "{times:?}");

    scenario.opponent(YES);
    scenario.play("Nc3 a6 Nxd5");
    assert_eq!(
        ["has one extra rule", "isn't allowed", "press the back arrow"]
            .map(|words| scenario.times_said(words)),
        [1, 2, 1]
    );
}

#[test]
fn a_newcomer_has_a_minute_or_a_quarter_of_the_clock() {
    assert_eq!(takeback_wait(rapid()), 60);
    assert_eq!(takeback_wait(greeted(clock(180, 2), |_| {})), 45);
}

#[test]
fn without_a_running_clock_everybody_has_most_of_the_moves_time_or_a_day() {
    for knows_rule in [false, true] {
        for (time_control, wait) in [(DAYS, 3 * DAY - 600), (TimeControl::Unlimited, DAY)] {
            let mut scenario = Scenario::idle(|_| {});
            scenario.memory("alice").knows_rule = knows_rule;
            scenario.offer(Challenge { time_control, ..challenge(GAME, "Alice") });
            assert!(takeback_wait(scenario).abs_diff(wait) < 300, "{time_control:?}");
        }
    }
}

#[test]
fn a_wait_that_the_operator_has_set_binds_at_every_speed() {
    for time_control in [clock(600, 0), DAYS, TimeControl::Unlimited] {
        assert_eq!(
            takeback_wait(greeted(time_control, |settings| settings.referee.wait = Some(seconds(30)))),
            30
        );
        assert_eq!(
            takeback_wait(
                greeted(time_control, |settings| settings.referee.newcomer_wait = Some(seconds(15)))
            ),
            15
        );
        assert_eq!(
            takeback_wait(
                greeted(time_control, |settings| settings.referee.newcomer_wait = Some(seconds(100)))
            ),
            100
        );
    }
}

#[test]
fn a_request_that_was_blocked_or_not_noticed_is_not_held_against_them() {
    for (blocked, cause) in [(true, Refusal::Blocked), (false, Refusal::Ignored)] {
        let mut scenario = rapid();
        scenario.table().allows_takebacks = !blocked;
        scenario.play(FORBIDDEN_CAPTURE);
        scenario.wait(seconds(65));
        assert_eq!(scenario.record().fate(), RuleOutcome::Dropped(cause));
        assert_eq!(
            scenario.times_said("lease accept"),
            usize::from(!blocked),
            "only a request that shows is pointed to"
        );
        assert!(is_asked_in_next_game(&mut scenario));
        assert_eq!(scenario.times_said("turned that rule down"), 0);
    }
}

#[test]
fn a_deliberate_refusal_fades_after_three_games_or_a_month() {
    let declined = || {
        let mut scenario = rapid();
        scenario.play(FORBIDDEN_CAPTURE);
        scenario.opponent(NO);
        assert_eq!(scenario.record().fate(), RuleOutcome::Refused(Refusal::Declined));
        scenario
    };
    let mut scenario = declined();
    assert_eq!([(); 4].map(|()| is_asked_in_next_game(&mut scenario)), [false, false, false, true]);

    let mut scenario = declined();
    let then = scenario.record().created_at;
    for (days, refused) in [(29, true), (31, false)] {
        scenario.memory("alice").start_game(then + days * DAY * 1000);
        assert_eq!(scenario.memory("alice").refused, refused);
    }
}

#[test]
fn a_stored_refusal_is_mended_where_the_records_show_its_cause() {
    let scenario = rapid();
    let cases: [(&[Refusal], bool); 5] = [
        (&[Refusal::Blocked, Refusal::NotAsked], false),
        (&[Refusal::Declined, Refusal::Ignored], false),
        (&[Refusal::Ignored, Refusal::Requested, Refusal::NotAsked], true),
        (&[Refusal::NotAsked], true),
        (&[], true),
    ];
    for (causes, stays) in cases {
        let game = |(&cause, created_at): (&Refusal, u64)| {
            let mut record = Record { created_at, ..scenario.record().clone() };
            record.notes.refusal = Some(cause);
            record
        };
        let mut memory: OpponentProfile =
            serde_json::from_str(r#"{"knows_rule":true,"refused":true,"results":[]}"#).unwrap();
        assert!(memory.needs_mending());
        memory.mend(&causes.iter().zip(0..).map(game).collect::<Vec<_>>());
        assert_eq!((memory.refused, memory.knows_rule), (stays, true), "{causes:?}");
    }
}

#[test]
fn after_a_429_the_request_waits_for_its_reason_and_the_wait_for_both() {
    let mut scenario = rapid();
    offend_while_limited(&mut scenario, None);
    scenario.wait(seconds(55));
    assert_eq!(scenario.commands(), []);
    scenario.wait(seconds(6));
    assert_eq!(scenario.commands(), [YES]);
    assert!(said_at(&scenario, "isn't allowed") < scenario.times_of(is_takeback)[0]);
    scenario.wait(seconds(55));
    scenario.opponent(YES);
    assert_eq!((scenario.line().as_str(), scenario.record().fate()), ("e4 d5", RuleOutcome::Corrected));
    assert!(
        !scenario.table().visible_chat().concat().contains("can't be taken"),
        "the warning had gone stale"
    );
}

#[test]
fn if_the_reason_cannot_be_delivered_it_plays_on_drops_the_lines_and_holds_no_grudge() {
    for (time_control, retry_after, gives_up) in
        [(clock(600, 0), Some(85), 75), (DAYS, Some(85), 75), (clock(120, 0), None, 30)]
    {
        let mut scenario = greeted(time_control, |_| {});
        offend_while_limited(&mut scenario, retry_after);
        let waited = scenario.wait_until(seconds(100), |scenario| scenario.record().notes.refusal.is_some());
        assert!(waited.abs_diff(seconds(gives_up)) < seconds(2), "{waited:?}");
        scenario.wait(seconds(40));
        assert_eq!(
            (scenario.record().fate(), scenario.commands()),
            (RuleOutcome::Dropped(Refusal::Unexplained), vec![])
        );
        assert_eq!((scenario.table().board.len(), scenario.memory("alice").refused), (4, false));
        assert_eq!(
            ["isn't allowed", "accept", "couldn't tell you in time"].map(|words| scenario.times_said(words)),
            [0, 0, 1]
        );
    }
}

#[test]
fn a_restart_before_the_reason_was_delivered_gives_it_again() {
    let mut scenario = rapid();
    offend_while_limited(&mut scenario, None);
    scenario.reboot();
    assert_eq!((scenario.times_said("isn't allowed"), scenario.commands()), (1, vec![YES]));
    assert_eq!(scenario.record().notes.offences, 1);
}

#[test]
fn a_restart_does_not_turn_the_bots_own_withdrawal_into_a_decline() {
    let mut scenario = rapid();
    scenario.faults.push((|request| matches!(request, Request::Play(_, NO)), RequestFault::ReplyHangs));
    scenario.play(FORBIDDEN_CAPTURE);
    scenario.wait_until(seconds(100), |scenario| scenario.commands() == [YES, NO]);
    assert_eq!((scenario.table().state.btakeback, scenario.record().notes.refusal), (false, None));
    scenario.reboot();
    assert_eq!(
        (scenario.record().fate(), scenario.memory("alice").refused),
        (RuleOutcome::Dropped(Refusal::Ignored), false)
    );
}

#[test]
fn a_draw_offer_is_pointed_to_only_once_the_stream_shows_it() {
    for (faults, said) in [(0, 1), (9, 0)] {
        let mut scenario = Scenario::idle(|_| {});
        scenario.faults =
            vec![
                (|request| matches!(request, Request::Play(_, GameCommand::Draw(_))), RequestFault::Ignored);
                faults
            ];
        scenario.engine.plan.push_back("Ka8".to_owned());
        scenario.offer_position("1k6/8/8/1Q5p/6NP/8/8/4K3 b - - 0 1", Color::White);
        scenario.play("Qb6");
        assert_eq!(
            (scenario.times_said("That's stalemate"), scenario.times_said("accept my draw offer")),
            (1, said)
        );
    }
}

#[test]
fn with_its_own_takebacks_off_it_says_so_promises_none_and_holds_no_grudge() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.server.account.takeback = 1;
    scenario.reboot();
    scenario.offer(challenge(GAME, "Alice"));
    scenario.wait(seconds(3));
    assert!(scenario.ask("!trap").contains("my own takebacks are switched off"));
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(
        (scenario.record().fate(), scenario.commands()),
        (RuleOutcome::Dropped(Refusal::TakebacksOff), vec![])
    );
    let counts = ["takebacks are switched off", "isn't allowed", "I'll ask", "accept"]
        .map(|words| scenario.times_said(words));
    assert_eq!(counts, [3, 1, 0, 0]);

    scenario.opponent(GameCommand::Resign);
    scenario.server.account.takeback = 3;
    scenario.wait(seconds(300));
    scenario.offer(challenge("second", "Alice"));
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(scenario.commands(), [YES]);
}

#[test]
fn with_no_wait_for_a_takeback_it_promises_none() {
    let mut scenario = Scenario::greeted(|settings| settings.referee.wait = Some(Duration::ZERO));
    assert!(scenario.ask("!trap").contains("not to ask for takebacks"));
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(
        (scenario.record().fate(), scenario.commands()),
        (RuleOutcome::Dropped(Refusal::NotAsked), vec![])
    );
    assert_eq!(["The rule:", "I'll ask"].map(|words| scenario.times_said(words)), [1, 0]);
}
