//! The operator's orders, and what the bot answers.

use super::prelude::*;
use crate::bot::{Answer, Control, Invitation};
use crate::wire::{ColorChoice, UserId};

fn user(name: &str) -> UserId {
    name.parse().unwrap()
}

pub fn invite(name: &str) -> Control {
    Control::Challenge(Invitation { opponent: user(name), time_control: None, color: ColorChoice::Black })
}

/// Gives an order, and waits for its answer.
pub fn order(scene: &mut Scene, control: Control) -> Answer {
    let start = scene.log.len();
    let answer = move |scene: &Scene| {
        scene.log[start..].iter().find_map(|(_, action)| match action {
            Action::Answer(number, answer) if *number == start as u64 => Some(answer.clone()),
            _ => None,
        })
    };
    scene.tell_bot(Event::Control(start as u64, control));
    scene.wait_until(seconds(30), |scene| answer(scene).is_some());
    scene.settle();
    answer(scene).unwrap()
}

fn one_slot() -> Scene {
    let mut scene = Scene::idle(|settings| settings.challenges.max_games = 1);
    scene.server.register(player("Owner"));
    scene
}

#[test]
fn a_pause_turns_away_new_and_queued_challenges_and_lets_games_go_on() {
    let mut scene = one_slot();
    scene.offer(challenge(GAME, "Alice"));
    scene.server.challenge(challenge("queued", "Bob"));
    scene.settle();
    assert!(order(&mut scene, Control::Pause).unwrap().starts_with("paused"));
    assert!(order(&mut scene, Control::Pause).unwrap().contains("already") && scene.bot.status().paused);
    scene.play("e4 e5");
    scene.opponent(GameCommand::Resign);
    scene.offer(challenge("new", "Carol"));
    assert_eq!(["queued", "new"].map(|game| scene.answer(game)), [Some(Err(DeclineReason::Later)); 2]);
    assert!(order(&mut scene, Control::Resume).unwrap().starts_with("resumed"));
    scene.offer(challenge("later", "Carol"));
    assert_eq!(scene.answer("later"), Some(Ok(())));
}

#[test]
fn a_block_outlasts_a_restart_and_ends_with_an_unblock() {
    let mut scene = Scene::idle(|settings| settings.challenges.allow = vec![user("Alice")]);
    order(&mut scene, Control::Block(user("ALICE"))).unwrap();
    scene.reboot();
    scene.offer(challenge(GAME, "Alice"));
    assert_eq!((scene.answer(GAME), scene.bot.status().blocked), (Some(Err(DeclineReason::Generic)), 1));
    assert!(order(&mut scene, invite("Alice")).unwrap_err().contains("blocked"));
    assert_eq!(order(&mut scene, Control::Unblock(user("Bob"))).unwrap(), "bob was not blocked");
    assert_eq!(order(&mut scene, Control::Unblock(user("Alice"))).unwrap(), "unblocked alice");
    scene.reboot();
    scene.offer(challenge("second", "Alice"));
    assert_eq!(scene.answer("second"), Some(Ok(())));
}

