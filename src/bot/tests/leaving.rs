//! Resigning for reasons other than the position, and what the record then says about the game and its chat.

use super::prelude::*;
use crate::bot::{BotCommand, LossCause, RuleOutcome};

fn moves_sent(scenario: &Scenario) -> Vec<String> {
    let uci = |(_, request): (Time, &Request)| match request {
        Request::Play(_, GameCommand::Move { uci, .. }) => Some(uci.clone()),
        _ => None,
    };
    scenario.requests().filter_map(uci).collect()
}

#[test]
fn a_move_that_the_server_refuses_twice_gives_way_to_another() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.table().refuses_moves = |uci| uci == "b8c6";
    scenario.play("e4 e5 a3 Nc6");
    scenario.wait(seconds(5));
    assert_eq!(moves_sent(&scenario)[1..3], ["b8c6"; 2]);
    assert_eq!((moves_sent(&scenario).len(), scenario.table().board.len()), (4, 4));
    let among = &scenario.last_search().search_moves;
    assert!(!among.is_empty() && among.iter().all(|mv| mv.to_string() != "b8c6"));
}

#[test]
fn if_it_refuses_every_move_the_bot_leaves_and_the_slot_is_free_even_if_leaving_is_refused_too() {
    for (resignations_refused, status) in [(0, Status::Resign), (100, Status::Started)] {
        let mut scenario = Scenario::idle(|settings| settings.challenges.max_games = 1);
        scenario.offer(Challenge { time_control: clock(1800, 0), ..challenge(GAME, "Alice") });
        scenario.play("e4 e5");
        let is_resignation = |request: &Request| matches!(request, Request::Play(_, GameCommand::Resign));
        scenario.faults = vec![(is_resignation, RequestFault::Fails(refused(400))); resignations_refused];
        scenario.table().refuses_moves = |uci| uci != "a2a3";
        scenario.play("a3");
        scenario.wait(seconds(300));
        assert_eq!(
            (moves_sent(&scenario).len(), scenario.times_said("won't take any of my moves")),
            (1 + 6, 1)
        );
        let record = scenario.record();
        assert_eq!(
            (record.status, record.fault(), record.trap_result),
            (status, Some(LossCause::MoveRefused), None)
        );
        scenario.offer(challenge("second", "Bob"));
        assert_eq!(scenario.answer("second"), Some(Ok(())));
    }
}

#[test]
fn the_operator_can_end_a_game_at_any_stage_and_it_counts_for_nothing() {
    for (line, status) in
        [("", Status::Aborted), ("e4 e5", Status::Resign), (FORBIDDEN_CAPTURE, Status::Resign)]
    {
        let mut scenario = Scenario::greeted(|_| {});
        scenario.play(line);
        scenario.tell_bot(Event::Control(1, BotCommand::End(id(GAME))));
        scenario.settle();
        let record = scenario.record();
        assert_eq!((record.status, record.trap_result, record.fault()), (status, None, None), "{line}");
        assert_eq!((scenario.times_said("my operator"), scenario.memory("alice").refused), (1, false));
    }
}

#[test]
fn at_shutdown_opponents_who_are_there_are_told_what_is_happening() {
    let mut scenario = Scenario::idle(|_| {});
    for (game, pause) in [("idle", 3600), ("lively", 3)] {
        scenario.offer(Challenge { time_control: TimeControl::Unlimited, ..challenge(game, game) });
        scenario.play("e4 e5");
        scenario.wait(seconds(pause));
    }
    scenario.offer(challenge(GAME, "Alice"));
    scenario.play("e4 e5");
    scenario.tell_bot(Event::Shutdown);
    scenario.wait(seconds(5));
    assert_eq!(
        (scenario.times_said("play on for up to 2 minutes"), scenario.times_said("go offline now")),
        (1, 0)
    );
    scenario.wait(seconds(120));
    for (game, told) in [(GAME, 1), ("lively", 1), ("idle", 0)] {
        scenario.game = id(game);
        assert_eq!(scenario.times_said("go offline now"), told, "{game}");
    }
}

#[test]
fn a_record_says_what_became_of_the_rule() {
    let fate = |play: fn(&mut Scenario)| {
        let mut scenario = Scenario::playing(|_| {});
        play(&mut scenario);
        scenario.opponent(GameCommand::Resign);
        assert_eq!(scenario.record().fault(), None);
        scenario.record().fate()
    };
    assert_eq!(fate(|_| {}), RuleOutcome::Unplayed);
    assert_eq!(fate(|scenario| scenario.play("e4 e5")), RuleOutcome::Kept);
    assert_eq!(fate(|scenario| scenario.play(FORBIDDEN_CAPTURE)), RuleOutcome::Dropped(Refusal::Ignored));
    let corrected = |scenario: &mut Scenario| {
        scenario.play(FORBIDDEN_CAPTURE);
        scenario.opponent(YES);
    };
    assert_eq!(fate(corrected), RuleOutcome::Corrected);
    let requested = |scenario: &mut Scenario| {
        scenario.play("e4 e5");
        scenario.say("!chess");
    };
    assert_eq!(fate(requested), RuleOutcome::Refused(Refusal::Requested));
}

#[test]
fn a_flag_or_a_claim_against_the_bot_is_a_fault_and_one_in_its_favour_is_not() {
    for (status, fault) in [(Status::OutOfTime, LossCause::Flag), (Status::Timeout, LossCause::Absence)] {
        for (winner, fault) in [(Color::White, Some(fault)), (Color::Black, None)] {
            let mut scenario = Scenario::playing(|_| {});
            scenario.play("e4 e5");
            scenario.table().end(status, Some(winner));
            scenario.settle();
            assert_eq!(scenario.record().fault(), fault);
        }
    }
}

#[test]
fn a_record_keeps_the_chat_across_a_restart_and_spectators_cannot_crowd_it_out() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.wait(seconds(3));
    for _ in 0..500 {
        scenario.table().chat("Bob", Room::Spectator, "hello");
    }
    scenario.say("good luck");
    scenario.play("e4 e5");
    scenario.reboot();
    scenario.say("!level");
    scenario.opponent(GameCommand::Resign);
    let chat = &scenario.record().notes.chat;
    let lines = |by: &str| -> Vec<_> {
        chat.iter().filter(|said| said.by == by && said.room == Room::Player).collect()
    };
    assert_eq!(
        lines("Alice").iter().map(|said| (said.ply, said.text.as_str())).collect::<Vec<_>>(),
        [(0, "good luck"), (2, "!level")]
    );
    assert_eq!(
        lines("TrapBot").iter().map(|said| said.text.clone()).collect::<Vec<_>>(),
        scenario.said(Room::Player)
    );
    assert_eq!(chat.iter().filter(|said| said.room == Room::Spectator).count(), 50);
}
