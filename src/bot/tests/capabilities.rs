//! Servers that can do less than Lichess, or are not called Lichess.

use super::prelude::*;
use crate::bot::{BotCommand, Invitation};
use crate::wire::{Capabilities, ColorChoice, Speed};

fn playing_on(server: Capabilities) -> Scenario {
    let mut scenario = Scenario::on(server, |_| {});
    scenario.offer(challenge(GAME, "Alice"));
    scenario.wait(seconds(3));
    scenario
}

fn offended() -> Scenario {
    let mut scenario = playing_on(Capabilities::PYCHESS);
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(scenario.times_said("press your takeback button"), 1);
    scenario
}

#[test]
fn a_capture_that_is_taken_back_unannounced_keeps_the_rule() {
    let mut scenario = offended();
    scenario.table().rewind(1);
    scenario.play("e5 a6");
    assert_eq!((scenario.line().as_str(), scenario.commands()), ("e4 d5 e5 a6", vec![]));
    assert_eq!((scenario.record().fate().name(), scenario.opened(Some(id(GAME))).len()), ("corrected", 1));
    assert!(scenario.memory("alice").knows_rule);
}

#[test]
fn the_game_is_fetched_afresh_before_the_rule_is_given_up() {
    for takes_back in [true, false] {
        let mut scenario = offended();
        scenario.wait(seconds(55));
        assert_eq!((scenario.table().board.len(), scenario.record().notes.refusal), (3, None));
        if takes_back {
            scenario.table().rewind(1);
        }
        // The server needs some seconds to notice that the old stream has closed.
        scenario.openings = vec![(true, StreamEvent::Failed(RequestError::StreamBusy)); 15];
        let warnings = warnings_of(|| scenario.wait(seconds(15)));
        assert_eq!(warnings, "");
        let expected = if takes_back { (2, None) } else { (4, Some(Refusal::Ignored)) };
        assert_eq!((scenario.table().board.len(), scenario.record().notes.refusal), expected);
    }
}

#[test]
fn a_capture_that_is_taken_back_and_repeated_stands_without_a_wait() {
    let mut scenario = offended();
    scenario.table().rewind(1);
    scenario.wait(seconds(5));
    scenario.play("exd5");
    assert_eq!((scenario.table().board.len(), scenario.record().notes.refusal), (4, Some(Refusal::Repeated)));
}

#[test]
fn no_quota_is_claimed_for_takebacks_that_need_no_consent() {
    let mut scenario = playing_on(Capabilities::PYCHESS);
    scenario.play("e4 e5 a3 a6");
    scenario.table().rewind(2);
    scenario.play("h3 h6");
    assert_eq!((scenario.line().as_str(), scenario.times_said("All right")), ("e4 e5 h3 h6", 0));
}

#[test]
fn nothing_is_requested_that_the_server_lacks_and_no_stream_is_renewed() {
    let mut scenario = Scenario::on(Capabilities::PYCHESS, |settings| {
        settings.matchmaking.opponents = vec!["twin".parse().unwrap()];
        settings.draws.from_move = 2;
        settings.draws.moves = 1;
    });
    scenario.wait(seconds(3600));
    let invitation =
        Invitation { opponent: "bob".parse().unwrap(), time_control: None, color: ColorChoice::Random };
    scenario.tell_bot(Event::Control(1, BotCommand::Challenge(invitation)));
    let refuses =
        |action: &Action| matches!(action, Action::Answer(1, Err(why)) if why.contains("does not let bots"));
    assert_eq!(
        (scenario.count(refuses), scenario.requests().count(), scenario.opened(None).len()),
        (1, 0, 1)
    );

    scenario.engine.score = engine::Score::Centipawns(0);
    scenario.offer(challenge(GAME, "Alice"));
    scenario.play("a3 a6 b3 b6 c3 c6");
    scenario.wait(seconds(250));
    assert_eq!((scenario.table().state.bdraw, scenario.opened(Some(id(GAME))).len()), (false, 1));
}

