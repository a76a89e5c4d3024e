//! The behaviour that each level promises. Their strength is measured by `lab ladder` instead.

use std::collections::HashSet;

use trapchess::engine::{Control, Level};
use trapchess::rules::{Game, Rules};

use crate::{engine, game, request, think};

/// The move of a level under each of several seeds.
fn choices(game: &Game, level: u8, seeds: u64, cautious: bool) -> Vec<String> {
    let (mut engine, level) = (engine(), Level::new(level).unwrap());
    let choose = |seed| {
        let request = request(game, |r| (r.level, r.seed, r.cautious) = (level, Some(seed), cautious));
        game.position().san(engine.think(&request, &Control::new(), |_| {}).best_move().unwrap())
    };
    (0..seeds).map(choose).collect()
}

#[test]
fn levels_parse_by_number_or_name_and_rise_in_strength() {
    assert_eq!(" Club ".parse(), Ok(Level::new(11).unwrap()));
    assert_eq!("20".parse(), Ok(Level::MAX));
    for bad in ["0", "21", "tough", ""] {
        assert!(bad.parse::<Level>().unwrap_err().to_string().contains("1 to 20"));
    }
    assert!(Level::all().map(Level::elo).is_sorted_by(|lower, higher| lower < higher));
}

/// A checksum of a level's moves, scores and node counts.
fn signature(level: Level) -> u32 {
    let (mut engine, mut signature) = (engine(), 0u32);
    for rules in [Rules::Final, Rules::Orthodox] {
        let mut game = game("startpos", rules, "d4 d5 Nc3 Nc6 e3 e6 Nf3 Nf6");
        let (mut nodes, plies) = (0, game.len() + 60);
        while nodes < 4_000 && game.len() < plies && game.outcome().is_none() {
            let request = request(&game, |r| (r.level, r.seed) = (level, Some(1)));
            let report = engine.think(&request, &Control::new(), |_| {});
            let (mv, score) = (report.best_move().unwrap(), report.score().unwrap());
            for byte in format!("{mv} {score} {}", report.nodes).bytes() {
                signature = signature.wrapping_mul(31).wrapping_add(byte.into());
            }
            nodes += report.nodes;
            game.push(mv).unwrap();
        }
    }
    signature
}

/// Users' configs and the stored levels of opponents depend on each level's strength. If this fails after work
/// on level 20, restore the old behaviour for the other levels. Do not change the pinned numbers.
#[test]
fn levels_1_to_19_are_the_players_that_they_have_been() {
    const PINNED: [u32; 19] = [
        978714104, 1817765284, 2466574186, 2689065467, 507088691, 3436850613, 4014878859, 478714344,
        318628788, 1144903885, 3946329342, 2748066935, 2110508299, 1417023820, 907418150, 723736087,
        1084507187, 4035974724, 585134039,
    ];
    assert_eq!(Level::all().take(19).map(signature).collect::<Vec<_>>(), PINNED);
}

#[test]
fn a_novice_develops_and_takes_back_but_often_misses_a_quiet_threat() {
    let count = |line, test: fn(&str) -> bool| {
        choices(&game("startpos", Rules::Orthodox, line), 4, 40, false).iter().filter(|san| test(san)).count()
    };
    assert!(
        count("e4 e5 Nf3 Nc6", |san| ["Nc3", "Bc4", "Bb5", "Bd3", "Be2", "d4", "d3"].contains(&san)) >= 25
    );
    assert!(count("e4 e5 Nf3 Nc6 Bb5 a6 Bxc6", |san| san.ends_with("xc6")) >= 35);
    let rescues = count("e4 e5 Qf3 Nc6 Nc3 d6 h3 h6 a3 Nd4", |san| san.starts_with('Q'));
    assert!(rescues < 30, "{rescues}");
}

#[test]
fn an_obvious_move_leaves_less_doubt_than_an_open_choice() {
    let doubt = |line| {
        let game = game("startpos", Rules::Final, line);
        think(&game, |r| (r.level, r.seed) = (Level::new(11).unwrap(), Some(1))).doubt
    };
    let (free_queen, quiet) = (doubt("e4 e6 d4 Qg5"), doubt("d4 d5 Nc3 Nc6 e3 e6 Nf3 Nf6"));
    assert!(free_queen < 0.3 && quiet > 0.5, "{free_queen} and {quiet}");
}

