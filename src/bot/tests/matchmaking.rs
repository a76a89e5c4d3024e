//! An idle bot looking for games against other bots.

use super::control::order;
use super::model::lichess::User;
use super::prelude::*;
use crate::bot::BotCommand;
use crate::wire::{ColorChoice, GameId};

const HOUR: Duration = seconds(3600);

/// Twin and Stranger are bots, and Alice is a person. All are online.
fn seeking(opponents: &[&str]) -> Scenario {
    let mut scenario = Scenario::idle(|settings| {
        settings.matchmaking.opponents = opponents.iter().map(|name| name.parse().unwrap()).collect();
        settings.matchmaking.idle = seconds(60);
    });
    for account in [bot_player("Twin"), bot_player("Stranger"), player("Alice")] {
        scenario.server.register(account);
    }
    scenario
}

fn challenged(scenario: &Scenario) -> Vec<String> {
    let opponents = scenario.requests().filter_map(|(_, request)| match request {
        Request::Challenge { opponent, .. } => Some(opponent.to_string()),
        _ => None,
    });
    opponents.collect()
}

fn next_challenge(scenario: &mut Scenario, limit: Duration) -> GameId {
    scenario.wait_until(limit, |scenario| !scenario.server.outgoing.is_empty());
    scenario.server.outgoing[0].1.id
}

fn accept(scenario: &mut Scenario, game: GameId) {
    let now = scenario.now;
    assert!(scenario.server.accept(game, now));
    scenario.game = game;
    scenario.settle();
}

#[test]
fn by_default_it_challenges_nobody_and_never_a_person_or_a_bot_that_is_offline() {
    for opponents in [&[][..], &["Alice", "Sleeper", "TrapBot"]] {
        let mut scenario = seeking(opponents);
        scenario.server.register(User { is_online: false, ..bot_player("Sleeper").into() });
        scenario.server.register(bot_player("TrapBot"));
        scenario.wait(HOUR * 3);
        assert_eq!(challenged(&scenario), [""; 0]);
        assert!(
            scenario.times_of(|request| matches!(request, Request::OnlineBots(_))).len()
                <= opponents.len() * 10
        );
    }
}

#[test]
fn it_challenges_a_listed_bot_only_when_it_has_been_idle() {
    let mut scenario = seeking(&["Alice", "Twin"]);
    scenario.offer(challenge(GAME, "Alice"));
    scenario.play("e4 e5");
    scenario.wait(seconds(200));
    scenario.opponent(GameCommand::Resign);
    scenario.wait(seconds(58));
    assert_eq!(challenged(&scenario), [""; 0]);
    let game = next_challenge(&mut scenario, seconds(20));
    accept(&mut scenario, game);
    assert_eq!((challenged(&scenario), scenario.record().rated), (vec!["twin".to_owned()], false));
    assert_eq!(scenario.table().challenge.time_control, clock(300, 3));
}

#[test]
fn it_asks_for_the_colour_that_it_did_not_have_last_even_after_a_restart() {
    let mut scenario = seeking(&["Twin"]);
    let (challenger, final_color) = (Some(bot_player("Twin")), Some(Color::Black));
    scenario.offer(Challenge { challenger, final_color, ..challenge(GAME, "Twin") });
    for _ in 0..3 {
        scenario.opponent(GameCommand::Abort);
        scenario.reboot();
        let game = next_challenge(&mut scenario, seconds(200));
        accept(&mut scenario, game);
    }
    let asked = scenario.requests().filter_map(|(_, request)| match *request {
        Request::Challenge { color, .. } => Some(color),
        _ => None,
    });
    assert_eq!(asked.collect::<Vec<_>>(), [ColorChoice::Black, ColorChoice::White, ColorChoice::Black]);
}

#[test]
fn it_takes_a_listed_bots_challenge_though_it_declines_other_bots() {
    let mut scenario = seeking(&["Twin"]);
    for name in ["Twin", "Stranger"] {
        scenario.offer(Challenge { challenger: Some(bot_player(name)), ..challenge(name, name) });
    }
    assert_eq!(
        ["Twin", "Stranger"].map(|game| scenario.answer(game)),
        [Some(Ok(())), Some(Err(DeclineReason::NoBot))]
    );
}

