//! Rated games on a server that does not enforce the rule, where a quick loss counts as sandbagging.

use super::prelude::*;
use crate::bot::BotCommand;
use crate::bot::settings::{OnRefusal, Resign};

const TRAP_MATE: &str = "Nc3 Nf6 Ne4 a6 Nd6";
const TWENTY_PLIES: &str = "a3 a6 b3 b6 c3 c6 d3 d6 e3 e6 f3 f6 g3 g6 h3 h6 Ra2 Ra7 Rb2 Rb7";

fn rated(time_control: TimeControl, change: impl FnOnce(&mut Settings)) -> Scenario {
    let mut scenario = Scenario::idle(|settings| {
        settings.challenges.rated = true;
        change(settings);
    });
    scenario.offer(Challenge { rated: true, time_control, ..challenge(GAME, "Alice") });
    scenario.wait(seconds(3));
    scenario
}

#[test]
fn an_early_trap_mate_is_conceded_and_the_game_goes_on_as_chess() {
    let mut scenario = rated(clock(300, 0), |_| {});
    scenario.play(TRAP_MATE);
    scenario.settle();
    assert_eq!((scenario.commands(), scenario.table().board.len()), (vec![], 6));
    assert_eq!(scenario.record().trap_result, Some(Score::Loss));
    assert_eq!(
        scenario.times_said("may not resign a rated game this early. From here we both play ordinary"),
        1
    );
    assert_eq!(scenario.times_said("I resign"), 0);
}

#[test]
fn an_early_refusal_leads_to_chess_even_if_the_operator_prefers_resigning() {
    let mut scenario = rated(clock(300, 0), |settings| settings.referee.on_refusal = OnRefusal::Resign);
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(scenario.times_said("we carry on as ordinary chess"), 1);
    scenario.opponent(NO);
    assert_eq!((scenario.commands(), scenario.table().board.len()), (vec![YES], 4));
    assert_eq!(scenario.times_said("we both play ordinary chess"), 1);
}

#[test]
fn a_lost_game_is_resigned_only_after_twenty_plies() {
    let mut scenario = rated(clock(300, 0), |settings| settings.draws.resign = Resign::Always);
    scenario.engine.score = engine::Score::Mate(-5);
    scenario.play(TWENTY_PLIES);
    assert_eq!(scenario.commands(), []);
    scenario.play("Ra2");
    assert_eq!(scenario.record().status, Status::Resign);
    assert!(!scenario.table().is_sandbagged());
}

#[test]
fn neither_the_operator_nor_a_long_silence_makes_it_resign_early() {
    let mut scenario = rated(TimeControl::Unlimited, |settings| settings.clock.max_idle = seconds(600));
    scenario.play("e4 e5");
    scenario.tell_bot(Event::Control(1, BotCommand::End(id(GAME))));
    scenario.wait(seconds(3600));
    assert_eq!(scenario.commands(), []);
    let explains =
        |action: &Action| matches!(action, Action::Answer(1, Err(why)) if why.contains("sandbagging"));
    assert_eq!(scenario.count(explains), 1);
}

#[test]
fn with_takebacks_in_casual_games_only_it_promises_none() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.rated = true);
    scenario.server.account.takeback = 2;
    scenario.reboot();
    scenario.offer(Challenge { rated: true, ..challenge(GAME, "Alice") });
    scenario.wait(seconds(3));
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!((scenario.times_said("I'll ask for a takeback"), scenario.commands()), (0, vec![]));
    assert_eq!(scenario.record().notes.refusal, Some(Refusal::TakebacksOff));
}
