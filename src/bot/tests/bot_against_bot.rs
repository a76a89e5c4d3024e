//! Two of our bots against each other, on a server that knows only chess.

use super::prelude::*;
use crate::bot::RuleOutcome;

/// Plays two bots against each other. Each has its own Lichess model, and what one sends is applied to the
/// other's model as its opponent's command.
fn meet(fen: Option<&str>, plans: [&str; 2]) -> [Scenario; 2] {
    let mut scenes = [(Color::Black, plans[0]), (Color::White, plans[1])].map(|(theirs, plan)| {
        let mut scenario = Scenario::idle(|settings| settings.challenges.bots = true);
        scenario.engine.plan.extend(plan.split_whitespace().map(str::to_owned));
        scenario.offer(Challenge {
            challenger: Some(bot_player("Twin")),
            final_color: Some(theirs),
            initial_fen: fen.map(str::to_owned),
            ..challenge(GAME, "Twin")
        });
        scenario
    });
    let mut relayed = [0; 2];
    while !scenes.iter_mut().all(|scenario| scenario.table().is_over()) {
        for (from, to) in [(0, 1), (1, 0)] {
            scenes[from].wait(millis(200));
            let requests: Vec<Request> =
                scenes[from].requests().skip(relayed[from]).map(|(_, request)| request.clone()).collect();
            relayed[from] += requests.len();
            let now = scenes[to].now;
            let table = scenes[to].table();
            for request in requests {
                match request {
                    Request::Chat { room, text, .. } => table.chat("Twin", room, &text),
                    // A draw offer may cross the end of the game.
                    Request::Play(_, command) => drop(table.command(!table.bot, &command, now)),
                    _ => {}
                }
            }
        }
        assert!(scenes[0].now < Time(seconds(600)), "the game has stalled");
    }
    scenes.iter_mut().for_each(Scenario::settle);
    scenes
}

fn verdicts(scenes: &[Scenario; 2]) -> [(RuleOutcome, Option<Score>); 2] {
    scenes.each_ref().map(|scenario| (scenario.record().fate(), scenario.record().trap_result))
}

#[test]
fn they_settle_a_mate_that_the_server_cannot_see() {
    let scenes = meet(None, ["Nc3 Ne4 Nd6", "Nf6 a6"]);
    assert_eq!(
        verdicts(&scenes),
        [(RuleOutcome::Kept, Some(Score::Win)), (RuleOutcome::Kept, Some(Score::Loss))]
    );
}

#[test]
fn they_agree_a_draw_in_a_stalemate_that_the_server_cannot_see() {
    let scenes = meet(Some("1k6/8/8/1Q5p/6NP/8/8/4K3 b - - 0 1"), ["Qb6", "Ka8"]);
    assert_eq!(verdicts(&scenes), [(RuleOutcome::Kept, Some(Score::Draw)); 2]);
    assert!(scenes.iter().all(|scenario| scenario.record().status == Status::Draw));
}

#[test]
fn in_a_whole_game_they_recognise_each_other_and_neither_answers_the_others_chat() {
    for scenario in &mut meet(None, ["e4 Nf3 Bc4 d3 Nc3 h3 a3 Be3 Qd2", "e5 Nc6 Bc5 d6 Nf6 h6 a6 Be6 Qd7"]) {
        assert_eq!(scenario.record().fate(), RuleOutcome::Kept);
        assert!(scenario.record().trap_result.is_some() && scenario.memory("twin").knows_rule);
        assert!(!scenario.last_search().cautious && scenario.times_of(is_chat).len() < 12);
    }
}
