//! Games and positions as databases, tournament software and test suites write them.

use trapchess::rules::{Position, Rules};

use crate::pasted::{one, read};
use crate::position;

const PAWN_ENDING: &str = "8/8/8/8/8/2k5/4P3/4K3 w - -";

/// The move text that is written for a game, on one line.
fn rewritten(text: &str) -> String {
    let pgn = one(text).to_string();
    assert_eq!(one(&pgn).to_string(), pgn, "{text}");
    pgn.split_once("\n\n").unwrap().1.trim_end().replace('\n', " ")
}

fn error(text: &str) -> String {
    read(text).remove(0).expect_err(text).to_string()
}

#[test]
fn the_main_line_decides_the_notation() {
    let spanish = "e2e4 e7e5 g1f3 b8c6 f1b5 a7a6";
    for (text, note) in [
        ("1. e4 e5 2. Nf3 Nc6 (2... d6 3. NxP) 3. Bb5 a6 *", "cut short: \"NxP\""),
        ("1. e4 e5 2. Nf3 (2. N-B3) Nc6 3. Bb5 a6 *", "cut short: \"N-B3\""),
        ("1. e4 e5 2. Nf3 Nc6 (2... Sf6 3. Sc3 Lb4 4. Tb1) 3. Bb5 a6 *", "cut short: \"Sf6\""),
        ("1. e4 e5 2. Nf3 Nc6 This meets NxP. 3. Bb5 a6 *", "read as a comment"),
        ("1. e4 e5 2. Sf3 Sc6 (2... Nf6 3. Nc3 Bb4 4. Qe2) 3. Lb5 a6 *", "German"),
        ("1. e4 e5 2. Sf3 Sc6 (2... d6 3. NxP) 3. Lb5 a6 *", "German"),
        ("1. e4 e5 2. Sf3 Sc6 Also good is Nf6. 3. Lb5 a6 *", "German"),
        ("1. P-K4 P-K4 2. N-KB3 N-QB3 (2... Sf6) 3. B-N5 P-QR3 *", "descriptive"),
    ] {
        let tree = one(text);
        assert_eq!(tree.game().uci(), spanish, "{text}");
        assert!(tree.notes[0].contains(note), "{text}: {:?}", tree.notes);
    }
    assert_eq!(rewritten("1. e4 e5 (1... Sf6) *"), "1. e4 e5 ( 1... Nf6 ) *");
    assert_eq!(rewritten("1. e4 e5 2. Re2 (2. Cf3) *"), "1. e4 e5 2. Ke2 ( 2. Nf3 ) *");
}

#[test]
fn an_error_names_the_move_that_breaks_the_notation() {
    for (text, blamed) in [
        ("1. e4 e5 2. Nf3 Nc6 3. NxP", "move 3 (ply 5): \"NxP\""),
        ("1. e4 e5 2. Nf3 Nc6 3. Lb5", "move 3 (ply 5): \"Lb5\""),
        ("1. e4 e5 2. Sf3 Sc6 3. Lb6", "move 3 (ply 5): \"Lb6\""),
        ("1. P-K4 P-K4 2. N-KB3 N-QB3 3. B-N6", "move 3 (ply 5): \"B-N6\""),
        ("4k3/8/8/8/8/8/4K3/R6R w - - 0 1\n1. R-B1", "ambiguous"),
    ] {
        assert!(error(text).contains(blamed), "{text}: {}", error(text));
    }
}

#[test]
fn epd_is_read_by_its_grammar() {
    for (operations, counters) in [
        (" wdl 2;", "0 1"),
        (" noop;", "0 1"),
        (" draw_offer; my_own_code7 a b;", "0 1"),
        (" c9 \"1/2-1/2\";", "0 1"),
        (" c3 \"a; b {c} [d] 1. e4 \\\"e\\\"\"; v0 one;", "0 1"),
        (" src \"http://a/b/c/d/e/f/g/h/i/j\";", "0 1"),
        (" acs 5", "0 1"),
        (" wdl 2; # from the tables", "0 1"),
        (" D1 5; D2 30;", "0 1"),
        (" 0 1 ;D1 5 ;D2 30", "0 1"),
        (" ;D1 5", "0 1"),
        (" 0 1;D1 5;D2 30", "0 1"),
        (" 7 20 wdl 2;", "7 20"),
        (" wdl 2; hmvc 98; fmvn 70;", "98 70"),
        (" id \"x; hmvc 5;\"; fmvn 9;", "0 9"),
        (&format!(" c0 \"{}\";", "long ".repeat(700)), "0 1"),
    ] {
        let (text, expected) =
            (format!("{PAWN_ENDING}{operations}"), position(&format!("{PAWN_ENDING} {counters}")));
        assert_eq!(Position::read_fen(&text, Rules::Final), Ok((expected.clone(), Vec::new())), "{text}");
        let suite = read(&format!("{text}\n{text}\n"));
        let starts: Vec<_> =
            suite.iter().map(|tree| tree.as_ref().map(|it| it.game().position().fen())).collect();
        assert_eq!(starts, [Ok(expected.fen()), Ok(expected.fen())], "{text}");
    }
}

