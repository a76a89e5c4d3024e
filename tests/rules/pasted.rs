//! Games and positions as people paste them.

use fastrand::Rng;
use trapchess::rules::{FenNote, GameTree, Pgn, PgnError, PgnFault, PgnReader, Position, Rules};

use crate::fuzz::mutate;
use crate::{game, position, random_game};

const OPENING: &str = "d2d4 d7d5 c2c4";
const BACK_RANK: &str = "6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1";
const ANNOTATED: &str = "[Event \"Club\"]\n[White \"Ann \\\"the Trapper\\\" [2]\"]\n[Black \"Bob\"]\n\n\
    {Before.} 1. d4! $14 d5 ( {Or} 1... Nf6 2. c4 (2. Nf3 e6) 2... e6 ) (1... e6) 2. c4 {A gambit?} 1-0\n";

pub fn read(text: &str) -> Vec<Result<GameTree, PgnError>> {
    PgnReader::new(text, Position::start(Rules::Final)).collect()
}

pub fn one(text: &str) -> GameTree {
    match read(text).as_slice() {
        [Ok(tree)] => tree.clone(),
        other => panic!("{text:?} gives {other:?}"),
    }
}

#[test]
fn what_stands_in_and_around_the_moves_changes_nothing() {
    for text in [
        ANNOTATED,
        &ANNOTATED.replace('\n', "\r\n"),
        &ANNOTATED.replace('\n', "\r"),
        &ANNOTATED.replace('\n', " "),
        "1. d4 d5 ( 1... Nf6 ) 2. c4",
        "1.d4 1…d5 2.c4!?±",
        "1. d4 1. ... d5 2 . c4 +/- 1 - 0",
        "1) d4 d5 2) c4 (D) ½–½",
        "1 d4 - d5, 2 c4 TN = 1:0",
        "1.d4 d5; 2.c4N Black resigns.",
        "\u{feff}1.\u{a0}d4\u{200b} d5\t2.\u{2009}c4 ; the gambit, 2... e6 follows\n",
        "% written by a tool\n1. d4 {[%clk 0:05:00]} d5 [%emt 0:00:02] 2. c4 $1$14 *",
        "1. d4 (0:05) d5 +0.35/12 1.2s [1... Nf6 2. c4] 2. c4 {a {nested} remark}",
        "```pgn\n[Event \"?\"]\n\n1. d4 d5 2. c4\n```",
        "> [White “Ann”]\n>\n> 1. d4 d5\n> 2. c4",
        "[pgn][White Ann]\n1. d4 d5<br>2.&nbsp;c4[/pgn]",
        "[CurrentPosition \"rnbqkbnr/ppp1pppp/8/3p4/2PP4/8/PP2PPPP/RNBQKBNR b KQkq -\"]\n1. d4 d5 2. c4",
        "[Site \"http://club:8080/chess/abcd1234\"]\n1. d4 d5 2. c4",
        "1. d4\n{rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq - 0 1} d5 2. c4",
        "**1. d4** d5 **2.** *c4*",
        "Ann - Bob, Leeds 1999 (D06)\n\n1. d4 d5 2. c4 1-0\n\nThanks for looking!",
        "Here is my game: 1. d4 d5 2. c4",
        "1. d4 d5 The solid reply. 2. c4",
        "1. d4 d5 *The solid reply.* 2. c4",
        "1. d4 d5 This holds e4. 2. c4",
        "1. d4 d5\nWhite can also try 2. Bf4 here.\n2. c4",
        "1. d4\n1... Nf6 is also good.\n1... d5\n1... e6 keeps more open.\n2. c4",
        "1. d4 d5\n2. Nf3 is quieter.\n2. c4",
        "| 1 | d4 | d5 |\n| 2 | c4 | |",
        "1. d2-d4 d7–d5 2. ♙ c4",
        "1. d4 d5 (1... -- 2. e4) 2. c4 (2... e6 3. Nc3)",
        "1. P-Q4 P-Q4 2. P-QB4",
        "position startpos moves d2d4 d7d5 c2c4",
        "\"d4 d5 c4\"",
        "['d4', 'd5', 'c4']",
        "1-d4 d5 2-c4",
    ] {
        assert_eq!(one(text).game().uci(), OPENING, "{text}");
    }
}

