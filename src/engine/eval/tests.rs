use super::*;
use crate::rules::{Color, Game, Move, Piece};

/// Seeded random games of up to 100 plies.
fn random_games() -> impl Iterator<Item = Game> {
    (0..8).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut game = Game::new(Position::start(Rules::Final));
        while let Some(mv) = random.choice(game.position().legal_moves()).filter(|_| game.len() < 100) {
            game.push(mv).unwrap();
        }
        game
    })
}

fn evaluate_from_scratch(evaluation: &EvalSource, simd: Simd, position: &Position) -> i32 {
    let mut evaluator = Evaluator { simd, ..Evaluator::new(evaluation, 1) };
    evaluator.prepare(position.rules());
    evaluator.evaluate(position, &Threats::of(position), 0)
}

#[test]
fn every_instruction_set_updating_along_a_game_agrees_with_the_portable_kernel_starting_afresh() {
    let (network, portable) = (EvalSource::Shipped, Simd::available().next().unwrap());
    for game in random_games() {
        for simd in Simd::available() {
            let mut evaluator = Evaluator { simd, ..Evaluator::new(&network, game.len() + 1) };
            evaluator.prepare(Rules::Final);
            for (ply, position) in game.positions().iter().enumerate() {
                // Skip some positions, as the search does, for example when in check.
                if ply % 7 != 3 {
                    let updated = evaluator.evaluate(position, &Threats::of(position), ply);
                    assert_eq!(
                        updated,
                        evaluate_from_scratch(&network, portable, position),
                        "{simd:?} {position:?}"
                    );
                }
                evaluator.descend(ply);
            }
        }
    }
}

#[test]
fn the_cache_and_a_copy_of_the_network_change_no_value() {
    let mut cache = EvalCache::default();
    cache.make_room(1);
    for game in random_games() {
        let mut evaluator = Evaluator::new(&EvalSource::Shipped, game.len() + 1);
        evaluator.prepare(Rules::Final);
        evaluator.copy_network();
        // The first pass leaves every third position in the cache, so the second mixes hits and misses.
        for stride in [3, 1] {
            for (ply, position) in game.positions().iter().enumerate() {
                let threats = Threats::of(position);
                if ply % stride == 0 {
                    let value = evaluator.evaluate_cached(&cache, position.key(), position, &threats, ply);
                    assert_eq!(
                        value,
                        evaluate_from_scratch(&EvalSource::Shipped, Simd::best(), position),
                        "{position:?}"
                    );
                }
                if ply % 2 == 0 {
                    evaluator.refresh_accumulator(position, &threats, ply);
                }
                evaluator.descend(ply);
            }
        }
    }
}

fn with_colours_swapped(position: &Position) -> Position {
    let fen = position.fen();
    let ranks: Vec<&str> = fen.split(' ').next().unwrap().rsplit('/').collect();
    let swap = |c: char| if c.is_uppercase() { c.to_ascii_lowercase() } else { c.to_ascii_uppercase() };
    let board: String = ranks.join("/").chars().map(swap).collect();
    let fen = format!("{board} {} - - {}", !position.side_to_move(), position.halfmove_clock());
    Position::from_fen(&fen, position.rules()).unwrap()
}

#[test]
fn both_evaluations_treat_the_colours_alike() {
    for evaluation in [EvalSource::Shipped, EvalSource::Handwritten] {
        for position in random_games().flat_map(|game| game.positions().to_vec()).step_by(5) {
            let value = |position: &Position| evaluate_from_scratch(&evaluation, Simd::best(), position);
            assert_eq!(value(&position), value(&with_colours_swapped(&position)), "{position:?}");
        }
    }
}

#[test]
fn the_network_judges_a_board_and_its_mirror_image_alike() {
    let passers = Position::from_fen("6k1/8/P6P/8/8/8/8/4K3 w", Rules::Final).unwrap();
    for position in random_games().flat_map(|game| game.positions().to_vec()).step_by(5).chain([passers]) {
        let bitboards = Bitboards::of(&position);
        let pieces = bitboards.pieces.map(|pieces| pieces.flip_files());
        let mirrored =
            Bitboards { pieces, sides: bitboards.sides.map(|pieces| pieces.flip_files()), ..bitboards };
        let [one, other] = [bitboards, mirrored].map(|bitboards| {
            let network = EvalSource::Shipped.network(Rules::Final).unwrap();
            let empty = Accumulator::new(network);
            empty.clone().evaluate(
                &empty,
                &mut UpdateState::new(network),
                network,
                &Threats::new(bitboards, true),
            )
        });
        assert_eq!(one, other, "{position:?}");
    }
}

