//! A stranger's first game: when they are told what, how long they have, and what is held against them.

use super::prelude::*;
use crate::bot::{OpponentProfile, Record, RuleOutcome};

const DAY: u64 = 24 * 3600;
const DAYS: TimeControl = TimeControl::Correspondence { days_per_turn: 3 };

fn greeted(time_control: TimeControl, change: impl FnOnce(&mut Settings)) -> Scene {
    let mut scene = Scene::idle(change);
    scene.offer(Challenge { time_control, ..challenge(GAME, "Alice") });
    scene.wait(seconds(3));
    scene
}

fn rapid() -> Scene {
    greeted(clock(600, 0), |_| {})
}

/// When the bot sent its last line with these words.
fn said_at(scene: &Scene, words: &str) -> Time {
    let has_words = |request: &Request| matches!(request, Request::Chat { text, .. } if text.contains(words));
    scene.requests().filter(|(_, request)| has_words(request)).last().unwrap().0
}

/// The seconds from the takeback request to its withdrawal.
fn patience(mut scene: Scene) -> u64 {
    scene.play(OFFENCE);
    scene.wait_until(seconds(3 * DAY), |scene| scene.commands() == [YES, NO]);
    let times = scene.times_of(is_takeback);
    (times[1] - times[0]).as_secs_f64().round() as u64
}

/// Ends the game, and says whether Alice's forbidden capture in the next brings a request.
fn is_asked_in_next_game(scene: &mut Scene) -> bool {
    scene.opponent(GameCommand::Resign);
    scene.offer(challenge(&format!("game{}", scene.server.tables.len()), "Alice"));
    scene.wait(seconds(3));
    scene.play(OFFENCE);
    scene.commands() == [YES]
}

/// The capture comes just after a 429, which holds all chat for a minute or for `retry_after`.
fn offend_while_limited(scene: &mut Scene, retry_after: Option<u64>) {
    scene.mishaps.push((is_chat, Mishap::Fails(rate_limit(retry_after))));
    scene.play(OFFENCE);
}

#[test]
fn the_greeting_waits_until_the_page_has_opened() {
    let mut scene = Scene::playing(|_| {});
    scene.table().page_opens_at = scene.table().started_at + millis(2500);
    scene.play("e4 e5");
    assert_eq!(scene.times_of(is_chat), []);
    scene.wait(seconds(2));
    let visible = scene.table().visible_chat().join(" ");
    assert!(visible.starts_with("Hi Alice") && visible.contains("only if it is trapped"), "{visible}");
}

#[test]
fn a_restart_before_the_greeting_neither_loses_nor_doubles_it() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    for _ in 0..2 {
        scene.reboot();
        scene.wait(seconds(5));
        assert_eq!(scene.times_said("Hi Alice"), 1);
    }
}

#[test]
fn the_first_offence_brings_the_rule_the_reason_the_request_and_where_to_press_in_that_order() {
    let mut scene = rapid();
    scene.play(OFFENCE);
    let request = scene.times_of(is_takeback)[0];
    let times = [
        said_at(&scene, "has one extra rule"),
        said_at(&scene, "isn't allowed"),
        request,
        said_at(&scene, "press the back arrow"),
    ];
    assert!(times.is_sorted_by(|earlier, later| earlier < later), "{times:?}");

    scene.opponent(YES);
    scene.play("Nc3 a6 Nxd5");
    assert_eq!(
        ["has one extra rule", "isn't allowed", "press the back arrow"].map(|words| scene.times_said(words)),
        [1, 2, 1]
    );
}

#[test]
fn a_newcomer_has_a_minute_or_a_quarter_of_the_clock() {
    assert_eq!(patience(rapid()), 60);
    assert_eq!(patience(greeted(clock(180, 2), |_| {})), 45);
}

