//! The operator's commands, and what the bot answers.

use super::prelude::*;
use crate::bot::{Answer, BotCommand, Invitation};
use crate::wire::{ColorChoice, UserId};

fn user(name: &str) -> UserId {
    name.parse().unwrap()
}

pub fn invite(name: &str) -> BotCommand {
    BotCommand::Challenge(Invitation { opponent: user(name), time_control: None, color: ColorChoice::Black })
}

/// Sends an operator's command, and waits for its answer.
pub fn order(scenario: &mut Scenario, control: BotCommand) -> Answer {
    let start = scenario.log.len();
    let answer = move |scenario: &Scenario| {
        scenario.log[start..].iter().find_map(|(_, action)| match action {
            Action::Answer(number, answer) if *number == start as u64 => Some(answer.clone()),
            _ => None,
        })
    };
    scenario.tell_bot(Event::Control(start as u64, control));
    scenario.wait_until(seconds(30), |scenario| answer(scenario).is_some());
    scenario.settle();
    answer(scenario).unwrap()
}

fn one_slot() -> Scenario {
    let mut scenario = Scenario::idle(|settings| settings.challenges.max_games = 1);
    scenario.server.register(player("Owner"));
    scenario
}

#[test]
fn a_pause_turns_away_new_and_queued_challenges_and_lets_games_go_on() {
    let mut scenario = one_slot();
    scenario.offer(challenge(GAME, "Alice"));
    scenario.server.challenge(challenge("queued", "Bob"));
    scenario.settle();
    assert!(order(&mut scenario, BotCommand::Pause).unwrap().starts_with("paused"));
    assert!(
        order(&mut scenario, BotCommand::Pause).unwrap().contains("already") && scenario.bot.status().paused
    );
    scenario.play("e4 e5");
    scenario.opponent(GameCommand::Resign);
    scenario.offer(challenge("new", "Carol"));
    assert_eq!(["queued", "new"].map(|game| scenario.answer(game)), [Some(Err(DeclineReason::Later)); 2]);
    assert!(order(&mut scenario, BotCommand::Resume).unwrap().starts_with("resumed"));
    scenario.offer(challenge("later", "Carol"));
    assert_eq!(scenario.answer("later"), Some(Ok(())));
}

#[test]
fn a_block_outlasts_a_restart_and_ends_with_an_unblock() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.allow = vec![user("Alice")]);
    order(&mut scenario, BotCommand::Block(user("ALICE"))).unwrap();
    scenario.reboot();
    scenario.offer(challenge(GAME, "Alice"));
    assert_eq!(
        (scenario.answer(GAME), scenario.bot.status().blocked),
        (Some(Err(DeclineReason::Generic)), 1)
    );
    assert!(order(&mut scenario, invite("Alice")).unwrap_err().contains("blocked"));
    assert_eq!(order(&mut scenario, BotCommand::Unblock(user("Bob"))).unwrap(), "bob was not blocked");
    assert_eq!(order(&mut scenario, BotCommand::Unblock(user("Alice"))).unwrap(), "unblocked alice");
    scenario.reboot();
    scenario.offer(challenge("second", "Alice"));
    assert_eq!(scenario.answer("second"), Some(Ok(())));
}

#[test]
fn blocks_that_are_read_after_the_start_apply_at_once_and_can_be_lifted() {
    let mut scenario = one_slot();
    order(&mut scenario, BotCommand::Block(user("Carol"))).unwrap();
    scenario.offer(challenge(GAME, "Alice"));
    scenario.offer(challenge("queued", "Bob"));
    let stored = serde_json::from_str(r#"{"blocked": ["bob"]}"#).unwrap();
    scenario.tell_bot(Event::Recovered(stored));
    scenario.settle();
    assert_eq!(
        (scenario.answer("queued"), scenario.bot.status().blocked),
        (Some(Err(DeclineReason::Generic)), 2)
    );
    scenario.reboot();
    assert_eq!(order(&mut scenario, BotCommand::Unblock(user("Bob"))).unwrap(), "unblocked bob");
}

#[test]
fn a_name_that_the_config_blocks_is_not_said_to_be_unblocked() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.block = vec![user("Alice")]);
    assert!(
        order(&mut scenario, BotCommand::Unblock(user("Alice"))).unwrap_err().contains("challenges.block")
    );
}

