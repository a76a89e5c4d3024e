//! Time management: time for a move, lag, pauses, pondering, and games without a running clock.

use super::prelude::*;
use crate::bot::SearchKind;
use crate::wire::GameId;

/// Two locked pawn walls, behind which the kings can walk for ever.
const WALLED: &str = "r3k3/8/8/1p1p1p1p/pPpPpPpP/P1P1P1P1/8/R3K3 w - - 0 1";

/// The time from the opponent's move to the bot's reply.
fn reply_time(scenario: &mut Scenario, line: &str) -> Duration {
    let began = scenario.now;
    scenario.play(line);
    scenario.wait(seconds(10));
    *scenario.times_of(is_move).last().unwrap() - began
}

fn paced(doubt: f32) -> Scenario {
    let mut scenario = Scenario::playing(|settings| settings.clock.pace = true);
    scenario.engine.doubt = doubt;
    scenario.play("e4 e5 a3 a6 b3 b6 Qh5 Qg5");
    scenario
}

#[test]
fn the_first_move_is_short_with_either_colour_on_any_clock() {
    for color in [Color::White, Color::Black] {
        let mut scenario =
            Scenario::idle(|settings| (settings.clock.first_move, settings.clock.pace) = (millis(600), true));
        scenario.engine.effort = 100.0;
        scenario.offer(Challenge {
            time_control: clock(10_800, 0),
            final_color: Some(color),
            ..challenge(GAME, "Alice")
        });
        if color == Color::White {
            scenario.play("e4");
        }
        assert_eq!(scenario.last_search().budget.unwrap().hard, millis(600));
        assert_eq!(scenario.table().to_move(), color);
    }
}

#[test]
fn a_forced_move_is_played_at_once() {
    let mut scenario = Scenario::playing(|settings| settings.clock.pace = true);
    scenario.play("e4 f6");
    assert!(reply_time(&mut scenario, "Qh5") < millis(20));
    assert_eq!(scenario.searches().len(), 1);
}

#[test]
fn eighty_moves_of_bullet_survive_lag_and_spikes_and_still_get_thought() {
    let mut scenario = Scenario::idle(|settings| settings.draws.offer = false);
    scenario.delay = (millis(150), millis(150));
    scenario.engine.effort = 1.2;
    scenario.offer(Challenge {
        time_control: clock(60, 0),
        initial_fen: Some(WALLED.to_owned()),
        ..challenge(GAME, "Alice")
    });
    scenario.wait(seconds(2));
    for number in 1..=80 {
        if number % 16 == 0 {
            scenario.faults.push((is_move, RequestFault::Late(millis(1500))));
        }
        scenario.table().plays_for_ever = true;
        let position = scenario.table().board.position().clone();
        let quiet = position.legal_moves().into_iter().find(|&mv| position.victim(mv).is_none()).unwrap();
        scenario.opponent_instantly(&GameCommand::Move { uci: position.uci(quiet), offering_draw: false });
        while scenario.table().to_move() == Color::Black && !scenario.table().is_over() {
            scenario.wait(millis(100));
        }
        assert!(!scenario.table().is_over(), "at move {number}");
    }
    let thought: Duration =
        scenario.searches()[..40].iter().map(|(_, request, _)| request.budget.unwrap().soft).sum();
    assert!(thought > seconds(18), "{thought:?}");
    assert!((millis(300)..millis(600)).contains(&scenario.bot.status().lag.unwrap()));
}

#[test]
fn the_budget_follows_the_measured_lag() {
    let budget = |delay| {
        let mut scenario = Scenario::playing(|_| {});
        scenario.delay = (delay, delay);
        scenario.play("a3 a6 b3 b6 c3 c6");
        scenario.table().state.btime = seconds(30);
        scenario.play("d3 d6");
        scenario.last_search().budget.unwrap().soft
    };
    assert!(budget(millis(5)) > budget(millis(150)) * 2);
}

#[test]
fn a_bullet_search_is_due_before_a_classical_one() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.engine.effort = 0.0;
    for (name, limit) in [("slow", 3600), ("fast", 60)] {
        scenario.offer(Challenge { time_control: clock(limit, 0), ..challenge(name, name) });
        scenario.play("e4 e5 a3");
    }
    let deadlines = scenario.log.iter().filter_map(|(_, action)| match action {
        Action::Think { kind: SearchKind::Move, due, .. } => Some(*due),
        _ => None,
    });
    let due: Vec<_> = deadlines.collect();
    assert!(due[3] < due[1]);
}