#[test]
fn without_a_running_clock_everybody_has_most_of_the_moves_time_or_a_day() {
    for knows_rule in [false, true] {
        for (time_control, wait) in [(DAYS, 3 * DAY - 600), (TimeControl::Unlimited, DAY)] {
            let mut scene = Scene::idle(|_| {});
            scene.memory("alice").knows_rule = knows_rule;
            scene.offer(Challenge { time_control, ..challenge(GAME, "Alice") });
            assert!(patience(scene).abs_diff(wait) < 300, "{time_control:?}");
        }
    }
}

#[test]
fn a_wait_that_the_operator_has_set_binds_at_every_speed() {
    for time_control in [clock(600, 0), DAYS, TimeControl::Unlimited] {
        assert_eq!(patience(greeted(time_control, |settings| settings.referee.wait = Some(seconds(30)))), 30);
        assert_eq!(
            patience(greeted(time_control, |settings| settings.referee.newcomer_wait = Some(seconds(15)))),
            15
        );
        assert_eq!(
            patience(greeted(time_control, |settings| settings.referee.newcomer_wait = Some(seconds(100)))),
            100
        );
    }
}

#[test]
fn a_request_that_was_blocked_or_not_noticed_is_not_held_against_them() {
    for (blocked, cause) in [(true, Refusal::Blocked), (false, Refusal::Ignored)] {
        let mut scene = rapid();
        scene.table().allows_takebacks = !blocked;
        scene.play(OFFENCE);
        scene.wait(seconds(65));
        assert_eq!(scene.record().fate(), RuleOutcome::Dropped(cause));
        assert_eq!(
            scene.times_said("lease accept"),
            usize::from(!blocked),
            "only a request that shows is pointed to"
        );
        assert!(is_asked_in_next_game(&mut scene));
        assert_eq!(scene.times_said("turned that rule down"), 0);
    }
}

#[test]
fn a_deliberate_refusal_fades_after_three_games_or_a_month() {
    let declined = || {
        let mut scene = rapid();
        scene.play(OFFENCE);
        scene.opponent(NO);
        assert_eq!(scene.record().fate(), RuleOutcome::Refused(Refusal::Declined));
        scene
    };
    let mut scene = declined();
    assert_eq!([(); 4].map(|()| is_asked_in_next_game(&mut scene)), [false, false, false, true]);

    let mut scene = declined();
    let then = scene.record().created_at;
    for (days, refused) in [(29, true), (31, false)] {
        scene.memory("alice").start_game(then + days * DAY * 1000);
        assert_eq!(scene.memory("alice").refused, refused);
    }
}