#[test]
fn other_languages_and_old_books_name_the_same_moves() {
    let expected = game("startpos", Rules::Final, "e4 e5 Nf3 Nc6 Bb5 Nf6 O-O Qe7 Re1 Kd8").uci();
    for text in [
        "1. e4 e5 2. Sf3 Sc6 3. Lb5 Sf6 4. 0-0 De7 5. Te1 Kd8",
        "1. e4 e5 2. Cf3 Cc6 3. Fb5 Cf6 4. O–O De7 5. Te1 Rd8",
        "1.e4 e5 2.Cf3 Cc6 3.Ab5 Cf6 4.0-0 De7 5.Te1 Rd8",
        "1. е4 е5 2. Кf3 Кс6 3. Сb5 Кf6 4. 0-0 Фе7 5. Ле1 Крd8",
        "1. P-K4 P-K4 2. Kt-KB3 Kt-QB3 3. B-Kt5 N-B3 4. Castles Q-K2 5. R-K1 K-Q1",
    ] {
        let tree = one(text);
        assert_eq!((tree.game().uci(), tree.notes.len()), (expected.clone(), 1), "{text}");
    }
    assert_eq!(one("1. e4 e5 2. N f3 ♞ c6 3.B b5").game().uci(), expected[..24]);
    assert!(read("1. e4 e5 2. Re2")[0].is_err(), "an English slip is not a French king's move");
}

#[test]
fn variations_comments_and_glyphs_are_kept_and_written_again() {
    let tree = one(ANNOTATED);
    assert_eq!(tree.tag("white"), Some("Ann \"the Trapper\" [2]"));
    let text = tree.to_string();
    let moves = "{ Before. } 1. d4 $1 $14 d5 ( 1... Nf6 { Or } 2. c4 ( 2. Nf3 e6 ) 2... e6 ) ( 1... e6 ) 2. c4 \
        { A gambit? } 1-0";
    assert!(text.trim_end().replace('\n', " ").ends_with(moves), "{text}");
    assert_eq!(one(&text).nodes(), tree.nodes());
}

#[test]
fn a_bad_game_is_named_and_the_others_are_read() {
    let text = format!(
        "{ANNOTATED}\n[White \"Cy\"]\n[Black \"Di\"]\n\n1. e4 e5\n2. Nf3 Ke6 *\n\n[Event \"x\"]\n1. e4 {{open\n\n\
         [Event \"y\"]\n1. e3 e6\n1. d3\n{BACK_RANK}\n{BACK_RANK} Rd8"
    );
    let games = read(&text);
    let told: Vec<String> =
        games.iter().map(|it| it.as_ref().map_or_else(|e| e.to_string(), |t| t.game().uci())).collect();
    assert!(
        told[1].starts_with("game 2 (Cy - Di), line 11: move 2... (ply 4): \"Ke6\" is not possible"),
        "{told:?}"
    );
    assert!(told[2].starts_with("game 3, line 14: the comment \"{open\" after 1. e4 is never"), "{told:?}");
    assert_eq!([&told[..1], &told[3..]].concat(), [OPENING, "e2e3 e7e6", "d2d3", "", "d1d8"]);
}

#[test]
fn nothing_that_may_be_a_move_is_passed_over() {
    for (text, cause) in [
        ("hello", "\"hello\" is not a move"),
        ("1. e4 banana", "move 1... (ply 2): \"banana\""),
        ("1. e4 banana 2. Nf3", "\"banana\""),
        ("1. xyz e5 2. Nf3", "move 1 (ply 1): \"xyz\""),
        ("1. e4 e5 2. oops Nc6 3. Bb5", "\"oops\""),
        ("1. e4 e5 better was 2. Nc3 than 2. Nf3", "\"better\""),
        ("Nf9 e5 Nc3", "\"Nf9\""),
        ("1. e4 (1. d4 e5", "the variation after 1. e4 is never closed"),
        ("1. e4 e5 ) 2. Nf3", "after 1... e5 closes no variation"),
        ("[Variant \"Atomic\"]\n1. e4", "\"Atomic\""),
        ("[TrapRules \"new\"]\n1. e4", "use final"),
        ("[FEN \"8/8/8/8/8/8/8/8 w\"]", "0 kings"),
        ("4k3/8/8/8/8/8/4K3 w - - 0 1", "7 ranks"),
    ] {
        let error = read(text).remove(0).expect_err(text).to_string();
        assert!(error.starts_with("game 1") && error.contains(cause), "{text}: {error}");
    }
    let tree = one("1. e4 (1. d4 d4 2. c4) e5");
    assert!(tree.notes[0].contains("after 1. e4 was cut short: \"d4\""), "{:?}", tree.notes);
}