#[test]
fn a_seed_fixes_the_move_whatever_the_engine_did_before_and_seeds_differ() {
    let game = game("startpos", Rules::Final, "d4 d5");
    let first = choices(&game, 10, 12, false);
    let mut used = engine();
    for seed in (0..12).rev() {
        let request = request(&game, |r| (r.level, r.seed) = (Level::new(10).unwrap(), Some(seed)));
        let mv = used.think(&request, &Control::new(), |_| {}).best_move().unwrap();
        assert_eq!(game.position().san(mv), first[seed as usize]);
    }
    assert!(first.iter().collect::<HashSet<_>>().len() > 2);
}

#[test]
fn a_beginner_spares_a_newcomer_the_opening_mate_and_only_sometimes_sees_a_later_one() {
    let opening = game("startpos", Rules::Final, "Nc3 Nf6 Ne4 a6");
    assert!(choices(&opening, 4, 30, false).iter().all(|san| san != "Nd6#"));
    let later = game("6k1/5ppp/8/8/8/8/r7/1R4K1 w - - 0 30", Rules::Final, "");
    let seen = choices(&later, 1, 60, false).iter().filter(|san| *san == "Rb8#").count();
    assert!((1..45).contains(&seen), "{seen}");
}

#[test]
fn a_club_player_neither_misses_nor_allows_a_mate_in_one() {
    let threatened = game("startpos", Rules::Final, "Nc3 Nf6 Ne4");
    for reply in choices(&threatened, 11, 10, false) {
        let next = threatened.position().after(threatened.position().parse_move(&reply).unwrap());
        assert!(next.legal_moves().into_iter().all(|mv| next.after(mv).outcome().is_none()), "{reply}");
    }
    assert!(
        choices(&game("startpos", Rules::Final, "Nc3 Nf6 Ne4 a6"), 11, 10, false)
            .iter()
            .all(|san| san == "Nd6#")
    );
}

#[test]
fn caution_rescues_a_piece_that_only_ordinary_chess_would_lose() {
    let attacked = game("startpos", Rules::Final, "d4 a6 Nf3 a5 Bf4 g5");
    let rescues = |cautious| {
        let moves = choices(&attacked, 9, 20, cautious);
        moves.iter().filter(|san| san.starts_with('B') || san.ends_with("xg5")).count()
    };
    assert!(rescues(true) >= 18 && rescues(false) < 15, "{} and {}", rescues(true), rescues(false));
}

#[test]
fn caution_passes_up_a_mate_that_starts_by_hanging_a_piece_but_not_a_mate_in_one() {
    let in_two = game("startpos", Rules::Final, "Nc3 e6 Nf3 a6 Ne5 Bc5 e3 Qg5 f4 Qh4+ g3 Qh6 Ne4 Be7");
    let in_one = game("startpos", Rules::Final, "Nc3 Nf6 Ne4 a6");
    for level in [14, 18] {
        let first_move_of_the_mate = choices(&in_two, level, 1, false).remove(0);
        assert!(["Nd6+", "Nf6+"].contains(&first_move_of_the_mate.as_str()), "{first_move_of_the_mate}");
        let careful = choices(&in_two, level, 2, true);
        assert!(careful.iter().all(|san| san != "Nd6+" && san != "Nf6+"), "{careful:?}");
        assert_eq!(choices(&in_one, level, 2, true), ["Nd6#", "Nd6#"]);
    }
}

#[test]
fn easy_medium_and_hard_are_other_names_and_a_rating_is_explained() {
    for (alias, name) in [("easy", "novice"), (" Medium ", "club"), ("HARD", "master")] {
        assert_eq!(alias.parse::<Level>().unwrap().name(), Some(name));
    }
    for (text, is_rating) in [("1500", true), ("800 Elo", true), ("21", false), ("tough", false)] {
        let error = text.parse::<Level>().unwrap_err().to_string();
        assert_eq!(error.contains("levels are not ratings"), is_rating, "{error}");
        assert!(error.contains("1 to 20, easy, medium or hard"), "{error}");
    }
}