#[test]
fn an_order_to_end_a_game_is_answered_by_what_the_stream_shows() {
    for (line, status) in [("", Status::Aborted), ("e4 e5", Status::Resign)] {
        let mut scenario = Scenario::playing(|_| {});
        scenario.play(line);
        assert_eq!(
            order(&mut scenario, BotCommand::End(id(GAME))),
            Ok(format!("game {GAME} is over: {status}"))
        );
        assert_eq!(scenario.table().state.status, status);
        assert!(order(&mut scenario, BotCommand::End(id(GAME))).unwrap_err().contains("not playing"));
    }
    let mut scenario = Scenario::playing(|_| {});
    scenario.outage = Some(refused(502));
    assert!(order(&mut scenario, BotCommand::End(id(GAME))).unwrap_err().contains("has not ended"));
}

#[test]
fn a_challenge_holds_a_slot_and_becomes_a_casual_game() {
    let mut scenario = one_slot();
    assert!(order(&mut scenario, invite("Owner")).unwrap().contains("out00001"));
    assert!(order(&mut scenario, invite("Owner")).unwrap_err().contains("still open"));
    scenario.server.challenge(challenge("queued", "Bob"));
    scenario.settle();
    let now = scenario.now;
    scenario.game = id("out00001");
    assert!(scenario.server.accept(id("out00001"), now));
    scenario.wait(seconds(30));
    scenario.play("e4 e5");
    assert_eq!(
        (scenario.line().as_str(), scenario.record().rated, scenario.answer("queued")),
        ("e4 e5", false, None)
    );
}

#[test]
fn a_challenge_that_comes_to_nothing_gives_its_slot_back() {
    type Prepare = fn(&mut Scenario);
    let is_challenge: fn(&Request) -> bool = |request| matches!(request, Request::Challenge { .. });
    let fates: [(Option<RequestFault>, bool, Prepare); 6] = [
        (None, true, |_| {}),
        (None, true, |scenario| scenario.server.decline(id("out00001"), DeclineReason::Generic)),
        (Some(RequestFault::ReplyHangs), true, |_| {}),
        (Some(RequestFault::Hangs), false, |_| {}),
        (Some(RequestFault::Ignored), false, |_| {}),
        (Some(RequestFault::Fails(refused(400))), false, |_| {}),
    ];
    for (fault, is_sent, fate) in fates {
        let mut scenario = one_slot();
        scenario.faults.extend(fault.clone().map(|fault| (is_challenge, fault)));
        assert_eq!(order(&mut scenario, invite("Owner")).is_ok(), is_sent, "{fault:?}");
        fate(&mut scenario);
        scenario.offer(challenge(GAME, "Alice"));
        scenario.wait(seconds(25));
        assert_eq!(
            (scenario.answer(GAME), scenario.times_of(is_challenge).len()),
            (Some(Ok(())), 1),
            "{fault:?}"
        );
        assert!(scenario.server.outgoing.is_empty());
    }
}

#[test]
fn a_challenge_that_cannot_be_made_says_why() {
    let mut scenario = one_slot();
    for (name, why) in [("TrapBot", "the bot itself"), ("Nobody", "No such user")] {
        assert!(order(&mut scenario, invite(name)).unwrap_err().contains(why));
    }
    scenario.offer(challenge(GAME, "Alice"));
    assert!(order(&mut scenario, invite("Owner")).unwrap_err().contains("challenges.max_games"));
    scenario.offline = true;
    scenario.emit(None, &StreamEvent::Ended);
    scenario.settle();
    assert!(order(&mut scenario, invite("Owner")).unwrap_err().contains("not connected"));
}

#[test]
fn the_credits_are_kept_to_across_a_restart() {
    let mut scenario = one_slot();
    let mut sent = 0;
    for round in 0..120 {
        if order(&mut scenario, invite("Owner")).is_ok() {
            sent += 1;
            scenario.server.decline(id(&format!("out{sent:05}")), DeclineReason::Later);
        }
        scenario.wait(seconds(5));
        if round % 25 == 0 {
            scenario.reboot();
        }
    }
    let limits = &scenario.server.limits;
    assert_eq!((sent, limits.credits_a_minute.peak, limits.credits_a_day.peak), (40, 25, 200));
}

#[test]
fn a_shutdown_withdraws_an_open_challenge() {
    let mut scenario = one_slot();
    order(&mut scenario, invite("Owner")).unwrap();
    scenario.tell_bot(Event::Shutdown);
    scenario.settle();
    assert!(
        scenario.server.outgoing.is_empty() && scenario.count(|action| matches!(action, Action::Exit)) == 1
    );
}
