use std::fs;

use super::sample::{SAMPLE_BYTES, TrainingSample};
use super::scored_game::ScoredGame;
use super::*;
use crate::engine::eval::{Bitboards, Threats, features};
use crate::rules::{Position, Rules};

fn plan(games: u32, threads: usize) -> Selfplay {
    Selfplay {
        teacher: EvalSource::Handwritten,
        games,
        nodes: 50,
        rules: None,
        seed: 7,
        threads: threads.try_into().unwrap(),
    }
}

fn games(path: &Path) -> Vec<ScoredGame> {
    file::games(path).unwrap().map(Result::unwrap).collect()
}

#[test]
fn whole_games_are_kept_from_every_kind_of_start_and_a_fifth_are_ordinary_chess() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games");
    Selfplay { nodes: 1, ..plan(30, 1) }.run(&path, |_| {}).unwrap();
    let games = games(&path);
    let count = |test: fn(&ScoredGame) -> bool| games.iter().filter(|played| test(played)).count();
    assert_eq!(count(|played| played.game.agreed_rules() == Rules::Orthodox), 6);
    assert!(count(|played| played.game.start().occupied().len() <= 14) > 0, "no ending");
    assert!(count(|played| played.scores.get(3) == Some(&None)) > 0, "no random opening");
    let is_sampled = |played: &ScoredGame| played.scores[0].is_none() && played.scores[3].is_some();
    assert!(count(is_sampled) > 0, "no sampled opening");
    assert!(count(|played| played.chosen().any(|(_, ply, _)| ply.before.victim(ply.mv).is_some())) > 0);
    for played in &games {
        assert_eq!(ScoredGame::decode(&played.encode()).as_ref(), Some(played));
        assert!(played.game.outcome().is_none_or(|outcome| outcome.winner() == played.winner));
    }
}

#[test]
fn a_changed_byte_is_noticed_wherever_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games");
    plan(2, 1).run(&path, |_| {}).unwrap();
    let (bytes, sound) = (fs::read(&path).unwrap(), games(&path));
    for at in (SAMPLE_BYTES..bytes.len()).step_by(7) {
        let mut mangled = bytes.clone();
        mangled[at] ^= 0x10;
        fs::write(&path, mangled).unwrap();
        let read: Vec<ScoredGame> = file::games(&path).unwrap().map_while(Result::ok).collect();
        assert!(read.len() < 2 && sound.starts_with(&read), "byte {at}");
    }
}

#[test]
fn a_file_of_positions_from_the_first_release_is_read_but_not_added_to() {
    let folder = tempfile::tempdir().unwrap();
    let (path, released) =
        (folder.path().join("data"), include_bytes!("../../../tests/released/TRAPDAT1.bin"));
    fs::write(&path, released).unwrap();
    let game_number = |record| match record {
        Ok(DataRecord::Position(sample)) => sample.game,
        _ => panic!("a record is not a position"),
    };
    let numbers: Vec<u32> = Reader::open(&path).unwrap().map(game_number).collect();
    assert_eq!((numbers.len(), numbers.last()), (62, Some(&2)));
    assert!(matches!(file::games(&path).unwrap().next(), Some(Err(ReadError::NoMoves(_)))));

    assert!(matches!(plan(5, 1).run(&path, |_| {}), Err(Error::OldFormat(_))));
    assert_eq!(fs::read(&path).unwrap(), released);
}

#[test]
fn an_interrupted_run_on_two_threads_ends_in_the_same_file_as_a_whole_one() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, broken) = (folder.path().join("whole"), folder.path().join("broken"));
    let tally = plan(4, 1).run(&whole, |_| {}).unwrap();
    let bytes = fs::read(&whole).unwrap();
    let scored = games(&whole).iter().flat_map(|played| played.scores.clone()).flatten().count();
    assert_eq!(tally, FileTotals { games: 4, positions: scored as u64 });

    fs::write(&broken, &bytes[..bytes.len() / 2 + 5]).unwrap();
    assert_eq!(plan(4, 2).run(&broken, |_| {}).unwrap(), tally);
    assert_eq!(fs::read(&broken).unwrap(), bytes);

    assert_eq!(plan(1, 1).run(&broken, |_| {}).unwrap(), tally, "asking for fewer games loses none");
}

#[test]
fn another_file_or_other_settings_are_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data");
    plan(1, 1).run(&path, |_| {}).unwrap();
    assert!(matches!(Selfplay { seed: 8, ..plan(2, 1) }.run(&path, |_| {}), Err(Error::Mismatch(..))));

    fs::write(&path, "notes").unwrap();
    assert!(matches!(plan(1, 1).run(&path, |_| {}), Err(Error::Foreign(_))));
    assert_eq!(fs::read_to_string(&path).unwrap(), "notes");
}

#[test]
fn a_sample_survives_its_format_and_a_mangled_one_never_panics() {
    let bitboards = Bitboards::of(&Position::start(Rules::Final));
    let sample = TrainingSample { bitboards, score: -1234, result: 2, game: 70_000 };
    assert_eq!(TrainingSample::decode(&sample.encode()), Some(sample));

    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..5_000 {
        let mut bytes = sample.encode();
        for _ in 0..random.usize(1..4) {
            bytes[random.usize(..SAMPLE_BYTES)] = random.u8(..);
        }
        match TrainingSample::decode(&bytes) {
            Some(read) => {
                assert_ne!(features::planes(&Threats::new(read.bitboards, true)), [0; _])
            }
            None => refused += 1,
        }
    }
    assert!((1..5_000).contains(&refused));
}
