//! FEN and moves as people write them.

use trapchess::rules::{FenError, MoveError, Position, Rules};

use crate::{game, position};

const CASTLING: &str = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1";
const PROMOTION: &str = "3r3k/4P3/8/8/8/8/8/K7 w - - 0 1";

#[test]
fn every_spelling_of_a_move_means_the_same() {
    let spellings: [(&str, &str, &[&str]); 7] = [
        ("startpos", "g1f3", &["Nf3", "nf3", "Ng1-f3", "Ngf3", "G1F3", " Nf3!? ", "♘f3", "♞f3"]),
        ("startpos", "b2b4", &["b4", "b2-b4", "B2B4"]),
        (CASTLING, "e1g1", &["O-O", "0-0", "o-o", "e1h1"]),
        (CASTLING, "e1c1", &["O-O-O", "0-0-0", "e1a1"]),
        (PROMOTION, "e7e8q", &["e8=Q", "e8Q", "e8=q+", "e7e8Q", "e8(Q)", "e8♕"]),
        (PROMOTION, "e7d8n", &["exd8=N", "ed8N", "e7:d8=N"]),
        ("4k3/8/7p/6N1/8/8/8/4K3 b - - 0 1", "h6g5", &["hxg5", "h6:g5", "h6xg5", "hg5"]),
    ];
    for (fen, uci, texts) in spellings {
        let position = position(fen);
        for text in texts {
            assert_eq!(position.parse_move(text).map(|mv| position.uci(mv)).as_deref(), Ok(uci), "{text}");
        }
    }
}

#[test]
fn a_line_may_have_move_numbers_and_a_result() {
    for line in ["1. e4 e5 2. Nf3", "1.e4 1...e5 2.Nf3 *", "1 e4, e5 2 Nf3", "\u{feff}e2e4\r\ne7e5\tg1f3 "] {
        assert_eq!(game("startpos", Rules::Final, line).uci(), "e2e4 e7e5 g1f3", "{line}");
    }
}

#[test]
fn a_line_may_be_annotated() {
    for line in ["1. e4 { [%clk 0:05:00] } 1... e5 {or c5,\nd5}2. Nf3 1-0", "e4 $1 e5 !? Nf3 ½-½"] {
        assert_eq!(game("startpos", Rules::Final, line).uci(), "e2e4 e7e5 g1f3", "{line}");
    }
}

#[test]
fn no_word_that_may_be_a_move_is_skipped() {
    for line in ["e4 5755", "e4 {best e5", "e4 best} e5", "e4 (1. d4 e5", "e4 $e5"] {
        let error = game("startpos", Rules::Final, "").push_line(line).unwrap_err();
        assert!(error.ply == 2 && matches!(error.cause, MoveError::Syntax(_)), "{line}: {error}");
    }
}

#[test]
fn a_move_that_fits_several_is_refused_with_the_choices() {
    let knights = position("4k3/8/8/8/8/8/8/1N2KN2 w - - 0 1").parse_move("Nd2").unwrap_err().to_string();
    assert!(knights.contains("Nbd2") && knights.contains("Nfd2"), "{knights}");
    assert!(matches!(position(PROMOTION).parse_uci("e7e8"), Err(MoveError::Ambiguous { .. })));
}

#[test]
fn a_bad_move_is_told_from_an_impossible_one() {
    let start = position("startpos");
    for text in ["", "hello", "e9", "Nf3f3f3", &"e4".repeat(10_000)] {
        assert!(matches!(start.parse_move(text), Err(MoveError::Syntax(_))), "{text}");
    }
    for text in ["e5", "e7e5", "O-O", "e2e4q", "Qh5"] {
        assert!(matches!(start.parse_move(text), Err(MoveError::Impossible { .. })), "{text}");
    }
    assert!(start.parse_uci("Nf3").is_err());
}

#[test]
fn san_marks_mate_by_the_rules_in_force() {
    for (rules, san) in [(Rules::Final, "Nd6#"), (Rules::Orthodox, "Nd6+")] {
        let game = game("startpos", rules, "Nc3 Nf6 Ne4 a6");
        assert_eq!(game.position().san(game.position().parse_uci("e4d6").unwrap()), san);
    }
}

#[test]
fn san_names_as_much_of_the_origin_as_is_needed() {
    let queens = position("1k6/8/8/8/4Q2Q/8/8/K6Q w - - 0 1");
    for (uci, san) in [("h4e1", "Qh4e1"), ("h1e1", "Q1e1"), ("e4e1", "Qee1"), ("e4d3", "Qd3")] {
        assert_eq!(queens.san(queens.parse_uci(uci).unwrap()), san);
    }
}

#[test]
fn an_untidy_fen_reads_like_the_clean_one() {
    for text in [
        "r3k2r/8/8/8/8/8/8/R3K2R w KQkq -",
        "r3k2r/8/8/8/8/8/8/R3K2R w KQkq",
        "\u{feff}  r3k2r/8/8/8/8/8/8/R3K2R  W  KQkq - 0 1\r\n",
        "\"r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 0\"",
        "r3k2r/8/8/8/8/8/8/R3K2R_w_HAha_-_0_1",
    ] {
        assert_eq!(position(text).fen(), CASTLING, "{text}");
    }
}

#[test]
fn a_bad_fen_is_refused_with_its_cause() {
    for (text, cause) in [
        ("", "has 0"),
        ("8/8/8 w", "3 ranks"),
        ("4k3/8/8/8/8/8/8/4K4 w", "rank 1"),
        ("4k3/8/8/8/8/8/8/4K2X w", "'X'"),
        ("4k3/8/8/8/8/8/8/4K3 x", "side to move"),
        ("4k3/8/8/8/8/8/8/4K3 w K", "castling"),
        ("4k3/8/8/8/8/8/8/4K3 w - e6", "en passant"),
        ("4k3/8/8/8/8/8/8/4K3 w - - x 1", "counter"),
        ("8/8/8/8/8/8/8/4K3 w", "0 kings"),
        ("4k3/8/8/8/8/P7/PPPPPPPP/4K3 w", "too many"),
        ("P3k3/8/8/8/8/8/8/4K3 w", "pawn on a8"),
        ("4k3/8/8/8/8/8/4R3/4K3 w", "impossible check"),
        ("8/8/8/8/8/8/4k3/4K3 w", "impossible check"),
    ] {
        let error = Position::from_fen(text, Rules::Final).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    assert_eq!(Position::from_fen(&"8/".repeat(1 << 20), Rules::Final), Err(FenError::TooLong));
}