#[test]
fn a_number_out_of_order_gets_a_note() {
    let lost = one("1. e4 e5 2. Nf3 Nc6\n6. d3 d6 7. Be2");
    assert_eq!(lost.notes, ["the number 6 after 2... Nc6 is out of order, so moves may be missing"]);
    let mistyped = one("1. e4 e5\n3. Nf3 Nc6\n3. Bb5 a6 The Morphy defence.\n4. d3 d6");
    assert_eq!((mistyped.game().len(), mistyped.notes.len()), (8, 2), "{:?}", mistyped.notes);
    assert!(one("15. Nf3 Nf6").notes[0].starts_with("the number 15 before the first move"));
    for text in [ANNOTATED, "1. e4 1. e5 2. Nf3", &format!("{BACK_RANK}\n31. h3 h6 32. Kh2")] {
        assert_eq!(one(text).notes, [""; 0], "{text}");
    }
}

#[test]
fn a_first_move_without_its_number_is_no_title() {
    for first in ["ed ", "exd5 ", "exd5\n"] {
        let tree = one(&format!("4k3/8/8/3p4/4P3/8/8/4K3 w - - 0 7\n{first}7... Kd7 8. Kd2"));
        assert_eq!((tree.game().len(), tree.notes.len()), (3, 0), "{first}: {:?}", tree.notes);
    }
}

#[test]
fn a_pawns_capture_may_be_short_but_is_never_a_push() {
    let before = position("r3k3/1P6/8/3p4/4P3/8/P2P4/4K3 w - - 0 1");
    for (text, uci) in [("ed", "e4d5"), ("exd", "e4d5"), ("e:d", "e4d5"), ("Pxd5", "e4d5"), ("ba=N", "b7a8n")]
    {
        assert_eq!(before.parse_move(text).map(|mv| before.uci(mv)), Ok(uci.to_owned()), "{text}");
    }
    for text in ["dxd4", "xd4", "Pxa3", "ax3", "Bx8=Q", "ef", "ba", "be"] {
        assert!(before.parse_move(text).is_err(), "{text}");
    }
}

#[test]
fn a_game_past_a_limit_is_refused() {
    let (deep, long) = ("1. e4 ".to_owned() + &"(1. d4 ".repeat(65), "Nf3 Nf6 Ng1 Ng8 ".repeat(2_501));
    for text in [deep, long, "[A \"b\"]".repeat(300), "(".repeat(200_000)] {
        assert_eq!(*read(&text).remove(0).unwrap_err().fault, PgnFault::TooLong);
    }
}

#[test]
fn the_game_after_one_that_is_too_long_is_still_read() {
    for separator in ["1-0 ", "\n", "\n[Event \"Next\"]\n"] {
        let text = format!("1. e4 {} {separator}1. d4 d5 2. c4", "$1 ".repeat(100_100));
        let games = read(&text);
        assert_eq!(*games[0].as_ref().unwrap_err().fault, PgnFault::TooLong);
        assert_eq!((games.len(), games[1].as_ref().unwrap().game().uci()), (2, OPENING.to_owned()));
    }
}

#[test]
fn our_own_pgn_is_read_with_its_start_and_the_rules_in_force() {
    let from_position = game("r3k3/8/8/8/8/8/8/4K2R b Kq - 3 20", Rules::Original, "O-O-O O-O");
    let broken = game("startpos", Rules::Final, "Nc3 Nf6 Ne4 Nxe4 d3");
    for played in [from_position, broken] {
        assert_eq!(one(&Pgn::new(&played).to_string()).game(), played);
    }
    let agreed = one("1. Nc3 Nf6 2. Ne4 { Ordinary chess from\nhere. [%clk 0:01:00] } Nxe4").game();
    assert_eq!((agreed.forbidden_capture(), agreed.positions()[3].rules()), (None, Rules::Orthodox));
    let told =
        PgnReader::new("[TrapRules \"original\"] *", Position::start(Rules::Orthodox)).ignoring_rules_tags();
    assert_eq!(told.flatten().map(|tree| tree.game().agreed_rules()).collect::<Vec<_>>(), [Rules::Orthodox]);
}

