use std::fs;
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use super::check::first_fault;
use super::solve::solve;
use super::solved::{SolvedTables, successors};
use super::with_successors;
use crate::engine::tablebase::{
    Ending, IndexLayout, PieceList, TablebaseEntry, Tablebases, built_in, encode, path_of,
};
use crate::engine::{Control, Engine, Request, Score, Table};
use crate::rules::{Game, Position, Rules};

fn ending(name: &str) -> Ending {
    name.parse().unwrap()
}

fn draws(ending: Ending) -> Vec<TablebaseEntry> {
    vec![TablebaseEntry::DRAW; IndexLayout::of(ending).size()]
}

fn three_piece_tables(rules: Rules) -> SolvedTables {
    let mut solved = SolvedTables::default();
    for ending in with_successors(&[ending("KPK")]) {
        solved.add(ending, built_in(rules, ending).map_or_else(|| draws(ending), |it| it.entries().unwrap()));
    }
    solved
}

#[test]
fn an_ending_comes_after_those_that_it_can_turn_into() {
    let names = |endings: Vec<Ending>| endings.iter().map(Ending::to_string).collect::<Vec<_>>().join(" ");
    assert_eq!(names(with_successors(&[ending("KQKR")])), "KQK KRK KQKR");
    assert_eq!(names(successors(ending("KRKP"))), "KQK KRK KBK KNK KPK KQKR KRKR KRKB KRKN");
    for ending in Ending::all() {
        assert!(successors(ending).iter().all(|next| next.stage() < ending.stage()), "{ending}");
    }
}

#[test]
fn the_generator_gives_the_built_in_pawn_ending() {
    let (solved, pawn) = (three_piece_tables(Rules::Original), ending("KPK"));
    assert!(solve(Rules::Original, pawn, &solved) == solved.table(pawn));
}

#[test]
fn a_sample_of_the_built_in_entries_follows_from_the_rules() {
    for rules in Rules::ALL {
        let solved = three_piece_tables(rules);
        for ending in with_successors(&[ending("KPK")]) {
            let sample = (0..IndexLayout::of(ending).size()).step_by(211);
            assert_eq!(first_fault(rules, ending, &solved, sample), None, "{ending} {rules}");
        }
    }
}

#[test]
fn the_forward_pass_finds_either_distance_wrong() {
    let position = Position::from_fen("8/8/8/8/8/2k5/1R6/K7 w", Rules::Final).unwrap();
    let (rook, index) = PieceList::of(&position).unwrap().locate().unwrap();
    let fault = |entry| {
        let (mut solved, mut entries) =
            (SolvedTables::default(), built_in(Rules::Final, rook)?.entries().unwrap());
        entries[index] = entry;
        solved.add(rook, entries);
        first_fault(Rules::Final, rook, &solved, index..index + 1)
    };
    assert_eq!(fault(TablebaseEntry::decided(31, 31)), None);
    for wrong in [TablebaseEntry::DRAW, TablebaseEntry::decided(33, 31), TablebaseEntry::decided(31, 29)] {
        assert_eq!(fault(wrong), Some(position.fen()));
    }
}

#[test]
fn a_file_is_used_while_it_is_whole_and_else_complained_of_once() {
    let (folder, queen) = (TempDir::new().unwrap(), ending("KQKN"));
    let path = path_of(folder.path(), Rules::Final, queen);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let complaints = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&complaints);
    let mut engine = Engine::new(Arc::new(Table::new(1)));
    let complain = move |refusal: &_| heard.lock().unwrap().push(ToString::to_string(refusal));
    engine.use_tablebases(&Tablebases::in_folder(folder.path().to_owned(), complain));
    let mut request =
        Request::new(Game::new(Position::from_fen("7n/6k1/8/8/8/8/8/KQ6 w", Rules::Final).unwrap()));
    request.depth = Some(1);
    let mut is_draw =
        || engine.think(&request, &Control::new(), |_| {}).score().unwrap() == Score::Centipawns(0);
    assert!(!is_draw());

    // Only this table could make the engine call the position a draw.
    let whole = encode(Rules::Final, queen, &draws(queen));
    let changed = |at: usize, bytes: &[u8]| [&whole[..at], bytes, &whole[at + bytes.len()..]].concat();
    // Consecutive cases differ in length, since the file's modification time may not change between them.
    for (bytes, fault) in [
        (changed(5_000, b"x"), "it is damaged"),
        (whole[..whole.len() - 1].to_vec(), "it is cut short"),
        (changed(13, b"orthodox"), "it is the table of \"KQKN orthodox\""),
        (Vec::new(), "it is cut short"),
        (b"<html>".to_vec(), "it is no table"),
        ([&whole[..], b"\n"].concat(), "it is damaged"),
    ] {
        fs::write(&path, bytes).unwrap();
        assert!(!is_draw() && !is_draw());
        let [complaint] = &std::mem::take(&mut *complaints.lock().unwrap())[..] else { panic!("{fault}") };
        for part in [fault, path.to_str().unwrap(), "trapchess lab tables --rules final KQKN"] {
            assert!(complaint.contains(part), "{complaint}");
        }
    }
    fs::write(&path, whole).unwrap();
    assert!(is_draw() && complaints.lock().unwrap().is_empty());
}