#[test]
fn a_recapture_is_quick_and_a_hard_choice_slow() {
    let hard = reply_time(&mut paced(1.0), "h3 h6");
    let mut scenario = paced(1.0);
    scenario.play("h3 h6");
    let recapture = reply_time(&mut scenario, "Qxg5 hxg5");
    let easy = reply_time(&mut paced(0.0), "h3 h6");
    assert!(recapture < easy && easy * 3 < hard, "{recapture:?} {easy:?} {hard:?}");
    assert!(easy > millis(500) && hard < seconds(8));
}

#[test]
fn there_is_no_pause_in_time_trouble_at_level_20_or_when_switched_off() {
    let mut hurried = paced(1.0);
    hurried.table().state.btime = seconds(14);
    let mut strongest = paced(1.0);
    strongest.say("!level 20");
    let mut unpaced = Scenario::playing(|_| {});
    unpaced.play("e4 e5");
    for scenario in [&mut hurried, &mut strongest, &mut unpaced] {
        assert!(reply_time(scenario, "h3") < millis(200));
    }
}

#[test]
fn pondering_is_for_level_20_and_gives_a_head_start_when_the_guess_is_right() {
    let ponders = |scenario: &Scenario| {
        scenario.searches().iter().filter(|search| search.2 == SearchKind::Ponder).count()
    };
    let budget = |guessed: bool| {
        let mut scenario = Scenario::playing(|settings| settings.ponder = true);
        scenario.play("e4 e5");
        assert_eq!(ponders(&scenario), 0);
        scenario.say("!level 20");
        scenario.play("h3 h6");
        assert_eq!(ponders(&scenario), 1);
        let guess = scenario.last_search().game.uci().rsplit(' ').next().unwrap().to_owned();
        scenario.wait(seconds(3));
        scenario.play(if guessed { &guess } else { "Qe2" });
        assert_eq!(scenario.count(|action| matches!(action, Action::Cancel(_))), 1);
        scenario.searches()[3].1.budget.unwrap().soft
    };
    assert!(budget(true) + seconds(3) < budget(false));
}

#[test]
fn games_without_a_clock_are_all_served_in_one_slot_the_most_urgent_first() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.max_games = 1);
    scenario.engine.effort = 100.0;
    let now = scenario.now;
    for (name, hours_left) in [("a", 0), ("b", 20), ("c", 9), ("d", 12), ("e", 1), ("f", 5)] {
        let days = TimeControl::Correspondence { days_per_turn: 1 };
        let time_control = if hours_left == 0 { TimeControl::Unlimited } else { days };
        scenario.server.start(Challenge { time_control, ..Challenge::new(id(name), time_control) }, now);
        scenario.game = id(name);
        for (side, uci) in [(Color::White, "e2e4"), (Color::Black, "e7e5"), (Color::White, "a2a3")] {
            scenario
                .table()
                .command(side, &GameCommand::Move { uci: uci.to_owned(), offering_draw: false }, now)
                .unwrap();
        }
        if hours_left > 0 {
            scenario.table().state.btime = seconds(3600 * hours_left);
        }
    }
    scenario.reboot();
    scenario.wait(seconds(15));
    assert_eq!(scenario.searches().len(), 2, "one at a time");
    scenario.wait(seconds(50));
    let order: Vec<GameId> = scenario.searches().iter().map(|search| search.0).collect();
    assert_eq!(order, ["e", "f", "c", "d", "b", "a"].map(id));
    assert!(scenario.searches().iter().all(|search| search.1.budget.unwrap().hard <= seconds(60)));
    assert!(scenario.server.running().all(|table| table.board.len() == 4));
}

#[test]
fn hours_of_extra_time_do_not_make_a_move_take_longer_than_the_limit() {
    let mut scenario = Scenario::playing(|settings| settings.difficulty = "max".parse().unwrap());
    scenario.play("e4 e5");
    scenario.table().state.btime += seconds(10 * 3600);
    scenario.play("a3");
    assert_eq!(scenario.last_search().budget.unwrap().hard, seconds(60));
}