#[test]
fn whoever_declines_or_does_not_answer_is_left_alone_even_after_a_restart() {
    let rests =
        [(Some(DeclineReason::Later), seconds(600)), (None, HOUR), (Some(DeclineReason::NoBot), HOUR * 24)];
    for (reason, rest) in rests {
        let mut scenario = seeking(&["Twin"]);
        let game = next_challenge(&mut scenario, seconds(90));
        reason.into_iter().for_each(|reason| scenario.server.decline(game, reason));
        scenario.wait(seconds(25));
        scenario.reboot();
        scenario.wait(rest - seconds(30));
        assert_eq!(challenged(&scenario).len(), 1, "{reason:?}");
        next_challenge(&mut scenario, seconds(1000));
    }
}

#[test]
fn it_challenges_nobody_while_paused_and_nobody_who_is_blocked() {
    let twin = "Twin".parse().unwrap();
    for (stop, go) in
        [(BotCommand::Pause, BotCommand::Resume), (BotCommand::Block(twin), BotCommand::Unblock(twin))]
    {
        let mut scenario = seeking(&["Twin"]);
        order(&mut scenario, stop).unwrap();
        scenario.wait(HOUR);
        assert_eq!(challenged(&scenario), [""; 0]);
        order(&mut scenario, go).unwrap();
        next_challenge(&mut scenario, seconds(1000));
    }
}

#[test]
fn it_stops_short_of_the_daily_cap_even_across_a_restart() {
    let mut scenario = seeking(&["Twin"]);
    for round in 0..80 {
        let game = next_challenge(&mut scenario, seconds(90));
        accept(&mut scenario, game);
        scenario.opponent(GameCommand::Abort);
        if round == 40 {
            scenario.reboot();
        }
    }
    scenario.wait(HOUR * 20);
    assert_eq!(challenged(&scenario).len(), 80);
    next_challenge(&mut scenario, HOUR * 5);
}

#[test]
fn the_servers_cap_stops_matchmaking_and_holds_up_no_person() {
    let mut scenario = seeking(&["Twin", "Stranger"]);
    scenario.server.limits.games_against_bots.most = 0;
    scenario.wait_until(seconds(90), |scenario| !challenged(scenario).is_empty());
    scenario.offer(challenge(GAME, "Alice"));
    assert_eq!(scenario.server.running().count(), 1);
    scenario.wait(HOUR * 3);
    assert_eq!(challenged(&scenario).len(), 1);
}

#[test]
fn two_of_our_bots_keep_the_rule_on_a_server_that_knows_only_chess() {
    let mut sides = [Color::Black, Color::White].map(|theirs| {
        let mut scenario = seeking(&["Twin"]);
        let challenger = Some(bot_player("Twin"));
        scenario.offer(Challenge { challenger, final_color: Some(theirs), ..challenge(GAME, "Twin") });
        scenario
    });
    let mut relayed = [0, 0];
    for turn in (0..2).cycle().take(120) {
        let [from, to] = sides.get_disjoint_mut([turn, 1 - turn]).unwrap();
        for line in &from.said(Room::Player)[relayed[turn]..] {
            to.table().chat("Twin", Room::Player, line);
            relayed[turn] += 1;
        }
        let Some(uci) = from.table().state.moves.split_whitespace().nth(to.table().board.len()) else {
            break;
        };
        to.opponent(GameCommand::Move { uci: uci.to_owned(), offering_draw: false });
    }
    for scenario in &mut sides {
        assert!(scenario.table().board.len() > 40 && relayed[0] > 0);
        assert_eq!((scenario.table().forbidden_captures(), scenario.record().notes.orthodox_from), (0, None));
    }
}

#[test]
fn a_bot_without_a_biography_is_challenged_too() {
    let mut scenario =
        Scenario::idle(|settings| settings.matchmaking.opponents = vec!["twin".parse().unwrap()]);
    scenario
        .server
        .register(super::model::lichess::User { has_biography: false, ..bot_player("Twin").into() });
    scenario.wait_until(seconds(900), |scenario| !scenario.server.outgoing.is_empty());
}

#[test]
fn a_person_who_declines_the_operators_challenge_is_not_stored() {
    let mut scenario = seeking(&[]);
    let invitation = crate::bot::Invitation {
        opponent: "Alice".parse().unwrap(),
        time_control: None,
        color: ColorChoice::Random,
    };
    order(&mut scenario, BotCommand::Challenge(invitation)).unwrap();
    let game = next_challenge(&mut scenario, seconds(5));
    scenario.server.decline(game, DeclineReason::Generic);
    scenario.settle();
    assert!(!serde_json::to_string(&scenario.lobby).unwrap().contains("alice"));
}
