//! What no stream says: lines that an open event stream has lost, and the account's own preference.

use super::prelude::*;

const FIVE_MINUTES: Duration = seconds(300);

fn looks(scene: &Scene) -> usize {
    scene.times_of(|request| *request == Request::Preferences).len()
}

#[test]
fn a_missed_challenge_is_answered_within_five_minutes_with_the_least_of_scopes() {
    for pause in [0, 100, 235, 1000] {
        let mut scene = Scene::idle(|_| {});
        scene.server.account.scopes = "bot:play";
        scene.wait(seconds(pause));
        let connected_since = scene.bot.status().since;
        scene.server.challenge(challenge(GAME, "Alice"));
        scene.server.challenge(Challenge { rated: true, ..challenge("rated", "Bob") });
        scene.server.lines.clear();
        scene.wait_until(FIVE_MINUTES, |scene| scene.server.challenges.is_empty());
        assert_eq!(
            (scene.answer(GAME), scene.answer("rated")),
            (Some(Ok(())), Some(Err(DeclineReason::Casual)))
        );
        assert_eq!(scene.bot.status().since, connected_since, "a renewal is no disconnection");
    }
}

#[test]
fn a_missed_cancellation_leaves_the_queue_and_the_others_stay() {
    let mut scene = Scene::idle(|settings| {
        (settings.challenges.max_games, settings.challenges.queue_wait) = (1, seconds(3600));
    });
    scene.offer(Challenge { time_control: clock(3600, 0), ..challenge(GAME, "Alice") });
    scene.play("e4 e5");
    ["b", "c"].iter().for_each(|name| scene.server.challenge(challenge(name, name)));
    scene.settle();
    scene.server.cancel(id("b"));
    scene.server.lines.clear();
    scene.wait_until(FIVE_MINUTES, |scene| scene.bot.status().queued == 1);
    scene.opponent(GameCommand::Resign);
    assert_eq!((scene.answer("b"), scene.answer("c")), (None, Some(Ok(()))));
}

#[test]
fn a_move_and_an_end_that_both_streams_missed_are_found() {
    let mut scene = Scene::idle(|_| {});
    scene.offer(Challenge { time_control: TimeControl::Unlimited, ..challenge(GAME, "Alice") });
    scene.play("e4 e5");
    let unheard = scene.move_of("a3");
    scene.opponent_hastily(&unheard);
    scene.table().lines.clear();
    scene.wait_until(FIVE_MINUTES, |scene| scene.table().board.len() == 4);
    scene.settle();
    scene.opponent_hastily(&GameCommand::Resign);
    scene.table().lines.clear();
    scene.wait_until(FIVE_MINUTES, |scene| scene.record().status == Status::Resign);
}

#[test]
fn takebacks_that_are_off_show_in_the_status_until_they_are_allowed_again() {
    let mut scene = Scene::idle(|_| {});
    assert_eq!((scene.bot.status().takebacks_off, looks(&scene)), (false, 1));
    scene.server.account.takeback = 1;
    scene.wait_until(seconds(3601), |scene| scene.bot.status().takebacks_off);
    scene.server.account.takeback = 2;
    scene.wait_until(seconds(301), |scene| !scene.bot.status().takebacks_off);
    assert_eq!(looks(&scene), 3);
}

#[test]
fn a_new_game_prompts_a_look_while_takebacks_are_off() {
    let mut scene = Scene::idle(|_| {});
    scene.server.account.takeback = 1;
    scene.reboot();
    assert!(scene.bot.status().takebacks_off);
    scene.wait(seconds(60));
    scene.server.account.takeback = 3;
    scene.offer(challenge(GAME, "Alice"));
    assert!(!scene.bot.status().takebacks_off);
}

#[test]
fn a_token_that_may_not_see_the_preference_claims_nothing_and_seldom_asks() {
    let mut scene = Scene::idle(|_| {});
    (scene.server.account.scopes, scene.server.account.takeback) = ("bot:play", 1);
    scene.reboot();
    scene.wait(seconds(3000));
    assert_eq!((scene.bot.status().takebacks_off, looks(&scene)), (false, 2));
}