#[test]
fn a_fen_is_found_in_what_surrounds_it() {
    for text in [
        "FEN: 6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1",
        "[FEN \"6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1\"]",
        "position fen 6k1/5ppp/8/8/8/8/5PPP/3R2K1 w – — 0 1.",
        "“6k1/5ppp/8/8/8/8/5PPP/3R2K1 White to move”",
        "`6k1/5ppp/8/8/8/8/5PPP/3R2K1 w 0 1`",
        "6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - bm Rd8#; id \"one\";",
        "https://chess.example/analysis/standard/6k1/5ppp/8/8/8/8/5PPP/3R2K1_w_-_-_0_1?color=black",
        "https://chess.example/a?fen=6k1%2F5ppp%2F8%2F8%2F8%2F8%2F5PPP%2F3R2K1+w+-+-+0+1&flip=true",
        "6♚1/5♟♟♟/8/8/8/8/5♙♙♙/3♖2♔1 w",
    ] {
        assert_eq!(Position::read_fen(text, Rules::Final), Ok((position(BACK_RANK), Vec::new())), "{text}");
        assert_eq!(one(text).game(), game(BACK_RANK, Rules::Final, ""), "{text}");
    }
}

#[test]
fn what_the_board_rules_out_is_dropped_with_a_note() {
    let castling = |rights: &str| vec![FenNote::Castling(rights.to_owned())];
    for (text, fields, notes) in [
        ("6k1/5ppp/8/8/8/8/5PPP/3R2K1 w KQkq - 0 1", "w - - 0 1", castling("KQkq")),
        ("r2k3r/8/8/8/8/8/8/4K2R b KQkq - 4 9", "b K - 4 9", castling("Qkq")),
        ("rk5r/8/8/8/8/8/8/RK5R w KQkq - 0 1", "w KQkq - 0 1", Vec::new()),
        ("1r2k3/8/8/8/8/8/8/R2K4 w Ab - 0 1", "w Ab - 0 1", Vec::new()),
        ("4k3/8/8/8/8/8/8/4K2R w K e6 0 1", "w K - 0 1", vec![FenNote::EnPassant("e6".to_owned())]),
        ("4k3/8/8/3Pp3/8/8/8/4K3 w - e6 0 2", "w - e6 0 2", Vec::new()),
        ("4k3/8/8/8/8/8/4R3/4K3", "b - - 0 1", vec![FenNote::SideToMove(trapchess::rules::Color::Black)]),
    ] {
        let (position, told) = Position::read_fen(text, Rules::Final).unwrap();
        assert_eq!((position.fen().split_once(' ').unwrap().1, told), (fields, notes), "{text}");
    }
    for text in ["", "hello", "4k3/8/8/8/8/8/8/4K3 x", "4k3/8/8/8/8/8/8/4K3 w - - x 1", "8/8/8 w"] {
        let error = Position::read_fen(text, Rules::Final).unwrap_err().to_string();
        assert!(!error.contains("command line"), "{error}");
    }
}

/// Whatever is read from a damaged text must be written and read again unchanged.
fn fuzz(seed: u64, rounds: usize) {
    const PIECES: [&str; 20] = [
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "\n",
        "\n[Event \"",
        " 1. ",
        "$",
        "<",
        "♘ ",
        "\n6k1/8/8/8/8/8/8/R5K1 b KQ e3 ",
        " 1-0 ",
        "Кр",
        " P-K4 ",
        " -- ",
        " Z0 ",
        " +/- ",
        " wdl 2; ",
    ];
    let mut rng = Rng::with_seed(seed);
    let mut accepted = 0;
    for _ in 0..rounds {
        let played = Pgn::new(&random_game(position("startpos"), rng.usize(..8), &mut rng)).to_string();
        let mut text = mutate(if rng.bool() { ANNOTATED } else { &played }, &mut rng);
        for _ in 0..rng.usize(..3) {
            text.insert_str(text.floor_char_boundary(rng.usize(..=text.len())), rng.choice(PIECES).unwrap());
        }
        let _ = Position::read_fen(&text, Rules::Final);
        for tree in read(&text).into_iter().flatten() {
            accepted += 1;
            let again = one(&tree.to_string());
            assert_eq!((again.game(), again.nodes().len()), (tree.game(), tree.nodes().len()), "{text:?}");
        }
    }
    assert!(accepted > rounds / 10, "only {accepted} games got past the reader");
}

#[test]
fn any_text_is_refused_or_read_soundly() {
    fuzz(5, 3_000);
}

#[test]
#[ignore = "needs an optimised build"]
fn fuzz_the_reader_at_length() {
    fuzz(6, 300_000);
}