#[test]
fn neither_a_move_nor_a_bad_field_is_taken_for_an_operation() {
    for text in [
        format!("{PAWN_ENDING} e4 Kc4; 2. e5"),
        format!("{PAWN_ENDING} wdl 2; 1. e4 Kc4 2. e5"),
        format!("{PAWN_ENDING} bm e4; e4 Kc4 e5"),
        format!("position fen {PAWN_ENDING} wdl 2; moves e2e4 c3c4 e4e5"),
        format!("[FEN \"{PAWN_ENDING} wdl 2;\"] 1. e4 Kc4 2. e5"),
        format!("[Event \"?\"] [FEN \"{PAWN_ENDING} wdl 2;\"]\n1. e4 Kc4 2. e5"),
    ] {
        assert_eq!(one(&text).game().uci(), "e2e4 c3c4 e4e5", "{text}");
    }
    for (fields, bad) in [("w KQxq - wdl 2;", "KQxq"), ("w - z9 wdl 2;", "z9"), ("w - - hmvc many;", "many")]
    {
        let text = format!("r3k2r/8/8/8/8/8/8/R3K2R {fields}");
        assert!(Position::read_fen(&text, Rules::Final).unwrap_err().to_string().contains(bad), "{text}");
        assert!(error(&text).contains(bad), "{text}");
    }
}

#[test]
fn a_game_stops_at_a_null_move_and_the_rest_is_written_again() {
    for null in ["Z0", "--", "––", "0000", "@@@@", "null", "pass"] {
        let text = format!("1. e4 e5 2. Qh5 {null} 3. Qxe5+ 1-0");
        let tree = one(&text);
        assert_eq!((tree.game().uci().as_str(), tree.nodes().len()), ("e2e4 e7e5 d1h5", 4), "{text}");
        assert!(tree.notes[0].starts_with("the game stops at the null move 2... "), "{:?}", tree.notes);
        assert_eq!(rewritten(&text), "1. e4 e5 2. Qh5 2... -- 3. Qxe5+ 1-0");
    }
    for (text, written) in [
        ("1. -- e5 2. Nf3 *", "1. -- e5 2. Nf3 *"),
        ("e4 Z0 d4 Z0", "1. e4 1... -- 2. d4 2... -- *"),
        (
            "1. Sf3 -- 2. Sc3! {gut} (2. e4) e5 0-1 {Zeit}",
            "1. Nf3 1... -- 2. Nc3 $1 { gut } ( 2. e4 ) 2... e5 { Zeit } 0-1",
        ),
        ("1. e4 -- (1... e5) 2. d4 *", "1. e4 1... -- ( 1... e5 ) 2. d4 *"),
        ("1. e4 -- 2. Ke8 {odd} e5 *", "1. e4 1... -- { 2. Ke8 odd e5 } *"),
        ("1. e4 f5 2. Qh5+ -- 3. Qxe8 1-0", "1. e4 f5 2. Qh5+ 2... -- { 3. Qxe8 } 1-0"),
    ] {
        assert_eq!(rewritten(text), written);
    }
    assert!(error("1. e4 -- 2. d4 (2. c4").contains("never closed"));
    assert_eq!(read("1. e4 *\n\n1. -- e5 *").len(), 2);
}

#[test]
fn the_note_on_a_null_move_comes_first_however_many_there_are() {
    let tree = one(&format!("1. e4 {} -- 2. d4", "(1. e5) ".repeat(30)));
    assert!(tree.notes[0].contains("null move 1... --"), "{:?}", tree.notes);
}

#[test]
fn a_variation_becomes_a_comment_at_its_null_move() {
    for (text, written) in [
        ("1. e4 e5 ({Threat:} 1... Z0 2. d4) 2. Nf3 *", "1. e4 e5 { Threat: (1... Z0 2. d4) } 2. Nf3 *"),
        ("1. e4 e5 (1... d6 2. null Nf6) 2. Nf3 *", "1. e4 e5 ( 1... d6 { (2. null Nf6) } ) 2. Nf3 *"),
    ] {
        assert_eq!(rewritten(text), written);
        assert_eq!(
            one(text).notes,
            ["a variation after 1... e5 has a null move, and is a comment from there on"]
        );
    }
}

