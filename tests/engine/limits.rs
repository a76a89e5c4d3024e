//! Every way of limiting or steering a search.

use std::time::Duration;

use trapchess::engine::{Budget, Control, Level, Score};
use trapchess::rules::Rules;

use crate::{chosen, engine, game, request, think};

#[test]
fn depth_and_node_limits_hold() {
    let start = game("startpos", Rules::Final, "");
    assert_eq!(think(&start, |r| r.depth = Some(4)).depth, 4);
    assert!((3_000..3_100).contains(&think(&start, |r| r.nodes = Some(3_000)).nodes));
}

#[test]
fn a_board_full_of_queens_passes_no_node_limit_by_much() {
    let queens = game("qqqqkqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQKQQQ w - - 0 1", Rules::Final, "");
    let report = think(&queens, |r| (r.level, r.cautious) = (Level::new(15).unwrap(), true));
    assert!((2_400..=52_400).contains(&report.nodes), "{}", report.nodes);
    assert!(queens.position().is_legal(report.best_move().unwrap()));
}

#[test]
fn a_forced_move_is_played_after_one_iteration_however_much_time_there_is() {
    let forced = game("startpos", Rules::Final, "Nc3 Nf6 Ne4 d5 Nd6+");
    let report = think(&forced, |r| r.budget = Some(Budget::fixed(Duration::from_secs(3_600))));
    assert_eq!((report.depth, report.doubt), (1, 0.0));
    assert_eq!(forced.position().san(report.best_move().unwrap()), "Kd7");
}

#[test]
fn a_search_with_no_limit_ends_on_every_thread_when_stopped_or_given_a_budget() {
    let start = game("startpos", Rules::Final, "");
    let endings: [fn(&Control); 2] =
        [Control::stop, |control| control.set_budget(Budget::fixed(Duration::ZERO))];
    for end in endings {
        let control = Control::new();
        let report = engine().think(&request(&start, |r| r.threads = 3), &control, |report| {
            if report.depth == 3 {
                end(&control);
            }
        });
        assert!(report.depth >= 3 && start.position().is_legal(report.best_move().unwrap()));
    }
}

#[test]
fn a_search_with_no_time_at_all_still_sees_a_mate_in_one() {
    let game = game("startpos", Rules::Final, "Nc3 Nf6 Ne4 a6");
    assert_eq!(chosen(&game, |r| r.budget = Some(Budget::fixed(Duration::ZERO))), "Nd6#");
}

#[test]
fn a_finished_game_has_no_move() {
    assert_eq!(think(&game("startpos", Rules::Final, "Nc3 Nf6 Ne4 a6 Nd6"), |_| {}).best_move(), None);
}

#[test]
fn search_moves_bind_the_choice() {
    let game = game("startpos", Rules::Final, "Nc3 Nf6 Ne4 a6");
    let only = game.position().parse_move("h3").unwrap();
    assert_eq!(chosen(&game, |r| (r.depth, r.search_moves) = (Some(3), vec![only])), "h3");
}

#[test]
fn several_lines_come_best_first_and_each_can_be_played() {
    let game = game("startpos", Rules::Final, "Nc3 Nf6 Ne4 a6");
    let lines = think(&game, |r| (r.depth, r.lines) = (Some(5), 4)).lines;
    assert_eq!((lines.len(), lines[0].score), (4, Score::Mate(1)));
    assert!(lines.is_sorted_by_key(|line| -line.score.centipawns()));
    assert!(lines.windows(2).all(|pair| pair[0].moves[0] != pair[1].moves[0]));
    for line in lines {
        line.moves.into_iter().fold(game.position().clone(), |position, mv| {
            assert!(position.is_legal(mv));
            position.after(mv)
        });
    }
}
