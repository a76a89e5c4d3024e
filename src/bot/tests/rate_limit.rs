//! The limit on requests a minute, and outages.

use super::prelude::*;
use crate::wire::GameId;

const DAYS: TimeControl = TimeControl::Correspondence { days_per_turn: 3 };

fn budgeted(limit: u32) -> Scenario {
    Scenario::idle(|settings| settings.requests_per_minute = Some(limit))
}

pub fn timed(game: &str, time_control: TimeControl) -> Challenge {
    Challenge { time_control, speed: time_control.speed(), ..challenge(game, game) }
}

/// Every opponent answers at once, with a move that keeps the rule and takes nothing.
fn blitz_for(scenario: &mut Scenario, duration: Duration) {
    let end = scenario.now + duration;
    while scenario.now < end {
        let (now, mut random) = (scenario.now, scenario.random.fork());
        for table in scenario.server.tables.values_mut().filter(|table| table.to_move() != table.bot) {
            table.plays_for_ever = true;
            let position = table.board.position();
            let quiet: Vec<_> =
                position.legal_moves().into_iter().filter(|&mv| position.victim(mv).is_none()).collect();
            let play = |mv| GameCommand::Move { uci: position.uci(mv), offering_draw: false };
            let command = random.choice(quiet).map_or(GameCommand::Resign, play);
            drop(table.command(!table.bot, &command, now));
        }
        scenario.wait(millis(50));
    }
}

fn traffic_since(scenario: &Scenario, moment: Time) -> usize {
    let is_request = |action: &Action| matches!(action, Action::Open(_) | Action::Send { .. });
    scenario.log.iter().filter(|(sent, action)| *sent >= moment && is_request(action)).count()
}

#[test]
fn opponents_who_answer_at_once_do_not_take_the_bot_past_its_budget() {
    for limit in [None, Some(60), Some(150)] {
        let mut scenario = Scenario::idle(|settings| settings.requests_per_minute = limit);
        scenario.server.limits.address.most = usize::MAX;
        scenario.engine.effort = 0.001;
        ["a", "b", "c"].iter().for_each(|game| scenario.server.challenge(timed(game, clock(600, 0))));
        blitz_for(&mut scenario, seconds(if limit.is_some() { 90 } else { 10 }));
        let (peak, moves) = (scenario.server.limits.address.peak, scenario.times_of(is_move).len());
        match limit {
            Some(limit) => {
                assert!(peak <= limit as usize && moves > limit as usize / 2, "{peak} and {moves}")
            }
            None => assert!(peak > 150, "without a budget it would: {peak}"),
        }
        assert!(
            scenario.server.tables.values().all(|table| table.board.len() >= 20 || table.is_over()),
            "they take turns"
        );
    }
}

#[test]
fn a_move_does_not_wait_into_time_trouble() {
    let mut scenario = budgeted(10);
    scenario.offer(timed(GAME, clock(600, 0)));
    scenario.wait_until(seconds(60), |scenario| !scenario.server.tables.is_empty());
    scenario.play("a3 a6");
    scenario.wait(seconds(120));
    scenario.table().state.btime = seconds(12);
    scenario.engine.effort = 0.001;
    blitz_for(&mut scenario, seconds(2));
    assert!(scenario.times_of(is_move).len() > 10);
}

#[test]
fn a_flood_of_challenges_keeps_within_the_budget_and_delays_no_move() {
    let mut scenario = budgeted(150);
    scenario.offer(challenge(GAME, "Alice"));
    for name in (0..200).map(|number| format!("spam{number}")) {
        scenario.server.challenge(Challenge { rated: true, ..challenge(&name, &name) });
    }
    for (theirs, ours) in [("a3", "a6"), ("b3", "b6"), ("c3", "c6"), ("d3", "d6"), ("e3", "e6")] {
        scenario.wait(seconds(10));
        scenario.engine.plan.push_back(ours.to_owned());
        let (command, plies) = (scenario.move_of(theirs), scenario.table().board.len());
        scenario.opponent_instantly(&command);
        scenario.wait(millis(200));
        assert_eq!(scenario.table().board.len(), plies + 2);
    }
    assert!(
        (100..=150).contains(&scenario.server.limits.address.peak),
        "{}",
        scenario.server.limits.address.peak
    );
}

