//! Recovering what no stream reports: lines that an open event stream has lost, and the account's takeback
//! preference.

use super::prelude::*;

const FIVE_MINUTES: Duration = seconds(300);

fn looks(scenario: &Scenario) -> usize {
    scenario.times_of(|request| *request == Request::Preferences).len()
}

#[test]
fn a_missed_challenge_is_answered_within_five_minutes_with_the_least_of_scopes() {
    for pause in [0, 100, 235, 1000] {
        let mut scenario = Scenario::idle(|_| {});
        scenario.server.account.scopes = "bot:play";
        scenario.wait(seconds(pause));
        let connected_since = scenario.bot.status().since;
        scenario.server.challenge(challenge(GAME, "Alice"));
        scenario.server.challenge(Challenge { rated: true, ..challenge("rated", "Bob") });
        scenario.server.lines.clear();
        scenario.wait_until(FIVE_MINUTES, |scenario| scenario.server.challenges.is_empty());
        assert_eq!(
            (scenario.answer(GAME), scenario.answer("rated")),
            (Some(Ok(())), Some(Err(DeclineReason::Casual)))
        );
        assert_eq!(scenario.bot.status().since, connected_since, "a renewal is no disconnection");
    }
}

#[test]
fn a_missed_cancellation_leaves_the_queue_and_the_others_stay() {
    let mut scenario = Scenario::idle(|settings| {
        settings.challenges.max_games = 1;
        settings.challenges.queue_wait = seconds(3600);
    });
    scenario.offer(Challenge { time_control: clock(3600, 0), ..challenge(GAME, "Alice") });
    scenario.play("e4 e5");
    ["b", "c"].iter().for_each(|name| scenario.server.challenge(challenge(name, name)));
    scenario.settle();
    scenario.server.cancel(id("b"));
    scenario.server.lines.clear();
    scenario.wait_until(FIVE_MINUTES, |scenario| scenario.bot.status().queued == 1);
    scenario.opponent(GameCommand::Resign);
    assert_eq!((scenario.answer("b"), scenario.answer("c")), (None, Some(Ok(()))));
}

#[test]
fn a_move_and_an_end_that_both_streams_missed_are_found() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer(Challenge { time_control: TimeControl::Unlimited, ..challenge(GAME, "Alice") });
    scenario.play("e4 e5");
    let unheard = scenario.move_of("a3");
    scenario.opponent_instantly(&unheard);
    scenario.table().lines.clear();
    scenario.wait_until(FIVE_MINUTES, |scenario| scenario.table().board.len() == 4);
    scenario.settle();
    scenario.opponent_instantly(&GameCommand::Resign);
    scenario.table().lines.clear();
    scenario.wait_until(FIVE_MINUTES, |scenario| scenario.record().status == Status::Resign);
}

#[test]
fn takebacks_that_are_off_show_in_the_status_until_they_are_allowed_again() {
    let mut scenario = Scenario::idle(|_| {});
    assert_eq!((scenario.bot.status().takebacks_off, looks(&scenario)), (false, 1));
    scenario.server.account.takeback = 1;
    scenario.wait_until(seconds(3601), |scenario| scenario.bot.status().takebacks_off);
    scenario.server.account.takeback = 2;
    scenario.wait_until(seconds(301), |scenario| !scenario.bot.status().takebacks_off);
    assert_eq!(looks(&scenario), 3);
}

#[test]
fn a_new_game_prompts_a_look_while_takebacks_are_off() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.server.account.takeback = 1;
    scenario.reboot();
    assert!(scenario.bot.status().takebacks_off);
    scenario.wait(seconds(60));
    scenario.server.account.takeback = 3;
    scenario.offer(challenge(GAME, "Alice"));
    assert!(!scenario.bot.status().takebacks_off);
}

#[test]
fn a_token_that_may_not_see_the_preference_claims_nothing_and_seldom_asks() {
    let mut scenario = Scenario::idle(|_| {});
    (scenario.server.account.scopes, scenario.server.account.takeback) = ("bot:play", 1);
    scenario.reboot();
    scenario.wait(seconds(3000));
    assert_eq!((scenario.bot.status().takebacks_off, looks(&scenario)), (false, 2));
}