#[test]
fn a_stalemate_that_cannot_be_agreed_is_explained_and_played_on() {
    let mut scenario = Scenario::on(Capabilities::PYCHESS, |_| {});
    scenario.engine.plan.push_back("Ka8".to_owned());
    scenario.offer_position("1k6/8/8/1Q5p/6NP/8/8/4K3 b - - 0 1", Color::White);
    scenario.play("Qb6");
    scenario.settle();
    assert_eq!((scenario.line().as_str(), scenario.commands()), ("Ka8 Qb6 hxg4", vec![]));
    assert_eq!(["stalemate in Trap Chess", "agree a draw"].map(|words| scenario.times_said(words)), [1, 1]);
    assert_eq!(scenario.record().trap_result, Some(Score::Draw));
}

#[test]
fn a_game_that_starts_unasked_is_aborted_if_its_challenge_would_have_been_declined() {
    type Prepare = fn(&mut Scenario);
    let cases: [(Prepare, bool); 5] = [
        (|_| {}, false),
        (|scenario| scenario.tell_bot(Event::Control(1, BotCommand::Block("alice".parse().unwrap()))), true),
        (|scenario| scenario.tell_bot(Event::Control(1, BotCommand::Pause)), true),
        (|scenario| scenario.offer(challenge("other", "Bob")), true),
        (
            |scenario| {
                scenario.tell_bot(Event::Reload(Box::new(settings(|it| it.challenges.rematches = false))))
            },
            true,
        ),
    ];
    for (index, (prepare, is_aborted)) in cases.into_iter().enumerate() {
        let mut scenario = Scenario::on(Capabilities::PYCHESS, |settings| settings.challenges.max_games = 1);
        prepare(&mut scenario);
        let now = scenario.now;
        scenario.server.start(challenge(GAME, "Alice"), now);
        scenario.game = id(GAME);
        scenario.settle();
        assert_eq!(scenario.record().status == Status::Aborted, is_aborted, "case {index}");
    }
}

#[test]
fn a_game_whose_start_goes_unheard_is_played_without_a_list_of_games() {
    let mut scenario = Scenario::on(Capabilities::PYCHESS, |_| {});
    scenario.tamper = Some(Box::new(|event, _| match event {
        Event::Stream(request_id, StreamEvent::Account(crate::wire::Event::GameStart { .. })) => {
            Event::Stream(request_id, StreamEvent::KeepAlive)
        }
        event => event,
    }));
    scenario.offer(challenge(GAME, "Alice"));
    assert_eq!(scenario.opened(Some(id(GAME))).len(), 0);
    scenario.wait(seconds(16));
    scenario.play("e4 e5");
    assert_eq!(scenario.line(), "e4 e5");
}

#[test]
fn a_result_that_the_server_withholds_is_unknown_and_no_fault() {
    let mut scenario = playing_on(Capabilities::PYCHESS);
    scenario.play("e4 e5");
    scenario.table().end(Status::UnknownFinish, None);
    scenario.settle();
    let record = scenario.record();
    assert!(record.is_result_unknown());
    assert_eq!((record.result(), record.trap_result, record.fault()), (None, None, None));
    assert_eq!(scenario.times_said("Thanks for the game"), 1);
}

#[test]
fn only_on_lichess_does_the_chat_name_lichess() {
    for is_lichess in [true, false] {
        let mut scenario = playing_on(Capabilities { is_lichess, ..Capabilities::FULL });
        scenario.play("Nc3 Nf6 Ne4 a6 Nd6");
        let expected = if is_lichess { [2, 0] } else { [0, 2] };
        assert_eq!(["Lichess", "This site"].map(|name| scenario.times_said(name)), expected);
    }
}

#[test]
fn a_clock_that_the_server_runs_without_naming_it_is_managed() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.tamper = Some(Box::new(|mut event, _| {
        if let Event::Stream(_, StreamEvent::Game(GameEvent::GameFull(full))) = &mut event {
            full.clock = None;
            full.speed = Speed::Unknown;
        }
        event
    }));
    scenario.engine.effort = 1.0;
    scenario.offer(Challenge { time_control: clock(60, 0), ..challenge(GAME, "Alice") });
    scenario.play("a3 a6 b3 b6 c3 c6 d3 d6 e3 e6 f3 f6 g3 g6 h3 h6 Ra2 Ra7 Rb2 Rb7");
    assert!(scenario.table().board.len() == 20 && scenario.table().state.btime > seconds(30));
    assert_eq!(scenario.record().time_control(), clock(60, 0));
}
