//! The budget of requests, and outages.

use super::prelude::*;
use crate::wire::GameId;

const DAYS: TimeControl = TimeControl::Correspondence { days_per_turn: 3 };

fn budgeted(limit: u32) -> Scene {
    Scene::idle(|settings| settings.requests_per_minute = Some(limit))
}

pub fn timed(game: &str, time_control: TimeControl) -> Challenge {
    Challenge { time_control, speed: time_control.speed(), ..challenge(game, game) }
}

/// Every opponent answers at once, with a move that keeps the rule and takes nothing.
fn blitz_for(scene: &mut Scene, duration: Duration) {
    let end = scene.now + duration;
    while scene.now < end {
        let (now, mut random) = (scene.now, scene.random.fork());
        for table in scene.server.tables.values_mut().filter(|table| table.to_move() != table.bot) {
            table.plays_for_ever = true;
            let position = table.board.position();
            let quiet: Vec<_> =
                position.legal_moves().into_iter().filter(|&mv| position.victim(mv).is_none()).collect();
            let play = |mv| GameCommand::Move { uci: position.uci(mv), offering_draw: false };
            let command = random.choice(quiet).map_or(GameCommand::Resign, play);
            drop(table.command(!table.bot, &command, now));
        }
        scene.wait(millis(50));
    }
}

fn traffic_since(scene: &Scene, moment: Time) -> usize {
    let is_request = |action: &Action| matches!(action, Action::Open(_) | Action::Send { .. });
    scene.log.iter().filter(|(sent, action)| *sent >= moment && is_request(action)).count()
}

#[test]
fn opponents_who_answer_at_once_do_not_take_the_bot_past_its_budget() {
    for limit in [None, Some(60), Some(150)] {
        let mut scene = Scene::idle(|settings| settings.requests_per_minute = limit);
        scene.server.limits.address.most = usize::MAX;
        scene.thinker.effort = 0.001;
        ["a", "b", "c"].iter().for_each(|game| scene.server.challenge(timed(game, clock(600, 0))));
        blitz_for(&mut scene, seconds(if limit.is_some() { 90 } else { 10 }));
        let (peak, moves) = (scene.server.limits.address.peak, scene.times_of(is_move).len());
        match limit {
            Some(limit) => {
                assert!(peak <= limit as usize && moves > limit as usize / 2, "{peak} and {moves}")
            }
            None => assert!(peak > 150, "without a budget it would: {peak}"),
        }
        assert!(
            scene.server.tables.values().all(|table| table.board.len() >= 20 || table.is_over()),
            "they take turns"
        );
    }
}

#[test]
fn a_move_does_not_wait_into_time_trouble() {
    let mut scene = budgeted(10);
    scene.offer(timed(GAME, clock(600, 0)));
    scene.wait_until(seconds(60), |scene| !scene.server.tables.is_empty());
    scene.play("a3 a6");
    scene.wait(seconds(120));
    scene.table().state.btime = seconds(12);
    scene.thinker.effort = 0.001;
    blitz_for(&mut scene, seconds(2));
    assert!(scene.times_of(is_move).len() > 10);
}

#[test]
fn a_flood_of_challenges_keeps_within_the_budget_and_delays_no_move() {
    let mut scene = budgeted(150);
    scene.offer(challenge(GAME, "Alice"));
    for name in (0..200).map(|number| format!("spam{number}")) {
        scene.server.challenge(Challenge { rated: true, ..challenge(&name, &name) });
    }
    for (theirs, ours) in [("a3", "a6"), ("b3", "b6"), ("c3", "c6"), ("d3", "d6"), ("e3", "e6")] {
        scene.wait(seconds(10));
        scene.thinker.plan.push_back(ours.to_owned());
        let (command, plies) = (scene.move_of(theirs), scene.table().board.len());
        scene.opponent_hastily(&command);
        scene.wait(millis(200));
        assert_eq!(scene.table().board.len(), plies + 2);
    }
    assert!((100..=150).contains(&scene.server.limits.address.peak), "{}", scene.server.limits.address.peak);
}

#[test]
fn no_game_is_taken_that_the_budget_cannot_carry() {
    let mut scene = budgeted(150);
    let games = ["a", "b", "c", "d"];
    games.iter().for_each(|game| scene.offer(timed(game, clock(60, 0))));
    assert_eq!(games.map(|game| scene.answer(game).is_some()), [true, true, false, false]);
    scene.offer(timed("slow", clock(900, 10)));
    assert_eq!(scene.answer("slow"), Some(Ok(())), "a slow game still fits");
    scene.game = id("a");
    scene.opponent(GameCommand::Abort);
    scene.wait(seconds(5));
    assert_eq!(scene.answer("c"), Some(Ok(())));

    let mut scene = budgeted(40);
    scene.offer(timed(GAME, clock(60, 0)));
    assert_eq!(scene.answer(GAME), Some(Err(DeclineReason::TooFast)));
}

#[test]
fn a_reload_brings_a_budget_into_force() {
    let mut scene = Scene::playing(|_| {});
    scene.tell_bot(Event::Reload(Box::new(settings(|settings| settings.requests_per_minute = Some(30)))));
    let began = scene.now;
    blitz_for(&mut scene, seconds(20));
    assert!((10..=30).contains(&traffic_since(&scene, began)), "{}", traffic_since(&scene, began));
}

#[test]
fn an_outage_is_probed_by_one_request_and_every_game_returns_with_its_end() {
    let failures = [refused(502), refused(401), reset(), Failure::NotSent("no route".to_owned())];
    for (limit, clocks) in [(None, 0), (None, 4), (Some(150), 0), (Some(150), 2)] {
        for failure in &failures {
            let mut scene = Scene::idle(|settings| settings.requests_per_minute = limit);
            let now = scene.now;
            for number in 0..20 + clocks {
                let time_control = if number < 20 { DAYS } else { clock(180, 0) };
                scene.server.start(timed(&format!("game{number}"), time_control), now);
            }
            blitz_for(&mut scene, millis(50));
            scene.wait(seconds(100));

            let (began, games) = (scene.now, Vec::from_iter(scene.server.tables.keys().copied()));
            scene.outage = Some(failure.clone());
            for stream in games.iter().copied().map(Some).chain([None::<GameId>]) {
                scene.emit(stream, &StreamEvent::Failed(failure.clone()));
            }
            blitz_for(&mut scene, millis(50));
            scene.wait(seconds(60));
            let probes = traffic_since(&scene, began);
            assert!(
                (5..=60).contains(&probes) && scene.bot.status().outage,
                "{probes}: {limit:?} {clocks} {failure}"
            );

            scene.outage = None;
            scene
                .wait_until(seconds(120), |scene| scene.server.running().all(|table| table.board.len() == 4));
            assert!(!scene.bot.status().outage && scene.server.running().count() == 20 + clocks);
        }
    }
}

#[test]
fn one_game_that_keeps_failing_delays_no_other() {
    let mut scene = Scene::playing(|_| {});
    scene.play("e4 e5");
    scene.offer(challenge("broken", "Bob"));
    scene.wait(seconds(10));
    scene.openings = vec![(true, StreamEvent::Failed(refused(502))); 100];
    scene.emit(Some(id("broken")), &StreamEvent::Ended);
    scene.wait_until(seconds(10), |scene| scene.bot.status().outage);
    scene.game = id(GAME);
    let command = scene.move_of("a3");
    scene.opponent_hastily(&command);
    scene.wait(millis(200));
    assert_eq!((scene.table().board.len(), scene.bot.status().outage), (4, false));
}