#[test]
fn a_dash_in_a_remark_or_in_whites_column_is_no_null_move() {
    assert_eq!(one("1. e4 e5 -- the usual reply. 2. Nf3").game().len(), 3);
    for text in ["1. e4 e5 -- 1-0", "1. e4 e5 2. Nf3\n\n-- \nAnn, 12 High Street"] {
        assert!(one(text).notes[0].ends_with("was read as a comment"), "{text}");
    }
    let tree = one("4k3/8/8/8/8/8/4P3/4K3 b - - 0 1\n1. -- Kd7 2. e4");
    assert_eq!((tree.game().uci().as_str(), tree.notes.len()), ("e8d7 e2e4", 0));
}

#[test]
fn a_comment_after_the_result_stays_with_its_game() {
    for (between, last, first) in [
        (" {Black lost on time}\n\n[Event \"2\"]\n", "Black lost on time", ""),
        (" {Black lost on time} ", "Black lost on time", ""),
        ("\n{Black lost on time}\n\n", "Black lost on time", ""),
        (" {Black lost} (on time) ; sadly\n", "Black lost on time sadly", ""),
        (" Black lost on time\n\n[Event \"2\"]\n", "Black lost on time", ""),
        (" {Time}\n\n{The return game}\n", "Time", "The return game"),
        ("\n{The return game} ", "", "The return game"),
    ] {
        let games: Vec<_> = read(&format!("1. e4 1-0{between}1. d4 0-1")).into_iter().flatten().collect();
        let comments = [&games[0].nodes()[1].comment, &games[1].nodes()[0].comment];
        assert_eq!((games.len(), comments.map(String::as_str)), (2, [last, first]), "{between}");
    }
    assert_eq!(rewritten("1. e4 1-0\n\n{Black lost on time}\n"), "1. e4 { Black lost on time } 1-0");
}

#[test]
fn the_results_of_tournament_software_end_their_game() {
    for (spellings, score, termination) in [
        (&["+/-", "+:-", "+--", "+-", "+ - -", "1-0F", "1F-0F"][..], "1-0", Some("forfeit")),
        (&["-/+", "-:+", "--+", "-+", "- - +", "0-1ff", "0F–1F"], "0-1", Some("forfeit")),
        (&["-/-", "-:-", "---", "0F-0F"], "0-0", Some("forfeit")),
        (&["0-0", "0 - 0"], "0-0", None),
        (&["½-0", "1/2-0"], "1/2-0", None),
        (&["½–½", "=:=", "0.5-0.5"], "1/2-1/2", None),
    ] {
        for result in spellings {
            let tag = format!("[Result \"{result}\"]\n");
            for (tag, moves, plies) in
                [(&*tag, "", 0), ("", "", 0), (&tag, "1. e4 e5 2. Nf3 Nf6 3. Be2 Be7 ", 6)]
            {
                let text =
                    format!("[White \"Ann\"]\n{tag}\n{moves}{result} {{Late}}\n\n[White \"Cy\"]\n\n1. d4 *");
                let games: Vec<_> = read(&text).into_iter().map(|game| game.expect(&text)).collect();
                let told =
                    (games.len(), games[0].tag("Result"), games[0].tag("Termination"), games[0].game().len());
                assert_eq!(told, (2, Some(score), termination, plies), "{text}");
                assert_eq!(games[0].nodes()[plies].comment, "Late", "{text}");
                assert_eq!(one(&games[0].to_string()).tag("Result"), Some(score), "{text}");
            }
        }
    }
    assert_eq!(rewritten("[Result \"1-0 (forfeit)\"]\n\n1-0 ff"), "{ ff } 1-0");
}

#[test]
fn a_game_with_no_moves_is_not_merged_with_the_next() {
    for (result, end) in [("+/-", "+/-\n"), ("1-0", "\n"), ("i-o", "i-o\n"), ("--", "--\n")] {
        let games = read(&format!("[White \"Ann\"]\n[Result \"{result}\"]\n{end}[White \"Cy\"]\n1. d4 *"));
        let told: Vec<_> = games.iter().flatten().map(|tree| (tree.tag("White"), tree.notes.len())).collect();
        assert_eq!(told, [(Some("Ann"), 0), (Some("Cy"), 0)], "{result}");
    }
}

#[test]
fn an_evaluation_or_castling_at_the_end_is_no_result() {
    assert_eq!(rewritten("[Result \"1-0\"] 1. e4 +/-"), "1. e4 $16 1-0");
    assert_eq!(rewritten("1. e4 0.5 e5 -+"), "1. e4 { 0.5 } 1... e5 $19 *");
    assert_eq!(rewritten("[White \"Ann\"]\n[FEN \"4k3/8/8/8/8/8/8/4K2R w K\"]\n0-0"), "1. O-O *");
}