#[test]
fn a_stored_refusal_is_mended_where_the_records_show_its_cause() {
    let scene = rapid();
    let cases: [(&[Refusal], bool); 5] = [
        (&[Refusal::Blocked, Refusal::NotAsked], false),
        (&[Refusal::Declined, Refusal::Ignored], false),
        (&[Refusal::Ignored, Refusal::Requested, Refusal::NotAsked], true),
        (&[Refusal::NotAsked], true),
        (&[], true),
    ];
    for (causes, stays) in cases {
        let game = |(&cause, created_at): (&Refusal, u64)| {
            let mut record = Record { created_at, ..scene.record().clone() };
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
    let mut scene = rapid();
    offend_while_limited(&mut scene, None);
    scene.wait(seconds(55));
    assert_eq!(scene.commands(), []);
    scene.wait(seconds(6));
    assert_eq!(scene.commands(), [YES]);
    assert!(said_at(&scene, "isn't allowed") < scene.times_of(is_takeback)[0]);
    scene.wait(seconds(55));
    scene.opponent(YES);
    assert_eq!((scene.line().as_str(), scene.record().fate()), ("e4 d5", RuleOutcome::Corrected));
    assert!(!scene.table().visible_chat().concat().contains("can't be taken"), "the warning had gone stale");
}

#[test]
fn if_the_reason_cannot_be_delivered_it_plays_on_drops_the_lines_and_holds_no_grudge() {
    for (time_control, retry_after, gives_up) in
        [(clock(600, 0), Some(85), 75), (DAYS, Some(85), 75), (clock(120, 0), None, 30)]
    {
        let mut scene = greeted(time_control, |_| {});
        offend_while_limited(&mut scene, retry_after);
        let waited = scene.wait_until(seconds(100), |scene| scene.record().notes.refusal.is_some());
        assert!(waited.abs_diff(seconds(gives_up)) < seconds(2), "{waited:?}");
        scene.wait(seconds(40));
        assert_eq!(
            (scene.record().fate(), scene.commands()),
            (RuleOutcome::Dropped(Refusal::Unexplained), vec![])
        );
        assert_eq!((scene.table().board.len(), scene.memory("alice").refused), (4, false));
        assert_eq!(
            ["isn't allowed", "accept", "couldn't tell you in time"].map(|words| scene.times_said(words)),
            [0, 0, 1]
        );
    }
}

#[test]
fn a_restart_before_the_reason_was_delivered_gives_it_again() {
    let mut scene = rapid();
    offend_while_limited(&mut scene, None);
    scene.reboot();
    assert_eq!((scene.times_said("isn't allowed"), scene.commands()), (1, vec![YES]));
    assert_eq!(scene.record().notes.offences, 1);
}

#[test]
fn a_restart_does_not_turn_the_bots_own_withdrawal_into_a_decline() {
    let mut scene = rapid();
    scene.mishaps.push((|request| matches!(request, Request::Play(_, NO)), Mishap::ReplyHangs));
    scene.play(OFFENCE);
    scene.wait_until(seconds(100), |scene| scene.commands() == [YES, NO]);
    assert_eq!((scene.table().state.btakeback, scene.record().notes.refusal), (false, None));
    scene.reboot();
    assert_eq!(
        (scene.record().fate(), scene.memory("alice").refused),
        (RuleOutcome::Dropped(Refusal::Ignored), false)
    );
}

#[test]
fn a_draw_offer_is_pointed_to_only_once_the_stream_shows_it() {
    for (mishaps, said) in [(0, 1), (9, 0)] {
        let mut scene = Scene::idle(|_| {});
        scene.mishaps =
            vec![
                (|request| matches!(request, Request::Play(_, GameCommand::Draw(_))), Mishap::Ignored);
                mishaps
            ];
        scene.thinker.plan.push_back("Ka8".to_owned());
        scene.offer_position("1k6/8/8/1Q5p/6NP/8/8/4K3 b - - 0 1", Color::White);
        scene.play("Qb6");
        assert_eq!(
            (scene.times_said("That's stalemate"), scene.times_said("accept my draw offer")),
            (1, said)
        );
    }
}

#[test]
fn with_its_own_takebacks_off_it_says_so_promises_none_and_holds_no_grudge() {
    let mut scene = Scene::idle(|_| {});
    scene.server.account.takeback = 1;
    scene.reboot();
    scene.offer(challenge(GAME, "Alice"));
    scene.wait(seconds(3));
    assert!(scene.ask("!trap").contains("my own takebacks are switched off"));
    scene.play(OFFENCE);
    assert_eq!(
        (scene.record().fate(), scene.commands()),
        (RuleOutcome::Dropped(Refusal::TakebacksOff), vec![])
    );
    let counts = ["takebacks are switched off", "isn't allowed", "I'll ask", "accept"]
        .map(|words| scene.times_said(words));
    assert_eq!(counts, [3, 1, 0, 0]);

    scene.opponent(GameCommand::Resign);
    scene.server.account.takeback = 3;
    scene.wait(seconds(300));
    scene.offer(challenge("second", "Alice"));
    scene.play(OFFENCE);
    assert_eq!(scene.commands(), [YES]);
}

#[test]
fn with_no_wait_for_a_takeback_it_promises_none() {
    let mut scene = Scene::greeted(|settings| settings.referee.wait = Some(Duration::ZERO));
    assert!(scene.ask("!trap").contains("not to ask for takebacks"));
    scene.play(OFFENCE);
    assert_eq!((scene.record().fate(), scene.commands()), (RuleOutcome::Dropped(Refusal::NotAsked), vec![]));
    assert_eq!(["The rule:", "I'll ask"].map(|words| scene.times_said(words)), [1, 0]);
}