#[test]
fn what_the_kings_see_moves_with_them() {
    let seen = |fen| {
        let bitboards = Bitboards::of(&Position::from_fen(fen, Rules::Final).unwrap());
        [kings::knights, kings::line_pieces, kings::pawns].map(|plane| plane(&bitboards, Color::White))
    };
    let attack = seen("8/6k1/8/4N2P/8/6R1/5P2/6K1 b");
    // The same position shifted one rank up and two files to the left, and then the original mirrored.
    assert_eq!(attack, seen("4k3/8/2N2P2/8/4R3/3P4/4K3/8 b"));
    assert_eq!(attack, seen("8/1k6/8/P2N4/8/1R6/2P5/1K6 b"));
    let other = seen("8/6k1/7P/8/4N3/7R/5P2/6K1 b");
    assert!((0..3).all(|plane| attack[plane] != other[plane]));
}

#[test]
fn the_threats_nearly_always_agree_with_the_rules_on_who_is_trapped() {
    let (mut pieces, mut wrong) = (0, 0);
    for position in random_games().flat_map(|game| game.positions().to_vec()).filter(|p| !p.is_check()) {
        pieces += (position.occupied() & !position.pieces(Piece::King)).len();
        wrong += (Threats::of(&position).no_escape ^ position.trapped()).len();
    }
    assert!(wrong * 10 < pieces, "{wrong} of {pieces}");
}

#[test]
fn at_full_strength_a_retreat_along_the_attackers_line_is_no_escape_and_a_discovered_check_is_a_check() {
    let seen = |fen| {
        let position = Position::from_fen(fen, Rules::Final).unwrap();
        (Threats::new(Bitboards::of(&position), true), position)
    };
    // A bishop that can only run down the diagonal, and a pawn with a rook behind it.
    for fen in ["7k/8/3p4/2b5/1p6/8/5B2/6K1 w", "7k/3R4/8/3p4/8/8/8/K7 w"] {
        let (threats, position) = seen(fen);
        assert!(position.legal_moves().into_iter().any(|mv| position.victim(mv).is_some()), "{fen}");
        assert!(!threats.is_calm() && Threats::of(&position).is_calm(), "{fen}");
    }
    for position in random_games().flat_map(|game| game.positions().to_vec()) {
        let threats = Threats::new(Bitboards::of(&position), true);
        let is_plain = |&mv: &Move| !position.is_castling(mv) && !position.is_noisy(mv);
        for mv in position.legal_moves().into_iter().filter(is_plain) {
            let piece = position.piece_on(mv.from).unwrap();
            assert_eq!(threats.is_check(piece, mv), position.after(mv).is_check(), "{mv} in {position:?}");
        }
    }
    let (threats, position) = seen("4k3/8/8/8/4N3/8/8/K3R3 w");
    assert!(threats.is_check(Piece::Knight, position.parse_move("Nc3").unwrap()));
}

#[test]
fn the_handwritten_evaluation_fears_a_trap_and_a_cornered_king_in_trap_chess_only() {
    let loss = |rules, before: &str, after: &str| {
        let value = |fen| {
            evaluate_from_scratch(
                &EvalSource::Handwritten,
                Simd::best(),
                &Position::from_fen(fen, rules).unwrap(),
            )
        };
        value(before) - value(after)
    };
    // The bishop attacks a knight that can run, then one that cannot.
    let (free, trapped) = ("4k3/8/8/3b4/6pp/8/P7/K6N w", "4k3/8/8/3b4/7p/6p1/P7/K6N w");
    assert!(loss(Rules::Final, free, trapped) > loss(Rules::Orthodox, free, trapped) + 20);
    // The knight is too far to check the smothered king, then near enough.
    let mate = ["4k3/7n/8/8/8/8/6PP/6RK b", "4k3/8/8/8/6n1/8/6PP/6RK b"];
    assert!(loss(Rules::Final, mate[1], mate[0]) > loss(Rules::Orthodox, mate[1], mate[0]) + 100);
}

#[test]
fn a_network_of_the_first_release_opens_and_judges_as_it_did() {
    let released = EvalSource::from_bytes(include_bytes!("../levels/judge.net")).unwrap();
    assert_eq!(released.fingerprint(), 0x2d78_6116_da13_3a0c);
    assert_eq!(evaluate_from_scratch(&released, Simd::best(), &Position::start(Rules::Final)), 69);
}

#[test]
fn a_file_that_is_no_network_is_refused() {
    let shipped = include_bytes!("trapchess.net");
    assert!(shipped.len() + include_bytes!("orthodox.net").len() <= 4_000_000);
    assert!(EvalSource::from_bytes(&shipped[..shipped.len() - 1]).is_err());
    assert!(EvalSource::from_bytes(&vec![0; shipped.len()]).is_err());
    let message = EvalSource::named("no-such.net").unwrap_err().to_string();
    assert!(message.contains("no-such.net") && message.contains("handwritten"), "{message}");
}