#[test]
fn no_game_is_taken_that_the_budget_cannot_carry() {
    let mut scenario = budgeted(150);
    let games = ["a", "b", "c", "d"];
    games.iter().for_each(|game| scenario.offer(timed(game, clock(60, 0))));
    assert_eq!(games.map(|game| scenario.answer(game).is_some()), [true, true, false, false]);
    scenario.offer(timed("slow", clock(900, 10)));
    assert_eq!(scenario.answer("slow"), Some(Ok(())), "a slow game still fits");
    scenario.game = id("a");
    scenario.opponent(GameCommand::Abort);
    scenario.wait(seconds(5));
    assert_eq!(scenario.answer("c"), Some(Ok(())));

    let mut scenario = budgeted(40);
    scenario.offer(timed(GAME, clock(60, 0)));
    assert_eq!(scenario.answer(GAME), Some(Err(DeclineReason::TooFast)));
}

#[test]
fn a_reload_brings_a_budget_into_force() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.tell_bot(Event::Reload(Box::new(settings(|settings| settings.requests_per_minute = Some(30)))));
    let began = scenario.now;
    blitz_for(&mut scenario, seconds(20));
    assert!((10..=30).contains(&traffic_since(&scenario, began)), "{}", traffic_since(&scenario, began));
}

#[test]
fn an_outage_is_probed_by_one_request_and_every_game_returns_with_its_end() {
    let failures = [refused(502), refused(401), reset(), RequestError::NotSent("no route".to_owned())];
    for (limit, clocks) in [(None, 0), (None, 4), (Some(150), 0), (Some(150), 2)] {
        for failure in &failures {
            let mut scenario = Scenario::idle(|settings| settings.requests_per_minute = limit);
            let now = scenario.now;
            for number in 0..20 + clocks {
                let time_control = if number < 20 { DAYS } else { clock(180, 0) };
                scenario.server.start(timed(&format!("game{number}"), time_control), now);
            }
            blitz_for(&mut scenario, millis(50));
            scenario.wait(seconds(100));

            let (began, games) = (scenario.now, Vec::from_iter(scenario.server.tables.keys().copied()));
            scenario.outage = Some(failure.clone());
            for stream in games.iter().copied().map(Some).chain([None::<GameId>]) {
                scenario.emit(stream, &StreamEvent::Failed(failure.clone()));
            }
            blitz_for(&mut scenario, millis(50));
            scenario.wait(seconds(60));
            let probes = traffic_since(&scenario, began);
            assert!(
                (5..=60).contains(&probes) && scenario.bot.status().outage,
                "{probes}: {limit:?} {clocks} {failure}"
            );

            scenario.outage = None;
            scenario.wait_until(seconds(120), |scenario| {
                scenario.server.running().all(|table| table.board.len() == 4)
            });
            assert!(!scenario.bot.status().outage && scenario.server.running().count() == 20 + clocks);
        }
    }
}

#[test]
fn one_game_that_keeps_failing_delays_no_other() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    scenario.offer(challenge("broken", "Bob"));
    scenario.wait(seconds(10));
    scenario.openings = vec![(true, StreamEvent::Failed(refused(502))); 100];
    scenario.emit(Some(id("broken")), &StreamEvent::Ended);
    scenario.wait_until(seconds(10), |scenario| scenario.bot.status().outage);
    scenario.game = id(GAME);
    let command = scenario.move_of("a3");
    scenario.opponent_instantly(&command);
    scenario.wait(millis(200));
    assert_eq!((scenario.table().board.len(), scenario.bot.status().outage), (4, false));
}