#[test]
fn blocks_that_are_read_after_the_start_apply_at_once_and_can_be_lifted() {
    let mut scene = one_slot();
    order(&mut scene, Control::Block(user("Carol"))).unwrap();
    scene.offer(challenge(GAME, "Alice"));
    scene.offer(challenge("queued", "Bob"));
    let stored = serde_json::from_str(r#"{"blocked": ["bob"]}"#).unwrap();
    scene.tell_bot(Event::Recovered(stored));
    scene.settle();
    assert_eq!((scene.answer("queued"), scene.bot.status().blocked), (Some(Err(DeclineReason::Generic)), 2));
    scene.reboot();
    assert_eq!(order(&mut scene, Control::Unblock(user("Bob"))).unwrap(), "unblocked bob");
}

#[test]
fn a_name_that_the_config_blocks_is_not_said_to_be_unblocked() {
    let mut scene = Scene::idle(|settings| settings.challenges.block = vec![user("Alice")]);
    assert!(order(&mut scene, Control::Unblock(user("Alice"))).unwrap_err().contains("challenges.block"));
}

#[test]
fn an_order_to_end_a_game_is_answered_by_what_the_stream_shows() {
    for (line, status) in [("", Status::Aborted), ("e4 e5", Status::Resign)] {
        let mut scene = Scene::playing(|_| {});
        scene.play(line);
        assert_eq!(order(&mut scene, Control::End(id(GAME))), Ok(format!("game {GAME} is over: {status}")));
        assert_eq!(scene.table().state.status, status);
        assert!(order(&mut scene, Control::End(id(GAME))).unwrap_err().contains("not playing"));
    }
    let mut scene = Scene::playing(|_| {});
    scene.outage = Some(refused(502));
    assert!(order(&mut scene, Control::End(id(GAME))).unwrap_err().contains("has not ended"));
}

#[test]
fn a_challenge_holds_a_slot_and_becomes_a_casual_game() {
    let mut scene = one_slot();
    assert!(order(&mut scene, invite("Owner")).unwrap().contains("out00001"));
    assert!(order(&mut scene, invite("Owner")).unwrap_err().contains("still open"));
    scene.server.challenge(challenge("queued", "Bob"));
    scene.settle();
    let now = scene.now;
    scene.game = id("out00001");
    assert!(scene.server.accept(id("out00001"), now));
    scene.wait(seconds(30));
    scene.play("e4 e5");
    assert_eq!((scene.line().as_str(), scene.record().rated, scene.answer("queued")), ("e4 e5", false, None));
}

#[test]
fn a_challenge_that_comes_to_nothing_gives_its_slot_back() {
    type RuleOutcome = fn(&mut Scene);
    let is_challenge: fn(&Request) -> bool = |request| matches!(request, Request::Challenge { .. });
    let fates: [(Option<Mishap>, bool, RuleOutcome); 6] = [
        (None, true, |_| {}),
        (None, true, |scene| scene.server.decline(id("out00001"), DeclineReason::Generic)),
        (Some(Mishap::ReplyHangs), true, |_| {}),
        (Some(Mishap::Hangs), false, |_| {}),
        (Some(Mishap::Ignored), false, |_| {}),
        (Some(Mishap::Fails(refused(400))), false, |_| {}),
    ];
    for (mishap, is_sent, fate) in fates {
        let mut scene = one_slot();
        scene.mishaps.extend(mishap.clone().map(|mishap| (is_challenge, mishap)));
        assert_eq!(order(&mut scene, invite("Owner")).is_ok(), is_sent, "{mishap:?}");
        fate(&mut scene);
        scene.offer(challenge(GAME, "Alice"));
        scene.wait(seconds(25));
        assert_eq!((scene.answer(GAME), scene.times_of(is_challenge).len()), (Some(Ok(())), 1), "{mishap:?}");
        assert!(scene.server.outgoing.is_empty());
    }
}

#[test]
fn a_challenge_that_cannot_be_made_says_why() {
    let mut scene = one_slot();
    for (name, why) in [("TrapBot", "the bot itself"), ("Nobody", "No such user")] {
        assert!(order(&mut scene, invite(name)).unwrap_err().contains(why));
    }
    scene.offer(challenge(GAME, "Alice"));
    assert!(order(&mut scene, invite("Owner")).unwrap_err().contains("challenges.max_games"));
    scene.offline = true;
    scene.emit(None, &StreamEvent::Ended);
    scene.settle();
    assert!(order(&mut scene, invite("Owner")).unwrap_err().contains("not connected"));
}

#[test]
fn the_credits_are_kept_to_across_a_restart() {
    let mut scene = one_slot();
    let mut sent = 0;
    for round in 0..120 {
        if order(&mut scene, invite("Owner")).is_ok() {
            sent += 1;
            scene.server.decline(id(&format!("out{sent:05}")), DeclineReason::Later);
        }
        scene.wait(seconds(5));
        if round % 25 == 0 {
            scene.reboot();
        }
    }
    let limits = &scene.server.limits;
    assert_eq!((sent, limits.credits_a_minute.peak, limits.credits_a_day.peak), (40, 25, 200));
}

#[test]
fn a_shutdown_withdraws_an_open_challenge() {
    let mut scene = one_slot();
    order(&mut scene, invite("Owner")).unwrap();
    scene.tell_bot(Event::Shutdown);
    scene.settle();
    assert!(scene.server.outgoing.is_empty() && scene.count(|action| matches!(action, Action::Exit)) == 1);
}
