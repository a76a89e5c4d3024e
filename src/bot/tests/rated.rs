//! Rated games on a server that does not enforce the rule, where a quick loss counts as sandbagging.

use super::prelude::*;
use crate::bot::Control;
use crate::bot::settings::{OnRefusal, Resign};

const TRAP_MATE: &str = "Nc3 Nf6 Ne4 a6 Nd6";
const TWENTY_PLIES: &str = "a3 a6 b3 b6 c3 c6 d3 d6 e3 e6 f3 f6 g3 g6 h3 h6 Ra2 Ra7 Rb2 Rb7";

fn rated(time_control: TimeControl, change: impl FnOnce(&mut Settings)) -> Scene {
    let mut scene = Scene::idle(|settings| {
        settings.challenges.rated = true;
        change(settings);
    });
    scene.offer(Challenge { rated: true, time_control, ..challenge(GAME, "Alice") });
    scene.wait(seconds(3));
    scene
}

#[test]
fn an_early_trap_mate_is_conceded_and_the_game_goes_on_as_chess() {
    let mut scene = rated(clock(300, 0), |_| {});
    scene.play(TRAP_MATE);
    scene.settle();
    assert_eq!((scene.commands(), scene.table().board.len()), (vec![], 6));
    assert_eq!(scene.record().trap_result, Some(Score::Loss));
    assert_eq!(
        scene.times_said("may not resign a rated game this early. From here we both play ordinary"),
        1
    );
    assert_eq!(scene.times_said("I resign"), 0);
}

#[test]
fn an_early_refusal_leads_to_chess_even_if_the_operator_prefers_resigning() {
    let mut scene = rated(clock(300, 0), |settings| settings.referee.on_refusal = OnRefusal::Resign);
    scene.play(OFFENCE);
    assert_eq!(scene.times_said("we carry on as ordinary chess"), 1);
    scene.opponent(NO);
    assert_eq!((scene.commands(), scene.table().board.len()), (vec![YES], 4));
    assert_eq!(scene.times_said("we both play ordinary chess"), 1);
}

#[test]
fn a_lost_game_is_resigned_only_after_twenty_plies() {
    let mut scene = rated(clock(300, 0), |settings| settings.draws.resign = Resign::Always);
    scene.thinker.score = engine::Score::Mate(-5);
    scene.play(TWENTY_PLIES);
    assert_eq!(scene.commands(), []);
    scene.play("Ra2");
    assert_eq!(scene.record().status, Status::Resign);
    assert!(!scene.table().is_sandbagged());
}

#[test]
fn neither_the_operator_nor_a_long_silence_makes_it_resign_early() {
    let mut scene = rated(TimeControl::Unlimited, |settings| settings.clock.max_idle = seconds(600));
    scene.play("e4 e5");
    scene.tell_bot(Event::Control(1, Control::End(id(GAME))));
    scene.wait(seconds(3600));
    assert_eq!(scene.commands(), []);
    let explains =
        |action: &Action| matches!(action, Action::Answer(1, Err(why)) if why.contains("sandbagging"));
    assert_eq!(scene.count(explains), 1);
}

#[test]
fn with_takebacks_in_casual_games_only_it_promises_none() {
    let mut scene = Scene::idle(|settings| settings.challenges.rated = true);
    scene.server.account.takeback = 2;
    scene.reboot();
    scene.offer(Challenge { rated: true, ..challenge(GAME, "Alice") });
    scene.wait(seconds(3));
    scene.play(OFFENCE);
    assert_eq!((scene.times_said("I'll ask for a takeback"), scene.commands()), (0, vec![]));
    assert_eq!(scene.record().notes.refusal, Some(Refusal::TakebacksOff));
}
