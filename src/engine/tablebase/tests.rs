use std::sync::Arc;

use super::{Ending, IndexLayout, ProbeResult, Prober, Tablebases, solution};
use crate::engine::{Control, Engine, Level, Report, Request, Score, Table};
use crate::rules::{Color, Game, Outcome, Position, Rules};

const LONGEST_ROOK: &str = "8/8/8/8/8/2k5/1R6/K7 w - -";
const LONGEST_PAWN: &str = "8/8/8/6k1/8/8/1P4K1/8 w - -";

fn game(fen: &str, rules: Rules) -> Game {
    Game::new(Position::from_fen(fen, rules).unwrap())
}

fn known(fen: &str, rules: Rules) -> Option<ProbeResult> {
    Prober::new(&Tablebases::default(), &Control::new()).known(game(fen, rules).position())
}

fn think(game: &Game, adjust: impl FnOnce(&mut Request)) -> Report {
    let mut request = Request::new(game.clone());
    request.depth = Some(3);
    adjust(&mut request);
    Engine::new(Arc::new(Table::new(1))).think(&request, &Control::new(), |_| {})
}

fn played_out(mut game: Game, cautious: bool) -> Option<Outcome> {
    while game.outcome().is_none() {
        game.push(think(&game, |request| request.cautious = cautious).best_move().unwrap()).unwrap();
    }
    game.outcome()
}

#[test]
fn an_ending_is_named_as_people_write_it() {
    assert_eq!(Ending::all().len(), 35);
    for ending in Ending::all() {
        assert_eq!(ending.to_string().parse(), Ok(ending));
    }
    for (text, name) in [("krkq", "KQKR"), (" KQvKR ", "KQKR"), ("KNBK", "KBNK"), ("KKP", "KPK")] {
        assert_eq!(text.parse::<Ending>().unwrap().to_string(), name);
    }
    for text in ["", "KK", "KQ", "QKK", "KQRKR", "KXK", "KQKK"] {
        assert!(text.parse::<Ending>().is_err(), "{text}");
    }
}

#[test]
fn an_index_and_its_setup_lead_to_each_other() {
    for ending in Ending::all() {
        let layout = IndexLayout::of(ending);
        for index in (0..layout.size()).step_by(9_973) {
            assert_eq!(layout.setup(index).locate(), Some((ending, index)));
        }
    }
}

#[test]
fn drawn_endings_score_as_draws_without_files() {
    for rules in Rules::ALL {
        for fen in ["8/8/8/4k3/8/8/8/KNN5 w", "k7/8/8/8/8/8/P7/K7 w", "knn5/8/8/8/4K3/8/8/8 w"] {
            assert_eq!(think(&game(fen, rules), |_| {}).score(), Some(Score::Centipawns(0)), "{fen} {rules}");
        }
        let knights = game("k7/3N4/1K6/3N4/8/8/8/8 w", rules);
        assert_eq!(think(&knights, |_| {}).score(), Some(Score::Mate(1)));
    }
}

#[test]
fn the_search_knows_what_a_capture_leads_to() {
    for rules in [Rules::Final, Rules::Orthodox] {
        let into_knights = think(&game("8/8/8/4k3/8/8/1q6/KNN5 w", rules), |_| {});
        assert_eq!(into_knights.score(), Some(Score::Centipawns(0)));

        let mut into_rook = game("8/8/8/4k3/8/8/1n6/KR6 w", rules);
        let report = think(&into_rook, |_| {});
        assert!(matches!(report.score(), Some(Score::Mate(10..))), "{report:?}");
        report.lines[0].moves.iter().for_each(|&mv| into_rook.push(mv).unwrap());
        assert_eq!(into_rook.outcome(), Some(Outcome::Checkmate { winner: Color::White }));
    }
}

#[test]
fn lower_levels_do_without_the_tables() {
    let report =
        think(&game("8/8/8/4k3/8/8/8/KNN5 w", Rules::Final), |it| it.level = Level::new(19).unwrap());
    assert!(report.score().unwrap().centipawns() > 100);
}

