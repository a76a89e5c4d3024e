//! Mates and stalemates that Lichess cannot see, and the results that are recorded.

use super::prelude::*;

const WE_MATE: &str = "a3 Nc6 a4 Ne5 a5 Nd3";
/// After Ka8 and Qb6, Black's only move in chess is to take a knight that is free.
const NEAR_STALEMATE: &str = "1k6/8/8/1Q5p/6NP/8/8/4K3 b - - 0 1";

fn results(scenario: &Scenario) -> (Option<Score>, Option<Score>) {
    (scenario.record().result(), scenario.record().trap_result)
}

fn stalemated() -> Scenario {
    let mut scenario = Scenario::idle(|_| {});
    scenario.engine.plan.push_back("Ka8".to_owned());
    scenario.offer_position(NEAR_STALEMATE, Color::White);
    scenario.play("Qb6");
    scenario
}

#[test]
fn mated_only_under_the_trap_rule_it_explains_and_resigns() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("Nc3 Nf6 Ne4 a6 Nd6");
    assert_eq!(scenario.times_said("checkmate in Trap Chess"), 1);
    assert_eq!(scenario.times_said("the knight on d6 isn't trapped: it can"), 1);
    assert_eq!(scenario.commands(), [GameCommand::Resign]);
    assert_eq!(results(&scenario), (Some(Score::Loss), Some(Score::Loss)));
}

#[test]
fn a_resignation_that_comes_to_nothing_is_repeated_but_not_for_ever() {
    for (ignored, sent, status) in [(1, 2, Status::Resign), (100, 4, Status::Started)] {
        let mut scenario = Scenario::playing(|_| {});
        let is_resignation = |request: &Request| matches!(request, Request::Play(_, GameCommand::Resign));
        (0..ignored).for_each(|_| scenario.faults.push((is_resignation, RequestFault::Ignored)));
        scenario.play("Nc3 Nf6 Ne4 a6 Nd6");
        scenario.wait(seconds(100));
        assert_eq!(
            (scenario.commands(), scenario.record().status),
            (vec![GameCommand::Resign; sent], status)
        );
    }
}

#[test]
fn having_mated_it_explains_once_and_invites_resignation() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play(WE_MATE);
    scenario.reboot();
    scenario.wait(seconds(60));
    assert_eq!(
        (scenario.times_said("checkmate in Trap Chess"), scenario.times_said("please resign")),
        (1, 1)
    );
    assert_eq!(scenario.commands(), []);
    scenario.opponent(GameCommand::Resign);
    assert_eq!(results(&scenario), (Some(Score::Win), Some(Score::Win)));
}

#[test]
fn a_move_out_of_mate_is_a_refusal_at_once_and_the_first_result_stands() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play(WE_MATE);
    scenario.play("cxd3 a6");
    assert_eq!(scenario.commands(), []);
    assert_eq!(scenario.record().notes.refusal, Some(Refusal::LeftMate));
    assert_eq!(scenario.table().board.len(), 8);
    scenario.table().end(Status::Mate, Some(Color::White));
    scenario.settle();
    assert_eq!(results(&scenario), (Some(Score::Loss), Some(Score::Win)));
}

#[test]
fn stalemated_it_offers_a_draw() {
    let mut scenario = stalemated();
    assert_eq!(scenario.commands(), [GameCommand::Draw(true)]);
    assert_eq!(scenario.times_said("stalemate in Trap Chess"), 1);
    scenario.opponent(GameCommand::Draw(true));
    assert_eq!(results(&scenario), (Some(Score::Draw), Some(Score::Draw)));
}

#[test]
fn stalemated_soon_after_its_own_draw_offer_it_asks_the_opponent_to_offer() {
    // After a restart the bot has to find out that its offer is ignored.
    for restarts in [false, true] {
        let mut scenario =
            Scenario::idle(|settings| (settings.draws.from_move, settings.draws.moves) = (1, 1));
        scenario.engine.score = engine::Score::Centipawns(0);
        scenario.offer_position("k7/8/8/7p/6NP/4Q3/8/3K4 w - - 0 1", Color::White);
        scenario.play("Ke1 Kb8 Kd1 Ka8");
        assert!(scenario.table().state.bdraw);
        if restarts {
            scenario.reboot();
        }
        scenario.play("Qb6");
        scenario.wait(seconds(4));
        assert_eq!(
            ["accept my draw offer", "Please offer one"].map(|words| scenario.times_said(words)),
            [0, 1]
        );
        scenario.opponent(GameCommand::Draw(true));
        assert_eq!(results(&scenario), (Some(Score::Draw), Some(Score::Draw)));
    }
}

#[test]
fn a_draw_offer_not_taken_is_a_refusal() {
    let mut scenario = stalemated();
    scenario.wait(seconds(61));
    assert_eq!(scenario.record().notes.refusal, Some(Refusal::LeftStalemate));
    assert_eq!(scenario.line(), "Ka8 Qb6 hxg4");
    assert_eq!(scenario.record().trap_result, Some(Score::Draw));
}

#[test]
fn a_move_out_of_stalemate_is_a_refusal_at_once() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer_position(NEAR_STALEMATE, Color::Black);
    scenario.play("Ka8 Qb6");
    scenario.play("hxg4 Kd2");
    assert_eq!(scenario.commands(), [GameCommand::Draw(true)]);
    assert_eq!(scenario.record().notes.refusal, Some(Refusal::LeftStalemate));
    assert_eq!(scenario.table().board.len(), 4);
}

#[test]
fn an_ordinary_mate_counts_for_both() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("f3 e5 g4 Qh4");
    assert_eq!(results(&scenario), (Some(Score::Win), Some(Score::Win)));
    assert_eq!(scenario.times_said("please resign"), 0);
    assert_eq!(scenario.bot.status().games, 0);
}

#[test]
fn a_forbidden_capture_that_mates_leaves_no_trap_result() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer_position("3r2k1/5ppp/8/8/8/8/8/3R2K1 w - - 0 1", Color::White);
    scenario.play("Rxd8");
    assert_eq!(results(&scenario), (Some(Score::Loss), None));
    assert_eq!(scenario.times_said("the rook on d8 wasn't trapped"), 1);
}

#[test]
fn a_flag_against_a_lone_knight_is_a_draw_on_lichess_and_a_win_in_trap_chess() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer_position("4k1n1/8/8/8/8/8/Q7/4K3 w - - 0 1", Color::White);
    scenario.play("Qa3 Nf6");
    scenario.table().end(Status::OutOfTime, None);
    scenario.settle();
    assert_eq!(results(&scenario), (Some(Score::Draw), Some(Score::Win)));
}

#[test]
fn the_record_has_the_level_seed_clocks_and_scores() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5 a3 a6");
    scenario.opponent(GameCommand::Resign);
    let record = scenario.record();
    assert_eq!((record.level, Some(record.seed)), (level(7), scenario.last_search().seed));
    assert_eq!((record.status, record.winner), (Status::Resign, Some(Color::Black)));
    assert!(record.plies.iter().all(|ply| ply.clock().is_some_and(|clock| clock > seconds(290))));
    let scored: Vec<bool> = record.plies.iter().map(|ply| ply.eval.is_some()).collect();
    assert_eq!(scored, [false, true, false, true]);
}