#[test]
fn colours_mirrors_and_rule_sets_are_told_apart() {
    for fen in [LONGEST_PAWN, "8/8/8/1k6/8/8/1K4P1/8 w", "8/1p4k1/8/8/6K1/8/8/8 b"] {
        assert_eq!(known(fen, Rules::Final), Some(ProbeResult::Mate(55)), "{fen}");
    }
    // The `original` rules do not let the king take the rook.
    let beside = "8/8/8/8/8/2k5/2R5/K7 b";
    assert_eq!(known(beside, Rules::Final), Some(ProbeResult::Draw));
    assert_eq!(known(beside, Rules::Original).unwrap().sign(), -1);
    assert_eq!(known("8/8/8/8/8/2k5/r7/KQ6 w", Rules::Final), None);
}

#[test]
fn each_line_of_a_report_goes_on_to_its_mate() {
    let start = game(LONGEST_ROOK, Rules::Final);
    let report = think(&start, |request| request.lines = 3);
    assert_eq!((report.score(), report.lines.len()), (Some(Score::Mate(16)), 3));
    for line in report.lines {
        let mut game = start.clone();
        line.moves.iter().for_each(|&mv| game.push(mv).unwrap());
        assert_eq!(game.outcome(), Some(Outcome::Checkmate { winner: Color::White }));
        assert_eq!(line.score, Score::Mate(line.moves.len().div_ceil(2) as i32));
    }
}

#[test]
fn no_win_is_claimed_that_the_fifty_move_rule_spoils() {
    let (in_time, late) = (format!("{LONGEST_ROOK} 69 80"), format!("{LONGEST_ROOK} 70 80"));
    assert_eq!(known(&late, Rules::Final), Some(ProbeResult::Spoiled(31)));
    assert_eq!(think(&game(&late, Rules::Final), |_| {}).score(), Some(Score::Centipawns(0)));
    assert_eq!(played_out(game(&late, Rules::Final), false), Some(Outcome::FiftyMoves));
    assert_eq!(played_out(game(&in_time, Rules::Final), false).unwrap().winner(), Some(Color::White));
}

#[test]
fn a_pawn_moves_in_time_even_at_the_last_clock_that_wins() {
    let at = |clock| format!("{LONGEST_PAWN} {clock} 80");
    let last = (0..100).rfind(|&clock| known(&at(clock), Rules::Final).unwrap().sign() > 0).unwrap();
    assert!(matches!(known(&at(last), Rules::Final), Some(ProbeResult::Slow { mate: 55, .. })));
    assert_eq!(played_out(game(&at(last), Rules::Final), false).unwrap().winner(), Some(Color::White));
    assert_eq!(played_out(game(&at(last + 1), Rules::Final), false).unwrap().winner(), None);
}

#[test]
fn a_cautious_engine_still_wins() {
    let start = game("8/8/8/8/4k3/8/8/KR6 w", Rules::Original);
    assert_eq!(played_out(start, true).unwrap().winner(), Some(Color::White));
}

#[test]
fn a_win_is_not_repeated_away() {
    let mut game = game("8/8/8/4k3/8/8/8/KR6 w", Rules::Final);
    game.push_line("Kb2 Kd5 Ka1 Ke5 Kb2 Kd5 Ka1 Ke4 Ka2 Ke5").unwrap();
    let repeating = game.position().parse_move("Kb2").unwrap();
    let report = think(&game, |request| request.search_moves = vec![repeating]);
    assert_eq!(report.score(), Some(Score::Centipawns(0)));
    assert_eq!(played_out(game, false).unwrap().winner(), Some(Color::White));
}

#[test]
fn castling_is_looked_through() {
    let start = game("8/8/8/8/8/8/7k/R3K3 w Q", Rules::Final);
    let solved = |game: &Game| solution(&mut Prober::new(&Tablebases::default(), &Control::new()), game);
    assert_eq!(solved(&start).unwrap().0.sign(), 1);
    assert_eq!(known("8/8/8/8/8/8/7k/R3K3 b Q", Rules::Final).unwrap().sign(), -1);
}
